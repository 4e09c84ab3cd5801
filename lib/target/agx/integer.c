/* Integers of up to 32 bits, other than sums, and changes of width. */
#include "target/agx/select.h"

/* A load clears the upper byte of its half. */
static bool fills_half(const AgxSelector *s, Ref ref) {
    return ir_type(s->fn, ref) == TYPE_I16 || (ir_type(s->fn, ref) == TYPE_I8 && ir_op(s->fn, ref) == OP_LOAD);
}

Operand agx_unsigned_of(const AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    return low_of(s, inst->op == OP_ZEXT && fills_half(s, inst->args[0]) ? inst->args[0] : ref);
}

Operand agx_signed_of(const AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    bool is_half = inst->op == OP_SEXT && ir_type(s->fn, inst->args[0]) == TYPE_I16;
    bool is_byte = inst->op == OP_ZEXT && ir_type(s->fn, inst->args[0]) == TYPE_I8 && fills_half(s, inst->args[0]);
    return low_of(s, is_half || is_byte ? inst->args[0] : ref);
}

static Operand extend(AgxSelector *s, Ref x, bool is_signed, u32 width) {
    Operand from = low_of(s, x);
    u32 bits = ir_bits(s->fn, x);
    if (bits == 1)
        return agx_choose(s, agx_test_of(s, x), width, agx_constant(is_signed ? UINT32_MAX : 1, width),
                          agx_constant(0, width));
    if (bits == 8 && is_signed) return shift(s, AGX_ASR, width, shift(s, AGX_BFI, 1, from, word(8)), word(8));
    if (bits == 8 && !fills_half(s, x)) return bitop(s, AGX_TABLE_AND, width, from, word(UINT8_MAX));
    if (from.width == width) return from;
    if (is_signed) return compute(s, AGX_IADD, width, modified(from, MODIFY_SIGNED), word(0), NO_OPERAND);
    return bitop(s, AGX_TABLE_A, width, from, word(0));
}

Value agx_select_resize(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Operand from = low_of(s, inst->args[0]);
    u32 width = width_of(s, ref);
    if (inst->type == TYPE_I1) return narrow(bitop(s, AGX_TABLE_AND, 1, from, word(1)));
    if (inst->op == OP_TRUNC) return narrow(operand_part(from, 0, width));
    Operand low = extend(s, inst->args[0], inst->op == OP_SEXT, MIN(width, 2U));
    if (width < 4) return narrow(low);
    return (Value){low, inst->op == OP_SEXT ? shift(s, AGX_ASR, 2, low, word(31)) : word(0), {0}};
}

static bool is_inverse(const AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    return inst->op == OP_XOR && ir_is_const(s->fn, inst->args[1]) && ir_const_value(s->fn, inst->args[1]) == -1;
}

/* `(x >> k) & 0x1f` is one instruction. */
static Operand bit_field(AgxSelector *s, const Inst *inst, u32 width) {
    const Inst *shifted = inst_of(s, inst->args[0]);
    Operand mask = low_of(s, inst->args[1]);
    if (inst->op != OP_AND || shifted->op != OP_LSHR || mask.kind != OPERAND_CONSTANT || !mask.value ||
        !is_power_of_two((u64)mask.value + 1))
        return NO_OPERAND;
    Operand x = agx_unsigned_of(s, shifted->args[0]), count = low_of(s, shifted->args[1]);
    return define(
        s, width,
        (AgxInst){.op = AGX_BFEIL, .amount = count_ones(mask.value) % 32, .operands = {{0}, word(0), x, count}});
}

/* An inverted source only changes the truth table. */
static Operand bitwise(AgxSelector *s, Ref ref, u32 width) {
    const Inst *inst = inst_of(s, ref);
    Ref x = inst->args[0], y = inst->args[1];
    Operand field = bit_field(s, inst, width);
    if (field.kind) return field;
    if (is_inverse(s, ref)) return bitop(s, 15 ^ AGX_TABLE_A, width, agx_unsigned_of(s, x), word(0));
    u32 a = AGX_TABLE_A, b = AGX_TABLE_B;
    if (is_inverse(s, x)) x = inst_of(s, x)->args[0], a ^= 15;
    if (is_inverse(s, y)) y = inst_of(s, y)->args[0], b ^= 15;
    u32 table = inst->op == OP_AND ? a & b : inst->op == OP_OR ? a | b : a ^ b;
    return bitop(s, table, width, agx_unsigned_of(s, x), agx_unsigned_of(s, y));
}

