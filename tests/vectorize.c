/* What the vectorizer takes, what it says about the rest, and how a front end steers it. That the code is right is for
 * tests/random_vector_loops.c and tests/programs/vector_loops.c. */
#include "support/api.h"
#include "support/hosts.h"

#define AVX2 "--target=x86_64-linux-gnu --cpu=x86-64-v3"
#define NEON "--target=aarch64-linux-gnu --cpu=generic"
#define SVE NEON " --features=+sve"
#define RVV "--target=riscv64-linux-gnu --cpu=generic-rv64 --features=+m,+a,+f,+d,+c,+v"
#define EACH "for (int i = 0; i < n; i++) "
#define GRAY EACH "u[i] = (77 * v[3 * i] + 150 * v[3 * i + 1] + 29 * v[3 * i + 2]) >> 8;"
#define PRAGMA(words) "\n#pragma clang loop " words "\n"

static const struct {
    const char *options, *loop;
    const char *remark, *code; /* part of each; the assembly must lack the code if that starts with ! */
} cases[] = {
    {AVX2, EACH "x[i] += y[i];", "32 lanes, with a remainder, run-time checks: 1", "vaddps"},
    {AVX2, EACH "x[i] = a[i];", "run-time checks: 0", "vcvtdq2ps"},
    {AVX2, EACH "u[i] = v[i] + 40 > 255 ? 255 : v[i] + 40;", "128 lanes", "vpaddusb"},
    {AVX2, EACH "r += s[i] * s[i + 1];", "lanes", "vpmaddwd"},
    {AVX2, GRAY, "lanes", "!vpmulld"},
    {AVX2, EACH "if (y[i] > 0) a[i] = i;", "lanes", "maskmov"},
    {AVX2, EACH "a[i + 4] = a[i] + 1;", ": 4 lanes", "!ymm"},
    {AVX2, EACH "{ int now = v[i]; s[i] = now - r; r = now; }", "lanes", "vpalignr"},
    {AVX2, "float t = 0;" EACH "{\n#pragma clang fp reassociate(on)\nt += x[i]; } r = t;", "lanes", "vaddps"},
    {AVX2, EACH "if (a[i] < 0) r = 5;", "lanes", "ymm"},
    {AVX2, "for (unsigned i = 0, k = *s; i < n; i++) x[i + k] = a[i];", "run-time checks: 1", "vcvtdq2ps"},
    {NEON, GRAY, "with a remainder", "ld3"},
    {SVE, GRAY, "masked to the end", "ld3b"},
    {SVE, EACH "x[i] = a[i];", "masked to the end", "whilelo"},
    {SVE, EACH "a[i] = a[v[i]] + 1;", "overlap", "!ld1w"},
    {SVE, EACH "r += a[v[i]] * a[i] >> 3;", "masked to the end", "ld1w"},
    {RVV, GRAY, "masked to the end", "vlseg3e8"},
    {RVV, EACH "r = a[i] > r ? a[i] : r;", "masked to the end", "vredmax"},
    {RVV, EACH "x[i] = a[i];", "masked to the end", "!fcvt.s.w"},

    {AVX2, "float t = 0;" EACH "t += x[i]; r = t;", "a floating-point reduction may not be reordered", "!addps"},
    {AVX2, EACH "r = r * 3 + a[i];", "an iteration needs a value from the one before", "!ymm"},
    {AVX2, EACH "a[i + 1] = a[i] ^ s[i];", "an iteration needs", "!ymm"},
    {AVX2, EACH "if (a[i] == 7) return i;", "it can end early", "!ymm"},
    {AVX2, "while (*a) r += *a++;", "the number of iterations is not known", "!ymm"},
    {AVX2, EACH "a[i] = other(i);", "it has a call", "!ymm"},
    {AVX2, EACH "a[v[i]]++;", "a store does not step through an array", "!ymm"},
    {AVX2, EACH "a[i] /= s[i];", "vectors would not be faster", "!ymm"},

    {AVX2, PRAGMA("vectorize(enable)") EACH "a[i] /= s[i];", "lanes", "ymm"},
    {AVX2, PRAGMA("vectorize(enable)") EACH "r = r * 3 + a[i];", "an iteration needs", "!ymm"},
    {AVX2, PRAGMA("vectorize(disable)") EACH "x[i] += y[i];", "its hint forbids it", "!addps"},
    {AVX2, "int i = 0;" PRAGMA("vectorize(disable)") "while (i < n) { int k = i++; if (y[k] > 0) a[k] = 1; }",
     "forbids", "!ymm"},
    {AVX2 " --skip=vectorize", EACH "x[i] += y[i];", "", "!addps"},
};

