/* Random C loops of the kind that the vectorizer takes print the same unoptimized, on every target and at several
 * vector lengths. LOOP_SEED=N chooses others, LOOP_COUNT=N more of them, and LOOP_KEEP=FOLDER keeps the last. */
#include "support/test.h"

#include "base/buffer.h"

#include <stdlib.h>

#define CODEGEN "timeout 200 '" BUILD_DIR "/tools/codegen' --verify-after=all"

typedef struct Writer {
    Buffer out;
    u64 seed;
    u32 strides[2]; /* of the arrays that are written, and of the other */
    const char *types[2];
    u32 bits[2];
} Writer;

/* An `int` of at most that many bits, or from 32 on an unsigned number. */
typedef struct Value {
    const char *text;
    u32 bits;
} Value;

static u32 below(Writer *w, u32 limit) { return (u32)(test_random(&w->seed) >> 32) % limit; }
#define PICK(w, ...) ((const char *[]){__VA_ARGS__}[below(w, COUNT_OF(((const char *[]){__VA_ARGS__})))])
#define LINE(w, ...) (buffer_printf(&(w)->out, __VA_ARGS__), buffer_byte(&(w)->out, '\n'))

static const char *element(Writer *w, const char *array, u32 stride) {
    u32 offset = below(w, 8) ? below(w, stride) : below(w, 12);
    if (stride == 1 && !below(w, 10)) return test_format("%s[n - i + %u]", array, offset);
    return test_format("%s[%u * i + %u]", array, stride, offset);
}

static Value leaf(Writer *w) {
    u32 kind = below(w, 12), other = kind & 1;
    if (kind == 0) return (Value){PICK(w, "i", "(uint8_t)(3 * i)", "k", "(int8_t)k"), 10};
    if (kind == 1) return (Value){PICK(w, "1", "7", "-3", "127", "128", "255", "256", "-128", "32767"), 16};
    if (kind == 2) return (Value){PICK(w, "t", "before"), 32};
    const char *text =
        kind == 3 ? PICK(w, "b[1]", "b[b[i] & 7]") : element(w, other ? "b" : PICK(w, "a", "c"), w->strides[other]);
    return w->bits[other] < 32 ? (Value){text, w->bits[other] + 1}
                               : (Value){test_format("(uint%u_t)%s", w->bits[other], text), w->bits[other]};
}

static Value as_int(Writer *w, Value x) {
    return x.bits < 32
               ? x
               : (Value){test_format("(%s)%s", PICK(w, "int8_t", "uint8_t", "int16_t", "uint16_t"), x.text), 17};
}

static Value arithmetic(const char *op, Value x, Value y, u32 bits) {
    if (bits < 32) return (Value){test_format("(%s %s %s)", x.text, op, y.text), bits};
    bits = MAX(x.bits, y.bits) == 64 ? 64 : 32;
    return (Value){test_format("((uint%u_t)%s %s %s)", bits, x.text, op, y.text), bits};
}

static Value expression(Writer *w, u32 depth);

static const char *condition(Writer *w, u32 depth) {
    Value x = expression(w, depth), y = leaf(w);
    const char *view = x.bits == 32 && y.bits <= 32 && below(w, 2) ? "(int32_t)" : "";
    return test_format("%s%s %s %s%s", view, x.text, PICK(w, "<", "<=", ">", ">=", "!="), view, y.text);
}

static Value expression(Writer *w, u32 depth) {
    if (!depth) return leaf(w);
    Value x = expression(w, depth - 1), y = expression(w, below(w, depth));
    u32 widest = MAX(x.bits, y.bits), amount = 1 + below(w, 9);
    switch (below(w, 14)) {
    case 0: return arithmetic("*", x, y, x.bits + y.bits);
    case 1: return arithmetic(PICK(w, "&", "|", "^"), x, y, widest);
    case 2:
    case 3: return (Value){test_format("(%s >> %u)", x.text, amount), x.bits};
    case 4: return arithmetic("*", x, (Value){test_format("%u", 1U << amount), 0}, x.bits + amount);
    case 5: return as_int(w, (Value){x.text, 32});
    case 6:
        return (Value){test_format("(%s %s %s ? %s : %s)", x.text, PICK(w, "<", ">"), y.text, x.text, y.text), widest};
    case 7: return (Value){test_format("(%s ? %s : %s)", condition(w, 0), x.text, y.text), widest};
    case 8: return x = as_int(w, x), (Value){test_format("__builtin_abs(%s)", x.text), MIN(x.bits + 1, 31U)};
    case 9:
        return (Value){
            test_format("(int)((%s)%s * 0.25f)", PICK(w, "float", "double"), as_int(w, (Value){x.text, 32}).text), 17};
    case 10:
        if (below(w, 2)) return (Value){test_format("(%s %s %u)", x.text, PICK(w, "/", "%"), amount + 1), x.bits};
        return (Value){test_format("((uint8_t)%s ? (uint32_t)%s / (uint8_t)%s : 5)", y.text, x.text, y.text), 32};
    default: return arithmetic(PICK(w, "+", "-"), x, y, widest + 1);
    }
}

