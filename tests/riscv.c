/* What is particular to RISC-V: the instructions of small functions and loops, its conventions against Clang's, and its
 * long reaches. */
#include "base/buffer.h"
#include "support/listing.h"
#include "support/test.h"

#define CODEGEN "'" BUILD_DIR "/tools/codegen' --check-registers --cpu=rv64gcv"
#define CLANG "clang-22 --target=riscv64-linux-gnu -march=rv64gcv -mno-relax -w -fPIC"
#define QEMU                                                                                                           \
    "timeout 60 qemu-riscv64 -L /usr/riscv64-linux-gnu -cpu "                                                          \
    "rv64,v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true"
#define PROGRAMS SOURCE_DIR "/tests/riscv/"

static const char *const levels[] = {"-O0", "-O2", "-O2 --stress-registers"};

static void write_ir(const char *source, const char *flags) {
    run_ok(CLANG " -O2 -Xclang -disable-llvm-passes %s -S -emit-llvm '" PROGRAMS "%s' -o in.ll", flags, source);
}

static void write_text(const char *text) {
    write_temp("in.ll", str_from(test_format("target triple = \"riscv64-linux-gnu\"\n%s\n", text)));
}

static void run_at_every_length(const char *options, const char *others) {
    run_ok(CODEGEN " %s -c in.ll -o ours.o && riscv64-linux-gnu-gcc ours.o %s -o program", options, others);
    for (u32 bits = 128; bits <= 1024; bits *= 8) run_ok(QEMU ",vlen=%u ./program", bits);
}

static const char *listing(void) { return run_ok(CODEGEN " -O2 --skip=unroll -S in.ll -o ours.s && cat ours.s"); }

#define INTS "<vscale x 2 x i32>"
#define PAIR "{" INTS ", " INTS "}"

/* Each computes %r from %a, %b and %c. */
static const struct {
    const char *result, *parameter, *body, *mnemonics;
} shapes[] = {
    {"i64", "i32 signext", "%s = add i32 %a, %b\n%x = xor i32 %s, %c\n%r = sext i32 %x to i64", "addw xor ret "},
    {"i64", "ptr", "%v = load i32, ptr %a\n%r = zext i32 %v to i64", "lwu ret "},
    {"i64", "i32", "%z = zext i32 %a to i64\n%r = shl i64 %z, 3", "slli srli ret "},
    {"i64", "i64", "%k = icmp slt i64 %a, %b\n%s = add i64 %a, %c\n%r = select i1 %k, i64 %s, i64 %a", "bge add ret "},
    {"i64", "double", "%f = call double @llvm.floor.f64(double %a)\n%r = fptosi double %f to i64", "fcvt.l.d ret "},
    {"<2 x i8>", "<2 x i8>", "%k = icmp eq <2 x i8> %a, %b\n%r = select <2 x i1> %k, <2 x i8> %c, <2 x i8> %b",
     "vsetivli vmseq.vv vmerge.vvm ret "},
    {"<4 x i32>", "<4 x i32>",
     "%k = icmp ult <4 x i32> %b, %c\n%s = mul <4 x i32> %b, %c\n%r = select <4 x i1> %k, <4 x i32> %s, <4 x i32> %a",
     "vsetivli vmsltu.vv vmul.vv ret "},
    {"i64", "<vscale x 8 x i1>",
     "%z = zext <vscale x 8 x i1> %a to <vscale x 8 x i64>\n%r = call i64 @llvm.vector.reduce.add(<vscale x 8 x i64> "
     "%z)",
     "vsetvli vcpop.m ret "},
    /* A tuple in a slot stays in its registers. */
    {PAIR, INTS,
     "%slot = alloca " PAIR "\n%x = insertvalue " PAIR " poison, " INTS " %a, 0\n%y = insertvalue " PAIR " %x, " INTS
     " %b, 1\nstore " PAIR " %y, ptr %slot\n%r = load " PAIR ", ptr %slot",
     "ret "},
};

TEST_EACH(small_functions_are_short, COUNT_OF(shapes)) {
    write_text(test_format("define %1$s @f(%2$s %%a, %2$s %%b, %2$s %%c) {\n%3$s\nret %1$s %%r\n}", shapes[row].result,
                           shapes[row].parameter, shapes[row].body));
    ck_assert_str_eq(mnemonics_in_function(listing(), "f"), shapes[row].mnemonics);
}

