/* Evaluates instructions on constants: lanes of up to 64 bits, and among floats only `float` and `double`.
 *
 * A broken promise such as `nsw` is ignored, since any value may stand for poison. What would trap is left alone, and
 * so is whatever gives a NaN or needs the math library, because there hosts differ. */
#include "opt/fold.h"

#include <math.h>

enum { MAX_FOLDED_LANES = 64 };

/* One lane of the operands. */
typedef struct Lane {
    u64 x, y, z;
    u32 bits;        /* of the last operand */
    u32 result_bits; /* these differ for casts and tests */
} Lane;

static u64 high_product(u64 x, u64 y, u32 bits, bool is_signed) {
    u64 x0 = (u32)x, x1 = x >> 32, y0 = (u32)y, y1 = y >> 32;
    u64 middle = x1 * y0 + (x0 * y0 >> 32), high = x1 * y1 + (middle >> 32) + ((x0 * y1 + (u32)middle) >> 32);
    if (bits < 64) high = high << (64 - bits) | x * y >> bits;
    if (is_signed) high -= (x >> (bits - 1) ? y : 0) + (y >> (bits - 1) ? x : 0);
    return high & low_mask(bits);
}

bool fold_overflows(Op test, u64 x, u64 y, u32 bits) {
    u64 mask = low_mask(bits), sign = (u64)1 << (bits - 1);
    switch (test) {
    case OP_UADD_OVERFLOWS: return ((x + y) & mask) < x;
    case OP_SADD_OVERFLOWS: return ~(x ^ y) & (x ^ (x + y)) & sign;
    case OP_USUB_OVERFLOWS: return x < y;
    case OP_SSUB_OVERFLOWS: return (x ^ y) & (x ^ (x - y)) & sign;
    case OP_UMUL_OVERFLOWS: return high_product(x, y, bits, false) != 0;
    default: return high_product(x, y, bits, true) != (x * y & sign ? mask : 0);
    }
}

bool fold_compare(Predicate predicate, u64 x, u64 y, u32 bits) {
    u64 bias = icmp_is_signed(predicate) ? (u64)1 << (bits - 1) : 0;
    return predicate & (x == y ? IF_EQUAL : (x ^ bias) < (y ^ bias) ? IF_LESS : IF_GREATER);
}

static u64 reverse_groups(u64 x, u32 bits, u32 group) {
    u64 reversed = 0;
    for (u32 at = 0; at < bits; at += group) reversed = reversed << group | (x >> at & low_mask(group));
    return reversed;
}

static u64 funnel_left(u64 high, u64 low, u32 count, u32 bits) {
    return count == 0 ? high : count == bits ? low : high << count | low >> (bits - count);
}

static bool divide(Op op, Lane lane, u64 *result) {
    i64 x = sign_extend(lane.x, lane.bits), y = sign_extend(lane.y, lane.bits);
    if (!y) return false;
    if (op == OP_UDIV || op == OP_UREM) return *result = op == OP_UDIV ? lane.x / lane.y : lane.x % lane.y, true;
    if (y == -1 && lane.x == (u64)1 << (lane.bits - 1)) return false;
    return *result = (u64)(op == OP_SDIV ? x / y : x % y), true;
}

