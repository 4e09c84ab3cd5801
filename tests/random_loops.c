/* Random loops give the same results and leave the same memory before and after optimization, for each kind of target.
 * The interpreter runs both; an input on which the original is undefined or too slow proves nothing and is dropped. */
#include "support/loops.h"

#include <stdlib.h>

enum { BATCHES = 8, LOOPS_PER_BATCH = 150, INPUTS = 14, STEP_LIMIT = 3000, MEMORY = 1 << 15 };

typedef struct Writer {
    Buffer out;
    u64 seed;
    const char *type; /* of the counter */
    u32 bits, temporaries;
    const char *sum; /* the running checksum */
} Writer;

static u32 below(Writer *w, u32 limit) { return (u32)(test_random(&w->seed) % limit); }
#define PICK(w, ...) ((const char *[]){__VA_ARGS__}[below(w, COUNT_OF(((const char *[]){__VA_ARGS__})))])
#define LINE(w, ...) (buffer_printf(&(w)->out, __VA_ARGS__), buffer_byte(&(w)->out, '\n'))

static const char *define(Writer *w, const char *instruction) {
    const char *name = test_format("%%t%u", w->temporaries++);
    LINE(w, "%s = %s", name, instruction);
    return name;
}
#define VALUE(w, ...) define(w, test_format(__VA_ARGS__))

static const char *widened(Writer *w, const char *value) {
    return w->bits == 64 ? value : VALUE(w, "%s %s %s to i64", PICK(w, "sext", "zext"), w->type, value);
}

static void absorb(Writer *w, const char *value) {
    const char *mixed = VALUE(w, "mul i64 %s, 31", w->sum);
    w->sum = VALUE(w, "xor i64 %s, %s", mixed, value);
}

static const char *some_affine(Writer *w) {
    const char *value = PICK(w, "%i", "%i", "%i.next");
    for (u32 steps = below(w, 3); steps; steps--) {
        const char *op = PICK(w, "add", "sub", "mul", "shl"), *flag = PICK(w, "", "nsw", "nsw", "nuw");
        const char *other = op[1] == 'h' ? "2" : PICK(w, "1", "3", "-1", "%start", "%limit");
        value = VALUE(w, "%s %s %s %s, %s", op, flag, w->type, value, other);
    }
    return widened(w, value);
}

static const char *some_address(Writer *w) {
    u32 kind = below(w, 4);
    if (kind == 0) return PICK(w, "%p", "%p.next", "%q");
    if (kind == 1) return VALUE(w, "getelementptr i8, ptr %s, i64 8", PICK(w, "%p", "%q", "%a"));
    const char *index = w->bits == 8 ? widened(w, "%i") : "%k";
    const char *element = PICK(w, "i8", "i32", "i32", "[3 x i32]");
    return VALUE(w, "getelementptr inbounds %s, ptr %s, i64 %s", element, PICK(w, "%a", "%b"), index);
}

static void write_statement(Writer *w) {
    u32 kind = below(w, 5);
    if (kind == 0) {
        absorb(w, some_affine(w));
    } else if (kind == 1) {
        const char *loaded = VALUE(w, "load i32, ptr %s, align 1", some_address(w));
        absorb(w, VALUE(w, "zext i32 %s to i64", loaded));
    } else {
        /* Dividing by poison is undefined, so an input that would store it is dropped. */
        if (kind == 4) VALUE(w, "udiv i64 1, %s", VALUE(w, "or i64 %s, 1", w->sum));
        const char *value = kind == 2   ? "-1"
                            : kind == 3 ? VALUE(w, "load i32, ptr %s, align 1", some_address(w))
                                        : VALUE(w, "trunc i64 %s to i32", w->sum);
        LINE(w, "store i32 %s, ptr %s, align 1", value, some_address(w));
    }
}

static void write_exit(Writer *w, const char *test, const char *stay) {
    if (below(w, 2))
        LINE(w, "br i1 %s, label %%%s, label %%exit", test, stay);
    else
        LINE(w, "br i1 %s, label %%exit, label %%%s", VALUE(w, "xor i1 %s, true", test), stay);
}

