/* x / d is (x * m) >> (width + s), where m is 2^(width + s) / d rounded up, for the least s at which the rounding is
 * too small to show (Granlund and Montgomery, "Division by invariant integers using multiplication", 1994).
 *
 *     udiv i32 x, 10   becomes   trunc (lshr (mul (zext x to i64), 0xcccccccd), 35)
 */
#include "opt/division.h"

#include "analysis/known_bits.h"
#include "opt/fold.h"

enum { MAX_PAIR_DISTANCE = 64 }; /* between a division and its remainder in one block */

typedef struct Magic {
    u64 multiplier; /* modulo 2^width */
    u32 shift;
    bool is_too_wide; /* the multiplier has one more bit */
} Magic;

/* For dividends of `used` bits, and a divisor that is no power of two. */
static Magic find_magic(u64 divisor, u32 width, u32 used) {
    u64 quotient = low_mask(width) / divisor, remainder = low_mask(width) % divisor + 1;
    for (u32 shift = 0;; shift++) {
        u32 slack = width - used + shift;
        if (slack >= 64 || divisor - remainder <= (u64)1 << slack)
            return (Magic){(quotient + 1) & low_mask(width), shift, shift > log2_floor(divisor)};
        bool carries = remainder >= divisor - remainder;
        quotient = 2 * quotient + carries;
        remainder = 2 * remainder - (carries ? divisor : 0);
    }
}

static Ref with_bits(Builder *b, Op op, Ref x, u64 bits) {
    return ir_binary(b, op, x, ir_const(b->fn, ir_type(b->fn, x), bits));
}

/* Whether the whole product fits in a register. */
static bool is_short(const Builder *b, Ref x) {
    return ir_info_of(b->fn, x)->kind == KIND_INT && ir_bits(b->fn, x) <= 32;
}

/* (x * multiplier) >> (width + shift), where only x may be signed. */
static Ref scale(Builder *b, Ref x, Magic magic, bool is_signed) {
    u32 width = ir_bits(b->fn, x);
    Op shift = is_signed ? OP_ASHR : OP_LSHR;
    if (is_short(b, x)) {
        Ref wide = ir_cast(b, is_signed ? OP_SEXT : OP_ZEXT, x, width <= 16 ? TYPE_I32 : TYPE_I64);
        Ref product = with_bits(b, OP_MUL, wide, magic.multiplier);
        return ir_cast(b, OP_TRUNC, with_bits(b, shift, product, width + magic.shift), ir_type(b->fn, x));
    }
    Ref high = with_bits(b, is_signed ? OP_SMULH : OP_UMULH, x, magic.multiplier);
    if (is_signed && magic.multiplier >> (width - 1)) high = ir_binary(b, OP_ADD, high, x);
    return with_bits(b, shift, high, magic.shift);
}

static Ref divide_unsigned(Builder *b, Ref x, u64 divisor) {
    if (is_power_of_two(divisor)) return with_bits(b, OP_LSHR, x, log2_floor(divisor));
    u32 width = ir_bits(b->fn, x), used = log2_floor(~known_bits(b->fn, x).zeros & low_mask(width)) + 1;
    Magic magic = find_magic(divisor, width, used);
    if (!magic.is_too_wide) return scale(b, x, magic, false);
    u32 twos = trailing_zeros(divisor);
    if (twos) return scale(b, with_bits(b, OP_LSHR, x, twos), find_magic(divisor >> twos, width, width - twos), false);
    Ref high = scale(b, x, (Magic){.multiplier = magic.multiplier}, false);
    Ref half_difference = with_bits(b, OP_LSHR, ir_binary(b, OP_SUB, x, high), 1);
    return with_bits(b, OP_LSHR, ir_binary(b, OP_ADD, half_difference, high), magic.shift - 1);
}

/* A shift rounds down, so a negative dividend first gains one less than the divisor. */
static Ref bias_if_negative(Builder *b, Ref x, u32 log2) {
    u32 width = ir_bits(b->fn, x);
    Ref sign = log2 == 1 ? x : with_bits(b, OP_ASHR, x, width - 1);
    return ir_binary(b, OP_ADD, x, with_bits(b, OP_LSHR, sign, width - log2));
}

static Ref divide_signed(Builder *b, Ref x, u64 divisor) {
    u32 width = ir_bits(b->fn, x), log2 = log2_floor(divisor);
    if (is_power_of_two(divisor)) return with_bits(b, OP_ASHR, bias_if_negative(b, x, log2), log2);
    Ref floor = scale(b, x, find_magic(divisor, width, width - 1), true);
    return ir_binary(b, OP_SUB, floor, with_bits(b, OP_ASHR, x, width - 1));
}

