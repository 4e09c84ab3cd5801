/* The code cache. */
#include "api/jit.h"
#include "support/api.h"

#include <sys/wait.h>
#include <unistd.h>

static const char text[] = "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]"
                           "  [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]\n"
                           "@digits = private constant [4 x i8] c\"100\\00\"\n"
                           "@pointer = global ptr @digits\n"
                           "@started = global i64 0\n"
                           "@own = thread_local global i64 3\n"
                           "declare i64 @atol(ptr)\n"
                           "declare i64 @host()\n"
                           "define internal void @start() { store i64 20, ptr @started\n ret void }\n"
                           "define i64 @f() {\n"
                           "  %p = load ptr, ptr @pointer\n"
                           "  %a = call i64 @atol(ptr %p)\n"
                           "  %b = load i64, ptr @started\n"
                           "  %c = load i64, ptr @own\n"
                           "  %d = call i64 @host()\n"
                           "  %ab = add i64 %a, %b\n"
                           "  %cd = add i64 %c, %d\n"
                           "  %r = add i64 %ab, %cd\n"
                           "  ret i64 %r\n}";

static i64 host(void) { return 4000; }

/* Frees the module. */
static Str saved(cg_module *module) {
    size_t size;
    const char *bytes = cg_module_emit_saved_code(module, &size);
    EXPECT_NO_ERROR(module);
    Str copy = arena_copy_str(test_arena(), (Str){bytes, size});
    cg_module_free(module);
    return copy;
}

TEST(another_process_loads_it_and_binds_names_anew) {
    const char *path = temp_path("saved");
    pid_t child = fork();
    if (!child) {
        write_temp("saved", saved(parsed(text)));
        _exit(0);
    }
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    Str bytes = read_file(path);
    ck_assert(str_equal(bytes, saved(parsed(text))));

    cg_jit *jit = cg_jit_new();
    cg_module *errors = cg_module_new("errors");
    ck_assert_ptr_null(cg_jit_add_saved_code(jit, errors, bytes.data, bytes.length));
    ck_assert_int_eq(cg_module_status(errors), CG_ERROR_UNRESOLVED);
    cg_jit_bind(jit, "host", (void *)host);
    cg_code *code = cg_jit_add_saved_code(jit, errors, bytes.data, bytes.length);
    EXPECT_NO_ERROR(errors);
    cg_module_free(errors);
    memset((void *)bytes.data, 0, bytes.length);
    ck_assert_int_eq(((Constant *)cg_code_find(code, "f"))(), 4123);
    cg_jit_free(jit);
}

static void expect_refusal(Str bytes, cg_status status, const char *cause) {
    cg_jit *jit = cg_jit_new();
    cg_module *errors = cg_module_new("errors");
    EXPECT(!cg_jit_add_saved_code(jit, errors, bytes.data, bytes.length), "it was loaded");
    EXPECT(cg_module_status(errors) == status, "the wrong kind of error: %s", cg_module_error(errors));
    EXPECT_CONTAINS(cg_module_error(errors), cause);
    cg_module_free(errors);
    cg_jit_free(jit);
}

TEST(any_changed_bit_and_any_other_length_is_refused) {
    enum { VERSION_AT = 8, VERSION_SIZE = 4 };
    Str bytes = saved(parsed(text));
    for (size_t bit = 0; bit < 8 * bytes.length; bit++) {
        bool is_version = bit / 8 - VERSION_AT < VERSION_SIZE;
        ((u8 *)bytes.data)[bit / 8] ^= 1 << bit % 8;
        expect_refusal(bytes, is_version ? CG_ERROR_UNSUPPORTED : CG_ERROR_INVALID,
                       is_version ? "format" : "saved code");
        ((u8 *)bytes.data)[bit / 8] ^= 1 << bit % 8;
    }
    for (size_t length = 0; length <= bytes.length + 1; length++)
        if (length != bytes.length) expect_refusal((Str){bytes.data, length}, CG_ERROR_INVALID, "saved code");
}

TEST(code_for_another_machine_is_refused) {
    cg_module *module = cg_module_new("foreign");
    cg_module_set_target(module, "s390x-linux-gnu");
    cg_module_parse(module, text, strlen(text));
    expect_refusal(saved(module), CG_ERROR_UNSUPPORTED, "not for x86");
}

TEST(a_feature_that_no_code_uses_is_not_required) {
    cg_module *module = returning("f", 1);
    cg_module_set_cpu(module, "x86-64-v4", NULL);
    Str bytes = saved(module);
    cg_jit *jit = cg_jit_new();
    cg_module *errors = cg_module_new("errors");
    ck_assert_ptr_nonnull(cg_jit_add_saved_code(jit, errors, bytes.data, bytes.length));
    cg_module_free(errors);
    cg_jit_free(jit);
}

/* The JIT is told that its CPU is the baseline. */
TEST_EACH(code_for_a_better_cpu_is_refused, 3) {
    cg_module *module = returning("f", 1), *errors = cg_module_new("errors");
    if (row == 1) cg_module_set_cpu(module, "x86-64-v2", NULL);
    if (row == 2) cg_function_set_cpu(cg_module_find_symbol(module, "f"), "x86-64", "+bmi");
    Str better = saved(module);
    module = returning("f", 1);
    cg_module_set_cpu(module, "x86-64", NULL);
    Str plain = saved(module);
    cg_jit *jit = cg_jit_new();
    jit->host_features = (Cpu){0};
    ck_assert_ptr_nonnull(cg_jit_add_saved_code(jit, errors, plain.data, plain.length));
    ck_assert_ptr_null(cg_jit_add_saved_code(jit, errors, better.data, better.length));
    ck_assert_int_eq(cg_module_status(errors), CG_ERROR_UNSUPPORTED);
    EXPECT_CONTAINS(cg_module_error(errors), "CPU features that this machine lacks");
    cg_module_free(errors);
    cg_jit_free(jit);
}
