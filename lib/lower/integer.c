/* Integer operations from simpler ones of the same type. All but division work on vectors too. */
#include "lower/lowering.h"

static Ref min_or_max(Lowering *l, Op op, Ref x, Ref y) {
    static const u8 keeps_first[] = {ICMP_ULT, ICMP_UGT, ICMP_SLT, ICMP_SGT};
    return choose(l, icmp(l, keeps_first[op - OP_UMIN], x, y), x, y);
}

/* Negates `x` where `sign` is all ones. */
static Ref with_sign(Lowering *l, Ref x, Ref sign) { return binary(l, OP_SUB, binary(l, OP_XOR, x, sign), sign); }

static Ref absolute(Lowering *l, Ref x) {
    if (is_legal_on(l, OP_SMAX, x, x)) return binary(l, OP_SMAX, x, negate(l, x));
    return with_sign(l, x, sign_fill(l, x));
}

static Ref overflows(Lowering *l, Op op, Ref x, Ref y) {
    switch (op) {
    case OP_UADD_OVERFLOWS: return icmp(l, ICMP_ULT, binary(l, OP_ADD, x, y), x);
    case OP_USUB_OVERFLOWS: return icmp(l, ICMP_ULT, x, y);
    case OP_UMUL_OVERFLOWS: return icmp_const(l, ICMP_NE, binary(l, OP_UMULH, x, y), 0);
    case OP_SMUL_OVERFLOWS: {
        Ref high = binary(l, OP_SMULH, x, y);
        return icmp(l, ICMP_NE, high, sign_fill(l, binary(l, OP_MUL, x, y)));
    }
    default: break;
    }
    bool adds = op == OP_SADD_OVERFLOWS;
    Ref result = binary(l, adds ? OP_ADD : OP_SUB, x, y), sign_changed = binary(l, OP_XOR, result, x);
    return icmp_const(l, ICMP_SLT, binary(l, OP_AND, sign_changed, binary(l, OP_XOR, y, adds ? result : x)), 0);
}

static Ref saturate(Lowering *l, Op op, Ref x, Ref y) {
    if (op == OP_UADD_SAT) return binary(l, OP_ADD, binary(l, OP_UMIN, x, invert(l, y)), y);
    if (op == OP_USUB_SAT) return binary(l, OP_SUB, binary(l, OP_UMAX, x, y), y);
    Ref result = binary(l, op == OP_SADD_SAT ? OP_ADD : OP_SUB, x, y), wrong_sign = sign_fill(l, result);
    Ref limit = binary(l, OP_XOR, wrong_sign, sign_bit(l, type_of(l, x)));
    return choose(l, ir_test(&l->b, op == OP_SADD_SAT ? OP_SADD_OVERFLOWS : OP_SSUB_OVERFLOWS, 0, x, y), limit, result);
}

static Ref funnel_shift(Lowering *l, const Inst *inst) {
    Ref high = inst->args[0], low = inst->args[1], count = inst->args[2];
    u32 bits = bits_in(l, inst->type);
    bool left = inst->op == OP_FSHL;
    if (bits == 1) return left ? high : low;
    Inst opposite = {.op = left ? OP_FSHR : OP_FSHL, .type = inst->type, .args = {high, low, count}};
    if (ir_is_const(l->fn, count)) {
        u32 by = (u32)(ir_const_bits(l->fn, count) % bits);
        if (!by) return left ? high : low;
        opposite.args[2] = constant(l, inst->type, bits - by);
        if (is_legal(l, opposite)) return lower_emit(l, opposite);
        Ref upper = binary_const(l, OP_SHL, high, left ? by : bits - by);
        return binary(l, OP_OR, upper, binary_const(l, OP_LSHR, low, left ? bits - by : by));
    }
    if (high == low && is_legal(l, opposite)) return ir_ternary(&l->b, opposite.op, high, low, negate(l, count));
    Ref by = is_power_of_two(bits) ? binary_const(l, OP_AND, count, bits - 1) : binary_const(l, OP_UREM, count, bits);
    Ref rest = is_power_of_two(bits) ? binary_const(l, OP_XOR, by, bits - 1)
                                     : binary(l, OP_SUB, constant(l, inst->type, bits - 1), by);
    /* The other side moves in two steps, so that a count of 0 shifts it out. */
    Ref upper = binary(l, OP_SHL, binary_const(l, OP_SHL, high, !left), left ? by : rest);
    return binary(l, OP_OR, upper, binary(l, OP_LSHR, binary_const(l, OP_LSHR, low, left), left ? rest : by));
}