static Operand high_product(AgxSelector *s, Operand x, Operand y) {
    return agx_from_pair(s, compute(s, AGX_IMADD, 4, x, y, word(0))).high;
}

/* 2^32 / y is estimated from below, with room for an error of several last places in `rcp`, and improved by a step of
 * Newton's method. The quotient that this gives is at most two too small. */
static Operand divide(AgxSelector *s, Operand x, Operand y) {
    const Operand none = NO_OPERAND, nearly_two_to_32 = word(0x4f7ffff0);
    Operand estimate = compute(s, AGX_RCP, 2, agx_convert(s, AGX_U32_TO_F, y), none, none);
    Operand inverse = agx_convert(s, AGX_F_TO_U32, compute(s, AGX_FMUL32, 2, estimate, nearly_two_to_32, none));
    Operand minus_y = compute(s, AGX_ISUB, 2, word(0), y, none);
    Operand error = compute(s, AGX_IMADD, 2, minus_y, inverse, word(0));
    inverse = compute(s, AGX_IADD, 2, inverse, high_product(s, inverse, error), none);
    Operand quotient = high_product(s, x, inverse);
    for (u32 step = 0; step < 2; step++) {
        Operand rest = compute(s, AGX_IMADD, 2, quotient, minus_y, x);
        Operand more = agx_choose(s, (Test){false, AGX_ULT, rest, y}, 2, word(0), word(1));
        quotient = compute(s, AGX_IADD, 2, quotient, more, none);
    }
    return quotient;
}

static Operand saturate(AgxSelector *s, Op op, u32 width, Operand x, Operand y) {
    u32 sign = op == OP_SADD_SAT || op == OP_SSUB_SAT ? MODIFY_SIGNED : 0;
    AgxOp machine_op = op == OP_UADD_SAT || op == OP_SADD_SAT ? AGX_IADD : AGX_ISUB;
    return define(
        s, width,
        (AgxInst){.op = machine_op, .saturates = true, .operands = {{0}, modified(x, sign), modified(y, sign)}});
}

static Operand select_word(AgxSelector *s, Ref ref) {
    static const u8 keeps_first[] = {AGX_ULT, AGX_UGT, AGX_SLT, AGX_SGT};
    const Inst *inst = inst_of(s, ref);
    const Operand none = NO_OPERAND;
    Op op = inst->op;
    u32 width = width_of(s, ref);
    Operand x = low_of(s, inst->args[0]), y = low_of(s, inst->args[1]), bits = agx_unsigned_of(s, inst->args[0]);
    if (op >= OP_AND && op <= OP_XOR) return bitwise(s, ref, width);
    if (op >= OP_UMIN && op <= OP_SMAX)
        return agx_choose(s, (Test){false, keeps_first[op - OP_UMIN], x, y}, width, x, y);
    if (op >= OP_UADD_SAT && op <= OP_SSUB_SAT) return saturate(s, op, width, x, y);
    switch (op) {
    case OP_SHL: return shift(s, AGX_BFI, width, bits, y);
    case OP_LSHR: return shift(s, AGX_BFEIL, width, bits, y);
    case OP_ASHR: return shift(s, AGX_ASR, width, agx_signed_of(s, inst->args[0]), y);
    case OP_UDIV: return divide(s, x, y);
    case OP_UMULH: return high_product(s, x, y);
    case OP_SMULH: return high_product(s, modified(x, MODIFY_SIGNED), modified(y, MODIFY_SIGNED));
    case OP_FSHR: {
        Operand count = low_of(s, inst->args[2]);
        count = count.kind == OPERAND_CONSTANT ? word(count.value % 32) : bitop(s, AGX_TABLE_AND, 1, count, word(31));
        return compute(s, AGX_EXTR, 2, y, x, count);
    }
    case OP_ABS:
        return agx_choose(s, (Test){false, AGX_SLT, x, word(0)}, width, compute(s, AGX_ISUB, width, word(0), x, none),
                          x);
    case OP_CTPOP: return compute(s, AGX_POPCOUNT, 2, bits, none, none);
    case OP_BITREVERSE: return compute(s, AGX_BITREV, 2, x, none, none);
    case OP_CTTZ: bits = compute(s, AGX_BITREV, 2, x, none, none); FALLTHROUGH;
    case OP_CTLZ: return compute(s, AGX_ISUB, 2, word(31), compute(s, AGX_FFS, 2, bits, none, none), none);
    default: job_refuse(s->shader->job, inst);
    }
}

Value agx_select_integer(AgxSelector *s, Ref ref) { return narrow(select_word(s, ref)); }
