/* Just inside a stated limit a module compiles or is refused, and past one it is refused; either way within a cap on
 * memory and time. */
#include "base/buffer.h"
#include "support/api.h"
#include "support/machinery.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { MEMORY_CAP = 1 << 30, SECONDS_CAP = 60, SMALL_STACK = 256 << 10 };

#define KERNEL(lines) "define ptx_kernel void @f(ptr %p, ptr %q, i64 %n) {\n" lines "\nret void\n}\n"
#define UNARY(type, operation, result)                                                                                 \
    KERNEL("%x = load " type ", ptr %p, align 8\n%z = " operation "\nstore " result " %z, ptr %q, align 8")
#define BINARY(type, operation)                                                                                        \
    KERNEL("%x = load " type ", ptr %p, align 8\n%y = load " type ", ptr %q, align 8\n%z = " operation " " type        \
           " %x, %y\nstore " type " %z, ptr %q, align 8")
#define COPY(type) UNARY(type, "freeze " type " %x", type)
#define USING(global) "@g = " global "\n" KERNEL("store ptr @g, ptr %p")
#define SLOT(what) KERNEL("%s = alloca " what "\nstore volatile ptr %s, ptr %p")
#define BY_VALUE(what) "declare void @g(ptr byval" what ")\n" KERNEL("call void @g(ptr byval" what " %p)")

typedef struct Case {
    const char *text;
    const char *cause; /* null if the CPUs compile it */
} Case;

static const Case cases[] = {
    {BINARY("i65536", "add"), NULL},
    {BINARY("i65536", "mul"), NULL},
    {BINARY("i65536", "sdiv"), NULL},
    {BINARY("i65535", "ashr"), NULL},
    {UNARY("i65536", "sitofp i65536 %x to double", "double"), NULL},
    {UNARY("i65536", "call i65536 @llvm.ctlz(i65536 %x, i1 false)", "i65536"), NULL},
    {UNARY("i65536", "udiv i65536 %x, 10", "i65536"), NULL},
    {COPY("i65537"), "wider than 65536 bits"},

    {BINARY("<65536 x i8>", "add"), NULL},
    {BINARY("<65536 x i8>", "udiv"), NULL},
    {BINARY("<65535 x double>", "fmul"), NULL},
    {BINARY("<1024 x i1>", "xor"), NULL},
    {UNARY("<65536 x i16>", "call i16 @llvm.vector.reduce.smax(<65536 x i16> %x)", "i16"), NULL},
    {UNARY("<65536 x i8>", "insertelement <65536 x i8> %x, i8 1, i64 %n", "<65536 x i8>"), NULL},
    {UNARY("<65536 x i8>", "call <65536 x i8> @llvm.vector.reverse(<65536 x i8> %x)", "<65536 x i8>"), NULL},
    {BINARY("<65536 x i1>", "xor"), "too large"},
    {BINARY("<64 x i65536>", "sdiv"), "too large"},
    {BINARY("<65536 x i65536>", "add"), "too large"},
    {KERNEL("store <65536 x i65536> splat (i65536 -2), ptr %p"), "too large"},
    {COPY("<65537 x i8>"), "more than 65536 lanes"},

    {COPY("[65536 x i8]"), NULL},
    {COPY("[65537 x i8]"), "too large"},
    {COPY("[65536 x [65536 x i8]]"), "too large"},
    {COPY("[65536 x [65536 x [65536 x {}]]]"), "too large"},
    {KERNEL("store [4611686018427387904 x i8] zeroinitializer, ptr %p"), "too large"},
    {"declare void @g([65536 x [65536 x {}]])\n" KERNEL("call void @g([65536 x [65536 x {}]] poison)"), "too large"},

    {USING("external global [4611686018427387904 x i8]"), NULL},
    {USING("global [1073741824 x i8] zeroinitializer"), NULL},
    {USING("global [4611686018427387904 x i8] zeroinitializer"), "too large"},
    {USING("constant [4611686018427387904 x i8] zeroinitializer"), "too large"},
    {USING("constant [68719476736 x i8] zeroinitializer"), "too large"},
    {USING("global {[68719476736 x i8], i8} {[68719476736 x i8] zeroinitializer, i8 1}"), "too large"},
    {USING("global [4611686018427387905 x i8] zeroinitializer"), "larger than 2^62"},
    {SLOT("[1000000000 x i8]"), NULL},
    {SLOT("[4611686018427387904 x i8]"), "stack"},
    {SLOT("i64, i64 4611686018427387904"), "larger than 2^62"},
    {BY_VALUE("([1000000000 x i8])"), NULL},
    {BY_VALUE("([4611686018427387904 x i8])"), "stack"},
    {KERNEL("call void @llvm.memset(ptr %p, i8 1, i64 4611686018427387904, i1 false)"), NULL},

    {USING("global i8 1, align 4294967296"), NULL},
    {"@h = global i8 1\n" USING("global i8 1, align 4294967296"), "too large"},
    {"define void @f() align 1073741824 { ret void }", NULL},
    {"define void @f() align 4294967296 { ret void }", "at most 2^30"},
    {USING("global i8 1, align 8589934592"), "2^32"},
    {SLOT("i8, align 16777216"), NULL},
    {SLOT("i8, align 4294967296"), "stack"},
    {KERNEL("store i8 1, ptr %p, align 4294967296"), NULL},
};

static void cap_time(void) { ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS_CAP, SECONDS_CAP}), 0); }

