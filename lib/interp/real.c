#include "interp/real.h"

#include "interp/big.h"

enum {
    N = REAL_WORDS,
    KEPT_BITS = 120,    /* more than any format's precision with a rounding and a sticky bit */
    PRODUCT_BITS = 240, /* more than any exact product has */
};

static const Real NOT_A_NUMBER = {.kind = REAL_NAN};

typedef struct Format {
    u32 precision;
    u32 stored; /* bits of the significand: x86_fp80 stores the leading one */
    u32 top_exponent;
    i32 least_exponent; /* of the last bit of a subnormal */
} Format;

static Format format_of(u32 bits) {
    u32 exponent_bits = bits == 16 ? 5 : bits == 32 ? 8 : bits == 64 ? 11 : 15, stored = bits - 1 - exponent_bits;
    u32 precision = bits == 80 ? stored : stored + 1, top = (1U << exponent_bits) - 1;
    return (Format){precision, stored, top, 2 - (i32)(top / 2) - (i32)precision};
}

static i32 length(const Real *x) { return (i32)big_length(N, x->significand); }
static bool is_zero(const Real *x) { return x->kind == REAL_FINITE && !length(x); }
static Real signed_zero(bool negative) { return (Real){.negative = negative}; }
static Real infinity(bool negative) { return (Real){.kind = REAL_INFINITE, .negative = negative}; }

/* Bits that fall off leave the lowest one set. */
static void set_exponent(Real *x, i32 exponent) {
    if (exponent <= x->exponent) {
        big_shift_left(N, x->significand, x->significand, (u64)(x->exponent - exponent));
    } else {
        bool sticky = big_any_below(N, x->significand, (u64)(exponent - x->exponent));
        big_shift_right(N, x->significand, x->significand, (u64)(exponent - x->exponent));
        x->significand[0] |= sticky;
    }
    x->exponent = exponent;
}

static void set_length(Real *x, i32 bits) { set_exponent(x, x->exponent + length(x) - bits); }

static void round_to_exponent(Real *x, i32 exponent, Rounding rounding) {
    static const u64 one[N] = {1};
    set_exponent(x, exponent - 2);
    u64 quarters = x->significand[0] & 3;
    big_shift_right(N, x->significand, x->significand, 2);
    x->exponent = exponent;
    bool goes_outwards;
    switch (rounding) {
    case ROUND_FLOOR: goes_outwards = quarters && x->negative; break;
    case ROUND_CEIL: goes_outwards = quarters && !x->negative; break;
    case ROUND_TRUNC: goes_outwards = false; break;
    case ROUND_AWAY: goes_outwards = quarters >= 2; break;
    default: goes_outwards = quarters + (x->significand[0] & 1) > 2;
    }
    if (goes_outwards) big_add(N, x->significand, x->significand, one);
}

Real real_unpack(const u64 *words, u32 format) {
    Format f = format_of(format);
    Real x = {.negative = big_bit(words, format - 1)};
    u32 biased = (u32)(words[f.stored / 64] >> f.stored % 64) & f.top_exponent;
    big_extend(N, x.significand, words, biased == f.top_exponent ? f.precision - 1 : f.stored, false);
    if (biased == f.top_exponent)
        x.kind = length(&x) ? REAL_NAN : REAL_INFINITE;
    else if (biased)
        big_set_bit(x.significand, f.precision - 1);
    x.exponent = f.least_exponent + (i32)MAX(biased, 1U) - 1;
    return x;
}

void real_pack(Real x, u64 *words, u32 format) {
    Format f = format_of(format);
    i32 precision = (i32)f.precision, biased = 0;
    if (x.kind == REAL_FINITE && length(&x)) {
        round_to_exponent(&x, MAX(x.exponent + length(&x) - precision, f.least_exponent), ROUND_EVEN);
        if (length(&x) > precision) set_length(&x, precision);
        if (length(&x) == precision) biased = x.exponent - f.least_exponent + 1;
        if (biased >= (i32)f.top_exponent) x.kind = REAL_INFINITE;
    }
    if (x.kind != REAL_FINITE) {
        biased = (i32)f.top_exponent;
        big_set(N, x.significand, 0);
        big_set_bit(x.significand, f.precision - 1);
        if (x.kind == REAL_NAN) big_set_bit(x.significand, f.precision - 2);
    }
    big_extend((format + 63) / 64, words, x.significand, f.stored, false);
    words[f.stored / 64] |= (u64)biased << f.stored % 64;
    if (x.negative) big_set_bit(words, format - 1);
}

u32 real_class(const u64 *words, u32 format) {
    enum { SIGNALING_NAN = 1, QUIET_NAN = 2, NEGATIVE_ZERO = 1 << 5, POSITIVE_ZERO = 1 << 6 };
    Real x = real_unpack(words, format);
    u32 precision = format_of(format).precision;
    if (x.kind == REAL_NAN) return big_bit(words, precision - 2) ? QUIET_NAN : SIGNALING_NAN;
    u32 steps_from_zero = x.kind == REAL_INFINITE ? 3 : length(&x) == (i32)precision ? 2 : length(&x) != 0;
    return x.negative ? NEGATIVE_ZERO >> steps_from_zero : POSITIVE_ZERO << steps_from_zero;
}