static bool evaluate_integers(const Inst *inst, Lane lane, u64 *result) {
    u64 x = lane.x, y = lane.y, r;
    u32 bits = lane.bits;
    i64 signed_x = sign_extend(x, bits), signed_y = sign_extend(y, bits);
    u64 limit_like_x = low_mask(bits - 1) + (signed_x < 0);
    switch (inst->op) {
    case OP_ADD:
    case OP_PTRADD: r = x + y; break;
    case OP_SUB: r = x - y; break;
    case OP_MUL: r = x * y; break;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return divide(inst->op, lane, result);
    case OP_AND: r = x & y; break;
    case OP_OR: r = x | y; break;
    case OP_XOR: r = x ^ y; break;
    case OP_SHL: r = y < bits ? x << y : 0; break;
    case OP_LSHR: r = y < bits ? x >> y : 0; break;
    case OP_ASHR: r = y < bits ? (u64)(signed_x >> y) : 0; break;
    case OP_UMULH:
    case OP_SMULH: r = high_product(x, y, bits, inst->op == OP_SMULH); break;
    case OP_UMIN: r = MIN(x, y); break;
    case OP_UMAX: r = MAX(x, y); break;
    case OP_SMIN: r = signed_x < signed_y ? x : y; break;
    case OP_SMAX: r = signed_x > signed_y ? x : y; break;
    case OP_UADD_SAT: r = fold_overflows(OP_UADD_OVERFLOWS, x, y, bits) ? ~(u64)0 : x + y; break;
    case OP_SADD_SAT: r = fold_overflows(OP_SADD_OVERFLOWS, x, y, bits) ? limit_like_x : x + y; break;
    case OP_USUB_SAT: r = x < y ? 0 : x - y; break;
    case OP_SSUB_SAT: r = fold_overflows(OP_SSUB_OVERFLOWS, x, y, bits) ? limit_like_x : x - y; break;
    case OP_UADD_OVERFLOWS:
    case OP_SADD_OVERFLOWS:
    case OP_USUB_OVERFLOWS:
    case OP_SSUB_OVERFLOWS:
    case OP_UMUL_OVERFLOWS:
    case OP_SMUL_OVERFLOWS: r = fold_overflows(inst->op, x, y, bits); break;
    case OP_FSHL: r = funnel_left(x, y, (u32)(lane.z % bits), bits); break;
    case OP_FSHR: r = funnel_left(x, y, bits - (u32)(lane.z % bits), bits); break;
    case OP_ABS: r = signed_x < 0 ? -x : x; break;
    case OP_CTPOP: r = count_ones(x); break;
    case OP_CTLZ: r = x ? bits - 1 - log2_floor(x) : bits; break;
    case OP_CTTZ: r = x ? trailing_zeros(x) : bits; break;
    case OP_BSWAP: r = reverse_groups(x, bits, 8); break;
    case OP_BITREVERSE: r = reverse_groups(x, bits, 1); break;
    case OP_ICMP: r = fold_compare(inst->predicate, x, y, bits); break;
    case OP_SEXT: r = (u64)signed_x; break;
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_PTRTOINT:
    case OP_INTTOPTR: r = x; break;
    default: return false;
    }
    return *result = r, true;
}

static double to_double(u64 word, u32 bits) {
    union {
        u32 word;
        float value;
    } narrow = {(u32)word};
    union {
        u64 word;
        double value;
    } wide = {word};
    return bits == 32 ? narrow.value : wide.value;
}

/* A float's sum, product, quotient or root is right when it is done as a double and rounded again. */
static bool from_double(double value, u32 bits, u64 *result) {
    union {
        float value;
        u32 word;
    } narrow = {(float)value};
    union {
        double value;
        u64 word;
    } wide = {value};
    return *result = bits == 32 ? narrow.word : wide.word, !isnan(value);
}

static double round_whole(Rounding rounding, double x) {
    switch (rounding) {
    case ROUND_FLOOR: return floor(x);
    case ROUND_CEIL: return ceil(x);
    case ROUND_TRUNC: return trunc(x);
    case ROUND_AWAY: return round(x);
    default: return nearbyint(x);
    }
}

/* Saturating, which also serves where going out of range gives poison. */
static u64 to_integer(double x, u32 bits, bool is_signed) {
    double limit = ldexp(1, (int)bits - is_signed);
    if (isnan(x)) return 0;
    if (x >= limit) return low_mask(bits - is_signed);
    if (is_signed) return x <= -limit ? ~low_mask(bits - 1) : (u64)(i64)x;
    return x <= 0 ? 0 : (u64)x;
}