/* The low `run` bits of every 2 * `run`: 0x55..., 0x33..., 0x0f0f... */
static i64 alternating(u32 run) { return (i64)(UINT64_MAX / (((u64)1 << run) + 1)); }

static Ref count_ones_of(Lowering *l, Ref x) {
    u32 bits = bits_of(l, x);
    x = binary(l, OP_SUB, x, binary_const(l, OP_AND, binary_const(l, OP_LSHR, x, 1), alternating(1)));
    Ref pairs = binary_const(l, OP_AND, x, alternating(2));
    x = binary(l, OP_ADD, pairs, binary_const(l, OP_AND, binary_const(l, OP_LSHR, x, 2), alternating(2)));
    x = binary_const(l, OP_AND, binary(l, OP_ADD, x, binary_const(l, OP_LSHR, x, 4)), alternating(4));
    if (bits > 8 && is_legal_on(l, OP_MUL, x, x)) {
        x = binary_const(l, OP_MUL, x, 0x0101010101010101);
    } else {
        for (u32 by = 8; by < bits; by *= 2) x = binary(l, OP_ADD, x, binary_const(l, OP_SHL, x, by));
    }
    return binary_const(l, OP_LSHR, x, bits - 8);
}

static Ref count_zeros(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    u32 bits = bits_of(l, x);
    Inst of_nonzero = *inst;
    of_nonzero.flags |= FLAG_NONZERO;
    if (is_legal(l, of_nonzero)) {
        Ref zeros = lower_emit(l, of_nonzero), all = constant(l, inst->type, bits);
        return choose(l, icmp_const(l, ICMP_EQ, x, 0), all, zeros);
    }
    if (inst->op == OP_CTLZ) {
        for (u32 by = 1; by < bits; by *= 2) x = binary(l, OP_OR, x, binary_const(l, OP_LSHR, x, by));
        return unary(l, OP_CTPOP, invert(l, x));
    }
    bool has_leading = is_legal_on(l, OP_CTLZ, x, 0);
    if (has_leading && is_legal_on(l, OP_BITREVERSE, x, 0)) return unary(l, OP_CTLZ, unary(l, OP_BITREVERSE, x));
    Ref below = binary_const(l, OP_ADD, x, -1), trailing = binary(l, OP_AND, invert(l, x), below);
    if (!has_leading || is_legal_on(l, OP_CTPOP, x, 0)) return unary(l, OP_CTPOP, trailing);
    Ref leading = unary(l, OP_CTLZ, trailing);
    return binary(l, OP_SUB, constant(l, inst->type, bits), leading);
}

/* Exchanges neighbouring runs of `first` bits, then of twice as many, and so on below `end`. */
static Ref swap_runs(Lowering *l, Ref x, u32 first, u32 end) {
    for (u32 run = first; run < end; run *= 2) {
        if (2 * run == bits_of(l, x)) return ir_ternary(&l->b, OP_FSHL, x, x, constant(l, type_of(l, x), run));
        Ref up = binary_const(l, OP_SHL, binary_const(l, OP_AND, x, alternating(run)), run);
        x = binary(l, OP_OR, up, binary_const(l, OP_AND, binary_const(l, OP_LSHR, x, run), alternating(run)));
    }
    return x;
}

static Ref unsigned_high_product(Lowering *l, Ref x, Ref y) {
    u32 half = bits_of(l, x) / 2;
    i64 mask = (i64)low_mask(half);
    Ref x_low = binary_const(l, OP_AND, x, mask), x_high = binary_const(l, OP_LSHR, x, half);
    Ref y_low = binary_const(l, OP_AND, y, mask), y_high = binary_const(l, OP_LSHR, y, half);
    Ref carry = binary_const(l, OP_LSHR, binary(l, OP_MUL, x_low, y_low), half);
    Ref first = binary(l, OP_ADD, binary(l, OP_MUL, x_high, y_low), carry);
    Ref first_low = binary_const(l, OP_AND, first, mask);
    Ref second = binary(l, OP_ADD, binary(l, OP_MUL, x_low, y_high), first_low);
    Ref high = binary(l, OP_MUL, x_high, y_high);
    high = binary(l, OP_ADD, high, binary_const(l, OP_LSHR, first, half));
    return binary(l, OP_ADD, high, binary_const(l, OP_LSHR, second, half));
}

