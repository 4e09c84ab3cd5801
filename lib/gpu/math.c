/* Expands the math functions in line. docs/gpu.md has their errors. */
#include "gpu/gpu.h"
#include "gpu/real.h"

#include <math.h>

static Ref in_hardware(Real *r, Math math, Ref x) {
    return ir_emit(&r->b,
                   (Inst){.op = OP_MATH1, .math = math, .flags = FLAG_APPROXIMATE, .type = r->type, .args = {x}});
}

/* 0 for a function that has no faster form. */
static Ref approximate(Real *r, Math math, Ref x, Ref y) {
    switch (math) {
    case MATH_TAN: {
        Ref sine = in_hardware(r, MATH_SIN, x);
        return ir_binary_flags(&r->b, OP_FDIV, sine, in_hardware(r, MATH_COS, x), FLAG_APPROXIMATE);
    }
    case MATH_EXP: return in_hardware(r, MATH_EXP2, real_times(r, x, M_LOG2E));
    case MATH_EXP10: return in_hardware(r, MATH_EXP2, real_times(r, x, M_LN10 / M_LN2));
    case MATH_LOG: return real_times(r, in_hardware(r, MATH_LOG2, x), M_LN2);
    case MATH_LOG10: return real_times(r, in_hardware(r, MATH_LOG2, x), M_LN2 / M_LN10);
    case MATH_POW: {
        Ref logarithm = in_hardware(r, MATH_LOG2, real_abs(r, x));
        return real_power_from_size(r, x, y, in_hardware(r, MATH_EXP2, real_mul(r, y, logarithm)));
    }
    default: return 0;
    }
}

static Ref other_side(Real *r, Ref x) {
    return ir_unary(&r->b, OP_SQRT, real_fma(r, real_neg(r, x), x, real_const(r, 1)));
}

static Ref accurate(Real *r, Math math, Ref x, Ref y) {
    switch (math) {
    case MATH_SIN:
    case MATH_COS:
    case MATH_TAN: return real_trigonometric(r, math, x);
    case MATH_ASIN: return real_atan2(r, x, other_side(r, x));
    case MATH_ACOS: return real_atan2(r, other_side(r, x), x);
    case MATH_ATAN: return real_atan2(r, x, real_const(r, 1));
    case MATH_ATAN2: return real_atan2(r, x, y);
    case MATH_SINH:
    case MATH_COSH:
    case MATH_TANH: return real_hyperbolic(r, math, x);
    case MATH_EXP:
    case MATH_EXP2:
    case MATH_EXP10: return real_exponential(r, math, x);
    case MATH_POW: return real_power_from_size(r, x, y, real_power_of_size(r, x, y));
    default: return real_logarithm(r, math, x);
    }
}

/* A size is the integer that is returned, times 2^(`*exponent` - bias - fraction_bits). */
static Ref split_size(Real *r, Ref size, Ref *exponent) {
    Builder *b = &r->b;
    Ref bits = ir_unary(b, OP_FREEZE, real_bits(r, size));
    *exponent = ir_binary_const(b, OP_UMAX, ir_binary_const(b, OP_LSHR, bits, r->fraction_bits), 1);
    return ir_binary(b, OP_SUB, bits,
                     ir_binary_const(b, OP_SHL, ir_binary_const(b, OP_SUB, *exponent, 1), r->fraction_bits));
}

/* Exact: long division of the significands, by as many bits at a time as a word has to spare. */
static Ref truncated_remainder(Real *r, Ref x, Ref y) {
    Builder *b = &r->b;
    Ref x_size = real_abs(r, x), y_size = real_abs(r, y), x_exponent, y_exponent, resume = b->before;
    Ref dividend = split_size(r, x_size, &x_exponent);
    Ref divisor = ir_binary_const(b, OP_UMAX, split_size(r, y_size, &y_exponent), 1);
    Ref distance = ir_binary(b, OP_USUB_SAT, x_exponent, y_exponent);

    Block after = real_cut(r), loop = ir_new_block(b->fn);
    ir_jump(b, loop);
    ir_build_at_end(b, loop);
    Ref rest = ir_phi(b->fn, loop, r->word), left = ir_phi(b->fn, loop, r->word);
    Ref step = ir_binary_const(b, OP_UMIN, left, r->bits - r->fraction_bits - 1);
    Ref next_rest = ir_binary(b, OP_UREM, ir_binary(b, OP_SHL, rest, step), divisor);
    Ref next_left = ir_binary(b, OP_SUB, left, step);
    ir_branch(b, ir_icmp_const(b, ICMP_NE, next_left, 0), loop, after);
    ir_set_arg(b->fn, rest, 0, dividend), ir_set_arg(b->fn, rest, 1, next_rest);
    ir_set_arg(b->fn, left, 0, distance), ir_set_arg(b->fn, left, 1, next_left);

    ir_build_before(b, resume);
    Ref result = real_times(r, ir_cast(b, OP_UITOFP, next_rest, r->type), ldexp(1, -(int)r->fraction_bits));
    result = real_mul(r, result, real_from_bits(r, ir_binary_const(b, OP_SHL, y_exponent, r->fraction_bits)));
    result = ir_binary(b, OP_COPYSIGN, ir_select(b, ir_fcmp(b, FCMP_OLT, x_size, y_size), x_size, result), x);
    result = real_unless(r, result, real_is(r, x_size, FCMP_UEQ, INFINITY), NAN);
    return real_unless(r, result, real_is(r, y, FCMP_UEQ, 0), NAN);
}

static bool expand(Function *fn, Ref ref) {
    Inst inst = *ir_inst(fn, ref);
    if (inst.op != OP_MATH1 && inst.op != OP_MATH2 && inst.op != OP_FREM) return false;
    bool may_approximate = inst.flags & FLAG_APPROXIMATE && inst.type == TYPE_F32 && inst.op != OP_FREM;
    if (may_approximate && (inst.math <= MATH_COS || inst.math == MATH_EXP2 || inst.math == MATH_LOG2)) return false;
    Real r = real_before(fn, ref);
    Ref result = may_approximate ? approximate(&r, inst.math, inst.args[0], inst.args[1]) : 0;
    if (inst.op == OP_FREM) result = truncated_remainder(&r, inst.args[0], inst.args[1]);
    ir_replace(fn, ref, result ? result : accurate(&r, inst.math, inst.args[0], inst.args[1]));
    return true;
}

/* Backwards, so that cutting a block moves each instruction at most once. */
Changed gpu_expand_math(Job *job) {
    Function *fn = job->fn;
    bool changed = false;
    for (Block block = fn->blocks.count; --block;)
        ir_each_inst_reverse (ref, fn, block) changed |= expand(fn, ref);
    return changed ? CHANGED_CFG : CHANGED_NOTHING;
}
