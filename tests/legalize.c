/* Legalization keeps the meaning of every instruction, on made-up targets and on this machine. */
#include "support/families.h"

#include <stdlib.h>

enum { RUNS = 6, NATIVE_RUNS = 24 };

typedef struct Tally {
    const Target *target;
    const char *cpu;
    u32 subjects, compared;
} Tally;

/* LEGALIZE_EFFORT multiplies the number of runs. */
static u32 effort(void) {
    const char *setting = getenv("LEGALIZE_EFFORT");
    return setting ? (u32)strtoul(setting, NULL, 10) : 1;
}

static bool has_vectors(Subject subject) { return strchr(subject.result, '<') || strchr(subject.a, '<'); }

static void visit_on_machine(Subject subject, void *data) {
    Tally *tally = data;
    if (has_vectors(subject) != (tally->target->legality.vector_sizes != NULL) &&
        tally->target != machine(MACHINE_BARE_BIG))
        return;
    tally->subjects++;
    tally->compared += check_on_machine(tally->target, subject, RUNS * effort());
}

static void visit_on_host(Subject subject, void *data) {
    Tally *tally = data;
    tally->subjects++;
    tally->compared += check_on_host(tally->cpu, subject, NATIVE_RUNS * effort());
}

TEST_EACH(made_up_targets_keep_the_meaning, family_count) {
    if (families[row].needs_library) return;
    Tally tally = {0};
    for (MachineId id = 0; id < MACHINE_COUNT; id++) {
        tally.target = machine(id);
        each_subject(&families[row], visit_on_machine, &tally);
    }
    ck_assert_uint_gt(tally.compared, tally.subjects);
}

#ifdef __x86_64__
TEST_EACH(compiled_code_keeps_the_meaning, family_count) {
    Tally tally = {.cpu = "x86-64"};
    each_subject(&families[row], visit_on_host, &tally);
    tally.cpu = "x86-64-v3";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        each_subject(&families[row], visit_on_host, &tally);
    ck_assert_uint_gt(tally.compared, tally.subjects);
}
#endif

/* Dense runs, sparse values, few targets and both ends of the range, each in some share of the switches. */
static const char *random_switch(u64 *random, u32 bits, bool has_default) {
    u32 count = 1 + test_random(random) % 40, targets = 1 + test_random(random) % 9,
        stride = 1 + test_random(random) % 4;
    const char *cases = "", *arms = "", *phi = "[-1, %default]";
    i64 value = test_random(random) % 2 ? -20 + (i64)(test_random(random) % 30) : -128;
    for (u32 i = 0; i < count && value < 128; i++) {
        cases = test_format("%s i%u %d, label %%to%u\n", cases, bits, (int)value, (u32)(test_random(random) % targets));
        value += test_random(random) % 12 ? 1 + (i64)(test_random(random) % stride) : 70;
    }
    for (u32 i = 0; i < targets; i++) {
        arms = test_format("%sto%u: br label %%end\n", arms, i);
        phi = test_format("%s, [%u, %%to%u]", phi, i, i);
    }
    return test_format("%%x = sext i8 %%a to i%u\nswitch i%u %%x, label %%%s [%s]\n%sdefault: br label %%end\n"
                       "never: unreachable\nend: %%r = phi i32 %s",
                       bits, bits, has_default ? "default" : "never", cases, arms, phi);
}

TEST_EACH(switches_keep_their_targets, 4) {
    static const u32 widths[] = {9, 16, 32, 64};
    u64 random = (u64)row + 1;
    u32 compared = 0;
    for (u32 i = 0; i < 40; i++) {
        Subject subject = {"i32", "i8", "i8", "i8", random_switch(&random, widths[row], i % 4)};
        compared += check_on_machine(machine(i % 3 ? MACHINE_RICH : MACHINE_BARE), subject, 200 * effort());
    }
    ck_assert_uint_gt(compared, 4000);
}

