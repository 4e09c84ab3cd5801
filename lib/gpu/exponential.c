/* Exponentials, logarithms and powers, with no branch. The series are Taylor's, cut where the next term is below a
 * tenth of the last place. */
#include "gpu/real.h"

#include <math.h>

static const Exact LN_2 = {{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}};
static const Exact LN_10 = {{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}};
static const Exact LOG2_E = {{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}};
static const Exact LOG10_E = {{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}};
static const Exact TWO_THIRDS = {{0x1.5555555555555p-1, 0x1.5555555555555p-55}};

/* 2^exponent * (1 + excess) */
typedef struct Scaled {
    Ref exponent, excess;
} Scaled;

/* e^x. The low part may be 0. */
static Scaled split_exponential(Real *r, Pair x) {
    double limit = r->is_double ? 760 : 110; /* past both overflow and underflow */
    Ref is_extreme = real_is(r, real_abs(r, x.high), FCMP_OGT, limit), exponent;
    Ref high = ir_select(&r->b, is_extreme, ir_binary(&r->b, OP_COPYSIGN, real_const(r, limit), x.high), x.high);
    Ref steps = real_neg(r, real_nearest(r, high, M_LOG2E, &exponent));
    Ref rest = real_fma(r, steps, real_part(r, LN_2, 0), high);
    Ref low = x.low ? real_unless(r, x.low, is_extreme, 0) : real_const(r, 0);
    rest = real_add(r, rest, real_fma(r, steps, real_part(r, LN_2, 1), low));
    Ref tail = real_series(r, rest, inverse_factorial, 2, r->is_double ? 13 : 7);
    return (Scaled){exponent, real_fma(r, real_mul(r, rest, rest), tail, rest)};
}

/* In two steps, since the power itself may be out of range. */
static Ref join(Real *r, Scaled x) {
    Ref half = ir_binary_const(&r->b, OP_ASHR, x.exponent, 1), scale = real_power_of_two(r, half);
    Ref partly = real_fma(r, x.excess, scale, scale);
    return real_mul(r, partly, real_power_of_two(r, ir_binary(&r->b, OP_SUB, x.exponent, half)));
}

Ref real_exponential(Real *r, Math math, Ref x) {
    Pair power = {x, 0};
    if (math != MATH_EXP) power = pair_mul(r, power, real_pair(r, math == MATH_EXP2 ? LN_2 : LN_10));
    return join(r, split_exponential(r, power));
}

static double sinh_coefficient(u32 i) { return inverse_factorial(2 * i + 1); }

static Ref hyperbolic_tangent(Real *r, Ref size) {
    enum { SATURATED = 20 };
    size = real_unless(r, size, real_is(r, size, FCMP_OGT, SATURATED), SATURATED);
    Scaled e = split_exponential(r, (Pair){real_add(r, size, size), 0});
    Ref scale = real_power_of_two(r, e.exponent), less_one = real_fma(r, e.excess, scale, real_plus(r, scale, -1));
    return real_div(r, less_one, real_plus(r, less_one, 2));
}

Ref real_hyperbolic(Real *r, Math math, Ref x) {
    Ref size = real_abs(r, x);
    if (math == MATH_TANH) return ir_binary(&r->b, OP_COPYSIGN, hyperbolic_tangent(r, size), x);
    Scaled e = split_exponential(r, (Pair){size, 0});
    e.exponent = ir_binary_const(&r->b, OP_SUB, e.exponent, 1);
    Ref rising = join(r, e), falling = real_div(r, real_const(r, 0.25), rising);
    if (math == MATH_COSH) return real_add(r, rising, falling);
    Ref square = real_mul(r, x, x), tail = real_series(r, square, sinh_coefficient, 1, r->is_double ? 9 : 5);
    Ref near_zero = real_fma(r, real_mul(r, square, tail), size, size), far = real_sub(r, rising, falling);
    return ir_binary(&r->b, OP_COPYSIGN, ir_select(&r->b, real_is(r, size, FCMP_OLT, 1), near_zero, far), x);
}

/* A positive x is m * 2^`*exponent`, with m from 1/sqrt(2) to sqrt(2). Returns m. */
static Ref split_significand(Real *r, Ref x, Ref *exponent) {
    Builder *b = &r->b;
    Ref is_tiny = real_is(r, x, FCMP_OLT, ldexp(1, 1 - (int)r->bias));
    Ref bits = real_bits(r, ir_select(b, is_tiny, real_times(r, x, ldexp(1, (int)r->bits)), x));
    Ref steps = ir_binary(b, OP_SUB, bits, real_bits(r, real_const(r, M_SQRT1_2)));
    steps = ir_binary_const(b, OP_ASHR, steps, r->fraction_bits);
    Ref whole = ir_cast(b, OP_SITOFP, ir_cast(b, OP_TRUNC, steps, TYPE_I32), r->type);
    *exponent = ir_select(b, is_tiny, real_plus(r, whole, -(double)r->bits), whole);
    return real_from_bits(r, ir_binary(b, OP_SUB, bits, ir_binary_const(b, OP_SHL, steps, r->fraction_bits)));
}

