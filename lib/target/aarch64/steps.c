/* Lets a load or a store add to its base, in place of a separate addition. What uses the old base later takes the new
 * one, so that the two need only one register.
 *
 *     ldr a, [p]; ldr b, [p, 8]; add q, p, 16   becomes   ldr a, [p], 16; ldr b, [q, -8]
 */
#include "target/aarch64/select.h"

enum { WINDOW = 64, STEP_BITS = 9 };

typedef struct RegUses {
    u32 count;
    u32 last_access; /* 1 + the number of the latest access through it */
    bool feeds_phi;
} RegUses;

typedef struct Step {
    MFunction *machine;
    MInst *inst;
    Reg from, to;
    i64 amount;
} Step;

static bool is_addition(const MInst *inst) {
    return (inst->op == A64_ADD_IMM || inst->op == A64_SUB_IMM) && inst->size == 8;
}
static i64 addend_of(const MInst *inst) { return inst->op == A64_ADD_IMM ? inst->immediate : -inst->immediate; }
static bool is_list(const MInst *inst) { return inst->op >= A64_V_LD2 && inst->op <= A64_V_ST4; }

static bool is_access(const MInst *inst) {
    return inst->flags & MI_HAS_BASE && (is_list(inst) || a64_is_plain_access(inst));
}

static u32 mentions(const MFunction *machine, const MInst *inst, Reg reg) {
    u32 count = 0;
    mir_each_operand (operand, machine, inst) count += operand->reg == reg;
    return count;
}

static MOperand *last_operand(const MFunction *machine, const MInst *inst) {
    return mir_operands(machine, inst) + inst->count - 1;
}

static bool is_only_base(const MFunction *machine, const MInst *inst, Reg reg) {
    return last_operand(machine, inst)->reg == reg && mentions(machine, inst, reg) == 1;
}

static bool can_rebase(const Step *step, const MInst *inst) {
    if (!is_only_base(step->machine, inst, step->from)) return false;
    if (is_addition(inst)) return a64_is_signed_addend(addend_of(inst) - step->amount);
    return is_access(inst) && !is_list(inst) && a64_is_offset(inst->offset - step->amount, inst->size);
}

static void rebase(const Step *step, MInst *inst) {
    last_operand(step->machine, inst)->reg = step->to;
    if (!is_addition(inst)) {
        inst->offset -= (i32)step->amount;
        return;
    }
    i64 addend = addend_of(inst) - step->amount;
    inst->op = A64_ADD_IMM + (addend < 0);
    inst->immediate = MAX(addend, -addend);
}

/* A list can step only past itself, and of a pair only the lower half can. */
static bool can_take(const Step *step, const MInst *inst) {
    if (!is_access(inst) || !is_only_base(step->machine, inst, step->from)) return false;
    if (is_list(inst)) return step->amount == (i64)a64_list_length(inst->op) * (inst->variant ? 16 : 8);
    if (inst->extra & HAS_PARTNER && !(inst->extra & LEADS_PAIR)) return false;
    return !inst->offset || inst->offset == step->amount;
}

static void take(const Step *step, MInst *access, Addressing mode) {
    MFunction *machine = step->machine;
    MOperand value = *mir_operands(machine, access);
    access->first = machine->operands.count;
    vec_push(&machine->arena, &machine->operands, tied(step->to));
    vec_push(&machine->arena, &machine->operands, use(step->from));
    if (!mir_is_def(&value)) value.role = ROLE_LATE; /* it must not be in the register that changes */
    if (access->count > 1) vec_push(&machine->arena, &machine->operands, value);
    access->count++;
    access->flags &= (u8)~MI_HAS_BASE;
    access->anchor_kind = ANCHOR_NONE;
    access->extra |= mode << ADDRESSING_SHIFT;
    access->immediate = step->amount;
    access->offset = 0;
}

static bool give_to_earlier(const Step *step, MInst *first, MInst *end, const RegUses *uses) {
    MInst *access = NULL;
    u32 seen = 0;
    first += MAX(step->inst - first - WINDOW, 0);
    end -= MAX(end - step->inst - WINDOW, 0);
    for (MInst *inst = end; inst-- > first;) {
        if (!mentions(step->machine, inst, step->from)) continue;
        if (mir_operands(step->machine, inst)->reg == step->from && mir_is_def(mir_operands(step->machine, inst)))
            break;
        seen++;
        if (access || inst == step->inst) continue;
        if (inst < step->inst && can_take(step, inst))
            access = inst;
        else if (!can_rebase(step, inst))
            return false;
    }
    if (!access || (seen < uses[step->from].count && !uses[step->to].feeds_phi && !is_list(access))) return false;
    for (MInst *inst = access + 1; inst < end; inst++)
        if (inst != step->inst && mentions(step->machine, inst, step->from)) rebase(step, inst);
    take(step, access, access->offset ? STEP_FIRST : THEN_STEP);
    return true;
}

static bool give_to_later(const Step *step, const MInst *end) {
    for (MInst *inst = step->inst + 1; inst < end && inst - step->inst < WINDOW; inst++) {
        if (mentions(step->machine, inst, step->from)) return false;
        if (!mentions(step->machine, inst, step->to)) continue;
        if (!is_access(inst) || is_list(inst) || inst->offset || inst->extra & HAS_PARTNER ||
            !is_only_base(step->machine, inst, step->to))
            return false;
        take(step, inst, STEP_FIRST);
        return true;
    }
    return false;
}

static RegUses *count_uses(Job *job) {
    const MFunction *machine = job->machine;
    RegUses *uses = arena_zeroed(&job->scratch, RegUses, machine->classes.count);
    vec_each (inst, &machine->insts) {
        mir_each_operand (operand, machine, inst) {
            if (mir_is_def(operand)) continue;
            uses[operand->reg].count++;
            uses[operand->reg].feeds_phi |= inst->op == MOP_PHI;
        }
    }
    return uses;
}

static void fold_in_block(MFunction *machine, MInst *first, MInst *end, RegUses *uses) {
    for (MInst *inst = first; inst < end; inst++) {
        if (is_access(inst))
            uses[last_operand(machine, inst)->reg].last_access = (u32)(inst - machine->insts.items) + 1;
        if (!is_addition(inst) || !fits_signed(addend_of(inst), STEP_BITS)) continue;
        Step step = {machine, inst, last_operand(machine, inst)->reg, mir_operands(machine, inst)->reg,
                     addend_of(inst)};
        bool follows_access = uses[step.from].last_access > first - machine->insts.items;
        if ((follows_access && give_to_earlier(&step, first, end, uses)) ||
            (uses[step.to].feeds_phi && give_to_later(&step, end)))
            *inst = (MInst){.op = MOP_NONE};
    }
}

void a64_fold_steps(Job *job) {
    MFunction *machine = job->machine;
    RegUses *uses = count_uses(job);
    Blocks order = job_loops(job)->order;
    u32 kept = 0;
    for (u32 i = 0; i < order.count; i++) {
        MBlock *block = &machine->blocks[order.items[i]];
        MInst *inst = machine->insts.items + block->first, *end = inst + block->count;
        fold_in_block(machine, inst, end, uses);
        block->first = kept;
        for (; inst < end; inst++)
            if (inst->op != MOP_NONE || inst->count) machine->insts.items[kept++] = *inst;
        block->count = kept - block->first;
    }
    machine->insts.count = kept;
}