/* What the result depends on, constants and parameters aside. */
static u32 count_used(const Function *fn, Op op) {
    u32 *uses = ir_count_uses(fn, test_arena()), count = 0;
    for (Ref ref = fn->insts.count; ref--;) {
        const Inst *inst = ir_inst(fn, ref);
        if (!inst->block) continue;
        if (uses[ref] || op_has(inst->op, HAS_EFFECT)) {
            count += op == OP_NONE || inst->op == op;
        } else {
            ir_each_operand (operand, fn, inst) uses[*operand]--;
        }
    }
    return count;
}

TEST(dense_cases_become_one_table_and_few_targets_a_bit_test) {
    const char *arms = "]\nx: br label %d\ny: br label %d\nz: br label %d\nw: br label %d\n"
                       "d: %r = phi i8 [0, %e], [1, %x], [2, %y], [3, %z], [4, %w]";
    const char *dense = "e: switch i8 %a, label %d [i8 1, label %x i8 2, label %y i8 4, label %z i8 6, label %w";
    const Function *fn =
        legalized(machine(MACHINE_RICH), (Subject){"i8", "i8", "i8", "i8", test_format("%s%s", dense, arms)});
    ck_assert_uint_eq(count_used(fn, OP_SWITCH), 1);
    ck_assert_uint_eq(count_used(fn, OP_BRANCH), 1);
    const char *few = "e: switch i8 %a, label %d [i8 9, label %x i8 13, label %x i8 32, label %x i8 44, label %x";
    fn = legalized(machine(MACHINE_RICH), (Subject){"i8", "i8", "i8", "i8", test_format("%s%s", few, arms)});
    ck_assert_uint_eq(count_used(fn, OP_SWITCH), 0);
    ck_assert_uint_eq(count_used(fn, OP_BRANCH), 2);
}

static const struct {
    Subject subject;
    u32 instructions, conversions; /* with the return; packs and unpacks */
} mask_shapes[] = {
    {{"<2 x i8>", "<2 x i8>", "<2 x i8>", "<2 x i8>",
      "%k = icmp ne <2 x i8> %a, %b\n%r = select <2 x i1> %k, <2 x i8> %b, <2 x i8> %c"},
     3,
     0},
    {{"<2 x i64>", "<2 x i32>", "<2 x i64>", "<2 x i64>",
      "%k = icmp sle <2 x i32> %a, splat (i32 1)\n%r = select <2 x i1> %k, <2 x i64> %b, <2 x i64> %c"},
     4,
     1},
    {{"<8 x i16>", "<8 x i64>", "<8 x i16>", "<8 x i16>",
      "%p = icmp eq <8 x i64> %a, zeroinitializer\n%q = icmp sgt <8 x i16> %b, %c\n%k = and <8 x i1> %p, %q\n"
      "%s = select <8 x i1> %k, <8 x i16> %b, <8 x i16> %c\n%e = sext <8 x i1> %p to <8 x i16>\n%r = add <8 x i16> %s, "
      "%e"},
     12,
     3},
    {{"<4 x i32>", "<4 x i16>", "<4 x i32>", "i1",
      "entry: br label %loop\nloop: %seen = phi <4 x i1> [zeroinitializer, %entry], [%k, %loop]\n"
      "%p = icmp eq <4 x i16> %a, splat (i16 7)\n%k = or <4 x i1> %seen, %p\nbr i1 %c, label %loop, label %end\n"
      "end: %r = sext <4 x i1> %k to <4 x i32>"},
     7,
     1},
};

TEST_EACH(masks_get_the_fewest_conversions, COUNT_OF(mask_shapes)) {
    const Function *fn = legalized(machine(MACHINE_RICH_BIG), mask_shapes[row].subject);
    ck_assert_uint_eq(count_used(fn, OP_PACK) + count_used(fn, OP_UNPACK), mask_shapes[row].conversions);
    ck_assert_uint_eq(count_used(fn, OP_NONE), mask_shapes[row].instructions);
}
