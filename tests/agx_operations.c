/* Each operation on each type, with edge cases for operands, against the host. */
#include "agx/driver.h"

#include "base/buffer.h"

#include <float.h>
#include <math.h>

enum { THREADS = 256 };

/* A line computes %r from %x, %y and %z. `T` is the type, and `S` its suffix in the name of an intrinsic. */

/* %n is a count below the width, and %d is above 1 or below -1. */
static const char *const on_integers[] = {
    "add T %x, %y",
    "sub T %x, %y",
    "mul T %x, %y",
    "and T %x, %y",
    "or T %x, %y",
    "xor T %x, %y",
    "xor T %x, -1",
    "add T %x, -3",
    "sub T 5, %x",
    "mul T %x, -100",
    "and T %x, -2",
    "udiv T %x, %d",
    "sdiv T %x, %d",
    "urem T %x, %d",
    "srem T %x, %d",
    "udiv T %x, 7",
    "srem T %x, -9",
    "udiv T %x, %one",
    "shl T %x, %n",
    "lshr T %x, %n",
    "ashr T %x, %n",
    "shl T %x, 3",
    "lshr T %x, 7",
    "ashr T %x, 5",
    "shl T %x, LAST",
    "lshr T %x, LAST",
    "ashr T %x, LAST",
    "call T @llvm.umin.S(T %x, T %y)",
    "call T @llvm.smax.S(T %x, T %y)",
    "call T @llvm.smin.S(T %x, T -7)",
    "call T @llvm.uadd.sat.S(T %x, T %y)",
    "call T @llvm.sadd.sat.S(T %x, T %y)",
    "call T @llvm.usub.sat.S(T %x, T %y)",
    "call T @llvm.ssub.sat.S(T %x, T %y)",
    "call T @llvm.sadd.sat.S(T %x, T -9)",
    "call T @llvm.abs.S(T %x, i1 0)",
    "call T @llvm.ctpop.S(T %x)",
    "call T @llvm.ctlz.S(T %x, i1 0)",
    "call T @llvm.cttz.S(T %x, i1 0)",
    "call T @llvm.bitreverse.S(T %x)",
    "call T @llvm.fshl.S(T %x, T %y, T %z)",
    "call T @llvm.fshr.S(T %x, T %y, T %z)",
    "call T @llvm.fshl.S(T %x, T %x, T %z)",
    "call T @llvm.fshl.S(T %x, T %y, T 5)",
    "call {T, i1} @llvm.smul.with.overflow.S(T %x, T %y)|extractvalue {T, i1} %q, 1|sext i1 %q to T",
    "call {T, i1} @llvm.umul.with.overflow.S(T %x, T %y)|extractvalue {T, i1} %q, 1|zext i1 %q to T",
    "call {T, i1} @llvm.sadd.with.overflow.S(T %x, T %y)|extractvalue {T, i1} %q, 1|zext i1 %q to T",
    "icmp eq T %x, %y|select i1 %q, T %x, T %z",
    "icmp ule T %x, %y|select i1 %q, T %x, T %z",
    "icmp sge T %x, %y|select i1 %q, T -1, T %z",
    "icmp slt T %x, -5|select i1 %q, T %y, T 100",
    "xor T %y, -1|and T %x, %q",
    "xor T %x, -1|or T %q, %y",
    "lshr T %x, %n|and T %q, 31",
    "shl T %y, 4|sub T %x, %q",
    "mul T %x, %y|sub T %q, %z",
    "mul T %x, %y|sub T %z, %q",
    "mul T %x, %y|add T %q, -4",
    "trunc T %x to i7|sext i7 %q to T",
    "trunc T %x to i1|select i1 %q, T %y, T %z",
    "sitofp T %x to float|fmul float %q, 0.25|fptosi float %q to T",
    "uitofp T %x to float|fmul float %q, 0.5|fptoui float %q to T",
    "sitofp T %x to float|fmul float %q, 3.0|call T @llvm.fptosi.sat.S.f32(float %q)",
};

/* No operand or result is a subnormal float, no NaN signals, and no zero is negative where that would leave a choice.
 */