static void write_statement(Writer *w, const char *update, u32 depth) {
    u32 kind = below(w, depth ? 8 : 6);
    if (kind < 2) {
        for (u32 field = 0; field < w->strides[0]; field++)
            LINE(w, "a[%u * i + %u] = %s;", w->strides[0], field, expression(w, 1 + below(w, 2)).text);
    } else if (kind == 2) {
        const char *place = element(w, PICK(w, "a", "c"), w->strides[0]);
        LINE(w, "%s = %s;", place, expression(w, 2).text);
    } else if (kind < 6) {
        LINE(w, "%s(%s);", kind == 3 ? "t = " : update, expression(w, 2).text);
    } else {
        LINE(w, "if (%s) {", condition(w, 1));
        write_statement(w, update, depth - 1);
        LINE(w, "} else {");
        if (below(w, 2)) write_statement(w, update, depth - 1);
        LINE(w, "}");
    }
}

static void write_function(Writer *w, u32 number) {
    for (u32 i = 0; i < 2; i++) {
        w->bits[i] = 8U << (below(w, 7) / 2);
        w->types[i] = test_format("%sint%u_t", PICK(w, "", "u"), w->bits[i]);
        w->strides[i] = below(w, 3) ? 1 : 2 + below(w, 3);
    }
    LINE(w, "static uint64_t f%u(void *p, void *q, const void *r, long count, long other) {", number);
    LINE(w, "%s *a = p, *c = %s; const %s *b = r; int n = count, k = other; uint32_t t = 0, before = 2;", w->types[0],
         PICK(w, "p", "q"), w->types[1]);
    LINE(w, "%s sum = 9;", PICK(w, "uint32_t", "uint32_t", "uint64_t", "uint8_t", "uint16_t"));
    if (below(w, 4)) LINE(w, "#pragma clang loop vectorize(enable)");
    LINE(w, "for (%s) {\nt = 1;",
         PICK(w, "int i = 0; i < n; i++", "int i = 0; i < n; i++", "int i = n; i > 0; i--",
              "short i = 2; i < (short)n; i++", "unsigned i = 0; i < n; i++", "int i = 1; i < n; i += 3"));
    const char *update = PICK(w, "sum += (uint64_t)", "sum += (uint32_t)", "sum -= (uint64_t)",
                              "sum ^= ", "sum |= ", "LEAST", "MOST", "FLAG");
    for (u32 count = 1 + below(w, 3); count; count--) write_statement(w, update, 2);
    LINE(w, "before = %s;", PICK(w, "t", "b[i]", "(int8_t)b[i] * 3", "k"));
    LINE(w, "}\nreturn sum + %s;\n}", PICK(w, "0", "0", "0", "t", "before"));
    LINE(w, "static const Case case%u = {f%u, %u, %u, %u};", number, number, w->bits[0] / 8, w->bits[1] / 8,
         MAX(w->strides[0], w->strides[1]));
}

static u32 setting(const char *name, u32 otherwise) {
    return getenv(name) ? (u32)strtoul(getenv(name), NULL, 10) : otherwise;
}

static void write_program(u64 seed) {
    Writer writer = {buffer_make(test_arena()), .seed = seed}, *w = &writer;
    u32 count = setting("LOOP_COUNT", 30);
    LINE(w, "#include \"%s/tests/scalable/random_driver.h\"", SOURCE_DIR);
    for (u32 i = 0; i < count; i++) write_function(w, i);
    LINE(w, "const Case *const cases[] = {");
    for (u32 i = 0; i < count; i++) LINE(w, "&case%u,", i);
    LINE(w, "0};");
    write_temp("loops.c", buffer_as_str(&w->out));
    run_ok("clang-22 -w -fPIC -ffp-contract=off -O2 -Xclang -disable-llvm-passes -S -emit-llvm loops.c");
    run_ok(CODEGEN " -O0 --run loops.ll >wanted");
}

