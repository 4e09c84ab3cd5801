/* Demands flow from users to operands, and each value's changes at most twice. */
#include "analysis/lengths.h"

#include "ir/lanes.h"

#define EVERY_LANE UINT32_MAX

typedef struct Demand {
    Ref length; /* 0 until a user has been seen */
    u32 bits;   /* of the lanes that it counts, which a bitcast may have hidden */
} Demand;

typedef struct Analysis {
    const Function *fn;
    const Dominators *tree;
    Arena *arena;
    Demand *demands; /* by Ref */
    u32 *positions;  /* by Ref; rises within a block, whose phis share one */
    U32Vec pending;
} Analysis;

static const Demand everything = {EVERY_LANE, 0};

static bool is_vector(const Function *fn, Ref ref) { return ir_info_of(fn, ref)->kind == KIND_VECTOR; }

static bool only_moves(const Function *fn, Ref ref) {
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op == OP_BITCAST) return ir_bits(fn, ref) > 1 && ir_bits(fn, inst->args[0]) > 1;
    return inst->op == OP_PHI || inst->op == OP_FREEZE;
}

static bool is_lanewise(const Function *fn, Ref ref) {
    Op op = ir_op(fn, ref);
    return is_vector(fn, ref) && (only_moves(fn, ref) || (op >= OP_ADD && op <= OP_PTRADD && op != OP_BITCAST));
}

static bool is_available(const Analysis *a, Ref length, Ref at) {
    Block block = ir_inst(a->fn, length)->block;
    if (block == ir_inst(a->fn, at)->block) return a->positions[length] < a->positions[at];
    return !block || dominates(a->tree, block, ir_inst(a->fn, at)->block);
}

static void demand(Analysis *a, Ref value, Demand wanted) {
    Demand *known = &a->demands[value];
    if (!is_vector(a->fn, value) || !ir_inst(a->fn, value)->block || known->length == EVERY_LANE) return;
    if (known->length == wanted.length && known->bits == wanted.bits) return;
    bool serves = !known->length && wanted.length != EVERY_LANE && is_available(a, wanted.length, value) &&
                  (wanted.bits == ir_bits(a->fn, value) || only_moves(a->fn, value));
    *known = serves ? wanted : everything;
    if (is_lanewise(a->fn, value)) vec_push(a->arena, &a->pending, value);
}

/* The position of the operand that switches lanes off, or none. */
static u32 mask_position(const Function *fn, const Inst *inst) {
    switch (inst->op) {
    case OP_SELECT: return is_vector(fn, inst->args[0]) ? 0 : UINT32_MAX;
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

static void visit(Analysis *a, Ref ref, Demand own) {
    const Inst *inst = ir_inst(a->fn, ref);
    Refs operands = ir_operands(a->fn, inst);
    u32 at = mask_position(a->fn, inst);
    MaskParts mask = at < operands.count ? ir_mask_parts(a->fn, operands.items[at]) : (MaskParts){0};
    bool keeps_others = inst->op == OP_SELECT || inst->op == OP_MASKED_LOAD || inst->op == OP_GATHER;
    for (u32 i = 0; i < operands.count; i++) {
        bool is_masked = mask.length && i != at && !(keeps_others && i == 2);
        Demand wanted = {is_masked ? mask.length : own.length, ir_bits(a->fn, operands.items[i])};
        demand(a, operands.items[i], only_moves(a->fn, ref) ? own : wanted);
    }
}

Ref *demanded_lengths(const Function *fn, const Dominators *tree, Arena *arena) {
    Analysis a = {
        fn, tree, arena, arena_zeroed(arena, Demand, fn->insts.count), arena_array(arena, u32, fn->insts.count), {0}};
    u32 position = 0;
    ir_each_block (block, fn)
        ir_each_inst (ref, fn, block)
            a.positions[ref] = position += ir_op(fn, ref) != OP_PHI || ref == ir_block(fn, block)->first;
    ir_each_block (block, fn)
        ir_each_inst (ref, fn, block)
            if (!is_lanewise(fn, ref)) visit(&a, ref, everything);
    while (a.pending.count) {
        Ref ref = vec_pop(&a.pending);
        visit(&a, ref, a.demands[ref]);
    }
    Ref *lengths = arena_array(arena, Ref, fn->insts.count);
    for (Ref ref = 0; ref < fn->insts.count; ref++) {
        Demand found = a.demands[ref];
        lengths[ref] = found.length != EVERY_LANE && found.bits == ir_bits(fn, ref) ? found.length : 0;
    }
    return lengths;
}