/* Each step of Newton's method doubles the bits of the inverse that are right. */
static Ref divide_exactly(Builder *b, Ref x, u64 divisor, bool is_signed) {
    u64 odd = divisor >> trailing_zeros(divisor), inverse = odd;
    while (inverse * odd != 1) inverse *= 2 - inverse * odd;
    Ref count = ir_const(b->fn, ir_type(b->fn, x), trailing_zeros(divisor));
    return with_bits(b, OP_MUL, ir_binary_flags(b, is_signed ? OP_ASHR : OP_LSHR, x, count, FLAG_EXACT), inverse);
}

static Ref expand(Builder *b, Inst inst) {
    bool is_signed = inst.op == OP_SDIV || inst.op == OP_SREM, is_remainder = inst.op == OP_UREM || inst.op == OP_SREM;
    Ref x = ir_resolve(b->fn, inst.args[0]), constant = ir_resolve(b->fn, inst.args[1]);
    bool is_negative = is_signed && ir_const_value(b->fn, constant) < 0;
    u64 divisor = is_negative ? -(u64)ir_const_value(b->fn, constant) : ir_const_bits(b->fn, constant);
    Ref quotient = divisor == 1              ? x
                   : inst.flags & FLAG_EXACT ? divide_exactly(b, x, divisor, is_signed)
                   : is_signed               ? divide_signed(b, x, divisor)
                                             : divide_unsigned(b, x, divisor);
    if (is_remainder) return ir_binary(b, OP_SUB, x, with_bits(b, OP_MUL, quotient, divisor));
    return is_negative ? ir_binary(b, OP_SUB, ir_const(b->fn, inst.type, 0), quotient) : quotient;
}

static bool is_division(Op op) { return op >= OP_UDIV && op <= OP_SREM; }

static bool has_constant_divisor(const Function *fn, Ref ref) {
    return ir_bits(fn, ref) <= 64 && ir_is_const(fn, ir_arg(fn, ref, 1)) && ir_const_bits(fn, ir_arg(fn, ref, 1));
}

static bool comes_soon_after(const Function *fn, Ref later, Ref ref) {
    for (u32 steps = 0; ref && steps < MAX_PAIR_DISTANCE; steps++)
        if ((ref = ir_inst(fn, ref)->next) == later) return true;
    return false;
}

static bool precedes(Job *job, Ref first, Ref second) {
    Block from = ir_inst(job->fn, first)->block, to = ir_inst(job->fn, second)->block;
    return from == to ? comes_soon_after(job->fn, second, first) : dominates(job_dominators(job), from, to);
}

/* With the quotient at hand, the remainder is a multiplication away. */
static bool pair_up(Job *job, Map *seen, Ref ref) {
    Function *fn = job->fn;
    Ref x = ir_arg(fn, ref, 0), y = ir_arg(fn, ref, 1), *earlier = map_slot(&job->scratch, seen, map_pair(x, y));
    Ref quotient = *earlier, remainder = ref;
    *earlier = ref;
    if (ir_op(fn, ref) < OP_UREM) SWAP(quotient, remainder);
    Op op = ir_op(fn, quotient);
    if ((op != OP_UDIV && op != OP_SDIV) || ir_op(fn, remainder) != op + (OP_UREM - OP_UDIV)) return false;
    bool is_ready = precedes(job, quotient, remainder);
    if ((!is_ready && !precedes(job, remainder, quotient)) || !job_may_rewrite(job)) return false;
    if (!is_ready) ir_move(fn, quotient, ir_inst(fn, remainder)->block, remainder);
    ir_inst(fn, quotient)->flags = 0;
    *earlier = quotient;
    Builder b = ir_builder_before(fn, remainder);
    ir_replace(fn, remainder, ir_binary(&b, OP_SUB, x, ir_binary(&b, OP_MUL, quotient, y)));
    return true;
}

Changed expand_divisions(Job *job) {
    Function *fn = job->fn;
    Changed changed = CHANGED_NOTHING;
    Map seen = {0};
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        if (!is_division(ir_op(fn, ref)) || !ir_inst(fn, ref)->block) continue;
        if (!has_constant_divisor(fn, ref)) {
            if (pair_up(job, &seen, ref)) changed = CHANGED_CODE;
            continue;
        }
        if (!job_may_rewrite(job)) continue;
        Builder b = ir_builder_before(fn, ref);
        b.fold = fold_inst;
        ir_replace(fn, ref, expand(&b, *ir_inst(fn, ref)));
        changed = CHANGED_CODE;
    }
    return changed;
}