static bool from_integer(Op op, Lane lane, u64 *result) {
    i64 value = sign_extend(lane.x, lane.bits);
    if (lane.result_bits == 32) return from_double(op == OP_SITOFP ? (float)value : (float)lane.x, 32, result);
    return lane.result_bits == 64 && from_double(op == OP_SITOFP ? (double)value : (double)lane.x, 64, result);
}

static bool evaluate_floats(const Inst *inst, Lane lane, u64 *result) {
    u64 sign = (u64)1 << (lane.bits - 1);
    if (inst->op == OP_FNEG) return *result = lane.x ^ sign, true;
    if (inst->op == OP_FABS) return *result = lane.x & ~sign, true;
    if (inst->op == OP_COPYSIGN) return *result = (lane.x & ~sign) | (lane.y & sign), true;
    if (lane.bits < 32) return false;
    double x = to_double(lane.x, lane.bits), y = to_double(lane.y, lane.bits), z = to_double(lane.z, lane.bits), r;
    switch (inst->op) {
    case OP_FADD: r = x + y; break;
    case OP_FSUB: r = x - y; break;
    case OP_FMUL: r = x * y; break;
    case OP_FDIV: r = x / y; break;
    case OP_FREM: r = fmod(x, y); break;
    case OP_FMA: r = lane.bits == 32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z); break;
    case OP_SQRT: r = sqrt(x); break;
    case OP_ROUND: r = round_whole(inst->rounding, x); break;
    case OP_MINNUM:
    case OP_MINIMUM: r = x < y || (x == y && signbit(x)) || isnan(x) ? x : y; break;
    case OP_MAXNUM:
    case OP_MAXIMUM: r = x > y || (x == y && !signbit(x)) || isnan(x) ? x : y; break;
    case OP_FPEXT:
    case OP_FPTRUNC: r = x; break;
    case OP_FCMP:
        *result = (inst->predicate & (x == y ? IF_EQUAL : x < y ? IF_LESS : x > y ? IF_GREATER : IF_UNORDERED)) != 0;
        return true;
    case OP_FPTOUI:
    case OP_FPTOUI_SAT: return *result = to_integer(x, lane.result_bits, false), true;
    case OP_FPTOSI:
    case OP_FPTOSI_SAT: return *result = to_integer(x, lane.result_bits, true), true;
    default: return false;
    }
    return lane.result_bits >= 32 && from_double(r, lane.result_bits, result);
}

static bool evaluate(const Inst *inst, TypeKind operand_kind, Lane lane, u64 *result) {
    if (inst->op == OP_SELECT) return *result = lane.x ? lane.y : lane.z, true;
    if (inst->op == OP_SITOFP || inst->op == OP_UITOFP) return from_integer(inst->op, lane, result);
    return operand_kind == KIND_FLOAT ? evaluate_floats(inst, lane, result) : evaluate_integers(inst, lane, result);
}

static u64 lane_of(const Function *fn, Ref ref, u32 lane) { return ref ? ir_const_word(fn, ref, lane, 0) : 0; }

/* On a big-endian target, lane 0 holds the top bits of the whole. */
static void regroup_bits(const Function *fn, Ref source, const TypeInfo *to, u64 *words) {
    const TypeInfo *from = ir_info_of(fn, source);
    bool is_big = fn->module->types.layout.big_endian;
    for (u32 bit = 0; bit < to->bits * to->count; bit++) {
        u32 old = bit / from->bits, new = bit / to->bits;
        u64 value = lane_of(fn, source, is_big ? (u32)from->count - 1 - old : old) >> bit % from->bits & 1;
        words[is_big ? to->count - 1 - new : new] |= value << bit % to->bits;
    }
}

