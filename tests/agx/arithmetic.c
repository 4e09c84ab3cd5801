#include "agx/arithmetic.h"

#include <float.h>
#include <math.h>

__extension__ typedef _Float16 Half;
__extension__ typedef unsigned __int128 Wide;

enum { GARBAGE = 0x5eed5eed };

typedef union Bits {
    float single;
    Half half;
    u32 word;
    u16 low;
} Bits;

static float flushed(float x) { return fabsf(x) < FLT_MIN ? copysignf(0, x) : x; }

static float real_at(const AgxInst *inst, const u64 *sources, u32 at) {
    Operand operand = inst->operands[at];
    Bits bits = {.word = (u32)sources[at]};
    float x = operand.kind == OPERAND_IMMEDIATE ? agx_minifloat_value(operand.value)
              : operand.width == 1              ? (float)bits.half
                                                : flushed(bits.single);
    if (operand.modifiers & MODIFY_ABS) x = fabsf(x);
    return operand.modifiers & MODIFY_NEGATE ? -x : x;
}

static u32 real_result(const AgxInst *inst, float x) {
    bool is_half = inst->operands[AT_RESULT].width == 1;
    if (inst->saturates) x = x > 0 ? fminf(x, 1) : 0;
    if (isnan(x)) return is_half ? 0x7e00 : 0x7fc00000;
    return is_half ? (Bits){.half = (Half)x}.low : (Bits){.single = flushed(x)}.word;
}

static i64 signed_at(const AgxInst *inst, const u64 *sources, u32 at) {
    Operand operand = inst->operands[at];
    return operand.kind == OPERAND_IMMEDIATE ? operand.value : sign_extend(sources[at], 16U * operand.width);
}

static bool float_condition(u32 condition, float a, float b) {
    switch (condition) {
    case AGX_FEQ: return a == b;
    case AGX_FLT: return a < b;
    case AGX_FGT: return a > b;
    case AGX_FGTE: return a >= b;
    case AGX_FLTE: return a <= b;
    default: return (condition == AGX_FLTN ? a < b : a > b) || (isnan(b) && !isnan(a));
    }
}

bool agx_condition_holds(const AgxInst *inst, const u64 *sources) {
    u32 condition = inst->variant & ~AGX_NEGATED;
    bool is_negated = inst->variant & AGX_NEGATED;
    if (inst->op == AGX_FCMPSEL || inst->op == AGX_FCMP_BALLOT || inst->op == AGX_IF_FCMP ||
        inst->op == AGX_ELSE_FCMP || inst->op == AGX_WHILE_FCMP)
        return float_condition(condition, real_at(inst, sources, AT_A), real_at(inst, sources, AT_B)) != is_negated;
    i64 a = condition & AGX_SEQ ? signed_at(inst, sources, AT_A) : (i64)sources[AT_A];
    i64 b = condition & AGX_SEQ ? signed_at(inst, sources, AT_B) : (i64)sources[AT_B];
    condition &= ~AGX_SEQ;
    return (condition == AGX_UEQ ? a == b : condition == AGX_ULT ? a < b : a > b) != is_negated;
}

static u64 sum(const AgxInst *inst, const u64 *sources) {
    u64 terms[AGX_OPERANDS];
    bool is_signed = false, multiplies = inst->op >= AGX_IMADD;
    for (u32 at = AT_A; at <= AT_C; at++) {
        bool extends = inst->operands[at].modifiers & MODIFY_SIGNED;
        terms[at] = extends ? (u64)signed_at(inst, sources, at) : sources[at];
        is_signed |= extends;
    }
    u64 first = multiplies ? terms[AT_A] * terms[AT_B] : terms[AT_A];
    u64 second = inst->amount > AGX_MAX_ADD_SHIFT ? 0 : terms[multiplies ? AT_C : AT_B] << inst->amount;
    u64 result = inst->op == AGX_ISUB || inst->op == AGX_IMSUB ? first - second : first + second;
    u32 bits = 16U * inst->operands[AT_RESULT].width;
    if (!inst->saturates || inst->amount || bits == 64) return result;
    i64 most = (i64)low_mask(bits - is_signed), least = is_signed ? -most - 1 : 0;
    return (u64)MAX(least, MIN((i64)result, most));
}

static u64 merged(u64 into, Wide from, Wide mask) { return (u64)((into & ~mask) | (from & mask)); }