TEST_EACH(loops_are_taken_or_explained, COUNT_OF(cases)) {
    write_temp("f.c", str_from(test_format("int other(int);\nint f(float *x, float *y, int *a, short *s, unsigned char "
                                           "*u, unsigned char *v, int n) {\n"
                                           "int r = 0; %s\nreturn r; }\n",
                                           cases[row].loop)));
    Outcome outcome =
        run_command("clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm f.c && " CODEGEN " %s --remarks -S f.ll",
                    cases[row].options);
    EXPECT(!outcome.status, "%s", outcome.err);
    EXPECT_CONTAINS(outcome.err, cases[row].remark);
    const char *code = cases[row].code;
    EXPECT(*code == '!' ? !strstr(outcome.out, code + 1) : strstr(outcome.out, code) != NULL, "not %s:\n%s", code,
           outcome.out);
}

/* void f(i32 *a, i64 n) { do a[i] = a[i] OP (i | 1) while (++i < n) } */
static cg_module *loop_with_hints(cg_op op, u32 hints) {
    cg_module *module = cg_module_new("hints");
    cg_type *word = cg_type_int(module, 32), *size = cg_type_int(module, 64),
            *params[] = {cg_type_pointer(module, 0), size};
    cg_builder *b =
        cg_function_define(cg_function_new(module, "f", cg_signature_new(module, cg_type_void(module), params, 2)));
    cg_block *loop = cg_block_new(b), *done = cg_block_new(b);
    cg_variable *counter = cg_variable_new(b, size);
    cg_variable_set(b, counter, cg_const_int(b, size, 0));
    cg_build_jump(b, loop);
    cg_builder_move_to(b, loop);
    cg_value *i = cg_variable_get(b, counter),
             *place = cg_build_element_address(b, word, cg_builder_param(b, 0), &i, 1, 0);
    cg_value *odd = cg_build_binary(b, CG_OP_OR, cg_build_convert(b, CG_OP_TRUNC, i, word), cg_const_int(b, word, 1));
    cg_build_store(b, place, cg_build_binary(b, op, cg_build_load(b, word, place), odd));
    cg_variable_set(b, counter, i = cg_build_binary(b, CG_OP_ADD, i, cg_const_int(b, size, 1)));
    cg_value_set_loop_hints(cg_build_branch(b, cg_build_binary(b, CG_OP_ULT, i, cg_builder_param(b, 1)), loop, done),
                            hints);
    cg_builder_move_to(b, done);
    cg_build_return(b, NULL);
    return module;
}

/* The hints go through the text too. */
static const char *optimized_text(cg_op op, u32 hints) {
    cg_module *built = loop_with_hints(op, hints), *module = parsed(printed(built));
    cg_module_optimize(module);
    const char *text = test_format("%s", printed(module));
    cg_module_free(built);
    cg_module_free(module);
    return text;
}

TEST(hints_come_through_the_api) {
    EXPECT_CONTAINS(optimized_text(CG_OP_ADD, 0), " x i32>");
    EXPECT(!strstr(optimized_text(CG_OP_ADD, CG_LOOP_NO_VECTORIZE), " x i32>"), "it was vectorized");
    EXPECT(!strstr(optimized_text(CG_OP_UDIV, 0), " x i32>"), "a division was vectorized");
    EXPECT_CONTAINS(optimized_text(CG_OP_UDIV, CG_LOOP_VECTORIZE), " x i32>");
    const char *store = strstr(optimized_text(CG_OP_ADD, CG_LOOP_NO_VECTORIZE | CG_LOOP_NO_UNROLL), "store");
    EXPECT(store && !strstr(store + 1, "store"), "it was unrolled");

    cg_module *module = loop_with_hints(CG_OP_ADD, CG_LOOP_VECTORIZE | CG_LOOP_NO_VECTORIZE);
    EXPECT_CONTAINS(cg_module_error(module), "both force and forbid");
    cg_module_free(module);
}