static Ref high_product(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0], y = inst->args[1];
    u32 bits = bits_of(l, x);
    Op other = inst->op == OP_SMULH ? OP_UMULH : OP_SMULH;
    if (!is_legal_on(l, other, x, y)) {
        if (bits < 64) return widen_integer(l, inst, integers_like(l, inst->type, 2 * bits));
        if (is_vector(l, inst->type)) return 0;
        if (inst->op == OP_UMULH) return unsigned_high_product(l, x, y);
    }
    /* Read as unsigned, a negative factor adds the other one to the high half. */
    Ref excess = binary(l, OP_AND, sign_fill(l, x), y);
    excess = binary(l, OP_ADD, excess, binary(l, OP_AND, sign_fill(l, y), x));
    return binary(l, inst->op == OP_SMULH ? OP_SUB : OP_ADD, binary(l, other, x, y), excess);
}

/* A bit on each trip: the dividend shifts out into the remainder while the quotient shifts in behind it. */
static Ref divide_in_loop(Lowering *l, Ref x, Ref y, bool wants_remainder) {
    Type type = type_of(l, x);
    u32 bits = bits_in(l, type);
    Repeat loop = lower_begin_loop(l);
    Ref trips = lower_loop_variable(l, loop, constant(l, TYPE_I32, bits));
    Ref quotient = lower_loop_variable(l, loop, x), remainder = lower_loop_variable(l, loop, constant(l, type, 0));
    Ref shifted = ir_ternary(&l->b, OP_FSHL, remainder, quotient, constant(l, type, 1));
    Ref fits = icmp(l, ICMP_UGE, shifted, y);
    Ref next_remainder = choose(l, fits, binary(l, OP_SUB, shifted, y), shifted);
    Ref digit = cast(l, OP_ZEXT, fits, type);
    Ref next_quotient = binary(l, OP_OR, binary_const(l, OP_SHL, quotient, 1), digit);
    Ref next_trips = binary_const(l, OP_ADD, trips, -1);
    lower_end_loop(l, loop, icmp_const(l, ICMP_NE, next_trips, 0));
    lower_set_next(l, trips, next_trips);
    lower_set_next(l, quotient, next_quotient);
    lower_set_next(l, remainder, next_remainder);
    return wants_remainder ? next_remainder : next_quotient;
}

static Ref divide(Lowering *l, Op op, Ref x, Ref y) {
    bool is_signed = op == OP_SDIV || op == OP_SREM, wants_remainder = op == OP_UREM || op == OP_SREM;
    Op division = is_signed ? OP_SDIV : OP_UDIV;
    if (wants_remainder && is_legal_on(l, division, x, y))
        return binary(l, OP_SUB, x, binary(l, OP_MUL, binary(l, division, x, y), y));
    if (is_vector(l, type_of(l, x))) return 0;
    if (!is_signed) return divide_in_loop(l, x, y, wants_remainder);
    Ref x_sign = sign_fill(l, x), y_sign = sign_fill(l, y), x_size = with_sign(l, x, x_sign);
    Ref size = binary(l, wants_remainder ? OP_UREM : OP_UDIV, x_size, with_sign(l, y, y_sign));
    return with_sign(l, size, wants_remainder ? x_sign : binary(l, OP_XOR, x_sign, y_sign));
}

Ref expand_integer(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    Ref x = inst->args[0], y = inst->args[1];
    if (op >= OP_UDIV && op <= OP_SREM) return divide(l, op, x, y);
    if (op >= OP_UMIN && op <= OP_SMAX) return min_or_max(l, op, x, y);
    if (op >= OP_UADD_SAT && op <= OP_SSUB_SAT) return saturate(l, op, x, y);
    if (op >= OP_UADD_OVERFLOWS && op <= OP_SMUL_OVERFLOWS) return overflows(l, op, x, y);
    switch (op) {
    case OP_UMULH:
    case OP_SMULH: return high_product(l, inst);
    case OP_FSHL:
    case OP_FSHR: return funnel_shift(l, inst);
    case OP_ABS: return absolute(l, x);
    case OP_CTPOP: return count_ones_of(l, x);
    case OP_CTLZ:
    case OP_CTTZ: return count_zeros(l, inst);
    case OP_BSWAP: return swap_runs(l, x, 8, bits_of(l, x));
    case OP_BITREVERSE: return swap_runs(l, bits_of(l, x) > 8 ? unary(l, OP_BSWAP, x) : x, 1, 8);
    default: return 0;
    }
}
