/* Selection repeats a compare for each of its users. This finds the repeats that need not be emitted. */
#include "mir/emit.h"

enum { MAX_LOOK_BACK = 8 };

static bool is_same_compare(const Emitter *e, const MInst *a, const MInst *b) {
    if (a->op != b->op || a->size != b->size || a->variant != b->variant || a->extra != b->extra ||
        a->immediate != b->immediate || a->count != b->count || a->anchor_kind)
        return false;
    for (u32 i = 0; i < a->count; i++)
        if (mir_operands(e->machine, a)[i].reg != mir_operands(e->machine, b)[i].reg) return false;
    return true;
}

/* Operands are compared by their values' numbers, so it does not matter that a register was overwritten meanwhile. */
bool emit_repeats_compare(const Emitter *e, const MInst *compare, FlagEffect (*effect)(const MInst *inst)) {
    if (compare->anchor_kind || !e->job->options->level) return false;
    const MInst *first = e->machine->insts.items + e->machine->blocks[e->block].first;
    bool has_user = false;
    for (const MInst *inst = compare; inst > first && compare - inst < MAX_LOOK_BACK;) {
        if (is_same_compare(e, --inst, compare)) return true;
        if (inst->op >= MOP_COPY && inst->op <= MOP_RELOAD) continue;
        FlagEffect found = inst->op < MOP_FIRST_OWN ? FLAGS_LOST : effect(inst);
        if (found == FLAGS_LOST || (found == FLAGS_KEPT_FOR_USER && !has_user)) return false;
        has_user |= found == FLAGS_USED;
    }
    return false;
}
