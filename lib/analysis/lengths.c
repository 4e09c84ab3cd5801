#include "analysis/lengths.h"

#include "base/bitset.h"
#include "ir/lanes.h"

#define EVERY_LANE UINT32_MAX

typedef struct Demand {
    const Function *fn;
    Ref *lengths; /* 0 until a user has been seen */
} Demand;

static void demand(Demand *d, Ref value, Ref length) {
    if (ir_info_of(d->fn, value)->kind != KIND_VECTOR) return;
    d->lengths[value] = !d->lengths[value] || d->lengths[value] == length ? length : EVERY_LANE;
}

static bool is_lanewise(const Function *fn, const Inst *inst) {
    if (inst->op == OP_BITCAST) return ir_info(fn, inst->type)->count == ir_info_of(fn, inst->args[0])->count;
    return inst->op >= OP_ADD && inst->op <= OP_PTRADD;
}

/* The position of the operand that switches lanes off, or none. */
static u32 mask_position(const Function *fn, const Inst *inst) {
    switch (inst->op) {
    case OP_SELECT: return ir_info_of(fn, inst->args[0])->kind == KIND_VECTOR ? 0 : UINT32_MAX;
    case OP_AND: return ir_op(fn, inst->args[0]) != OP_LANE_MASK;
    case OP_MASKED_LOAD:
    case OP_GATHER:
    case OP_LOAD_FIELDS:
    case OP_STORE_FIELDS: return 1;
    case OP_MASKED_STORE:
    case OP_SCATTER: return 2;
    default: return UINT32_MAX;
    }
}

static void visit(Demand *d, Ref ref) {
    const Inst *inst = ir_inst(d->fn, ref);
    Refs operands = ir_operands(d->fn, inst);
    u32 at = mask_position(d->fn, inst);
    Ref own = is_lanewise(d->fn, inst) && d->lengths[ref] ? d->lengths[ref] : EVERY_LANE;
    MaskParts mask = at < operands.count ? ir_mask_parts(d->fn, operands.items[at]) : (MaskParts){0};
    bool keeps_others = inst->op == OP_SELECT || inst->op == OP_MASKED_LOAD || inst->op == OP_GATHER;
    for (u32 i = 0; i < operands.count; i++) {
        bool is_masked = mask.length && i != at && !(keeps_others && i == 2);
        demand(d, operands.items[i], is_masked ? mask.length : own);
    }
}

Ref *demanded_lengths(const Function *fn, const Dominators *tree, Arena *arena) {
    Demand d = {fn, arena_zeroed(arena, Ref, fn->insts.count)};
    u64 *is_later = bitset_new(arena, fn->insts.count);
    ir_each_block (block, fn)
        ir_each_phi (phi, fn, block) visit(&d, phi);
    for (u32 i = tree->order.count; i--;) {
        Block block = tree->order.items[i];
        ir_each_inst_reverse (ref, fn, block) {
            Ref length = d.lengths[ref];
            bitset_add(is_later, ref);
            if (length && length != EVERY_LANE && ir_inst(fn, length)->block &&
                (bitset_has(is_later, length) || !dominates(tree, ir_inst(fn, length)->block, block)))
                d.lengths[ref] = EVERY_LANE;
            if (ir_op(fn, ref) != OP_PHI) visit(&d, ref);
        }
    }
    for (Ref ref = 0; ref < fn->insts.count; ref++)
        if (d.lengths[ref] == EVERY_LANE || !ir_inst(fn, ref)->block) d.lengths[ref] = 0;
    return d.lengths;
}
