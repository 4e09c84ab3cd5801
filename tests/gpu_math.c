/* The error of each math function that lib/gpu expands, against the host's long double. docs/gpu.md has the bounds. */
#include "base/buffer.h"
#include "ptx/compile.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    long double (*unary)(long double), (*binary)(long double, long double);
    double ulps;
    const char *usual; /* a range in which it varies */
} functions[] = {
    {"sin", sinl, NULL, 2, "-99..99"},    {"cos", cosl, NULL, 2, "-99..99"},     {"tan", tanl, NULL, 4, "-99..99"},
    {"asin", asinl, NULL, 4, "-1..1"},    {"acos", acosl, NULL, 4, "-1..1"},     {"atan", atanl, NULL, 3, "-4..4"},
    {"sinh", sinhl, NULL, 2, "-4..4"},    {"cosh", coshl, NULL, 2, "-95..95"},   {"tanh", tanhl, NULL, 4, "-2..2"},
    {"exp", expl, NULL, 2, "-105..95"},   {"exp2", exp2l, NULL, 2, "-155..130"}, {"exp10", exp10l, NULL, 2, "-46..40"},
    {"log", logl, NULL, 1, "0..3"},       {"log2", log2l, NULL, 1, "0..3"},      {"log10", log10l, NULL, 1, "0..3"},
    {"pow", NULL, powl, 2, "-9..30"},     {"atan2", NULL, atan2l, 3, "-4..4"},   {"fmod", NULL, fmodl, 0, "-99..99"},
    {"sqrt", sqrtl, NULL, 0.501, "0..9"},
};

static void add_kernel(Buffer *ir, const char *function, bool is_binary, u32 bits) {
    const char *type = bits == 32 ? "float" : "double", *suffix = bits == 32 ? "f" : "";
    buffer_printf(ir, "declare %s @%s%s(%s%s%s)\n", type, function, suffix, type, is_binary ? ", " : "",
                  is_binary ? type : "");
    buffer_printf(ir,
                  "define ptx_kernel void @f%u(ptr %%xs, ptr %%ys, ptr %%out) {\n"
                  "  %%i = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()\n"
                  "  %%at_x = getelementptr i%u, ptr %%xs, i32 %%i\n"
                  "  %%at_y = getelementptr i%u, ptr %%ys, i32 %%i\n"
                  "  %%to = getelementptr i%u, ptr %%out, i32 %%i\n"
                  "  %%x = load %s, ptr %%at_x\n"
                  "  %%y = load %s, ptr %%at_y\n"
                  "  %%result = call %s @%s%s(%s %%x%s)\n"
                  "  store %s %%result, ptr %%to\n"
                  "  ret void\n}\n",
                  bits, bits, bits, bits, type, type, type, function, suffix, type,
                  is_binary ? test_format(", %s %%y", type) : "", type);
}

static double item(const Argument *argument, u32 index) {
    return argument->element_size == sizeof(float) ? ((float *)argument->data)[index]
                                                   : ((double *)argument->data)[index];
}

/* In units of the last place. A zero must have the right sign. */
static double error_of(double got, long double exact, u32 bits) {
    double nearest = bits == 32 ? (float)exact : (double)exact;
    if (isnan(nearest) || isnan(got)) return isnan(nearest) && isnan(got) ? 0 : INFINITY;
    if (!signbit(got) != !signbit(nearest)) return INFINITY;
    if (isinf(nearest) || exact == 0) return got == nearest ? 0 : INFINITY;
    int exponent = MAX(ilogbl(exact) + 1, bits == 32 ? FLT_MIN_EXP : DBL_MIN_EXP);
    return (double)ldexpl(fabsl(got - exact), (bits == 32 ? FLT_MANT_DIG : DBL_MANT_DIG) - exponent);
}

static double worst_error(void *program, int row, u32 bits, const char *range, u32 count) {
    const char *buffer = test_format("f%u[%u]", bits, count);
    Launch launch =
        launch_parse(test_format("f%u %u 1 %s=%s %s=%s %s", bits, count, buffer, range, buffer, range, buffer));
    ptx_run(program, &launch);
    double worst = 0;
    for (u32 i = 0; i < count; i++) {
        double x = item(&launch.arguments[0], i), y = item(&launch.arguments[1], i),
               got = item(&launch.arguments[2], i);
        double error =
            error_of(got, functions[row].unary ? functions[row].unary(x) : functions[row].binary(x, y), bits);
        EXPECT(error <= functions[row].ulps, "%s(%a, %a) in %u bits gives %a, which is %g ulp off", functions[row].name,
               x, y, bits, got, error);
        worst = fmax(worst, error);
    }
    return worst;
}

/* CODEGEN_SAMPLES sets how many arguments each range gets, and has the worst errors printed. */
TEST_EACH(errors_are_within_their_bounds, COUNT_OF(functions)) {
    const char *samples = getenv("CODEGEN_SAMPLES");
    u32 count = samples ? (u32)strtoul(samples, NULL, 10) : 1000;
    Buffer ir = buffer_make(test_arena());
    for (u32 bits = 32; bits <= 64; bits *= 2) add_kernel(&ir, functions[row].name, functions[row].binary, bits);
    void *program = ptx_load(ptx_of(buffer_as_str(&ir).data, "-O2"));
    for (u32 bits = 32; bits <= 64; bits *= 2) {
        double worst = fmax(worst_error(program, row, bits, "any", count),
                            worst_error(program, row, bits, functions[row].usual, count));
        if (samples) printf("%s in %u bits: %.2f ulp\n", functions[row].name, bits, worst), (void)fflush(stdout);
    }
}
