/* `half` and `float`. Division and square roots correct the GPU's estimate with one exact residual; docs/targets/agx.md
 * has their errors. */
#include "target/agx/select.h"

#include "gpu/gpu.h"

#include <math.h>

enum { MAX_MODIFIERS = 4 }; /* that are looked through */

static Operand real(float value) {
    u32 bits;
    memcpy(&bits, &value, sizeof bits);
    return word(bits);
}

static Operand minus_zero(u32 width) { return agx_constant(1U << (16 * width - 1), width); }
static Operand negated(Operand x) { return modified(x, MODIFY_NEGATE); }
static Operand absolute(Operand x) { return modified(x, x.modifiers ^ MODIFY_ABS); }

Operand agx_float_of(const AgxSelector *s, Ref ref) {
    u32 modifiers = 0;
    for (u32 depth = 0; depth < MAX_MODIFIERS; depth++, ref = inst_of(s, ref)->args[0]) {
        Op op = ir_op(s->fn, ref);
        if (op != OP_FNEG && op != OP_FABS && op != OP_FPEXT) break;
        if (op != OP_FPEXT && !(modifiers & MODIFY_ABS)) modifiers ^= op == OP_FNEG ? MODIFY_NEGATE : MODIFY_ABS;
    }
    return modified(low_of(s, ref), modifiers);
}

Operand agx_convert(AgxSelector *s, u32 mode, Operand x) {
    /* An immediate may not be read as a float, and bits that small are a subnormal. */
    if (mode < AGX_U32_TO_F && x.kind == OPERAND_CONSTANT && x.value <= AGX_MAX_IMMEDIATE) return word(0);
    u8 rounding = mode >= AGX_U32_TO_F ? AGX_TO_NEAREST : AGX_TOWARD_ZERO;
    return define(s, 2, (AgxInst){.op = AGX_CONVERT, .variant = (u8)mode, .amount = rounding, .operands = {{0}, x}});
}

static Operand function(AgxSelector *s, AgxOp op, Operand x) { return compute(s, op, 2, x, NO_OPERAND, NO_OPERAND); }
static Operand add(AgxSelector *s, u32 width, Operand x, Operand y) {
    return compute(s, width == 1 ? AGX_FADD16 : AGX_FADD32, width, x, y, NO_OPERAND);
}
static Operand multiply_add(AgxSelector *s, u32 width, Operand x, Operand y, Operand z) {
    return compute(s, width == 1 ? AGX_FMADD16 : AGX_FMADD32, width, x, y, z);
}

/* Nobody has established the sign of a zero that `fmul` gives. */
static Operand multiply(AgxSelector *s, u32 width, Operand x, Operand y, u32 flags) {
    if (!(flags & FLAG_NO_SIGNED_ZERO)) return multiply_add(s, width, x, y, minus_zero(width));
    return compute(s, width == 1 ? AGX_FMUL16 : AGX_FMUL32, width, x, y, NO_OPERAND);
}

static Operand select_sum(AgxSelector *s, const Inst *inst, u32 width) {
    const u32 signs[] = {0, inst->op == OP_FSUB ? MODIFY_NEGATE : 0};
    Operand terms[2];
    for (u32 i = 0; i < 2; i++) terms[i] = modified(agx_float_of(s, inst->args[i]), signs[i]);
    for (u32 i = 0; i < 2; i++) {
        const Inst *product = inst_of(s, inst->args[i]);
        if (product->op != OP_FMUL || !(product->flags & inst->flags & FLAG_CONTRACT)) continue;
        return multiply_add(s, width, modified(agx_float_of(s, product->args[0]), signs[i]),
                            agx_float_of(s, product->args[1]), terms[!i]);
    }
    return add(s, width, terms[0], terms[1]);
}

/* The correction is NaN, or loses the sign of a zero, exactly where the estimate needs none. */
static Operand corrected(AgxSelector *s, Operand estimate, Operand residual, Operand slope) {
    Operand better = multiply_add(s, 2, residual, slope, estimate);
    return agx_choose(s, (Test){true, AGX_FGT, absolute(better), real(0)}, 2, better, estimate);
}

/* No operand unless it is a constant that is far from both ends of the range. */
static Operand constant_reciprocal(Operand y) {
    float value;
    memcpy(&value, &y.value, sizeof value);
    bool is_tame = y.kind == OPERAND_CONSTANT && y.width == 2 && fabsf(value) >= 0x1p-20F && fabsf(value) <= 0x1p64F;
    return is_tame ? modified(real(1 / value), y.modifiers) : NO_OPERAND;
}

/* Both sides are scaled, so that neither the reciprocal of a huge divisor nor the residual of a tiny dividend is
 * flushed to zero. */
