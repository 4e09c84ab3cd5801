/* The reader and the printer on good input, judged by the interpreter and by LLVM. */
#include "support/text.h"

#include "interp/interp.h"
#include "ir/builder.h"
#include "jit/jit.h"

static Str sample(void) { return read_file(SOURCE_DIR "/tests/text/meaning.ll"); }

static int interpret(Module *module) {
    Interp *interp = interp_new(test_arena(), module, &(InterpOptions){.find_native = jit_find_in_process});
    int status = interp_run_main(interp, 0, (char *[]){NULL});
    interp_free(interp);
    return status;
}

static void expect_llvm_accepts(Str text) { run_ok("llvm-as-22 %s -o /dev/null", write_temp("printed.ll", text)); }

TEST(sample_means_the_same_when_read_printed_and_read_again) {
    Module *module = module_from(sample());
    ck_assert_int_eq(interpret(module), 0);
    ck_assert_int_eq(interpret(module_from(text_of(module))), 0);
}

#ifdef __x86_64__
TEST(llvm_runs_the_printed_sample) {
    run_ok("clang-22 -w -fPIC %s -lm -o sample && ./sample", write_temp("printed.ll", text_of(module_from(sample()))));
}
#endif

TEST(files_as_people_save_them_read_alike) {
    Str clean = sample();
    Buffer saved = buffer_make(test_arena());
    buffer_text(&saved, "\xef\xbb\xbf");
    bool is_quoted = false;
    for (size_t i = 0; i + 1 < clean.length; i++) {
        char c = clean.data[i];
        is_quoted ^= c == '"';
        buffer_text(&saved, c == '\n' ? "\r\n" : c == ' ' && !is_quoted ? " \t" : (char[]){c, 0});
    }
    Str untidy = buffer_as_str(&saved);
    ck_assert_str_eq(text_of(module_from(untidy)).data, text_of(module_from(clean)).data);
}

/* Text, and what must stand in its printed form. */
static const char *const kept[][2] = {
    {"declare signext i8 @g(ptr noundef byval({i64, i8}) align 16, ptr nocapture readonly, i1 zeroext, ...)",
     "declare signext i8 @g(ptr byval({ i64, i8 }) align 16, ptr captures(none) readonly, i1 zeroext, ...)"},
    {"define void @f() { call void @g(i8 1) ret void }\ndeclare void @g(i8 signext)", "@g(i8 signext 1)"},
    {"define void @f() #0 { ret void }\nattributes #0 = { cold a_new_hint(3) memory(argmem: read) "
     "\"target-cpu\"=\"z13\" }",
     "cold memory(argmem: read) \"target-cpu\"=\"z13\""},
    {"declare void @g() memory(none, errnomem: write)", "@g() memory(write)"},
    {"target triple = \"s390x-linux\"\n@x = global { i16, i32 } { i16 258, i32 3 }",
     "c\"\\01\\02\\00\\00\\00\\00\\00\\03\""},
    {"$c = comdat any\n@x = linkonce_odr hidden thread_local(initialexec) global i8 1, section \"s\", comdat($c)",
     "linkonce_odr hidden thread_local(initialexec) global i8 1, section \"s\", comdat($c), align 1"},
    {"@x = internal global i8 0\n@llvm.used = appending global [1 x ptr] [ptr @x]", "[1 x ptr] [ptr @x]"},
    {"define i8 @f(ptr %p) { %x = load i8, ptr %p, !tbaa !0\nret i8 %x }\n!0 = !{!1, !1, i64 0}\n"
     "!1 = !{!\"char\", !2, i64 0}\n!2 = !{!\"root\"}",
     "!2 = !{!\"char\", !1, i64 0}"},
    {"define i8 @f(i64 %x) { %e = call i64 @llvm.expect.i64(i64 %x, i64 0) %c = icmp ne i64 %e, 0\n"
     "br i1 %c, label %a, label %b\na: ret i8 1\nb: ret i8 2 }",
     "\"branch_weights\", i32 32, i32 65504"},
    {"define ptr @f(ptr %p, i32 %i) { %q = getelementptr inbounds {i8, [4 x {i32, i16}]}, ptr %p, i64 1, i32 1, i32 "
     "%i, i32 1 ret ptr %q }",
     "getelementptr inbounds i8, ptr %v1, i64 40"},
    {"@w = extern_weak global i8\ndefine i1 @f() { ret i1 icmp ne (ptr @w, ptr null) }", "icmp ne ptr @w, null"},
    {"define void @f(ptr %p) { call void @llvm.dbg.value(metadata ptr %p, metadata !0, metadata !DIExpression())\n"
     "call void @llvm.lifetime.start.p0(i64 4, ptr %p)\n#dbg_value(ptr %p, !0, !DIExpression(), !0)\nret void }",
     "b1:\n  ret void"},
    {"define <2 x i8> @f(ptr %p, <2 x i1> %m) { %x = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 2, <2 x i1> "
     "%m, <2 x i8> undef) ret <2 x i8> %x }",
     "@llvm.masked.load(ptr align 2 %v1, <2 x i1> %v2, <2 x i8> undef)"},
    {"define void @f(ptr %p, <vscale x 2 x i64> %i) { %q = getelementptr i32, ptr %p, <vscale x 2 x i64> %i\n"
     "call void @llvm.masked.scatter.nxv2i64.nxv2p0(<vscale x 2 x i64> %i, <vscale x 2 x ptr> align 4 %q, <vscale x 2 "
     "x i1> splat (i1 true)) ret void }",
     "splat (i64 4)"},
    {"define void @f(target(\"riscv.vector.tuple\", <vscale x 8 x i8>, 2) %t) { %p = alloca "
     "target(\"riscv.vector.tuple\", <vscale x 8 x i8>, 2) ret void }",
     "alloca <vscale x 16 x i8>"},
    {"define void @f(ptr %p) { %x = atomicrmw volatile umax ptr %p, i16 1 syncscope(\"singlethread\") acq_rel ret void "
     "}",
     "atomicrmw volatile umax ptr %v1, i16 1 syncscope(\"singlethread\") acq_rel, align 2"},
    {"define double @f(double %x) { %y = call double asm \"\", \"=x,0\"(double %x) ret double %y }",
     "load volatile double"},
};

TEST_EACH(what_matters_is_kept, COUNT_OF(kept)) {
    Str printed = text_of(module_from(str_from(kept[row][0])));
    EXPECT_CONTAINS(printed.data, kept[row][1]);
    expect_llvm_accepts(printed);
    module_from(printed);
}

/* No text gives these: a high product, and two edges between the same blocks with different values. */
TEST(prints_what_llvm_lacks) {
    Module *module = module_from(STR("declare i32 @main()"));
    Function *fn = ir_define_function(module, 1, 0, 0);
    Builder b = ir_builder_at_end(fn, ENTRY_BLOCK);
    Ref high = ir_binary_const(&b, OP_SMULH, ir_const_signed(fn, TYPE_I32, -(1 << 20)), -(7 << 12));
    Block end = ir_new_block(fn);
    ir_branch(&b, ir_icmp_const(&b, ICMP_NE, high, 7), end, end);
    Ref phi = ir_phi(fn, end, TYPE_I32), one = ir_const(fn, TYPE_I32, 1);
    ir_set_arg(fn, phi, 0, one);
    ir_set_arg(fn, phi, 1, high);
    ir_build_at_end(&b, end);
    ir_return(&b, &phi, 1);
    expect_llvm_accepts(text_of(module));
    ck_assert_int_eq(interpret(module_from(text_of(module))), 7);
}
