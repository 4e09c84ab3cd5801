/* The folder's loop, and the folds that are not tree patterns. */
#include "ir/lanes.h"
#include "opt/rule_words.h"

enum {
    MAX_REWRITES = 12, /* of one instruction */
    MAX_NESTING = 6,   /* of folds of what rules build */
    MAX_INSERTS = 16,  /* searched for a member or a lane */
};

static bool is_constant(Op op) { return op == OP_CONST || op == OP_WIDE; }

/* The others give poison, or have undefined behaviour, if any operand is poison. */
static bool tolerates_poison(Op op) {
    return op == OP_SELECT || op == OP_FREEZE || op == OP_INSERT || op == OP_INSERT_LANE || op == OP_SHUFFLE ||
           op == OP_CONCAT || op == OP_SPLICE;
}

/* Undef may be any value, and becomes zero unless it is merely moved about. */
static Ref fold_undefined(Function *fn, Inst *inst) {
    for (u32 i = 0; i < op_infos[inst->op].operands; i++) {
        Op op = ir_op(fn, inst->args[i]);
        if (op != OP_POISON && op != OP_UNDEF) continue;
        if (inst->op == OP_FREEZE) return ir_const(fn, inst->type, 0);
        if (tolerates_poison(inst->op) && (inst->op != OP_SELECT || i != 0)) continue;
        if (op == OP_POISON) return ir_poison(fn, inst->type);
        if (inst->op == OP_EXTRACT || inst->op == OP_BITCAST || inst->op == OP_TRUNC) return ir_undef(fn, inst->type);
        inst->args[i] = ir_const(fn, ir_type(fn, inst->args[i]), 0);
    }
    return 0;
}

static void put_constant_last(const Function *fn, Inst *inst) {
    bool is_compare = inst->op == OP_ICMP || inst->op == OP_FCMP;
    if (!(is_compare || op_has(inst->op, COMMUTES)) || is_constant(ir_op(fn, inst->args[1]))) return;
    SWAP(inst->args[0], inst->args[1]);
    if (is_compare) inst->predicate = predicate_swapped(inst->predicate);
}

static bool fold_extract(Match *m) {
    Ref whole = m->inst->args[0];
    if (ir_op(m->fn, whole) == OP_DEINTERLEAVE && ir_is_const(m->fn, ir_arg(m->fn, whole, 0)))
        return match_give(m, ir_const(m->fn, m->inst->type, ir_const_bits(m->fn, ir_arg(m->fn, whole, 0))));
    for (u32 i = 0; i < MAX_INSERTS && ir_op(m->fn, whole) == OP_INSERT; i++) {
        if (ir_inst(m->fn, whole)->index == m->inst->index) return match_give(m, ir_arg(m->fn, whole, 1));
        whole = ir_arg(m->fn, whole, 0);
    }
    if (whole == m->inst->args[0]) return false;
    return m->inst->args[0] = whole, true;
}

static bool fold_insert(Match *m) {
    Ref whole = m->inst->args[0], member = m->inst->args[1];
    bool is_put_back = ir_op(m->fn, member) == OP_EXTRACT && ir_inst(m->fn, member)->index == m->inst->index &&
                       ir_arg(m->fn, member, 0) == whole;
    return is_put_back && match_give(m, whole);
}

static bool fold_extract_lane(Match *m) {
    Function *fn = m->fn;
    Ref vector = m->inst->args[0], lane = m->inst->args[1];
    for (u32 i = 0; i < MAX_INSERTS && ir_op(fn, vector) == OP_INSERT_LANE; i++) {
        if (ir_arg(fn, vector, 2) == lane) return match_give(m, ir_arg(fn, vector, 1));
        if (!ir_is_const(fn, lane) || !ir_is_const(fn, ir_arg(fn, vector, 2))) break;
        vector = ir_arg(fn, vector, 0);
    }
    if (ir_op(fn, vector) == OP_SPLAT) return match_give(m, ir_arg(fn, vector, 0));
    if (ir_is_const(fn, vector)) return match_give(m, ir_const(fn, m->inst->type, ir_const_bits(fn, vector)));
    if (vector == m->inst->args[0]) return false;
    return m->inst->args[0] = vector, true;
}

