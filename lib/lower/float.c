/* Float operations from integer bits, from compares, in a wider type, or by the C library and libgcc. */
#include "lower/lowering.h"

#include <stdio.h>

FloatFormat lower_float_format(const Lowering *l, Type type) {
    switch (element_in(l, type)) {
    case TYPE_F16: return (FloatFormat){10, 10, 15, "hf"};
    case TYPE_F32: return (FloatFormat){23, 23, 127, "sf"};
    case TYPE_F64: return (FloatFormat){52, 52, 1023, "df"};
    case TYPE_F80: return (FloatFormat){63, 64, 16383, "xf"};
    default: return (FloatFormat){112, 112, 16383, "tf"};
    }
}

/* The bits of a power of two, in any type that has room for them. x86_fp80 stores its leading one. */
static Ref power_bits(Lowering *l, Type type, FloatFormat format, i32 exponent) {
    u64 biased = (u64)(MIN(exponent, format.bias + 1) + format.bias),
        stored_one = format.exponent_at - format.fraction_bits;
    return lower_const_shifted(l, type, biased << stored_one | stored_one, format.fraction_bits);
}

Ref lower_power_of_two(Lowering *l, Type type, i32 exponent) {
    return power_bits(l, type, lower_float_format(l, type), exponent);
}

static Ref without_sign(Lowering *l, Ref bits) {
    return binary(l, OP_AND, bits, lower_const_ones(l, type_of(l, bits), 0, bits_of(l, bits) - 1));
}

static Ref change_sign(Lowering *l, const Inst *inst) {
    Ref bits = as_integer(l, inst->args[0]), sign = sign_bit(l, type_of(l, bits));
    bits = inst->op == OP_FNEG ? binary(l, OP_XOR, bits, sign) : without_sign(l, bits);
    if (inst->op == OP_COPYSIGN) bits = binary(l, OP_OR, bits, binary(l, OP_AND, as_integer(l, inst->args[1]), sign));
    return cast(l, OP_BITCAST, bits, inst->type);
}

static Ref min_or_max(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0], y = inst->args[1];
    bool least = inst->op == OP_MINNUM || inst->op == OP_MINIMUM, may_be_nan = !(inst->flags & FLAG_NO_NAN);
    Ref result = choose(l, fcmp(l, least ? FCMP_OLT : FCMP_OGT, x, y), x, y);
    if (inst->op == OP_MINNUM || inst->op == OP_MAXNUM)
        return may_be_nan ? choose(l, fcmp(l, FCMP_UNO, y, y), x, result) : result;
    if (!(inst->flags & FLAG_NO_SIGNED_ZERO)) { /* equal values differ at most in the sign of a zero */
        Ref x_bits = as_integer(l, x), merged = binary(l, least ? OP_OR : OP_AND, x_bits, as_integer(l, y));
        merged = cast(l, OP_BITCAST, merged, inst->type);
        result = choose(l, fcmp(l, FCMP_OEQ, x, y), merged, result);
    }
    if (!may_be_nan) return result;
    Ref nan = binary(l, OP_FADD, x, y);
    return choose(l, fcmp(l, FCMP_UNO, x, y), nan, result);
}

/* By magnitude, the classes lie in this order. */
enum { RANK_ZERO, RANK_SUBNORMAL, RANK_NORMAL, RANK_INFINITE, RANK_SIGNALING, RANK_QUIET, RANK_COUNT };

/* Whether a magnitude is in the class of `rank` or a later one. */
static Ref reaches_rank(Lowering *l, Ref magnitude, FloatFormat format, u32 rank) {
    Type type = type_of(l, magnitude);
    if (rank == RANK_ZERO || rank == RANK_COUNT) return ir_const(l->fn, integers_like(l, type, 1), rank == RANK_ZERO);
    if (rank == RANK_SUBNORMAL) return icmp_const(l, ICMP_NE, magnitude, 0);
    if (rank == RANK_NORMAL) return icmp(l, ICMP_SGE, magnitude, lower_const_shifted(l, type, 1, format.exponent_at));
    Ref bound = lower_const_ones(l, type, format.fraction_bits - (rank == RANK_QUIET), bits_in(l, type) - 1);
    return icmp(l, rank == RANK_SIGNALING ? ICMP_SGT : ICMP_SGE, magnitude, bound);
}

static Ref has_rank_in(Lowering *l, Ref magnitude, FloatFormat format, u32 ranks) {
    Ref result = reaches_rank(l, magnitude, format, RANK_COUNT);
    for (u32 rank = 0; rank < RANK_COUNT; rank++) /* the answer flips at each edge of the set */
        if ((ranks ^ ranks << 1) >> rank & 1)
            result = binary(l, OP_XOR, result, reaches_rank(l, magnitude, format, rank));
    return result;
}

/* LLVM's mask has the two NaNs, then the negative classes from infinity to zero, then the positive ones back up. */
static Ref test_class(Lowering *l, const Inst *inst) {
    u32 nans = (inst->index & 3) << RANK_SIGNALING, positive = (inst->index >> 6 & 15) | nans, negative = nans;
    for (u32 rank = RANK_ZERO; rank <= RANK_INFINITE; rank++) negative |= (inst->index >> (5 - rank) & 1) << rank;
    FloatFormat format = lower_float_format(l, type_of(l, inst->args[0]));
    Ref bits = as_integer(l, inst->args[0]), magnitude = without_sign(l, bits);
    Ref if_positive = has_rank_in(l, magnitude, format, positive);
    if (positive == negative) return if_positive;
    Ref if_negative = has_rank_in(l, magnitude, format, negative);
    return choose(l, icmp_const(l, ICMP_SLT, bits, 0), if_negative, if_positive);
}