/* A GPU has lower limits of its own, so it may refuse anything, but not for lack of memory. */
static void check(Case wanted, u32 target, u32 level) {
    cap_time();
    cg_module *module = aimed_at(cg_module_new("in.ll"), machinery(target));
    cg_module_set_memory_limit(module, MEMORY_CAP);
    cg_module_set_level(module, level);
    cg_module_parse(module, wanted.text, strlen(wanted.text));
    cg_module_emit_object(module, &(size_t){0});
    cg_status status = cg_module_status(module);
    bool is_refused = status == CG_ERROR_UNSUPPORTED || status == CG_ERROR_INVALID;
    bool is_right = machinery(target).is_gpu ? !status || is_refused
                    : wanted.cause           ? is_refused && strstr(cg_module_error_cause(module), wanted.cause)
                                             : !status;
    EXPECT(is_right, "%s at level %u: %s\n%.300s", machinery(target).triple, level,
           status ? cg_module_error(module) : "no error", wanted.text);
    cg_module_free(module);
}

/* The large cases are slow, so targets and levels take turns. LIMITS_EVERYWHERE=1 tries them all. */
TEST_EACH(at_the_limits, COUNT_OF(cases)) {
    bool is_large = strstr(cases[row].text, "6553") && !getenv("LIMITS_EVERYWHERE");
    for (u32 way = 0; way < 2 * TARGET_COUNT; way++)
        if (!is_large || way == 5 * (u32)row % (2 * TARGET_COUNT)) check(cases[row], way / 2, way % 2 * 2);
}

/* Each type holds the one before twice, so the last has 2^depth members, though no size. */
static const char *doubling_types(u32 depth) {
    Buffer text = buffer_make(test_arena());
    buffer_text(&text, "%t0 = type {}\n");
    for (u32 i = 1; i <= depth; i++) buffer_printf(&text, "%%t%u = type {%%t%u, %%t%u}\n", i, i - 1, i - 1);
    buffer_printf(&text, "%%t = type {%%t%u}\n", depth);
    return buffer_as_str(&text).data;
}

static const Case uses_of_doubling_types[] = {
    {COPY("%t"), "too large"},
    {KERNEL("%x = add %t poison, poison"), "{ { { {"},
    {USING("global %t zeroinitializer"), NULL},
    {SLOT("%t"), NULL},
    {BY_VALUE("(%t)"), NULL},
    {"declare %t @g()\n" KERNEL("store ptr @g, ptr %p"), NULL},
};

TEST_EACH(a_short_text_can_name_an_endless_type, COUNT_OF(uses_of_doubling_types)) {
    Case use = uses_of_doubling_types[row];
    use.text = test_format("%s%s", doubling_types(100), use.text);
    for (u32 target = 0; target < TARGET_COUNT; target++) check(use, target, target % 2 * 2);
}

TEST(an_endless_type_is_not_printed) {
    cap_time();
    cg_module *module = parsed(test_format("%s@g = external global %%t", doubling_types(100)));
    cg_module_set_memory_limit(module, MEMORY_CAP);
    ck_assert_ptr_null(cg_module_print(module, NULL));
    EXPECT_CONTAINS(cg_module_error(module), "too large to print");
}

static const char *nested(const char *open, const char *core, const char *close, u32 depth) {
    Buffer text = buffer_make(test_arena());
    for (u32 i = 0; i < depth; i++) buffer_text(&text, open);
    buffer_text(&text, core);
    for (u32 i = 0; i < depth; i++) buffer_text(&text, close);
    return buffer_as_str(&text).data;
}

static void *check_nesting(void *target) {
    for (u32 depth = 256; depth <= 257; depth++) {
        const char *type = nested("[1 x ", "i8", "]", depth);
        const char *text = test_format("define ptx_kernel void @f(ptr %%p, ptr %%q) {\n%%x = load %s, ptr %%p\n"
                                       "store %s %%x, ptr %%q\nret void\n}",
                                       type, type);
        check((Case){text, depth > 256 ? "nested" : NULL}, *(u32 *)target, 2);
    }
    for (u32 depth = 299; depth <= 301; depth += 2) {
        const char *sum = nested("add (i64 1, i64 ", "1", ")", depth);
        const char *text = test_format("@g = global i64 %s\ndefine ptx_kernel void @f(ptr %%p) {\n"
                                       "store i64 %s, ptr %%p\nret void\n}",
                                       sum, sum);
        check((Case){text, depth > 300 ? "nested" : NULL}, *(u32 *)target, 2);
    }
    return NULL;
}

/* The sanitizer's frames are several times as large. */
TEST_EACH(the_deepest_nests_fit_a_small_stack, TARGET_COUNT) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, POISON_GAP != 0 ? 8 * SMALL_STACK : SMALL_STACK);
    u32 target = (u32)row;
    ck_assert_int_eq(pthread_create(&thread, &attributes, check_nesting, &target), 0);
    pthread_join(thread, NULL);
}

/* Each insertion into an aggregate copies its list of members. */
TEST(filling_a_huge_aggregate_is_not_quadratic) {
    const char *members = nested("i8 1, ", "i8 1", "", 16383);
    check((Case){test_format("define void @f(ptr %%p) {\nstore [16384 x i8] [%s], ptr %%p\nret void\n}", members),
                 "too large"},
          0, 0);
}

TEST(the_builder_refuses_a_far_initializer) {
    cg_module *module = cg_module_new("m");
    cg_module_set_memory_limit(module, MEMORY_CAP);
    cg_symbol *global = cg_global_new(module, "g", cg_type_array(module, cg_type_int(module, 8), (u64)1 << 62));
    ck_assert_int_eq(cg_global_set_int(global, (u64)1 << 40, 1, 1), CG_ERROR_UNSUPPORTED);
}