#define SVE "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve-default-vector-length="
#define RVV                                                                                                            \
    "qemu-riscv64 -L /usr/riscv64-linux-gnu -cpu "                                                                     \
    "rv64,v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true,vlen="

static const struct {
    const char *triple, *options;
    const char *emulators[2];
    u32 vscale; /* at which the optimized IR is interpreted too, which finds poison and undefined behaviour */
} platforms[] = {
    {"x86_64-linux-gnu", "--cpu=x86-64", {""}, 0},
    {"x86_64-linux-gnu", "--cpu=x86-64-v3", {""}, 1},
    {"aarch64-linux-gnu", "--cpu=generic", {SVE "16"}, 0},
    {"aarch64-linux-gnu", "--cpu=generic --features=+sve", {SVE "16", SVE "48"}, 3},
    {"riscv64-linux-gnu",
     "--cpu=generic-rv64 --features=+m,+a,+f,+d,+c,+v,+avoid-rtz-conversions",
     {RVV "128", RVV "512"},
     1},
    {"s390x-linux-gnu", "--cpu=z13", {"qemu-s390x -L /usr/s390x-linux-gnu -cpu max"}, 0},
};

enum { FIRST_SCALABLE = 3, LENGTHS = COUNT_OF(platforms[0].emulators) };

static void link_and_compare(u32 row, u32 lengths) {
    run_ok("%s-gcc loops.o -o loops", platforms[row].triple);
    for (u32 i = 0; i < lengths && platforms[row].emulators[i]; i++)
        run_ok("timeout 200 %s ./loops >got && diff got wanted >&2", platforms[row].emulators[i]);
}

/* tests/programs.c runs it on the other targets. */
TEST_EACH(masked_ends_stay_within_the_data, 2) {
    u32 platform = FIRST_SCALABLE + (u32)row;
    run_ok("clang-22 --target=%s -w -fPIC -O2 -Xclang -disable-llvm-passes -S -emit-llvm "
           "'%s/tests/programs/vector_loops.c' -o loops.ll",
           platforms[platform].triple, SOURCE_DIR);
    run_ok(CODEGEN " %s -c loops.ll && : >wanted", platforms[platform].options);
    link_and_compare(platform, LENGTHS);
}

TEST_EACH(what_llvm_vectorizes_prints_the_same, 2) {

    static const char *const architectures[] = {"armv8.2-a+sve", "rv64gcv"};
    u32 platform = FIRST_SCALABLE + (u32)row;
    write_program(~(u64)setting("LOOP_SEED", 0));
    run_ok("clang-22 --target=%s -march=%s -w -fPIC -ffp-contract=off -O2 -S -emit-llvm loops.c && grep -q 'vscale x' "
           "loops.ll",
           platforms[platform].triple, architectures[row]);
    run_ok(CODEGEN " %s --check-registers -c loops.ll", platforms[platform].options);
    link_and_compare(platform, 1); /* LLVM takes vscale for a power of two */
}

TEST_EACH(random_loops_print_the_same, COUNT_OF(platforms)) {
    write_program((u64)setting("LOOP_SEED", 0) * COUNT_OF(platforms) + (u64)row);
    if (getenv("LOOP_KEEP")) run_ok("cp loops.c loops.ll wanted '%s'", getenv("LOOP_KEEP"));
    const char *compile =
        test_format(CODEGEN " --target=%s %s loops.ll", platforms[row].triple, platforms[row].options);
    const char *count = run_ok(
        "%s --check-registers --stats -c 2>stats || { cat stats >&2; exit 1; }; sed -n 's/^vectorized //p' stats",
        compile);
    ck_assert_uint_gt(strtoul(count, NULL, 10), setting("LOOP_COUNT", 30) / 4);
    link_and_compare((u32)row, LENGTHS);
    if (!platforms[row].vscale) return;
    run_ok("%s --emit-ir -o fast.ll && " CODEGEN " -O0 --run loops.ll -- briefly >wanted", compile);
    run_ok(CODEGEN
           " -O0 --target=x86_64-linux-gnu --cpu=x86-64 --vscale=%u --interpret fast.ll -- briefly | diff - wanted >&2",
           platforms[row].vscale);
}
