/* Random programs with tangled control flow, memory of mixed types and calls must do at -O1 and -O2, and with any
 * amount of fuel, what the interpreter says of them. PROGRAM_SEED=N runs others. */
#include "support/optimized.h"

#include <stdlib.h>

enum { FUNCTIONS = 3, VARIABLES = 4, MAX_BLOCKS = 9, OBJECT_BYTES = 32, JUMPS_BACK = 5, PROGRAMS = 25 };

typedef struct Writer {
    Buffer out;
    u64 random;
    u32 values, function, blocks;
} Writer;

static u32 below(Writer *w, u32 limit) { return (u32)(test_random(&w->random) % limit); }
#define PICK(w, array) (array)[below(w, COUNT_OF(array))]

static const char *value(Writer *w, const char *instruction) {
    buffer_printf(&w->out, "  %%t%u = %s\n", w->values, instruction);
    return test_format("%%t%u", w->values++);
}
#define VALUE(w, ...) value(w, test_format(__VA_ARGS__))

static const char *operand(Writer *w) {
    return below(w, 4) ? VALUE(w, "load i64, ptr %%v%u", below(w, VARIABLES)) : test_format("%d", (int)below(w, 6) - 1);
}

static void assign(Writer *w, const char *result) {
    buffer_printf(&w->out, "  store i64 %s, ptr %%v%u\n", result, below(w, VARIABLES));
}

static const char *condition(Writer *w) {
    static const char *const predicates[] = {"eq", "ne", "ult", "ule", "ugt", "slt", "sge", "sgt"};
    const char *x = VALUE(w, "load i64, ptr %%v%u", below(w, 2));
    const char *y = below(w, 3) ? test_format("%d", (int)below(w, 6) - 1) : operand(w);
    return VALUE(w, "icmp %s i64 %s, %s", PICK(w, predicates), x, y);
}

/* With room for `size` bytes. Slot %a has only constant offsets, so that SROA can take it. */
static const char *address(Writer *w, u32 size) {
    static const char *const objects[] = {"%a", "%a", "%b", "%p", "%p", "@g"};
    const char *object = PICK(w, objects);
    if (strcmp(object, "%a") != 0 && !below(w, 6))
        object = VALUE(w, "select i1 %s, ptr %s, ptr %%b", condition(w), object);
    if (strcmp(object, "%a") != 0 && size <= 16 && !below(w, 4))
        return VALUE(w, "getelementptr i8, ptr %s, i64 %s", object, VALUE(w, "and i64 %s, 8", operand(w)));
    u32 offset = below(w, OBJECT_BYTES - size + 1);
    return VALUE(w, "getelementptr i8, ptr %s, i64 %u", object, below(w, 4) ? offset & ~7U : offset);
}

static void write_access(Writer *w) {
    static const struct {
        const char *type, *narrow, *widen;
        u32 size;
    } types[] = {{"i64", "bitcast", "bitcast", 8}, {"i64", "bitcast", "bitcast", 8},       {"i32", "trunc", "zext", 4},
                 {"i8", "trunc", "sext", 1},       {"<2 x i32>", "bitcast", "bitcast", 8}, {"i16", "trunc", "zext", 2}};
    u32 kind = below(w, COUNT_OF(types));
    const char *type = types[kind].type;
    const char *pointer = below(w, 12) ? address(w, types[kind].size) : NULL;
    if (pointer && below(w, 2)) {
        const char *stored = VALUE(w, "%s i64 %s to %s", types[kind].narrow, operand(w), type);
        buffer_printf(&w->out, "  store %s %s, ptr %s, align 1\n", type, stored, pointer);
    } else {
        const char *loaded = VALUE(w, "load %s, ptr %s, align 1", type, pointer ? pointer : "@k");
        assign(w, VALUE(w, "%s %s %s to i64", types[kind].widen, type, loaded));
    }
}

static void write_copy(Writer *w) {
    u32 size = below(w, 2) ? 8 * (1 + below(w, 4)) : 1 + below(w, 20);
    const char *to = address(w, size);
    if (below(w, 3)) {
        const char *from = below(w, 5) ? address(w, size) : "@k";
        buffer_printf(&w->out, "  call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %u, i1 false)\n", to, from,
                      size);
    } else {
        const char *byte = VALUE(w, "trunc i64 %s to i8", operand(w));
        buffer_printf(&w->out, "  call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %u, i1 false)\n", to, byte, size);
    }
}

static void write_statement(Writer *w) {
    static const char *const operations[] = {"add", "sub", "mul", "and", "xor"}, *const passed[] = {"%p", "%b", "@g"};
    u32 kind = below(w, 16);
    if (kind < 6) {
        write_access(w);
    } else if (kind < 7) {
        write_copy(w);
    } else if (kind < 10) {
        assign(w, operand(w));
    } else {
        const char *x = operand(w), *y = operand(w);
        if (kind < 12 && w->function) {
            u32 callee = below(w, w->function);
            assign(w, VALUE(w, "call i64 @f%u(i64 %s, i64 %s, ptr %s)", callee, x, y, PICK(w, passed)));
        } else {
            assign(w, VALUE(w, "%s i64 %s, %s", PICK(w, operations), x, y));
        }
    }
}