static Operand divide(AgxSelector *s, const Inst *inst) {
    Operand x = agx_float_of(s, inst->args[0]), y = agx_float_of(s, inst->args[1]), inverse = constant_reciprocal(y);
    if (inst->flags & (FLAG_APPROXIMATE | FLAG_RECIPROCAL)) {
        const Inst *root = inst_of(s, inst->args[1]);
        if (root->op == OP_SQRT && root->flags & inst->flags & FLAG_APPROXIMATE)
            inverse = function(s, AGX_RSQRT, agx_float_of(s, root->args[0]));
        else if (!inverse.kind)
            inverse = function(s, AGX_RCP, y);
        return gpu_reciprocal_of(s->fn, inst) && !inverse.modifiers ? inverse : multiply(s, 2, x, inverse, inst->flags);
    }
    if (!inverse.kind) {
        Operand scale = agx_choose(s, (Test){true, AGX_FLT, absolute(x), real(0x1p-64F)}, 2, real(0x1p32F), real(1));
        scale = agx_choose(s, (Test){true, AGX_FGT, absolute(y), real(0x1p90F)}, 2, real(0x1p-32F), scale);
        x = multiply(s, 2, x, scale, 0);
        y = multiply(s, 2, y, scale, 0);
        inverse = function(s, AGX_RCP, y);
    }
    Operand estimate = multiply(s, 2, x, inverse, 0);
    return corrected(s, estimate, multiply_add(s, 2, negated(y), estimate, x), inverse);
}

static Operand square_root(AgxSelector *s, Operand x, u32 flags) {
    Operand inverse = function(s, AGX_RSQRT_SPECIAL, x), estimate = multiply(s, 2, x, inverse, flags);
    if (flags & FLAG_APPROXIMATE) return estimate;
    Operand residual = multiply_add(s, 2, negated(estimate), estimate, x);
    return corrected(s, estimate, residual, multiply(s, 2, inverse, real(0.5F), FLAG_NO_SIGNED_ZERO));
}

/* The GPU takes quarter turns, from 0 up to 4. */
static Operand sine(AgxSelector *s, Operand x, float phase) {
    Operand turns = multiply_add(s, 2, x, real((float)(0.5 / M_PI)), real(phase));
    Operand fraction = add(s, 2, turns, negated(function(s, AGX_FLOOR, turns)));
    Operand quarters = multiply(s, 2, fraction, real(4), FLAG_NO_SIGNED_ZERO);
    /* Just below zero, the fraction rounds up to 1. */
    quarters = agx_choose(s, (Test){true, AGX_FGTE, quarters, real(4)}, 2, real(0), quarters);
    Operand folded = function(s, AGX_SIN_PT_1, quarters);
    return multiply(s, 2, folded, function(s, AGX_SIN_PT_2, folded), FLAG_NO_SIGNED_ZERO);
}

/* `min(max(x, 0), 1)` is a modifier of the result. */
static Operand least_or_most(AgxSelector *s, const Inst *inst, u32 width) {
    const Inst *inner = inst_of(s, inst->args[0]);
    if (inst->op == OP_MINNUM && width == 2 && is_constant(low_of(s, inst->args[1]), real(1).value) &&
        inner->op == OP_MAXNUM && ir_is_const_bits(s->fn, inner->args[1], 0)) {
        Operand x = agx_float_of(s, inner->args[0]);
        return define(s, 2, (AgxInst){.op = AGX_FADD32, .saturates = true, .operands = {{0}, x, real(0)}});
    }
    Operand x = low_of(s, inst->args[0]), y = low_of(s, inst->args[1]);
    return agx_choose(s, (Test){true, inst->op == OP_MINNUM ? AGX_FLTN : AGX_FGTN, x, y}, width, x, y);
}

static Operand select_real(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    u32 width = width_of(s, ref);
    Operand x = agx_float_of(s, inst->args[0]), y = agx_float_of(s, inst->args[1]), bits = low_of(s, inst->args[0]);
    switch (inst->op) {
    case OP_FADD:
    case OP_FSUB: return select_sum(s, inst, width);
    case OP_FMUL: return multiply(s, width, x, y, inst->flags);
    case OP_FMA: return multiply_add(s, width, x, y, agx_float_of(s, inst->args[2]));
    case OP_FDIV: return divide(s, inst);
    case OP_SQRT: return square_root(s, x, inst->flags);
    case OP_MINNUM:
    case OP_MAXNUM: return least_or_most(s, inst, width);
    case OP_FNEG: return bitop(s, AGX_TABLE_XOR, width, bits, minus_zero(width));
    case OP_FABS: return bitop(s, AGX_TABLE_A & ~AGX_TABLE_B, width, bits, minus_zero(width));
    case OP_ROUND: return compute(s, AGX_FLOOR + MIN(inst->rounding, ROUND_RINT), width, x, NO_OPERAND, NO_OPERAND);
    case OP_MATH1:
        if (inst->math <= MATH_COS) return sine(s, x, inst->math == MATH_COS ? 0.25F : 0);
        return function(s, inst->math == MATH_EXP2 ? AGX_EXP2 : AGX_LOG2, x);
    case OP_FPEXT:
    case OP_FPTRUNC: return compute(s, AGX_FADD32, width, x, minus_zero(2), NO_OPERAND);
    case OP_FPTOUI: return agx_convert(s, AGX_F_TO_U32, bits);
    case OP_FPTOSI: return agx_convert(s, AGX_F_TO_S32, bits);
    case OP_UITOFP: return agx_convert(s, AGX_U32_TO_F, bits);
    case OP_SITOFP: return agx_convert(s, AGX_S32_TO_F, bits);
    default: job_refuse(s->shader->job, inst);
    }
}

Value agx_select_float(AgxSelector *s, Ref ref) { return narrow(select_real(s, ref)); }
