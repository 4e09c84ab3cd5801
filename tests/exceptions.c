/* Exceptions on every CPU target, in the JIT, and through the API. */
#include "support/api.h"
#include "support/copy.h"
#include "support/hosts.h"

#include <execinfo.h>
#include <unwind.h>

#define CHECKED CODEGEN " --verify-after=all --check-registers"

TEST_EACH(cxx_unwinds_as_with_gcc, HOST_COUNT) {
    const Host *host = &hosts[row];
    const char *ir = raw_ir(host, "exceptions.cpp", "");
    const char *expected = output_of(host, "-std=c++17 -w '" FRONT_ENDS "/exceptions.cpp'");
    EXPECT_CONTAINS(expected, "terminated");
    static const char *const options[] = {"-O0", "-O2", "-O2 --stress-registers"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        run_ok(CHECKED " %s %s -o ours.o", options[i], ir);
        ck_assert_str_eq(output_of(host, "ours.o"), expected);
    }
    run_ok(CODEGEN " -S %s -o ours.s && %s -c ours.s -o ours.o", ir, host->clang);
    ck_assert_str_eq(output_of(host, "ours.o"), expected);
    if (*host->emulator) return;
    ck_assert_str_eq(run_ok(CODEGEN " -O0 --run %s", ir), expected);
    ck_assert_str_eq(run_ok("opt-22 -O2 -S %s | " CHECKED " --run", ir), expected);
    run_ok(CODEGEN " --emit-ir %s | clang-22 -fPIC -w -xir - -c -o ours.o", ir);
    ck_assert_str_eq(output_of(host, "ours.o"), expected);
}

TEST_EACH(a_random_program_unwinds_as_with_gcc, HOST_COUNT) {
    const Host *host = &hosts[row];
    run_ok("python3 '%s/random_exceptions.py' %d >random.cpp", FRONT_ENDS, row);
    const char *expected = output_of(hosts, "-w random.cpp");
    run_ok("%s -w -fPIC -O2 -Xclang -disable-llvm-passes -S -emit-llvm random.cpp && " CHECKED " random.ll",
           host->clang);
    ck_assert_str_eq(output_of(host, "random.o"), expected);
}

TEST(the_api_builds_all_that_the_reader_does) {
    cg_module *original = parsed(read_file(temp_path(raw_ir(hosts, "exceptions.cpp", ""))).data);
    cg_module *copy = copy_module(original);
    Str theirs, ours;
    theirs.data = cg_module_emit_object(original, &theirs.length);
    ours.data = cg_module_emit_object(copy, &ours.length);
    EXPECT_NO_ERROR(copy);
    ck_assert(str_equal(ours, theirs));
    cg_module_free(original);
    cg_module_free(copy);
}

typedef struct Triple {
    i32 a, b, c;
} Triple;

static struct _Unwind_Exception foreign_exception;

static Triple make_or_raise(i32 value) {
    if (value < 0) _Unwind_RaiseException(&foreign_exception);
    return (Triple){value, value + 1, value + 2};
}

/* The callee has C types, so its result is unpacked after the call. */
static cg_module *catcher(void) {
    cg_module *m = cg_module_new("catcher");
    cg_type *word = cg_type_int(m, 32), *triple = cg_type_struct(m, (cg_type *[]){word, word, word}, 3);
    cg_symbol *callee = cg_function_new(m, "make", cg_signature_with_c_types(cg_signature_new(m, triple, &word, 1)));
    cg_symbol *function = cg_function_new(m, "attempt", cg_signature_new(m, word, &word, 1));
    cg_function_set_personality(function,
                                cg_function_new(m, "__gxx_personality_v0", cg_signature_new(m, word, NULL, 0)));
    cg_builder *b = cg_function_define(function);
    cg_block *returned = cg_block_new(b), *thrown = cg_block_new(b);
    cg_value *result = cg_build_call(b, callee, (cg_value *[]){cg_builder_param(b, 0)}, 1);
    cg_build_invoke(b, result, returned, thrown);
    cg_builder_move_to(b, returned);
    cg_build_return(b, cg_build(b, CG_OP_EXTRACT, NULL, &result, 1, 2));
    cg_builder_move_to(b, thrown);
    cg_build_landing_pad(b, (cg_value *[]){cg_const_zero(b, cg_type_pointer(m, 0))}, 1, false);
    cg_build_return(b, cg_builder_param(b, 0));
    return m;
}

