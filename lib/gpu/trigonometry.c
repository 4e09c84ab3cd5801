/* Circular functions and their inverses, accurate for every argument. */
#include "gpu/real.h"

#include <math.h>

static const Exact HALF_PI = {{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}};

/* pi / 4 as a fraction, low word first. */
static const u64 quarter_pi_bits[] = {0xc4c6628b80dc1cd1, 0xc90fdaa22168c234};
/* 2 / pi, high word first, from 64 places before the point. */
static const u64 two_over_pi_bits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

/* An angle as quarters * pi / 2 + rest, with the rest at most about pi / 4 in size. */
typedef struct Reduced {
    Ref quarters, rest;
} Reduced;

enum { WINDOW_WORDS = 3 };

static Ref table_word(Real *r, u32 index) {
    u64 bits = r->is_double ? two_over_pi_bits[index] : two_over_pi_bits[index / 2] >> (index % 2 ? 0 : 32);
    return ir_const(r->b.fn, r->word, bits);
}

/* Three words of 2 / pi from bit `first` of the table on, as one integer. Selects spare the kernel a table in memory.
 */
static Ref window_of_two_over_pi(Real *r, Ref first, Type type) {
    Builder *b = &r->b;
    Ref start = ir_binary_const(b, OP_LSHR, first, log2_floor(r->bits)), words[WINDOW_WORDS + 1];
    for (u32 i = 0; i <= WINDOW_WORDS; i++) words[i] = table_word(r, i);
    for (u32 at = 1; at <= (r->bias - r->fraction_bits + 62) / r->bits; at++) {
        Ref is_here = ir_icmp_const(b, ICMP_EQ, start, at);
        for (u32 i = 0; i <= WINDOW_WORDS; i++) words[i] = ir_select(b, is_here, table_word(r, at + i), words[i]);
    }
    Ref window = 0;
    for (u32 i = 0; i < WINDOW_WORDS; i++) {
        Ref word = ir_cast(b, OP_ZEXT, ir_ternary(b, OP_FSHL, words[i], words[i + 1], first), type);
        window = i ? ir_binary(b, OP_OR, ir_binary_const(b, OP_SHL, window, r->bits), word) : word;
    }
    return window;
}

/* Payne and Hanek's method: of the product of the significand and 2 / pi, only the bits from just before the point
 * matter. */
static Reduced reduce_huge(Real *r, Ref size) {
    Builder *b = &r->b;
    Types *types = &b->fn->module->types;
    Type triple = type_int(types, WINDOW_WORDS * r->bits), twice = type_int(types, 2 * r->bits);
    Ref bits = real_bits(r, size), exponent = ir_binary_const(b, OP_LSHR, bits, r->fraction_bits);
    Ref significand = ir_binary_const(b, OP_AND, bits, (i64)low_mask(r->fraction_bits));
    significand = ir_binary_const(b, OP_OR, significand, (i64)1 << r->fraction_bits);
    Ref first = ir_binary_const(b, OP_ADD, exponent, 64 - 2 - (i64)(r->bias + r->fraction_bits));
    Ref window = window_of_two_over_pi(r, first, triple);
    Ref product = ir_binary(b, OP_MUL, window, ir_cast(b, OP_ZEXT, significand, triple));
    Ref turn = ir_cast(b, OP_TRUNC, ir_binary_const(b, OP_LSHR, product, r->bits), twice);

    Ref fraction = ir_binary_const(b, OP_SHL, turn, 2), rounds_up = ir_icmp_const(b, ICMP_SLT, fraction, 0);
    Ref quarters = ir_cast(b, OP_TRUNC, ir_binary_const(b, OP_LSHR, turn, 2 * (i64)r->bits - 2), TYPE_I32);
    quarters = ir_binary(b, OP_ADD, quarters, ir_cast(b, OP_ZEXT, rounds_up, TYPE_I32));
    Ref quarter_pi = ir_const_words(b->fn, twice, quarter_pi_bits + !r->is_double);
    Ref radians = ir_cast(b, OP_UITOFP, ir_binary(b, OP_UMULH, ir_unary(b, OP_ABS, fraction), quarter_pi), r->type);
    return (Reduced){quarters, real_negated_if(r, rounds_up, real_times(r, radians, ldexp(1, 1 - 2 * (int)r->bits)))};
}

static Ref join_ways(Function *fn, Block join, Ref first, Ref second) {
    Ref phi = ir_phi(fn, join, ir_type(fn, first));
    ir_set_arg(fn, phi, 0, first);
    ir_set_arg(fn, phi, 1, second);
    return phi;
}