/* A `vsetvli` after `bgeu mv` is skipped until the last iteration. */
TEST(loops_have_no_copies_and_no_needless_vsetvli) {
    write_ir("loops.c", "");
    const char *text = listing();
    ck_assert_str_eq(mnemonics_in_loop(text, "add_whole_vectors"), "vle8.v vadd.vi vse8.v add add bltu ");
    ck_assert_str_eq(mnemonics_in_loop(text, "brighten"),
                     "bgeu mv vsetvli vlseg3e8.v vsaddu.vi vsseg3e8.v sub mul add bne ");
    ck_assert_str_eq(mnemonics_in_loop(text, "square_often"), "vmul.vv addiw bne ");
    EXPECT_CONTAINS(mnemonics_in_loop(text, "dot"), "bgeu mv vsetvli ");
    EXPECT_CONTAINS(mnemonics_in_loop(text, "dot"), "vle16.v vwmacc.vv add bltu ");
    for (u32 i = 0; i < COUNT_OF(levels); i++) run_at_every_length(levels[i], "");
}

TEST_EACH(conventions_agree_with_clang, 2) {
    static const char *const halves[] = {"-DCALLER_ONLY", "-DCALLEE_ONLY"};
    write_ir("convention.c", halves[row]);
    run_ok(CLANG " -O1 -DWITH_SPOIL %s -c '" PROGRAMS "convention.c' -o theirs.o", halves[!row]);
    for (u32 i = 0; i < COUNT_OF(levels); i++) run_at_every_length(levels[i], "theirs.o");
    EXPECT_CONTAINS(run_ok("llvm-readelf-22 --symbols ours.o | grep keeps_registers"), "VARIANT_CC");
}

TEST(exceptions_pass_through_scalable_frames) {
    write_ir("unwind.cpp", "");
    for (u32 i = 0; i < COUNT_OF(levels); i++) run_at_every_length(levels[i], "-lstdc++");
}

TEST(a_scalable_frame_is_described_in_vector_lengths) {
    write_text("declare void @g(ptr)\ndefine void @f(" INTS " %v) nounwind {\n%slot = alloca " PAIR
               "\ncall void @g(ptr %slot)\nret void\n}");
    const char *frames = run_ok(CODEGEN " -O2 -c in.ll -o ours.o && llvm-dwarfdump-22 --eh-frame ours.o");
    EXPECT_CONTAINS(frames, "DW_OP_bregx X2+0, DW_OP_consts +16, DW_OP_plus, DW_OP_consts +17, DW_OP_bregx VLENB+0");
    EXPECT_CONTAINS(frames, "DW_CFA_expression: V24");
}

static const struct {
    const char *text, *error;
} refusals[] = {
    {"declare void @g(...)\ndefine void @f(<4 x i32> %v) {\ncall void (...) @g(<4 x i32> %v)\nret void\n}",
     "in.ll:4:1: error: a vector cannot be a variadic argument"},
    {"define void @f(ptr %p, " INTS " %v) {\nmusttail call void %p(ptr %p, " INTS " %v)\nret void\n}",
     "in.ll:3:1: error: this must be a tail call, but only the caller"},
};

TEST_EACH(impossible_calls_are_refused, COUNT_OF(refusals)) {
    write_text(refusals[row].text);
    EXPECT_CONTAINS(run_command(CODEGEN " -O0 -c in.ll -o ours.o").err, refusals[row].error);
}

/* Its branches, and its call of a neighbour, are beyond the reach of `jal`. A store takes 16 bytes with its fences. */
TEST_EACH(a_function_may_be_longer_than_a_mebibyte, 2) {
    enum { STORES = 70000 };
    Buffer text = buffer_make(test_arena());
    buffer_text(&text,
                "@g = internal global i32 0\ndefine internal i32 @two() noinline { ret i32 2 }\n"
                "define i32 @main(i32 %n) {\nentry: %go = icmp eq i32 %n, 1\nbr i1 %go, label %long, label %end\n"
                "long: %i = phi i32 [0, %entry], [%j, %long]\n");
    for (u32 i = 0; i < STORES; i++) buffer_text(&text, "store atomic i32 %i, ptr @g seq_cst, align 4\n");
    buffer_text(&text, "%j = add i32 %i, 1\n%again = icmp ult i32 %j, 3\nbr i1 %again, label %long, label %end\n"
                       "end: %last = load i32, ptr @g\n%t = call i32 @two()\n%r = sub i32 %last, %t\nret i32 %r\n}");
    write_text(buffer_as_str(&text).data);
    run_ok(row ? CODEGEN " -O0 -S in.ll -o ours.s && " CLANG " -c ours.s" : CODEGEN " -O0 -c in.ll -o ours.o");
    run_ok("llvm-objcopy-22 --dump-section .text=code ours.o && riscv64-linux-gnu-gcc ours.o -o program && " QEMU
           " ./program");
    ck_assert_uint_gt(read_file(temp_path("code")).length, 1 << 20);
}