static u64 bit_field(const AgxInst *inst, const u64 *sources) {
    bool is_arithmetic = inst->op >= AGX_ASR;
    u64 a = sources[AT_A];
    Wide b = sources[AT_B], mask = low_mask(inst->amount ? inst->amount : 32);
    u32 k = sources[is_arithmetic ? AT_B : AT_C] & 127;
    switch (inst->op) {
    case AGX_BFI: return merged(a, b << k, mask << k);
    case AGX_BFEIL: return merged(a, b >> k, mask);
    case AGX_EXTR: return (u64)((b << 32 | a) >> k & mask);
    case AGX_SHLHI: return merged(a, b << k >> 32, mask << (k > 32 ? k - 32 : 0));
    case AGX_SHRHI: return merged(a, b << 32 >> k, mask << 32 >> MIN(k, 32U));
    case AGX_ASR: return (u64)(signed_at(inst, sources, AT_A) >> MIN(k, 63U));
    default: return (u64)(signed_at(inst, sources, AT_A) * ((i64)1 << 32) >> MIN(k, 63U));
    }
}

static u64 bitwise(const AgxInst *inst, u32 a, u32 b) {
    u32 result = 0, table = inst->variant;
    switch (inst->op) {
    case AGX_POPCOUNT: return count_ones(a);
    case AGX_FFS: return a ? log2_floor(a) : UINT32_MAX;
    case AGX_BITREV:
        for (u32 bit = 0; bit < 32; bit++) result |= (a >> bit & 1) << (31 - bit);
        return result;
    default:
        if (table == 3 || table == 12) return GARBAGE;
        return (table & 1 ? ~a & ~b : 0) | (table & 2 ? a & ~b : 0) | (table & 4 ? ~a & b : 0) |
               (table & 8 ? a & b : 0);
    }
}

/* Rounds up or down, by a hash of the value: an error of up to one last place. */
static float estimate(double exact) {
    float nearest = (float)exact;
    if (!isfinite(nearest) || nearest == exact || (Bits){.single = nearest}.word * 0x9e3779b1U >> 31) return nearest;
    return nextafterf(nearest, exact > nearest ? INFINITY : -INFINITY);
}

static float function(AgxOp op, float x) {
    switch (op) {
    case AGX_FLOOR: return floorf(x);
    case AGX_CEIL: return ceilf(x);
    case AGX_TRUNC: return truncf(x);
    case AGX_RINT: return rintf(x);
    case AGX_RCP: return estimate(1.0 / x);
    case AGX_RSQRT: return estimate(1 / sqrt(x));
    case AGX_RSQRT_SPECIAL: return x == 0 || x == INFINITY ? 1 : estimate(1 / sqrt(x));
    case AGX_SIN_PT_1: return x < 0 || x >= 4 ? NAN : x <= 1 ? x : x <= 3 ? 2 - x : x - 4;
    case AGX_SIN_PT_2: return estimate(x == 0 ? M_PI_2 : sin(x * M_PI_2) / x);
    case AGX_LOG2: return estimate(log2(x));
    default: return estimate(exp2(x));
    }
}

static u32 multiply_add(const AgxInst *inst, const u64 *sources) {
    u32 form = (inst->op - AGX_FADD32) % 3;
    float a = real_at(inst, sources, AT_A), b = real_at(inst, sources, AT_B);
    float c = form == 0 ? b : form == 1 ? 0 : real_at(inst, sources, AT_C);
    if (form == 0) b = 1;
    return real_result(inst, inst->op >= AGX_FADD16 ? (float)(Half)((long double)a * b + c) : fmaf(a, b, c));
}

static u32 convert(const AgxInst *inst, const u64 *sources) {
    if (inst->variant >= AGX_U32_TO_F && inst->amount == AGX_TO_NEAREST)
        return real_result(inst, inst->variant == AGX_U32_TO_F ? (float)(u32)sources[AT_A] : (float)(i32)sources[AT_A]);
    if (inst->variant < AGX_F_TO_U32 || inst->variant >= AGX_U32_TO_F || inst->amount != AGX_TOWARD_ZERO)
        return GARBAGE;
    Operand from = inst->operands[AT_A];
    /* Its source is no float field, so an immediate is not known to be a minifloat. */
    float x = from.kind == OPERAND_IMMEDIATE && from.value ? NAN : truncf(real_at(inst, sources, AT_A));
    bool fits = inst->variant == AGX_F_TO_U32 ? x >= 0 && x < 0x1p32F : x >= -0x1p31F && x < 0x1p31F;
    return fits ? (u32)(i64)x : GARBAGE;
}

u64 agx_compute(const AgxInst *inst, const u64 *sources) {
    if (inst->op <= AGX_IMSUB) return sum(inst, sources);
    if (inst->op <= AGX_ASRH) return bit_field(inst, sources);
    if (inst->op <= AGX_FFS) return bitwise(inst, (u32)sources[AT_A], (u32)sources[AT_B]);
    if (inst->op <= AGX_FMADD16) return multiply_add(inst, sources);
    if (inst->op <= AGX_EXP2) return real_result(inst, function(inst->op, real_at(inst, sources, AT_A)));
    if (inst->op == AGX_CONVERT) return convert(inst, sources);
    return sources[agx_condition_holds(inst, sources) ? AT_C : AT_D];
}
