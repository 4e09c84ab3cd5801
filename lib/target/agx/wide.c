/* Logic, shifts and bit counts of 64 bits, which the GPU does a word at a time. */
#include "target/agx/select.h"

static Operand logic(AgxSelector *s, Op op, Operand x, Operand y) {
    if (x.kind == OPERAND_CONSTANT) SWAP(x, y);
    if (is_constant(y, op == OP_AND ? UINT32_MAX : 0)) return x;
    if (op != OP_XOR && is_constant(y, op == OP_AND ? 0 : UINT32_MAX)) return y;
    return bitop(s, op == OP_AND ? AGX_TABLE_AND : op == OP_OR ? AGX_TABLE_OR : AGX_TABLE_XOR, 2, x, y);
}

static Operand shift_word(AgxSelector *s, AgxOp op, Operand x, u32 count) {
    return count && !is_constant(x, 0) ? shift(s, op, 2, x, word(count)) : x;
}

/* The word that starts at this bit. */
static Operand extract(AgxSelector *s, Value x, u32 first) {
    if (first % 32 == 0) return first ? x.high : x.low;
    return compute(s, AGX_EXTR, 2, x.low, x.high, word(first));
}

static Value shift_by_constant(AgxSelector *s, Op op, Value x, u32 count) {
    if (op == OP_SHL && count >= 32) return (Value){word(0), shift_word(s, AGX_BFI, x.low, count - 32), {0}};
    if (op == OP_SHL) {
        Operand high = extract(s, x, 32 - count);
        return agx_from_words(s, shift_word(s, AGX_BFI, x.low, count), high);
    }
    AgxOp right = op == OP_LSHR ? AGX_BFEIL : AGX_ASR;
    Operand low = count >= 32 ? shift_word(s, right, x.high, count - 32) : extract(s, x, count);
    return agx_from_words(s, low, count >= 32 && op == OP_LSHR ? word(0) : shift_word(s, right, x.high, count));
}

static Value shift_by_variable(AgxSelector *s, Op op, Value x, Operand count) {
    if (op == OP_LSHR) {
        Operand low = compute(s, AGX_EXTR, 2, x.low, x.high, count);
        return agx_from_words(s, low, shift(s, AGX_BFEIL, 2, x.high, count));
    }
    if (op == OP_SHL) {
        Operand crossing = shift(s, AGX_SHLHI, 2, x.low, count);
        Operand high = logic(s, OP_OR, shift(s, AGX_BFI, 2, x.high, count), crossing);
        return agx_from_words(s, shift(s, AGX_BFI, 2, x.low, count), high);
    }
    Operand crossing = shift(s, AGX_ASRH, 2, x.high, count);
    Operand low = logic(s, OP_OR, shift(s, AGX_BFEIL, 2, x.low, count), crossing);
    return agx_from_words(s, low, shift(s, AGX_ASR, 2, x.high, count));
}

static Operand unary(AgxSelector *s, AgxOp op, Operand x) { return compute(s, op, 2, x, NO_OPERAND, NO_OPERAND); }

static Value reverse(AgxSelector *s, Value x) {
    Operand low = unary(s, AGX_BITREV, x.high);
    return agx_from_words(s, low, unary(s, AGX_BITREV, x.low));
}

static Operand leading_zeros(AgxSelector *s, Value x) {
    Test is_short = {false, AGX_UEQ, x.high, word(0)};
    Operand top = unary(s, AGX_FFS, agx_choose(s, is_short, 2, x.low, x.high));
    return compute(s, AGX_ISUB, 2, agx_choose(s, is_short, 2, word(63), word(31)), top, NO_OPERAND);
}

Value agx_select_wide(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Op op = inst->op;
    Value x = s->values[inst->args[0]], y = s->values[inst->args[1]];
    bool is_whole = width_of(s, ref) == 4;
    if (op >= OP_AND && op <= OP_XOR) {
        Operand low = logic(s, op, x.low, y.low);
        return is_whole ? agx_from_words(s, low, logic(s, op, x.high, y.high)) : narrow(low);
    }
    if (op == OP_SHL && !is_whole) return narrow(shift(s, AGX_BFI, 2, x.low, y.low));
    if (op >= OP_SHL && op <= OP_ASHR)
        return y.low.kind == OPERAND_CONSTANT ? shift_by_constant(s, op, x, y.low.value % 64)
                                              : shift_by_variable(s, op, x, y.low);
    switch (op) {
    case OP_BITREVERSE: return reverse(s, x);
    case OP_CTLZ: return (Value){leading_zeros(s, x), word(0), {0}};
    case OP_CTTZ: return (Value){leading_zeros(s, reverse(s, x)), word(0), {0}};
    case OP_CTPOP: {
        Operand low = unary(s, AGX_POPCOUNT, x.low);
        return (Value){compute(s, AGX_IADD, 2, low, unary(s, AGX_POPCOUNT, x.high), NO_OPERAND), word(0), {0}};
    }
    default: job_refuse(s->shader->job, inst);
    }
}
