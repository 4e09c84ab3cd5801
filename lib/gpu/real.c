#include "gpu/real.h"

Real real_before(Function *fn, Ref ref) {
    Builder b = ir_builder_before(fn, ref);
    if (ir_type(fn, ref) == TYPE_F64) return (Real){b, TYPE_F64, TYPE_I64, 64, 52, 1023, true};
    return (Real){b, TYPE_F32, TYPE_I32, 32, 23, 127, false};
}

Ref real_const(Real *r, double value) {
    float single = r->is_double ? 0 : (float)value;
    u64 wide;
    u32 narrow;
    memcpy(&wide, &value, sizeof wide);
    memcpy(&narrow, &single, sizeof narrow);
    return ir_const(r->b.fn, r->type, r->is_double ? wide : narrow);
}

Ref real_part(Real *r, Exact constant, u32 index) {
    if (r->is_double) return real_const(r, constant.parts[index]);
    double rest = constant.parts[0];
    for (u32 i = 0; i < index; i++) rest -= (float)rest;
    return real_const(r, rest + constant.parts[1]);
}

/* Adding 1.5 * 2^fraction_bits leaves the integer in the low bits, and gives no poison for a NaN. */
Ref real_nearest(Real *r, Ref x, double factor, Ref *integer) {
    double shift = (double)((u64)3 << (r->fraction_bits - 1));
    Ref shifted = real_fma(r, x, real_const(r, factor), real_const(r, shift));
    Ref offset = ir_binary(&r->b, OP_SUB, real_bits(r, shifted), real_bits(r, real_const(r, shift)));
    *integer = ir_cast(&r->b, OP_TRUNC, offset, TYPE_I32);
    return real_plus(r, shifted, -shift);
}

Ref real_power_of_two(Real *r, Ref n) {
    Ref biased = ir_cast(&r->b, OP_ZEXT, ir_binary_const(&r->b, OP_ADD, n, r->bias), r->word);
    return real_from_bits(r, ir_binary_const(&r->b, OP_SHL, biased, r->fraction_bits));
}

/* A step down leaves room for the whole fraction, so that only the last product can be rounded and still count. */
Ref real_scale(Real *r, Ref x, Ref n) {
    Builder *b = &r->b;
    i64 highest = r->bias, lowest = 1 - highest;
    for (u32 i = 0; i < 2; i++) {
        Ref step = ir_select(b, ir_icmp_const(b, ICMP_SGT, n, highest), ir_const(b->fn, TYPE_I32, r->bias),
                             ir_const(b->fn, TYPE_I32, 0));
        step = ir_select(b, ir_icmp_const(b, ICMP_SLT, n, lowest),
                         ir_const_signed(b->fn, TYPE_I32, lowest + r->fraction_bits + 1), step);
        x = real_mul(r, x, real_power_of_two(r, step));
        n = ir_binary(b, OP_SUB, n, step);
    }
    return real_mul(r, x,
                    real_power_of_two(r, ir_binary_const(b, OP_SMIN, ir_binary_const(b, OP_SMAX, n, lowest), highest)));
}

Ref real_series(Real *r, Ref x, double (*coefficient)(u32 i), u32 first, u32 last) {
    Ref sum = real_const(r, coefficient(last));
    for (u32 i = last; i-- > first;) sum = real_fma(r, sum, x, real_const(r, coefficient(i)));
    return sum;
}

double inverse_factorial(u32 n) {
    double product = 1;
    for (u32 i = 2; i <= n; i++) product *= i;
    return 1 / product;
}

Pair pair_sum(Real *r, Ref big, Ref small) {
    Ref sum = real_add(r, big, small);
    return (Pair){sum, real_add(r, real_sub(r, big, sum), small)};
}

Pair pair_add(Real *r, Pair big, Pair small) {
    Pair sum = pair_sum(r, big.high, small.high);
    return (Pair){sum.high, real_add(r, real_add(r, sum.low, small.low), big.low)};
}

Pair pair_mul(Real *r, Pair x, Pair y) {
    Ref high = real_mul(r, x.high, y.high);
    Ref low = real_fma(r, x.high, y.low, real_fma(r, x.high, y.high, real_neg(r, high)));
    return (Pair){high, x.low ? real_fma(r, x.low, y.high, low) : low};
}

Block real_cut(Real *r) {
    Block rest = ir_split_block(r->b.fn, r->b.before);
    ir_build_at_end(&r->b, r->b.block);
    return rest;
}