static bool fold_rearrangement(Match *m) {
    Function *fn = m->fn;
    Inst *inst = m->inst, source = *ir_inst(fn, inst->args[0]);
    Op inverse = inst->op == OP_INTERLEAVE ? OP_DEINTERLEAVE : inst->op == OP_DEINTERLEAVE ? OP_INTERLEAVE : OP_REVERSE;
    bool keeps_lanes = inst->op == OP_SUBVECTOR || inst->op == OP_REVERSE;
    if (keeps_lanes && source.op == OP_CONST) return match_give(m, ir_const(fn, inst->type, inst_const_bits(&source)));
    if (keeps_lanes && source.op == OP_SPLAT)
        return match_give(m, ir_splat(m->b, inst->type, ir_resolve(fn, source.args[0])));
    if (inst->op != OP_SUBVECTOR)
        return source.op == inverse && ir_type(fn, ir_resolve(fn, source.args[0])) == inst->type &&
               match_give(m, ir_resolve(fn, source.args[0]));
    u32 parts = (u32)(ir_info(fn, source.type)->count / ir_info(fn, inst->type)->count);
    if (parts == 1) return match_give(m, inst->args[0]);
    if (source.op != OP_CONCAT || parts % 2) return false;
    inst->args[0] = source.args[inst->index / (parts / 2)];
    inst->index %= parts / 2;
    return true;
}

static bool fold_lane_mask(Match *m) {
    const TypeInfo *mask = ir_info(m->fn, m->inst->type);
    bool is_full =
        ir_is_const_bits(m->fn, m->inst->args[0], 0) && ir_per_vscale(m->fn, m->inst->args[1]) >= (i64)mask->count;
    return is_full && match_give(m, ir_const(m->fn, m->inst->type, 1));
}

static bool rewrite(Match *m) {
    const Inst *inst = m->inst;
    switch (inst->op) {
    case OP_EXTRACT: return fold_extract(m);
    case OP_INSERT: return fold_insert(m);
    case OP_EXTRACT_LANE: return fold_extract_lane(m);
    case OP_LANE_MASK: return fold_lane_mask(m);
    case OP_SUBVECTOR:
    case OP_REVERSE:
    case OP_INTERLEAVE:
    case OP_DEINTERLEAVE: return fold_rearrangement(m);
    default: break;
    }
    bool is_test = inst->op == OP_ICMP || inst->op == OP_FCMP;
    m->width = is_test ? ir_bits(m->fn, inst->args[0]) : ir_info(m->fn, inst->type)->bits;
    return fold_by_rules(m) || (inst->op == OP_OR && fold_bytes(m));
}

static Ref fold_trivially(Function *fn, Inst *inst) {
    bool has_undefined = false;
    for (u32 i = 0; i < op_infos[inst->op].operands; i++) {
        inst->args[i] = ir_resolve(fn, inst->args[i]);
        has_undefined |= ir_op(fn, inst->args[i]) == OP_POISON || ir_op(fn, inst->args[i]) == OP_UNDEF;
    }
    Ref result = UNLIKELY(has_undefined) ? fold_undefined(fn, inst) : 0;
    if (result || !is_constant(ir_op(fn, inst->args[0]))) return result;
    put_constant_last(fn, inst);
    return fold_constants(fn, inst);
}

Ref fold_inst(Builder *b, Inst *inst) {
    u32 count = op_infos[inst->op].operands;
    if (!count || count == MANY) return 0;
    Match m = {.b = b, .fn = b->fn, .inst = inst};
    b->nesting++;
    for (u32 rewrites = 0; !m.result; rewrites++) {
        m.result = fold_trivially(m.fn, inst);
        if (m.result || rewrites == MAX_REWRITES || b->nesting > MAX_NESTING || !rewrite(&m)) break;
    }
    b->nesting--;
    return m.result;
}
