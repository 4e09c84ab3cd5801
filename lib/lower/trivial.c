/* Folds what rewrites make of constant parts, so that they need no special cases: the high half of a zero-extended
 * i64 is 0, and most of an i128 product then falls away. Unlike the optimizer's rules, these never undo a rewrite. */
#include "lower/lowering.h"

static bool is_small_const(const Lowering *l, Ref value) {
    return ir_is_const(l->fn, value) && bits_of(l, value) <= 64;
}

static bool icmp_holds(const Lowering *l, Predicate predicate, Ref x, Ref y) {
    u64 left = ir_const_bits(l->fn, x), right = ir_const_bits(l->fn, y);
    bool less = icmp_is_signed(predicate) ? ir_const_value(l->fn, x) < ir_const_value(l->fn, y) : left < right;
    if (left == right) return predicate & IF_EQUAL;
    return predicate & (less ? IF_LESS : IF_GREATER);
}

static Ref fold_constants(Lowering *l, const Inst *inst) {
    Function *fn = l->fn;
    u64 x = ir_const_bits(fn, inst->args[0]), y = ir_const_bits(fn, inst->args[1]);
    switch (inst->op) {
    case OP_ADD: return ir_const(fn, inst->type, x + y);
    case OP_SUB: return ir_const(fn, inst->type, x - y);
    case OP_MUL: return ir_const(fn, inst->type, x * y);
    case OP_AND: return ir_const(fn, inst->type, x & y);
    case OP_OR: return ir_const(fn, inst->type, x | y);
    case OP_XOR: return ir_const(fn, inst->type, x ^ y);
    case OP_SHL: return ir_const(fn, inst->type, x << (y & 63));
    case OP_LSHR: return ir_const(fn, inst->type, x >> (y & 63));
    case OP_ASHR: return ir_const(fn, inst->type, (u64)(ir_const_value(fn, inst->args[0]) >> (y & 63)));
    case OP_UREM: return y ? ir_const(fn, inst->type, x % y) : 0;
    case OP_ICMP: return ir_const(fn, inst->type, icmp_holds(l, inst->predicate, inst->args[0], inst->args[1]));
    default: return 0;
    }
}

static Ref fold_with_zero(Lowering *l, const Inst *inst) {
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_PTRADD: return inst->args[0];
    case OP_AND:
    case OP_MUL:
    case OP_UMULH: return inst->args[1];
    case OP_ICMP:
        if (inst->predicate != ICMP_ULT && inst->predicate != ICMP_UGE) return 0;
        return ir_const(l->fn, inst->type, inst->predicate == ICMP_UGE);
    default: return 0;
    }
}

static Ref fold_binary(Lowering *l, Inst *inst) {
    Function *fn = l->fn;
    if (op_has(inst->op, COMMUTES) && ir_is_const(fn, inst->args[0])) SWAP(inst->args[0], inst->args[1]);
    Ref x = inst->args[0], y = inst->args[1];
    if (inst->op == OP_ICMP && x == y) return ir_const(fn, inst->type, inst->predicate & IF_EQUAL);
    if (inst->op >= OP_SHL && inst->op <= OP_ASHR && ir_is_const_bits(fn, x, 0)) return x;
    if (!ir_is_const(fn, y)) return 0;
    Ref folded = is_small_const(l, x) && is_small_const(l, y) ? fold_constants(l, inst) : 0;
    if (folded) return folded;
    if (!ir_const_bits(fn, y)) return fold_with_zero(l, inst);
    if (!is_small_const(l, y) || ir_const_value(fn, y) != -1) return 0;
    if (inst->op == OP_OR) return y;
    return inst->op == OP_AND ? x : 0;
}

static Ref fold_cast(Lowering *l, const Inst *inst) {
    Function *fn = l->fn;
    Ref x = inst->args[0];
    Inst source = *ir_inst(fn, x);
    if (source.type == inst->type) return x;
    if (inst->op == OP_BITCAST) {
        if (source.op == OP_BITCAST) return cast(l, OP_BITCAST, source.args[0], inst->type);
        if (source.op == OP_UNDEF || source.op == OP_POISON) return ir_undef(fn, inst->type);
        if (ir_is_const_bits(fn, x, 0)) return ir_const(fn, inst->type, 0);
        if (bits_in(l, inst->type) != bits_of(l, x)) return 0;
        return source.op == OP_CONST ? ir_const(fn, inst->type, inst_const_bits(&source)) : 0;
    }
    if (is_small_const(l, x)) {
        if (inst->op == OP_SEXT) return constant(l, inst->type, ir_const_value(fn, x));
        return ir_const(fn, inst->type, ir_const_bits(fn, x));
    }
    bool undoes = inst->op == OP_TRUNC && (source.op == OP_ZEXT || source.op == OP_SEXT);
    return undoes && type_of(l, source.args[0]) == inst->type ? source.args[0] : 0;
}

static Ref fold_lane(Lowering *l, const Inst *inst) {
    Inst vector = *ir_inst(l->fn, inst->args[0]);
    if (vector.op == OP_SPLAT) return vector.args[0];
    if (vector.op == OP_CONST) return ir_const(l->fn, inst->type, inst_const_bits(&vector));
    if (vector.op == OP_UNDEF || vector.op == OP_POISON) return ir_undef(l->fn, inst->type);
    if (vector.op == OP_INSERT_LANE && vector.args[2] == inst->args[1]) return vector.args[1];
    if (vector.op != OP_WIDE || !ir_is_const(l->fn, inst->args[1]) || bits_in(l, inst->type) > 64) return 0;
    u32 lane = (u32)(ir_const_bits(l->fn, inst->args[1]) % lanes_in(l, vector.type));
    return ir_const(l->fn, inst->type, ir_const_word(l->fn, inst->args[0], lane, 0));
}

Ref lower_fold(Lowering *l, Inst *inst) {
    Op op = inst->op;
    if ((op >= OP_ADD && op <= OP_UMULH) || op == OP_ICMP || op == OP_PTRADD) {
        if (op == OP_PTRADD && type_of(l, inst->args[0]) != inst->type) return 0;
        return fold_binary(l, inst);
    }
    if ((op >= OP_TRUNC && op <= OP_SEXT) || op == OP_BITCAST) return fold_cast(l, inst);
    if (op == OP_EXTRACT_LANE) return fold_lane(l, inst);
    if (op == OP_SPLAT && ir_is_const(l->fn, inst->args[0]))
        return ir_const(l->fn, inst->type, ir_const_bits(l->fn, inst->args[0]));
    if (op == OP_FREEZE && (ir_is_const(l->fn, inst->args[0]) || ir_op(l->fn, inst->args[0]) == OP_WIDE))
        return inst->args[0];
    if (op != OP_SELECT) return 0;
    if (ir_is_const(l->fn, inst->args[0])) return inst->args[ir_const_bits(l->fn, inst->args[0]) ? 1 : 2];
    return inst->args[1] == inst->args[2] ? inst->args[1] : 0;
}