Real real_add(Real x, Real y) {
    if (x.kind == REAL_NAN || y.kind == REAL_NAN) return NOT_A_NUMBER;
    if (x.kind == REAL_INFINITE) return y.kind == REAL_INFINITE && x.negative != y.negative ? NOT_A_NUMBER : x;
    if (y.kind == REAL_INFINITE) return y;
    if (is_zero(&x)) return is_zero(&y) ? signed_zero(x.negative && y.negative) : y;
    if (is_zero(&y)) return x;
    i32 exponent = MAX(x.exponent + length(&x), y.exponent + length(&y)) - 2 * PRODUCT_BITS;
    set_exponent(&x, exponent);
    set_exponent(&y, exponent);
    if (big_compare(N, x.significand, y.significand) < 0) SWAP(x, y);
    (x.negative == y.negative ? big_add : big_subtract)(N, x.significand, x.significand, y.significand);
    return is_zero(&x) ? signed_zero(false) : x;
}

Real real_multiply(Real x, Real y) {
    Real product = {.negative = x.negative != y.negative, .exponent = x.exponent + y.exponent};
    if (x.kind == REAL_NAN || y.kind == REAL_NAN) return NOT_A_NUMBER;
    if (x.kind == REAL_INFINITE || y.kind == REAL_INFINITE)
        return is_zero(&x) || is_zero(&y) ? NOT_A_NUMBER : infinity(product.negative);
    big_multiply(N, product.significand, x.significand, y.significand);
    return product;
}

Real real_divide(Real x, Real y) {
    Real quotient = signed_zero(x.negative != y.negative);
    if (x.kind == REAL_NAN || y.kind == REAL_NAN) return NOT_A_NUMBER;
    if (x.kind == REAL_INFINITE) return y.kind == REAL_INFINITE ? NOT_A_NUMBER : infinity(quotient.negative);
    if (is_zero(&y)) return is_zero(&x) ? NOT_A_NUMBER : infinity(quotient.negative);
    if (y.kind == REAL_INFINITE || is_zero(&x)) return quotient;
    set_length(&x, length(&y) + KEPT_BITS);
    big_divide(N, quotient.significand, x.significand, y.significand);
    quotient.significand[0] |= !is_zero(&x);
    quotient.exponent = x.exponent - y.exponent;
    return quotient;
}

Real real_remainder(Real x, Real y) {
    if (x.kind != REAL_FINITE || y.kind == REAL_NAN || is_zero(&y)) return NOT_A_NUMBER;
    if (y.kind == REAL_INFINITE || is_zero(&x)) return x;
    set_length(&x, KEPT_BITS);
    set_length(&y, KEPT_BITS);
    while (x.exponent >= y.exponent) {
        if (big_compare(N, x.significand, y.significand) >= 0)
            big_subtract(N, x.significand, x.significand, y.significand);
        set_exponent(&x, x.exponent - 1);
    }
    return x;
}

Real real_sqrt(Real x) {
    if (is_zero(&x)) return x;
    if (x.kind == REAL_NAN || x.negative) return NOT_A_NUMBER;
    if (x.kind == REAL_INFINITE) return x;
    set_length(&x, 2 * KEPT_BITS - 1);
    if (x.exponent % 2) set_exponent(&x, x.exponent - 1);
    Real root = {.exponent = x.exponent / 2};
    for (u32 position = KEPT_BITS; position--;) {
        u64 growth[N]; /* of the square, if the root gains this bit */
        big_shift_left(N, growth, root.significand, position + 1);
        big_set_bit(growth, 2 * (u64)position);
        if (big_compare(N, growth, x.significand) > 0) continue;
        big_subtract(N, x.significand, x.significand, growth);
        big_set_bit(root.significand, position);
    }
    root.significand[0] |= !is_zero(&x);
    return root;
}

Real real_round(Real x, Rounding rounding) {
    if (x.kind == REAL_FINITE && x.exponent < 0) round_to_exponent(&x, 0, rounding);
    return x;
}

u32 real_compare(Real x, Real y) {
    if (x.kind == REAL_NAN || y.kind == REAL_NAN) return IF_UNORDERED;
    y.negative = !y.negative;
    Real difference = real_add(x, y);
    return difference.kind == REAL_NAN || is_zero(&difference) ? IF_EQUAL : difference.negative ? IF_LESS : IF_GREATER;
}

Real real_from_integer(u32 n, u64 *number) {
    Real x = signed_zero(big_is_negative(n, number));
    if (x.negative) big_negate(n, number, number);
    x.exponent = MAX((i32)big_length(n, number) - KEPT_BITS, 0);
    bool sticky = big_any_below(n, number, (u64)x.exponent);
    big_shift_right(n, number, number, (u64)x.exponent);
    big_copy(MIN(n, N), x.significand, number);
    x.significand[0] |= sticky;
    return x;
}

bool real_to_integer(Real x, u32 n, u64 *number, u32 bits) {
    x = real_round(x, ROUND_TRUNC);
    if (x.kind != REAL_FINITE || x.exponent + length(&x) > (i32)bits) return false;
    big_set(n, number, 0);
    big_copy(MIN(n, N), number, x.significand);
    big_shift_left(n, number, number, (u64)x.exponent);
    if (x.negative) big_negate(n, number, number);
    return true;
}