static const char *write_test(Writer *w, const char *predicate, const char *limit) {
    if (below(w, 8))
        return VALUE(w, "icmp %s %s %s, %s", predicate, w->type, PICK(w, "%i", "%i.next", "%i.next"), limit);
    return VALUE(w, "icmp %s ptr %%p.next, %%end", PICK(w, "ne", "ult", "ule", "ugt"));
}

static void write_header(Writer *w, const char *start, const char *step) {
    LINE(w, "header:\n%%i = phi %s [%s, %%entry], [%%i.next, %%latch]", w->type, start);
    LINE(w, "%%k = phi i64 [0, %%entry], [%%k.next, %%latch]\n%%sum = phi i64 [1, %%entry], [%%sum.next, %%latch]");
    LINE(w, "%%p = phi ptr [%%a, %%entry], [%%p.next, %%latch]\n%%q = phi ptr [%%b, %%entry], [%%q.next, %%latch]");
    LINE(w, "%%i.next = add %s %s %%i, %s", PICK(w, "", "nsw", step[0] == '-' ? "" : "nuw"), w->type, step);
    LINE(w, "%%k.next = add i64 %%k, %s", PICK(w, "1", "1", "-1", "2"));
    LINE(w, "%%p.next = getelementptr inbounds i8, ptr %%p, i64 %s", PICK(w, "4", "4", "-4", "12", "1"));
    LINE(w, "%%q.next = getelementptr i8, ptr %%q, i64 %s", PICK(w, "4", "-4", "%vector", "%stride"));
    w->sum = "%sum";
}

static void write_results(Writer *w) {
    LINE(w, "exit:");
    w->sum = PICK(w, "%sum", "7");
    if (below(w, 2)) absorb(w, some_affine(w));
    if (below(w, 2)) absorb(w, VALUE(w, "ptrtoint ptr %s to i64", PICK(w, "%p", "%p.next", "%q", "%q.next")));
    if (!below(w, 3)) absorb(w, PICK(w, "%k", "%k.next"));
    LINE(w, "ret i64 %s\nskip:\nret i64 0\n}", w->sum);
}

static const char *write_loop(u64 seed) {
    Writer writer = {buffer_make(test_arena()), seed, .bits = 0}, *w = &writer;
    w->bits = 8U << below(w, 4);
    w->type = test_format("i%u", w->bits);
    bool rises = below(w, 3), is_tested_first = below(w, 2);
    const char *step = rises ? PICK(w, "1", "1", "1", "2", "3", "4", "%scaled") : PICK(w, "-1", "-1", "-2", "-3");
    const char *predicate =
        rises ? PICK(w, "slt", "ult", "sle", "ule", "ne") : PICK(w, "sgt", "ugt", "sge", "uge", "ne");
    const char *start = PICK(w, "%start", "%start", "0", "9", "-3"),
               *limit = PICK(w, "%limit", "%limit", "0", "6", "40");
    LINE(w, "define i64 @f(%s %%start, %s %%limit, ptr noalias %%a, ptr noalias %%b, i64 %%stride) {", w->type,
         w->type);
    LINE(w, "entry:\n%%vscale = call i64 @llvm.vscale.i64()\n%%vector = shl i64 %%vscale, 2");
    LINE(w, w->bits == 64 ? "%%scaled = add %s %%vector, 0" : "%%scaled = trunc i64 %%vector to %s", w->type);
    LINE(w, "%%length = mul i64 %%stride, 12\n%%end = getelementptr i8, ptr %%a, i64 %%length");
    const char *guard = below(w, 3) ? predicate : PICK(w, "ne", "slt", "ult", "sge");
    if (below(w, 2))
        LINE(w, "br i1 %s, label %%header, label %%skip", VALUE(w, "icmp %s %s %s, %s", guard, w->type, start, limit));
    else
        LINE(w, "br label %%header");

    write_header(w, start, step);
    if (is_tested_first) write_exit(w, write_test(w, predicate, limit), "body");
    LINE(w, is_tested_first ? "body:" : "br label %%body\nbody:");
    for (u32 count = below(w, 4); count; count--) write_statement(w);
    bool leaves_early = !below(w, 4);
    if (leaves_early) write_exit(w, VALUE(w, "icmp ne i64 %s, %%stride", VALUE(w, "and i64 %s, 7", w->sum)), "latch");
    LINE(w, leaves_early ? "latch:" : "br label %%latch\nlatch:");
    if (!below(w, 3)) write_statement(w);
    LINE(w, "%%sum.next = add i64 %s, 0", w->sum);
    if (is_tested_first)
        LINE(w, "br label %%header");
    else
        write_exit(w, write_test(w, predicate, limit), "header");
    write_results(w);
    LINE(w, "declare i64 @llvm.vscale.i64()");
    return buffer_as_str(&w->out).data;
}

