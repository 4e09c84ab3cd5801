/* A small language for writing numerical routines once, as IR for `float` or for `double`. Nothing that it builds may
 * be contracted or reassociated. */
#pragma once

#include "ir/builder.h"

typedef struct Real {
    Builder b;
    Type type, word; /* the float, and the integer of its size */
    u32 bits, fraction_bits, bias;
    bool is_double;
} Real;

/* An unevaluated sum, with about twice the precision of one number. */
typedef struct Pair {
    Ref high, low;
} Pair;

/* A mathematical constant as the sum of three doubles. */
typedef struct Exact {
    double parts[3];
} Exact;

Real real_before(Function *fn, Ref ref);
Ref real_const(Real *r, double value);
/* Term `index` of the constant as a sum of numbers of this type. */
Ref real_part(Real *r, Exact constant, u32 index);
static inline Pair real_pair(Real *r, Exact constant) {
    Ref high = real_part(r, constant, 0);
    return (Pair){high, real_part(r, constant, 1)};
}

static inline Ref real_add(Real *r, Ref x, Ref y) { return ir_binary(&r->b, OP_FADD, x, y); }
static inline Ref real_sub(Real *r, Ref x, Ref y) { return ir_binary(&r->b, OP_FSUB, x, y); }
static inline Ref real_mul(Real *r, Ref x, Ref y) { return ir_binary(&r->b, OP_FMUL, x, y); }
static inline Ref real_div(Real *r, Ref x, Ref y) { return ir_binary(&r->b, OP_FDIV, x, y); }
static inline Ref real_fma(Real *r, Ref x, Ref y, Ref z) { return ir_ternary(&r->b, OP_FMA, x, y, z); }
static inline Ref real_neg(Real *r, Ref x) { return ir_unary(&r->b, OP_FNEG, x); }
static inline Ref real_abs(Real *r, Ref x) { return ir_unary(&r->b, OP_FABS, x); }
static inline Ref real_plus(Real *r, Ref x, double y) { return real_add(r, x, real_const(r, y)); }
static inline Ref real_times(Real *r, Ref x, double y) { return real_mul(r, x, real_const(r, y)); }
static inline Ref real_is(Real *r, Ref x, Predicate p, double y) { return ir_fcmp(&r->b, p, x, real_const(r, y)); }
static inline Ref real_bits(Real *r, Ref x) { return ir_cast(&r->b, OP_BITCAST, x, r->word); }
static inline Ref real_from_bits(Real *r, Ref bits) { return ir_cast(&r->b, OP_BITCAST, bits, r->type); }
static inline Ref real_sign_is_set(Real *r, Ref x) { return ir_icmp_const(&r->b, ICMP_SLT, real_bits(r, x), 0); }
/* `value` where the condition holds, and otherwise `x`. */
static inline Ref real_unless(Real *r, Ref x, Ref condition, double value) {
    return ir_select(&r->b, condition, real_const(r, value), x);
}
static inline Ref real_negated_if(Real *r, Ref condition, Ref x) {
    return ir_select(&r->b, condition, real_neg(r, x), x);
}

/* The whole number nearest x * factor, which must be small, and in `*integer` the same as an i32. */
Ref real_nearest(Real *r, Ref x, double factor, Ref *integer);
/* 2^n, for an i32 that gives a normal number. */
Ref real_power_of_two(Real *r, Ref n);
/* x * 2^n for any i32, rounded once. */
Ref real_scale(Real *r, Ref x, Ref n);
/* The sum of coefficient(i) * x^(i - first), for i from `first` up to and with `last`. */
Ref real_series(Real *r, Ref x, double (*coefficient)(u32 i), u32 first, u32 last);
double inverse_factorial(u32 n);

/* Exact if `big` is zero or has no lesser exponent than `small`. */
Pair pair_sum(Real *r, Ref big, Ref small);
Pair pair_add(Real *r, Pair big, Pair small);
/* The low part of `x` may be 0. */
Pair pair_mul(Real *r, Pair x, Pair y);

/* Moves the instructions from the position on to a new block, which is returned. The builder is left at the end of
 * the old one. */
Block real_cut(Real *r);

/* trigonometry.c */
Ref real_trigonometric(Real *r, Math math, Ref x);
Ref real_atan2(Real *r, Ref y, Ref x);

/* exponential.c */
Ref real_exponential(Real *r, Math math, Ref x);
Ref real_hyperbolic(Real *r, Math math, Ref x);
Ref real_logarithm(Real *r, Math math, Ref x);
/* |x|^y, and from that x^y. */
Ref real_power_of_size(Real *r, Ref x, Ref y);
Ref real_power_from_size(Real *r, Ref x, Ref y, Ref power);
