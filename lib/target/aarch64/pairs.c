/* Brings accesses to neighbouring addresses together before allocation, so that they get different registers and
 * emission can make one LDP or STP of them. A load moves up to its partner, and a store down. */
#include "target/aarch64/select.h"

enum { WINDOW = 24, PARAMETER_WINDOW = 96 };

static bool can_pair(const MInst *inst) {
    return a64_is_plain_access(inst) && inst->op <= A64_STR_F && inst->size >= 4 && !(inst->flags & MI_REPEATABLE) &&
           !(inst->extra & HAS_PARTNER);
}

static Reg base_of(const MFunction *machine, const MInst *inst) {
    return inst->flags & MI_HAS_BASE ? mir_operands(machine, inst)[inst->count - 1].reg : 0;
}

static bool have_one_base(const MFunction *machine, const MInst *a, const MInst *b) {
    return a->anchor_kind == b->anchor_kind && a->anchor == b->anchor && base_of(machine, a) == base_of(machine, b);
}

static bool are_neighbours(const MFunction *machine, const MInst *a, const MInst *b) {
    return a->op == b->op && a->size == b->size &&
           (a->offset + a->size == b->offset || b->offset + b->size == a->offset) && have_one_base(machine, a, b);
}

static bool may_pass(const MFunction *machine, const MInst *access, const MInst *other) {
    if (other->op >= A64_FIRST_BARRIER) return false;
    if (!a64_touches_memory(other) || other->flags & MI_REPEATABLE) return true;
    bool other_only_reads =
        other->op >= A64_LDR && other->op <= A64_LDRS_X && !other->variant && !a64_is_store(other->op);
    if (other_only_reads && !a64_is_store(access->op)) return true;
    if (!a64_is_plain_access(other)) return false;
    if (!have_one_base(machine, access, other))
        return access->anchor_kind == ANCHOR_SLOT && other->anchor_kind == ANCHOR_SLOT;
    return access->offset + access->size <= other->offset || other->offset + other->size <= access->offset;
}

static void move(MInst *from, MInst *to) {
    MInst moved = *from;
    if (from < to)
        memmove(from, from + 1, (size_t)(to - from) * sizeof moved);
    else
        memmove(to + 1, to, (size_t)(from - to) * sizeof moved);
    *to = moved;
}

/* `step` is the direction in which the access looks for its partner, and then moves. */
static MInst *find_partner(const MFunction *machine, MInst *access, i64 room, i64 step) {
    for (i64 distance = 1; distance <= MIN(room, WINDOW); distance++) {
        MInst *other = access + distance * step;
        if (can_pair(other) && are_neighbours(machine, access, other)) return other;
        if (!may_pass(machine, access, other)) break;
    }
    return NULL;
}

/* Of two that stand together, the lower goes first. */
static void marry(MInst *first) {
    if (first[1].offset < first->offset) SWAP(first[0], first[1]);
    first[0].extra |= HAS_PARTNER | LEADS_PAIR;
    first[1].extra |= HAS_PARTNER;
}

static void gather_in_block(const MFunction *machine, MInst *first, MInst *end) {
    for (MInst *inst = first + 1; inst < end; inst++) {
        MInst *partner =
            can_pair(inst) && !a64_is_store(inst->op) ? find_partner(machine, inst, inst - first, -1) : NULL;
        if (!partner) continue;
        move(inst, partner + 1);
        marry(partner);
    }
    for (MInst *inst = first; inst < end; inst++) {
        MInst *partner =
            can_pair(inst) && a64_is_store(inst->op) ? find_partner(machine, inst, end - inst - 1, 1) : NULL;
        if (!partner) continue;
        move(inst--, partner - 1);
        marry(partner - 1);
    }
}

static MInst *first_user(const MFunction *machine, MInst *load, const MInst *end) {
    Reg reg = mir_operands(machine, load)->reg;
    for (MInst *inst = load + 1; inst < end && inst - load < PARAMETER_WINDOW && !(inst->flags & MI_CALL); inst++)
        mir_each_operand (operand, machine, inst)
            if (operand->reg == reg) return inst;
    return NULL;
}

/* The allocator would load each parameter by itself, where it is used. */
static void pair_parameters(const MFunction *machine, MInst *first, const MInst *end) {
    for (MInst *inst = first; inst + 1 < end && inst - first < PARAMETER_WINDOW; inst++) {
        if (inst->anchor_kind != ANCHOR_INCOMING || inst->op != A64_LDR_F ||
            !(inst->flags & inst[1].flags & MI_REPEATABLE) || !are_neighbours(machine, inst, inst + 1))
            continue;
        MInst *user = first_user(machine, inst, end), *other_user = first_user(machine, inst + 1, end);
        if (!user || !other_user) continue;
        for (u32 i = 0; i < 2; i++) {
            inst->flags &= (u8)~MI_REPEATABLE;
            inst->extra |= HAS_PARTNER;
            move(inst, MIN(user, other_user) - 1);
        }
        inst--;
    }
}

void a64_gather_pairs(Job *job) {
    const MFunction *machine = job->machine;
    ir_each_block (block, job->fn) {
        MInst *first = machine->insts.items + machine->blocks[block].first, *end = first + machine->blocks[block].count;
        if (block == ENTRY_BLOCK) pair_parameters(machine, first, end);
        gather_in_block(machine, first, end);
    }
}