/* Most often a block just ahead. An edge to an earlier one passes a guard that keeps the program finite. */
static const char *target(Writer *w, u32 block) {
    if (!below(w, 6)) return test_format("%%guard%u", below(w, block + 1));
    return test_format("%%b%u", block + 1 + below(w, MIN(w->blocks - block, 3U)));
}

static void write_block(Writer *w, u32 block) {
    buffer_printf(&w->out, "guard%u:\n", block);
    const char *left = VALUE(w, "add i32 %s, -1", VALUE(w, "load i32, ptr %%left"));
    buffer_printf(&w->out, "  store i32 %s, ptr %%left\n", left);
    const char *may_go = VALUE(w, "icmp sgt i32 %s, 0", left);
    buffer_printf(&w->out, "  br i1 %s, label %%b%u, label %%b%u\nb%u:\n", may_go, block, w->blocks, block);
    for (u32 count = below(w, 4); count; count--) write_statement(w);
    u32 kind = below(w, 8);
    const char *first = target(w, block), *second = target(w, block);
    if (kind < 2) {
        buffer_printf(&w->out, "  br label %s\n", first);
    } else if (kind < 7) {
        const char *test = condition(w);
        buffer_printf(&w->out, "  br i1 %s, label %s, label %s\n", test, first, second);
    } else {
        const char *tested = operand(w);
        buffer_printf(&w->out, "  switch i64 %s, label %s [", tested, first);
        for (u32 i = 0, count = 1 + below(w, 5); i < count; i++)
            buffer_printf(&w->out, " i64 %u, label %s", i, target(w, block));
        buffer_text(&w->out, " ]\n");
    }
}

static void write_function(Writer *w) {
    static const char *const attributes[] = {"", "noinline", "alwaysinline"};
    bool is_last = w->function + 1 == FUNCTIONS;
    w->blocks = 1 + below(w, MAX_BLOCKS);
    buffer_printf(&w->out, "define %s i64 @f%u(i64 %%x, i64 %%y, ptr %%p) %s {\n", is_last ? "" : "internal",
                  w->function, PICK(w, attributes));
    for (u32 i = 0; i < VARIABLES; i++)
        buffer_printf(&w->out, "  %%v%u = alloca i64\n  store i64 %s, ptr %%v%u\n", i, i % 2 ? "%y" : "%x", i);
    buffer_printf(
        &w->out,
        "  %%a = alloca [4 x i64]\n  %%b = alloca [4 x i64]\n  %%left = alloca i32\n  store i32 %d, ptr %%left\n"
        "  call void @llvm.memmove.p0.p0.i64(ptr %%a, ptr @k, i64 32, i1 false)\n"
        "  call void @llvm.memset.p0.i64(ptr %%b, i8 0, i64 32, i1 false)\n  br label %%b0\n",
        JUMPS_BACK);
    for (u32 block = 0; block < w->blocks; block++) write_block(w, block);
    buffer_printf(&w->out, "b%u:\n", w->blocks);
    const char *sum = "0";
    for (u32 i = 0; i < VARIABLES; i++) {
        const char *scaled = VALUE(w, "mul i64 %s, 31", sum);
        sum = VALUE(w, "add i64 %s, %s", scaled, VALUE(w, "load i64, ptr %%v%u", i));
    }
    buffer_printf(&w->out, "  ret i64 %s\n}\n", sum);
}

static const char *random_program(u64 seed) {
    Writer w = {buffer_make(test_arena()), .random = seed};
    buffer_text(&w.out, "@g = internal global [4 x i64] [i64 1, i64 2, i64 3, i64 4]\n"
                        "@k = constant [4 x i64] [i64 2, i64 -3, i64 72623859790382856, i64 1]\n"
                        "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)\n"
                        "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\n");
    for (; w.function < FUNCTIONS; w.function++) write_function(&w);
    return buffer_as_str(&w.out).data;
}

static void check_program(u64 seed) {
    const char *text = random_program(seed);
    bool big_endian = seed % 3 == 0;
    Options settings[] = {
        {.level = 0}, {.level = 1}, {.level = 2}, {.level = 2, .has_fuel = true, .fuel = seed * 7 % 300}};
    Module *before = module_in_order(text, big_endian);
    Str name = str_from(test_format("f%d", FUNCTIONS - 1));
    for (u32 i = 0; i < COUNT_OF(settings); i++) {
        Module *after = optimized_module(text, big_endian, settings[i]);
        for (u64 input = 0; input < 25; input++) {
            u64 x = input / 5 - 1, y = input % 5 - 1;
            Probe wanted = probe(before, name, x, y, NULL), got = probe(after, name, x, y, NULL);
            EXPECT(!memcmp(&wanted, &got, sizeof got), "seed %llu differs with settings %u for %lld, %lld",
                   (unsigned long long)seed, i, (long long)x, (long long)y);
        }
    }
}

TEST_EACH(agree_with_the_interpreter, 12) {
    const char *chosen = getenv("PROGRAM_SEED"); /* NOLINT(concurrency-mt-unsafe) */
    u64 first = (chosen ? strtoull(chosen, NULL, 10) : 0) + (u64)row * PROGRAMS;
    for (u64 seed = first; seed < first + PROGRAMS; seed++) check_program(seed);
}
