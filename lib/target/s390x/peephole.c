/* Savings that depend on the registers that were given. */
#include "target/s390x/emit.h"

enum { MAX_COUNT_DISTANCE = 12 }; /* instructions */

static Unit unit_of(const MFunction *machine, const MInst *inst, u32 operand) {
    return mir_operands(machine, inst)[operand].unit;
}

static bool mentions(const MFunction *machine, const MInst *inst, Unit unit) {
    mir_each_operand (operand, machine, inst) {
        bool may_be_pair = !operand->reg || mir_class(machine, operand->reg)->width > 1;
        if (operand->unit == unit || (may_be_pair && operand->unit + 1 == unit)) return true;
    }
    return inst->flags & MI_CALL;
}

static bool tests_for_zero(const MInst *test) {
    return (test->op == S390_CIJ || test->op == S390_CGIJ) && !test->immediate &&
           (test->variant == CC_EQUAL || test->variant == (CC_LOW | CC_HIGH));
}

/* A decrement and a test for zero are one `brct`. */
static void join_count(Job *job, Block block) {
    const MFunction *machine = job->machine;
    MInst *first = machine->insts.items + machine->blocks[block].first,
          *test = first + machine->blocks[block].count - 1;
    if (!tests_for_zero(test)) return;
    /* A branch whose two sides lead to one place is dropped, and the count with it; a way out of a loop is not. */
    const LoopId *loop_of = job_loops(job)->of_block;
    if (loop_of[ir_succ(job->fn, block, 0)] == loop_of[ir_succ(job->fn, block, 1)]) return;
    bool is_wide = test->op == S390_CGIJ;
    Unit counter = unit_of(machine, test, 0);
    for (MInst *inst = test; inst > first && test - inst < MAX_COUNT_DISTANCE;) {
        if (!mentions(machine, --inst, counter)) continue;
        if (inst->op != (is_wide ? S390_AGHIK : S390_AHIK) || inst->immediate != -1 ||
            unit_of(machine, inst, 0) != counter || unit_of(machine, inst, 1) != counter)
            return;
        inst->op = MOP_NONE;
        test->op = is_wide ? S390_BRCTG : S390_BRCT;
        return;
    }
}

/* R6 brings an argument but belongs to the caller. Receiving one is no reason to save it. */
static void spare_r6(MFunction *machine) {
    if (!(machine->written.words[0] >> R6 & 1)) return;
    vec_each (inst, &machine->insts)
        mir_each_operand (operand, machine, inst)
            if (operand->unit == R6 && mir_is_def(operand) && inst->op != MOP_ENTRY) return;
    machine->written.words[0] &= ~((u64)1 << R6);
}

void s390_after_allocation(Job *job) {
    if (!job->options->level) return;
    spare_r6(job->machine);
    ir_each_block (block, job->fn)
        if (job->machine->blocks[block].count) join_count(job, block);
}