static const char *const on_reals[] = {
    "fadd T %x, %y",
    "fsub T %x, %y",
    "fmul T %x, %y",
    "fdiv T %x, %y",
    "frem T %x, %y",
    "fdiv T %x, 3.0",
    "fdiv T 1.0, %x",
    "fneg T %x",
    "fadd T %x, 31.0",
    "fmul T %x, -0.015625",
    "fsub T 1000.0, %x",
    "fneg T %x|call T @llvm.fabs.S(T %q)|fsub T %y, %q",
    "call T @llvm.fabs.S(T %x)|fneg T %q|fmul T %q, %y",
    "call T @llvm.fma.S(T %x, T %y, T %z)",
    "call T @llvm.sqrt.S(T %x)",
    "call T @llvm.copysign.S(T %x, T -1.0)",
    "call T @llvm.floor.S(T %x)",
    "call T @llvm.ceil.S(T %x)",
    "call T @llvm.trunc.S(T %x)",
    "call T @llvm.rint.S(T %x)",
    "call T @llvm.round.S(T %x)",
    "call T @llvm.minnum.S(T %x, T %y)|fadd T %q, 0.0",
    "call T @llvm.maxnum.S(T %x, T %y)|fadd T %q, 0.0",
    "call T @llvm.minimum.S(T %x, T %y)",
    "call T @llvm.maximum.S(T %x, T %y)",
    "call T @llvm.maxnum.S(T %x, T 0.0)|call T @llvm.minnum.S(T %q, T 1.0)|fadd T %q, 0.0",
    "call i32 @llvm.fptosi.sat.i32.S(T %x)|sitofp i32 %q to T",
    "call i64 @llvm.fptoui.sat.i64.S(T %x)|uitofp i64 %q to T",
    "call i8 @llvm.fptoui.sat.i8.S(T %x)|uitofp i8 %q to T",
    "call i1 @llvm.is.fpclass.S(T %x, i32 516)|select i1 %q, T %y, T 2.0",
#define COMPARE(predicate) "fcmp " predicate " T %x, %y|select i1 %q, T %z, T 1.0"
    COMPARE("oeq"),
    COMPARE("ogt"),
    COMPARE("oge"),
    COMPARE("olt"),
    COMPARE("ole"),
    COMPARE("one"),
    COMPARE("ord"),
    COMPARE("ueq"),
    COMPARE("ugt"),
    COMPARE("uge"),
    COMPARE("ult"),
    COMPARE("ule"),
    COMPARE("une"),
    COMPARE("uno"),
};

typedef struct Subject {
    const char *type, *suffix;
    u32 bits;
} Subject;

static const Subject subjects[] = {{"i8", "i8", 8},    {"i16", "i16", 16},  {"i24", "i24", 24},  {"i32", "i32", 32},
                                   {"i64", "i64", 64}, {"half", "f16", 16}, {"float", "f32", 32}};

static bool is_real(const Subject *subject) { return *subject->suffix == 'f'; }

/* Each `|` starts another instruction, in which %q is the one before. The last is named %NAME. */
static void put_steps(Buffer *ir, const Subject *subject, const char *name, const char *steps) {
    u32 step = 0;
    for (const char *at = steps; *at; at++) {
        if (at == steps || at[-1] == '|')
            buffer_printf(ir, strchr(at, '|') ? "  %%%s.%u = " : "  %%%s = ", name, step++);
        if (strncmp(at, "LAST", 4) == 0)
            buffer_printf(ir, "%u", subject->bits - 1), at += 3;
        else if (*at == 'q' && at[-1] == '%')
            buffer_printf(ir, "%s.%u", name, step - 2);
        else if (*at == 'T' || *at == 'S')
            buffer_text(ir, *at == 'T' ? subject->type : subject->suffix);
        else
            buffer_byte(ir, *at == '|' ? '\n' : (u8)*at);
    }
    buffer_byte(ir, '\n');
}

static void put_operand(Buffer *ir, const Subject *subject, const char *name) {
    const char *load = test_format("getelementptr %s, ptr %%%ss, i32 %%t|", is_real(subject) ? "float" : "i64", name);
    if (!is_real(subject)) {
        put_steps(ir, subject, name, test_format("%sload T, ptr %%q", load));
        return;
    }
    /* Other numbers get an exponent from -7 to 8. */
    const char *raw = test_format("%s0", name), *tame = test_format("%s1", name);
    put_steps(ir, subject, raw, test_format("%sload float, ptr %%q", load));
    put_steps(ir, subject, tame,
              test_format(
                  "bitcast float %%%s to i32|and i32 %%q, -2013265921|add i32 %%q, 1006632960|bitcast i32 %%q to float",
                  raw));
    put_steps(
        ir, subject, name,
        test_format(
            "call i1 @llvm.is.fpclass.f32(float %%%s, i32 614)|select i1 %%q, float %%%s, float %%%s|%s float %%q to T",
            raw, raw, tame, subject->bits == 16 ? "fptrunc" : "bitcast"));
}

