/* The meaning of integer instructions. Each is worked out exactly, on numbers wide enough for any product, and then cut
 * to its type; a promise such as `nsw` says that cutting loses nothing. */
#include "interp/big.h"
#include "interp/state.h"

typedef struct Exact {
    const Operation *op;
    u32 n, bits; /* words of each number; width of the first operand */
    u64 *x, *y, *r;
} Exact;

static void read_operands(const Exact *e, bool is_signed) {
    big_extend(e->n, e->x, e->op->operands[0]->bits, e->bits, is_signed);
    if (e->op->operands[1]) big_extend(e->n, e->y, e->op->operands[1]->bits, e->bits, is_signed);
}

/* Leaves the exact result in r, and says whether it fits in `bits` bits. */
static bool compute(const Exact *e, Op op, bool is_signed, u32 bits) {
    read_operands(e, is_signed);
    switch (op) {
    case OP_ADD: big_add(e->n, e->r, e->x, e->y); break;
    case OP_SUB: big_subtract(e->n, e->r, e->x, e->y); break;
    case OP_MUL: big_multiply(e->n, e->r, e->x, e->y); break;
    case OP_SHL: big_shift_left(e->n, e->r, e->x, e->op->operands[1]->bits[0]); break;
    default: big_copy(e->n, e->r, e->x);
    }
    return big_fits(e->n, e->r, bits, is_signed);
}

static bool compute_wrapping(const Exact *e, Op op) {
    u32 flags = e->op->inst->flags, bits = e->op->info->bits;
    if (flags & FLAG_NUW && !compute(e, op, false, bits)) return false;
    return compute(e, op, true, bits) || !(flags & FLAG_NSW);
}

static void saturate(const Exact *e, Op op, bool is_signed) {
    if (compute(e, op, is_signed, e->bits)) return;
    bool is_too_low = big_is_negative(e->n, e->r);
    big_set(e->n, e->r, 0);
    if (is_signed) big_set_bit(e->r, e->bits - 1);
    for (u32 i = 0; i < e->n && !is_too_low; i++) e->r[i] = ~e->r[i];
}

static bool divide(Interp *interp, const Exact *e, bool is_signed, bool wants_quotient) {
    read_operands(e, is_signed);
    if (!big_length(e->n, e->y)) interp_undefined(interp, "division by zero");
    bool is_x_negative = big_is_negative(e->n, e->x), is_y_negative = big_is_negative(e->n, e->y);
    if (is_x_negative) big_negate(e->n, e->x, e->x);
    if (is_y_negative) big_negate(e->n, e->y, e->y);
    big_divide(e->n, e->r, e->x, e->y);
    if (is_x_negative != is_y_negative) big_negate(e->n, e->r, e->r);
    if (!big_fits(e->n, e->r, e->bits, is_signed)) interp_undefined(interp, "the quotient overflows");
    if (is_x_negative) big_negate(e->n, e->x, e->x);
    if (!wants_quotient) big_copy(e->n, e->r, e->x);
    return !(e->op->inst->flags & FLAG_EXACT) || !big_length(e->n, e->x);
}

static bool shift(const Exact *e, Op op) {
    const u64 *count = e->op->operands[1]->bits;
    if (big_length((e->bits + 63) / 64, count) > 32 || count[0] >= e->bits) return false;
    if (op == OP_SHL) return compute_wrapping(e, op);
    read_operands(e, op == OP_ASHR);
    big_shift_right(e->n, e->r, e->x, count[0]);
    return !(e->op->inst->flags & FLAG_EXACT) || !big_any_below(e->n, e->x, count[0]);
}

static void funnel_shift(const Exact *e, bool is_left) {
    big_extend(e->n, e->x, e->op->operands[2]->bits, e->bits, false);
    big_set(e->n, e->y, e->bits);
    big_divide(e->n, e->r, e->x, e->y);
    u64 count = e->x[0];
    read_operands(e, false);
    big_shift_left(e->n, e->x, e->x, e->bits);
    big_add(e->n, e->x, e->x, e->y);
    big_shift_right(e->n, e->r, e->x, is_left ? e->bits - count : count);
}

static u32 compare(const Exact *e, bool is_signed) {
    compute(e, OP_SUB, is_signed, e->bits);
    return big_is_negative(e->n, e->r) ? IF_LESS : big_length(e->n, e->r) ? IF_GREATER : IF_EQUAL;
}

static bool combine_bits(const Exact *e, Op op) {
    bool overlaps = false;
    read_operands(e, false);
    for (u32 i = 0; i < e->n; i++) {
        e->r[i] = op == OP_AND ? e->x[i] & e->y[i] : op == OP_OR ? e->x[i] | e->y[i] : e->x[i] ^ e->y[i];
        overlaps |= (e->x[i] & e->y[i]) != 0;
    }
    return !(overlaps && e->op->inst->flags & FLAG_DISJOINT);
}