static Ref round_to(Lowering *l, Rounding rounding, Ref x) {
    return lower_emit(l, (Inst){.op = OP_ROUND, .rounding = rounding, .type = type_of(l, x), .args = {x}});
}

static bool can_round(Lowering *l, Rounding rounding, Ref x) {
    return is_legal(l, (Inst){.op = OP_ROUND, .rounding = rounding, .type = type_of(l, x), .args = {x}});
}

/* Adding 2^fraction_bits leaves no room for a fraction; the other modes correct that result by one. */
static Ref round_by_adding(Lowering *l, Rounding rounding, Ref x) {
    Type type = type_of(l, x);
    Ref big = lower_power_of_two(l, type, (i32)lower_float_format(l, type).fraction_bits), size = unary(l, OP_FABS, x);
    Ref whole = binary(l, OP_FSUB, binary(l, OP_FADD, size, big), big), exact = size;
    if (rounding == ROUND_FLOOR || rounding == ROUND_CEIL) whole = binary(l, OP_COPYSIGN, whole, exact = x);
    if (rounding <= ROUND_TRUNC) {
        bool up = rounding == ROUND_CEIL;
        Ref stepped = binary(l, up ? OP_FADD : OP_FSUB, whole, lower_power_of_two(l, type, 0));
        whole = choose(l, fcmp(l, up ? FCMP_OLT : FCMP_OGT, whole, exact), stepped, whole);
    }
    whole = binary(l, OP_COPYSIGN, whole, x);
    return choose(l, fcmp(l, FCMP_OLT, size, big), whole, x);
}

static Ref round_inline(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    Type element = element_in(l, inst->type);
    if ((element != TYPE_F32 && element != TYPE_F64) || !is_legal_on(l, OP_FADD, x, x)) return 0;
    bool avoids_calls = l->legality->freestanding || is_vector(l, inst->type);
    if (inst->rounding == ROUND_AWAY && (avoids_calls || can_round(l, ROUND_TRUNC, x))) {
        Ref almost_half = ir_const(l->fn, inst->type, ir_const_bits(l->fn, lower_power_of_two(l, inst->type, -1)) - 1);
        return round_to(l, ROUND_TRUNC, binary(l, OP_FADD, x, binary(l, OP_COPYSIGN, almost_half, x)));
    }
    /* The other modes would be wrong while the program has changed the rounding direction, which a GPU's cannot. */
    bool is_exact = inst->rounding <= ROUND_RINT || l->legality->freestanding;
    return avoids_calls && is_exact ? round_by_adding(l, inst->rounding, x) : 0;
}

static const char *libm_stem(const Inst *inst) {
    switch (inst->op) {
    case OP_FREM: return "fmod";
    case OP_ROUND: return rounding_name(inst->rounding);
    case OP_MATH1:
    case OP_MATH2: return math_name(inst->math);
    default: return op_name(inst->op);
    }
}

static const char *libm_suffix(Lowering *l, Type type) {
    if (type == TYPE_F32) return "f";
    if (type == TYPE_F64) return "";
    if (type == l->legality->long_double) return "l";
    if (type != TYPE_F128) lower_refuse(l);
    return "f128";
}

static Ref call_library(Lowering *l, const Inst *inst) {
    char name[24];
    if (inst->op <= OP_FDIV) {
        if (inst->type == TYPE_F80) return 0;
        (void)snprintf(name, sizeof name, "__%s%s3", op_name(inst->op) + 1, lower_float_format(l, inst->type).mode);
    } else {
        (void)snprintf(name, sizeof name, "%s%s", libm_stem(inst), libm_suffix(l, inst->type));
    }
    Ref arguments[] = {inst->args[0], inst->args[1], inst->args[2]};
    return lower_call_runtime(l, name, inst->type, (Refs){arguments, op_infos[inst->op].operands}, PURE_ROUTINE);
}

static bool changes_only_sign(Op op) { return op == OP_FNEG || op == OP_FABS || op == OP_COPYSIGN; }

/* A float has more than twice the precision of a half, so rounding twice is harmless. A fused sum needs a double. */
Ref widen_half(Lowering *l, const Inst *inst) {
    if (changes_only_sign(inst->op)) return change_sign(l, inst);
    if (inst->op == OP_IS_CLASS) return test_class(l, inst);
    Type wide = type_with_element(l->types, type_of(l, inst->args[0]), inst->op == OP_FMA ? TYPE_F64 : TYPE_F32);
    Inst widened = *inst;
    for (u32 i = 0; i < op_infos[inst->op].operands; i++) widened.args[i] = cast(l, OP_FPEXT, inst->args[i], wide);
    if (inst->op == OP_FCMP) return lower_emit(l, widened);
    widened.type = wide;
    Ref result = inst->op == OP_FMA
                     ? binary(l, OP_FADD, binary(l, OP_FMUL, widened.args[0], widened.args[1]), widened.args[2])
                     : lower_emit(l, widened);
    return cast(l, OP_FPTRUNC, result, inst->type);
}

Ref expand_float(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    if (changes_only_sign(op)) return change_sign(l, inst);
    if (op == OP_IS_CLASS) return test_class(l, inst);
    if (element_in(l, inst->type) == TYPE_F16) return widen_half(l, inst);
    if (op >= OP_MINNUM && op <= OP_MAXIMUM) return min_or_max(l, inst);
    Ref rounded = op == OP_ROUND ? round_inline(l, inst) : 0;
    return rounded || is_vector(l, inst->type) ? rounded : call_library(l, inst);
}