TEST_EACH(operations_give_the_hosts_results, COUNT_OF(subjects)) {
    const Subject *subject = &subjects[row];
    const char *const *lines = is_real(subject) ? on_reals : on_integers, *word = is_real(subject) ? "f32" : "i64";
    u32 count = is_real(subject) ? COUNT_OF(on_reals) : COUNT_OF(on_integers);
    Buffer ir = buffer_make(test_arena());
    buffer_printf(&ir, "; launch: k 1 %u", THREADS);
    for (u32 i = 0; i < 3; i++) buffer_printf(&ir, " %s[%u]=any", word, THREADS);
    buffer_printf(&ir, " %s[%u]\ndefine ptx_kernel void @k(ptr %%xs, ptr %%ys, ptr %%zs, ptr %%out) {\n", word,
                  THREADS * count);
    put_steps(&ir, subject, "t", "call i32 @llvm.nvvm.read.ptx.sreg.tid.x()");
    put_operand(&ir, subject, "x"), put_operand(&ir, subject, "y"), put_operand(&ir, subject, "z");
    if (!is_real(subject)) {
        put_steps(&ir, subject, "n", test_format("urem T %%y, %u", subject->bits));
        put_steps(&ir, subject, "d", "add T %y, 1|icmp ult T %q, 3|select i1 %q, T 2, T %y");
        put_steps(&ir, subject, "one", "and T %y, 1|add T %q, 1");
    }
    for (u32 i = 0; i < count; i++) {
        const char *widen = !is_real(subject)    ? (subject->bits < 64 ? "zext" : "bitcast")
                            : subject->bits < 32 ? "fpext"
                                                 : "bitcast";
        const char *stored = is_real(subject) ? "float" : "i64";
        put_steps(&ir, subject, test_format("r%u", i), test_format("%s|%s T %%q to %s", lines[i], widen, stored));
        buffer_printf(&ir,
                      "  %%o%u = getelementptr [%u x %s], ptr %%out, i32 %u, i32 %%t\n  store %s %%r%u, ptr %%o%u\n", i,
                      THREADS, stored, i, stored, i, i);
    }
    buffer_text(&ir, "  ret void\n}\n");
    write_temp("bare.ll", buffer_as_str(&ir));
    run_ok("head -1 bare.ll >in.ll && opt-22 -S bare.ll >>in.ll"); /* which declares the intrinsics */
    KernelFile file = kernel_open(temp_path("in.ll"));
    agx_check_everywhere(&file, 0);
}

TEST(memory_and_math_give_the_hosts_results) {
    KernelFile file = kernel_open(SOURCE_DIR "/tests/agx/features.c");
    agx_check_everywhere(&file, 0);
}

/* More levels than a mask instruction or an immediate can name, all of which a thread may leave at once. */
TEST(deep_nests_are_left_from_any_level) {
    enum { DEPTH = 270 };
    Buffer ir = buffer_make(test_arena());
    buffer_text(&ir, "; launch: k 1 64 i32[64]=0..600\ndeclare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
                     "define ptx_kernel void @k(ptr %all) {\n%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"
                     "%p = getelementptr i32, ptr %all, i32 %t\n%x = load i32, ptr %p\nbr label %in0\n");
    for (u32 i = 0; i < DEPTH; i++)
        buffer_printf(&ir,
                      "in%u:\n%%c%u = icmp ugt i32 %%x, %u\nbr i1 %%c%u, label %%on%u, label %%out%u\n"
                      "on%u:\n%%d%u = icmp eq i32 %%x, %u\nbr i1 %%d%u, label %%out0, label %%in%u\n"
                      "out%u:\n%%v%u = atomicrmw add ptr %%p, i32 %u monotonic\nbr label %%out%d\n",
                      i, i, 2 * i, i, i, i, i, i, 2 * i + 1, i, i + 1, i, i, i + 1, (int)i - 1);
    buffer_printf(&ir, "in%u:\nbr label %%out%u\nout-1:\nret void\n}\n", DEPTH, DEPTH - 1);
    KernelFile file = kernel_open(write_temp("in.ll", buffer_as_str(&ir)));
    agx_check_everywhere(&file, 0);
}

/* Over the whole range, where the tests above keep to its middle. */
TEST(quotients_and_roots_are_within_their_bounds) {
    const cg_agx_program *program = agx_compile(
        "define ptx_kernel void @k(ptr %xs, ptr %ys) {\n%b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()\n"
        "%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n%p = getelementptr [1024 x float], ptr %xs, i32 %b, i32 %t\n"
        "%q = getelementptr [1024 x float], ptr %ys, i32 %b, i32 %t\n%x = load float, ptr %p\n%y = load float, ptr %q\n"
        "%d = fdiv float %x, %y\n%r = call float @llvm.sqrt.f32(float %x)\nstore float %d, ptr %q\nstore float %r, ptr "
        "%p\n"
        "ret void\n}\n",
        (AgxSettings){.level = 2});
    const char *text = "k 64 1024 f32[65536]=any f32[65536]=any";
    Launch before = launch_parse(text), after = launch_parse(text);
    agx_run((void *)program, &after);
    for (u32 i = 0; i < 65536; i++) {
        float x = ((float *)before.arguments[0].data)[i], y = ((float *)before.arguments[1].data)[i];
        if (fpclassify(x) == FP_SUBNORMAL) x = copysignf(0, x);
        if (fpclassify(y) == FP_SUBNORMAL) y = copysignf(0, y);
        const float wanted[] = {sqrtf(x), x / y};
        for (u32 n = 0; n < 2; n++) {
            float got = ((float *)after.arguments[n].data)[i];
            bool is_right = isnan(wanted[n]) ? isnan(got) : got == wanted[n] && signbit(got) == signbit(wanted[n]);
            bool is_flushed = fabsf(wanted[n]) < FLT_MIN && got == 0;
            bool is_tiny =
                fabsf(n ? wanted[n] : x) < 0x1p-100F && fabsf(got - wanted[n]) <= 0x1p-22F * fabsf(wanted[n]);
            EXPECT(is_right || is_flushed || is_tiny, "%a and %a give %a, not %a", x, y, got, wanted[n]);
        }
    }
}