static double atanh_coefficient(u32 i) { return 2.0 / (2 * i + 1); }

/* ln m = 2s + 2s^3/3 + ..., where s = (m - 1) / (m + 1). A power multiplies the error by up to 700, so for it the
 * second term is a pair too. */
static Pair natural_logarithm(Real *r, Ref x, bool for_power) {
    Ref exponent, m = split_significand(r, x, &exponent), above = real_plus(r, m, -1);
    Pair below = pair_sum(r, real_const(r, 1), m);
    Ref inverse = real_div(r, real_const(r, 1), below.high);
    Pair s = {real_mul(r, above, inverse), 0}, tail;
    Ref minus_s = real_neg(r, s.high);
    s.low = real_mul(r, real_fma(r, minus_s, below.low, real_fma(r, minus_s, below.high, above)), inverse);
    if (for_power) {
        Pair square = pair_mul(r, s, s), factor = real_pair(r, TWO_THIRDS);
        Ref series = real_series(r, square.high, atanh_coefficient, 2, r->is_double ? 12 : 6);
        factor = pair_sum(r, factor.high, real_fma(r, series, square.high, factor.low));
        tail = pair_mul(r, pair_mul(r, square, s), factor);
    } else {
        Ref square = real_mul(r, s.high, s.high);
        Ref series = real_series(r, square, atanh_coefficient, 1, r->is_double ? 10 : 4);
        tail.high = real_mul(r, real_mul(r, square, s.high), series);
        tail.low = real_const(r, 0);
    }
    Ref twice = real_times(r, s.high, 2);
    Pair of_significand = pair_add(r, (Pair){twice, real_times(r, s.low, 2)}, tail);
    return pair_add(r, pair_mul(r, (Pair){exponent, 0}, real_pair(r, LN_2)), of_significand);
}

/* For 0, infinity and NaN. */
static Ref logarithm_at_limits(Real *r, Ref x, Ref usual) {
    usual = ir_select(&r->b, real_is(r, x, FCMP_OLT, INFINITY), usual, x);
    return real_unless(r, usual, real_is(r, x, FCMP_OEQ, 0), -INFINITY);
}

Ref real_logarithm(Real *r, Math math, Ref x) {
    Pair result = natural_logarithm(r, x, false);
    if (math != MATH_LOG) result = pair_mul(r, result, real_pair(r, math == MATH_LOG2 ? LOG2_E : LOG10_E));
    Ref sum = logarithm_at_limits(r, x, real_add(r, result.high, result.low));
    return real_unless(r, sum, real_is(r, x, FCMP_OLT, 0), NAN);
}

Ref real_power_of_size(Real *r, Ref x, Ref y) {
    Ref size = real_abs(r, x);
    Pair logarithm = natural_logarithm(r, size, true);
    logarithm.high = logarithm_at_limits(r, size, logarithm.high);
    return join(r, split_exponential(r, pair_mul(r, (Pair){y, 0}, logarithm)));
}

static Ref is_whole(Real *r, Ref x) {
    Ref whole = ir_emit(&r->b, (Inst){.op = OP_ROUND, .rounding = ROUND_TRUNC, .type = r->type, .args = {x}});
    return ir_fcmp(&r->b, FCMP_OEQ, whole, x);
}

Ref real_power_from_size(Real *r, Ref x, Ref y, Ref power) {
    Builder *b = &r->b;
    Ref y_is_whole = is_whole(r, y), y_is_odd = ir_binary(b, OP_XOR, y_is_whole, is_whole(r, real_times(r, y, 0.5)));
    y_is_odd = ir_binary(b, OP_AND, y_is_odd, y_is_whole);
    power = real_unless(r, power, real_is(r, real_abs(r, x), FCMP_OEQ, 1), 1);
    power = real_negated_if(r, ir_binary(b, OP_AND, y_is_odd, real_sign_is_set(r, x)), power);
    Ref is_negative = real_is(r, x, FCMP_OLT, 0);
    is_negative = ir_binary(b, OP_AND, is_negative, real_is(r, x, FCMP_OGT, -INFINITY));
    power = real_unless(r, power, ir_binary(b, OP_AND, is_negative, ir_binary_const(b, OP_XOR, y_is_whole, -1)), NAN);
    return real_unless(r, power, real_is(r, y, FCMP_OEQ, 0), 1);
}