TEST_EACH(jit_code_catches_what_the_host_raises, 2) {
    cg_jit *jit = cg_jit_new();
    cg_jit_bind(jit, "make", (void *)make_or_raise);
    cg_module *module = catcher(), *loader = cg_module_new("loader");
    cg_module_set_level(module, 2 * (u32)row);
    size_t size;
    const void *saved = cg_module_emit_saved_code(module, &size);
    EXPECT_NO_ERROR(module);
    cg_code *codes[] = {cg_jit_add_saved_code(jit, loader, saved, size), cg_jit_add(jit, module)};
    EXPECT_NO_ERROR(loader);
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        i32 (*attempt)(i32) = (i32 (*)(i32))cg_code_find(codes[i], "attempt");
        ck_assert_int_eq(attempt(5), 7);
        ck_assert_int_eq(attempt(-9), -9);
    }
    cg_module_free(module);
    cg_module_free(loader);
    cg_jit_free(jit);
}

static int depth(void) {
    void *frames[64];
    return backtrace(frames, (int)COUNT_OF(frames));
}

TEST(a_backtrace_crosses_jit_frames_until_they_are_freed) {
    cg_jit *jit = cg_jit_new();
    cg_module *module = parsed("define i32 @call(ptr %f) {\n  %r = notail call i32 %f()\n  ret i32 %r\n}");
    cg_code *code = cg_jit_add(jit, module);
    char *address = cg_code_find(code, "call");
    int (*volatile directly)(void) = depth;
    ck_assert_int_eq(((int (*)(int (*)(void)))address)(depth), directly() + 1);
    ck_assert_ptr_eq(_Unwind_FindEnclosingFunction(address + 2), address);
    cg_code_free(code);
    ck_assert_ptr_null(_Unwind_FindEnclosingFunction(address + 2));
    cg_module_free(module);
    cg_jit_free(jit);
}

#define HANDLING(body) "declare i32 @g()\ndefine i32 @f() personality ptr @g {\n" body "\n}"
#define INVOKE "  %r = invoke i32 @g() to label %ok unwind label %pad\nok:\n"
#define PAD "pad:\n  %e = landingpad { ptr, i32 } cleanup\n"

/* A step that only a phi uses is otherwise put last in its block. */
TEST(what_a_pad_needs_is_made_before_the_call) {
    cg_module *module = parsed(HANDLING("start:\n  %x = call i32 @g()\n  %c = icmp eq i32 %x, 0\n"
                                        "  br i1 %c, label %join, label %try\ntry:\n  %step = add i32 %x, 5\n" INVOKE
                                        "  br label %join\n" PAD "  call i32 @g()\n  br label %join\njoin:\n"
                                        "  %p = phi i32 [0, %start], [%step, %ok], [%step, %pad]\n  ret i32 %p"));
    cg_module_set_check_registers(module, true);
    cg_module_emit_assembly(module, NULL);
    EXPECT_NO_ERROR(module);
    cg_module_free(module);
}

static const struct {
    const char *text, *cause;
} faults[] = {
    {HANDLING(INVOKE "  ret i32 0\npad:\n  ret i32 1"), "must start with a landing pad"},
    {HANDLING(INVOKE "  br label %pad\n" PAD "  ret i32 1"), "only the unwind edge"},
    {HANDLING(INVOKE "  ret i32 0\n" PAD "  ret i32 %r"), "where the call may have unwound"},
    {HANDLING(INVOKE "  ret i32 0\npad:\n  landingpad { ptr, i32 }\n  ret i32 1"), "needs a clause"},
    {HANDLING(INVOKE "  ret i32 0\npad:\n  landingpad i8 cleanup\n  ret i32 1"), "{ ptr, i32 }"},
    {"declare i32 @g()\ndefine i32 @f() {\n" INVOKE "  ret i32 0\n" PAD "  ret i32 1\n}", "needs a personality"},
};

TEST_EACH(a_fault_is_named, COUNT_OF(faults)) {
    cg_module *module = cg_module_new("test.ll");
    cg_module_parse(module, faults[row].text, strlen(faults[row].text));
    ck_assert_int_ne(cg_module_optimize(module), CG_OK);
    EXPECT_CONTAINS(cg_module_error(module), faults[row].cause);
    cg_module_free(module);
}