/* The instructions whose lanes do not correspond one to one. */
static void rearrange(const Function *fn, const Inst *inst, const TypeInfo *info, u64 *words) {
    u64 source_lanes = ir_info_of(fn, inst->args[0])->count;
    for (u32 i = 0; i < info->count; i++) {
        if (inst->op == OP_INSERT_LANE) {
            words[i] =
                lane_of(fn, inst->args[2], 0) == i ? lane_of(fn, inst->args[1], 0) : lane_of(fn, inst->args[0], i);
            continue;
        }
        u64 lane = inst->op == OP_SHUFFLE ? ir_words(fn, inst).items[i] : lane_of(fn, inst->args[1], 0);
        if (lane >= source_lanes * (inst->op == OP_SHUFFLE ? 2 : 1)) lane = 0;
        words[i] = lane_of(fn, inst->args[lane / source_lanes], (u32)(lane % source_lanes));
    }
}

/* Wider integers, as far as their one-word constants go: enough for what C's `__int128` casts leave behind. */
static Ref fold_wide(Function *fn, const Inst *inst) {
    Ref x = inst->args[0], y = inst->args[1];
    if (ir_info_of(fn, x)->kind != KIND_INT) return 0;
    u64 low = ir_const_word(fn, x, 0, 0);
    if (inst->op == OP_TRUNC && ir_info(fn, inst->type)->bits <= 64) return ir_const(fn, inst->type, low);
    if (!ir_is_const(fn, x)) return 0;
    if (inst->op == OP_SEXT && ir_bits(fn, x) <= 64) return ir_const_signed(fn, inst->type, ir_const_value(fn, x));
    if (inst->op == OP_ZEXT || inst->op == OP_SEXT || inst->op == OP_TRUNC) return ir_const(fn, inst->type, low);
    if (inst->op != OP_ICMP || !ir_is_const(fn, y)) return 0;
    return ir_const(fn, TYPE_I1, fold_compare(inst->predicate & ~IS_SIGNED, low, ir_const_bits(fn, y), 64));
}

Ref fold_constants(Function *fn, const Inst *inst) {
    u32 count = op_infos[inst->op].operands;
    if (!count || count == MANY) return 0;
    bool is_uniform = true;
    for (u32 i = 0; i < count; i++) {
        if (ir_op(fn, inst->args[i]) != OP_CONST && ir_op(fn, inst->args[i]) != OP_WIDE) return 0;
        is_uniform &= ir_is_const(fn, inst->args[i]);
    }
    const TypeInfo *info = ir_info(fn, inst->type), *from = ir_info_of(fn, inst->args[count - 1]);
    const TypeInfo *first = ir_info_of(fn, inst->args[0]);
    if (inst->op == OP_EXTRACT) return ir_const(fn, inst->type, 0);
    if (inst->op == OP_SPLAT && is_uniform) return ir_const(fn, inst->type, ir_const_bits(fn, inst->args[0]));
    if (type_is_aggregate(info) || (inst->op >= OP_REDUCE && inst->op <= OP_DEINTERLEAVE)) return 0;
    if (info->bits > 64 || first->bits > 64) return fold_wide(fn, inst);

    u64 words[MAX_FOLDED_LANES];
    bool moves_lanes =
        inst->op == OP_SHUFFLE || inst->op == OP_INSERT_LANE || inst->op == OP_EXTRACT_LANE || inst->op == OP_BITCAST;
    u32 lanes = is_uniform && !moves_lanes ? 1 : (u32)info->count;
    if (lanes > MAX_FOLDED_LANES || ((info->scalable || first->scalable) && (moves_lanes || !is_uniform))) return 0;
    memset(words, 0, lanes * sizeof *words);
    if (moves_lanes) {
        if (inst->op == OP_BITCAST)
            regroup_bits(fn, inst->args[0], info, words);
        else
            rearrange(fn, inst, info, words);
        return ir_const_words(fn, inst->type, words);
    }
    for (u32 i = 0; i < lanes; i++) {
        Lane lane = {lane_of(fn, inst->args[0], i), lane_of(fn, inst->args[1], i), lane_of(fn, inst->args[2], i),
                     from->bits, info->bits};
        if (!evaluate(inst, from->lane_kind, lane, &words[i])) return 0;
        words[i] &= low_mask(info->bits);
    }
    return is_uniform ? ir_const(fn, inst->type, words[0]) : ir_const_words(fn, inst->type, words);
}