static Reduced reduce(Real *r, Ref size) {
    Builder *b = &r->b;
    Reduced usual = {0, size};
    Ref steps = real_neg(r, real_nearest(r, size, M_2_PI, &usual.quarters));
    for (u32 i = 0; i < 3; i++) usual.rest = real_fma(r, steps, real_part(r, HALF_PI, i), usual.rest);
    Ref is_huge = real_is(r, size, FCMP_OGT, r->is_double ? 0x1p30 : 0x1p15), resume = b->before;
    is_huge = ir_binary(b, OP_AND, is_huge, real_is(r, size, FCMP_OLT, INFINITY));

    Block join = real_cut(r), detour = ir_new_block(b->fn);
    Ref branch = ir_branch(b, ir_unary(b, OP_FREEZE, is_huge), detour, join);
    ir_inst(b->fn, branch)->likelihood = 1;
    ir_build_at_end(b, detour);
    Reduced huge = reduce_huge(r, size);
    ir_jump(b, join);
    ir_build_before(b, resume);
    Ref quarters = join_ways(b->fn, join, usual.quarters, huge.quarters);
    return (Reduced){quarters, join_ways(b->fn, join, usual.rest, huge.rest)};
}

static double alternating(u32 i, double size) { return i % 2 ? -size : size; }
static double sine_coefficient(u32 i) { return alternating(i, inverse_factorial(2 * i + 1)); }
static double cosine_coefficient(u32 i) { return alternating(i, inverse_factorial(2 * i)); }
static double atan_coefficient(u32 i) { return alternating(i, 1.0 / (2 * i + 1)); }

static Ref has_bit(Real *r, Ref integer, i64 bit) {
    return ir_icmp_const(&r->b, ICMP_NE, ir_binary_const(&r->b, OP_AND, integer, bit), 0);
}

Ref real_trigonometric(Real *r, Math math, Ref x) {
    Builder *b = &r->b;
    Reduced angle = reduce(r, real_abs(r, x));
    if (math == MATH_COS) angle.quarters = ir_binary_const(b, OP_ADD, angle.quarters, 1);
    Ref square = real_mul(r, angle.rest, angle.rest);
    Ref tail = real_series(r, square, sine_coefficient, 1, r->is_double ? 8 : 4);
    Ref sine = real_fma(r, real_mul(r, square, angle.rest), tail, angle.rest);
    Ref cosine = real_series(r, square, cosine_coefficient, 0, r->is_double ? 8 : 5);
    Ref is_odd = has_bit(r, angle.quarters, 1), result = ir_select(b, is_odd, cosine, sine);
    if (math == MATH_TAN) result = real_div(r, result, ir_select(b, is_odd, sine, cosine));
    Ref is_negative = math == MATH_TAN ? is_odd : has_bit(r, angle.quarters, 2);
    if (math != MATH_COS) is_negative = ir_binary(b, OP_XOR, is_negative, real_sign_is_set(r, x));
    return real_negated_if(r, is_negative, result);
}

/* The angle is eighths * pi / 4 + atan(t), with t at most tan(pi / 8) in size. */
Ref real_atan2(Real *r, Ref y, Ref x) {
    Builder *b = &r->b;
    Ref rise = real_abs(r, y), run = real_abs(r, x), is_steep = ir_fcmp(b, FCMP_OGT, rise, run);
    Ref lesser = ir_select(b, is_steep, run, rise), greater = ir_select(b, is_steep, rise, run);
    Ref t = real_div(r, lesser, greater);
    t = real_unless(r, t, ir_fcmp(b, FCMP_OEQ, lesser, greater), 1);
    t = real_unless(r, t, real_is(r, real_add(r, lesser, greater), FCMP_OEQ, 0), 0);
    Ref is_diagonal = real_is(r, t, FCMP_OGT, M_SQRT2 - 1), less_one = real_plus(r, t, -1);
    t = ir_select(b, is_diagonal, real_div(r, less_one, real_plus(r, t, 1)), t);

    Ref square = real_mul(r, t, t), tail = real_series(r, square, atan_coefficient, 1, r->is_double ? 20 : 9);
    Ref rest = real_fma(r, real_mul(r, square, t), tail, t), is_behind = real_sign_is_set(r, x);
    Ref quarters = real_unless(r, real_const(r, 0), is_diagonal, 0.5);
    quarters = ir_select(b, is_steep, real_sub(r, real_const(r, 1), quarters), quarters);
    quarters = ir_select(b, is_behind, real_sub(r, real_const(r, 2), quarters), quarters);
    rest = real_negated_if(r, ir_binary(b, OP_XOR, is_steep, is_behind), rest);
    for (u32 i = 2; i--;) rest = real_fma(r, quarters, real_part(r, HALF_PI, i), rest);
    return ir_binary(b, OP_COPYSIGN, rest, y);
}