typedef struct Run {
    Interp *interp;
    SymbolId function;
    u64 start, limit, stride, result;
    u8 *memory;
    bool is_defined;
} Run;

static void call_loop(void *data) {
    Run *run = data;
    for (u32 i = 0; i < 2 * MEMORY; i += 64) memset(run->memory + i, (int)(i / 64), 64);
    for (u32 i = 0; i < 256; i++) run->memory[MEMORY / 2 + i] = run->memory[3 * MEMORY / 2 - 128 + i] = (u8)(i * 37);
    const u8 *a = run->memory + MEMORY / 2, *b = a + MEMORY;
    const void *arguments[] = {&run->start, &run->limit, (const void *)&a, (const void *)&b, &run->stride};
    run->is_defined = interp_call(run->interp, run->function, arguments, &run->result);
}

/* Near zero, or near where some width wraps. */
static u64 some_bound(u64 *seed, u64 centre) { return centre + test_random(seed) % 41 - 20; }

static u32 compare_runs(const char *text, u64 seed, const Costs *costs, u8 *memory, u8 *expected) {
    Module *before = read_loops(text), *after = optimize_loops(text, costs, (Options){.level = 2});
    InterpOptions options = {.step_limit = STEP_LIMIT, .vscale = 1 + seed % 3};
    Interp *original = interp_new(test_arena(), before, &options);
    options.step_limit *= 4;
    Interp *optimized = interp_new(test_arena(), after, &options);
    u32 compared = 0, bits = ir_bits(ir_symbol(before, ir_find_symbol(before, STR("f")))->body, ir_param(0));
    for (u32 input = 0; input < INPUTS; input++) {
        u64 centre = input % 3 ? 0 : (u64)1 << (bits - 1);
        Run run = {original, ir_find_symbol(before, STR("f")), .start = some_bound(&seed, centre), .memory = memory};
        run.limit = some_bound(&seed, input % 5 ? centre : 0);
        run.stride = test_random(&seed) % 9;
        if (!env_protect(test_env(), call_loop, &run) || !run.is_defined) continue;
        u64 result = run.result;
        memcpy(expected, memory, (size_t)2 * MEMORY);
        run.interp = optimized;
        run.function = ir_find_symbol(after, STR("f"));
        bool ran = env_protect(test_env(), call_loop, &run);
        EXPECT(ran && run.is_defined && run.result == result && memcmp(expected, memory, (size_t)2 * MEMORY) == 0,
               "%s with start %lld, limit %lld, stride %lld:\n%s\n%s",
               ran ? "a difference" : test_env()->failure.message, (long long)run.start, (long long)run.limit,
               (long long)run.stride, text, print_loops(after));
        compared++;
    }
    interp_free(original);
    interp_free(optimized);
    return compared;
}

/* LOOP_SEED chooses other loops. */
TEST_EACH(random_loops_keep_their_meaning, BATCHES) {
    const char *chosen = getenv("LOOP_SEED");
    u64 seed = (chosen ? strtoull(chosen, NULL, 10) : 0) * BATCHES + (u64)row;
    u8 *memory = arena_alloc(test_arena(), (size_t)4 * MEMORY);
    u32 compared = 0;
    for (u32 i = 0; i < LOOPS_PER_BATCH; i++) {
        const char *text = write_loop(test_random(&seed));
        compared += compare_runs(text, test_random(&seed), sample_costs(i % MACHINE_COUNT), memory,
                                 memory + (size_t)2 * MEMORY);
    }
    ck_assert_uint_gt(compared, LOOPS_PER_BATCH * INPUTS / 3);
}