static bool scan_bits(const Exact *e, Op op) {
    const u64 *x = e->op->operands[0]->bits;
    u32 ones = 0, lowest = e->bits, length = 0;
    big_set(e->n, e->r, 0);
    for (u32 i = 0; i < e->bits; i++) {
        if (!big_bit(x, i)) continue;
        ones++, lowest = MIN(lowest, i), length = i + 1;
        big_set_bit(e->r, op == OP_BSWAP ? e->bits - 8 - i / 8 * 8 + i % 8 : e->bits - 1 - i);
    }
    if (op != OP_BSWAP && op != OP_BITREVERSE)
        big_set(e->n, e->r, op == OP_CTPOP ? ones : op == OP_CTTZ ? lowest : e->bits - length);
    return ones || !(e->op->inst->flags & FLAG_NONZERO);
}

static bool give(const Exact *e, u64 value) { return big_set(e->n, e->r, value), true; }
static bool pick(const Exact *e, bool first) { return big_copy(e->n, e->r, first ? e->x : e->y), true; }
static bool is_top_set(const Exact *e, u32 operand) { return big_bit(e->op->operands[operand]->bits, e->bits - 1); }

static bool evaluate(Interp *interp, const Exact *e) {
    const Inst *inst = e->op->inst;
    Op op = inst->op;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_TRUNC: return compute_wrapping(e, op);
    case OP_UDIV:
    case OP_SDIV: return divide(interp, e, op == OP_SDIV, true);
    case OP_UREM:
    case OP_SREM: return divide(interp, e, op == OP_SREM, false);
    case OP_AND:
    case OP_OR:
    case OP_XOR: return combine_bits(e, op);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift(e, op);
    case OP_UMULH:
    case OP_SMULH: compute(e, OP_MUL, op == OP_SMULH, e->bits); return big_shift_right(e->n, e->r, e->r, e->bits), true;
    case OP_UMIN:
    case OP_SMIN: return pick(e, compare(e, op == OP_SMIN) == IF_LESS);
    case OP_UMAX:
    case OP_SMAX: return pick(e, compare(e, op == OP_SMAX) == IF_GREATER);
    case OP_UADD_SAT:
    case OP_SADD_SAT: return saturate(e, OP_ADD, op == OP_SADD_SAT), true;
    case OP_USUB_SAT:
    case OP_SSUB_SAT: return saturate(e, OP_SUB, op == OP_SSUB_SAT), true;
    case OP_UADD_OVERFLOWS:
    case OP_SADD_OVERFLOWS: return give(e, !compute(e, OP_ADD, op == OP_SADD_OVERFLOWS, e->bits));
    case OP_USUB_OVERFLOWS:
    case OP_SSUB_OVERFLOWS: return give(e, !compute(e, OP_SUB, op == OP_SSUB_OVERFLOWS, e->bits));
    case OP_UMUL_OVERFLOWS:
    case OP_SMUL_OVERFLOWS: return give(e, !compute(e, OP_MUL, op == OP_SMUL_OVERFLOWS, e->bits));
    case OP_FSHL:
    case OP_FSHR: return funnel_shift(e, op == OP_FSHL), true;
    case OP_ABS:
        compute(e, op, true, e->bits);
        if (is_top_set(e, 0)) big_negate(e->n, e->r, e->r);
        return !(inst->flags & FLAG_NSW) || big_fits(e->n, e->r, e->bits, true);
    case OP_CTPOP:
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_BSWAP:
    case OP_BITREVERSE: return scan_bits(e, op);
    case OP_ICMP:
        give(e, (inst->predicate & compare(e, icmp_is_signed(inst->predicate))) != 0);
        return !(inst->flags & FLAG_SAME_SIGN) || is_top_set(e, 0) == is_top_set(e, 1);
    case OP_PTRADD: /* Objects have no known bounds here, so `inbounds` is not checked. */
        return compute(e, OP_ADD, false, e->bits) || !(inst->flags & FLAG_NUW);
    case OP_ZEXT:
    case OP_SEXT:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_SPACE_CAST:
        compute(e, op, op == OP_SEXT, e->bits);
        return !(inst->flags & FLAG_NONNEGATIVE && is_top_set(e, 0));
    default: interp_fail(interp, STATUS_UNSUPPORTED, "the interpreter cannot run '%s' on integers", op_name(op));
    }
}

bool evaluate_integer_lane(Interp *interp, const Operation *op) {
    u32 bits = op->infos[0]->bits, n = MAX(2 * bits, op->info->bits) / 64 + 1;
    Exact exact = {op, n, bits, interp->temporaries[0], interp->temporaries[1], interp->temporaries[2]};
    if (!evaluate(interp, &exact)) return false;
    big_extend(ir_lane_words(op->info), op->result->bits, exact.r, op->info->bits, false);
    return true;
}
