/* Conversions between floats, and between floats and integers. Each rounds once. */
#include "lower/lowering.h"

#include <stdio.h>

static bool is_to_integer(Op op) { return op >= OP_FPTOUI && op <= OP_FPTOSI_SAT; }
static bool is_signed(Op op) { return op == OP_FPTOSI || op == OP_FPTOSI_SAT || op == OP_SITOFP; }
static Type real_type(const Lowering *l, const Inst *inst) {
    return is_to_integer(inst->op) ? type_of(l, inst->args[0]) : inst->type;
}
static Type integer_type(const Lowering *l, const Inst *inst) {
    return is_to_integer(inst->op) ? inst->type : type_of(l, inst->args[0]);
}
static Type singles_like(Lowering *l, Type shape) { return type_with_element(l->types, shape, TYPE_F32); }

/* Half is converted in line, because libgcc lacks the routines on some targets. */
static Ref half_to_single(Lowering *l, Ref half) {
    Type single = singles_like(l, type_of(l, half)), word = integers_like(l, single, 32);
    Ref bits = cast(l, OP_ZEXT, as_integer(l, half), word), size = binary_const(l, OP_AND, bits, 0x7fff);
    Ref shifted = binary_const(l, OP_SHL, size, 13), units = cast(l, OP_SITOFP, size, single);
    Ref subnormal = as_integer(l, binary(l, OP_FMUL, units, lower_power_of_two(l, single, -24)));
    Ref normal = binary_const(l, OP_ADD, shifted, (127 - 15) << 23),
        special = binary_const(l, OP_OR, shifted, 0x7f800000);
    Ref result = choose(l, icmp_const(l, ICMP_SLT, size, 0x0400), subnormal, normal);
    result = choose(l, icmp_const(l, ICMP_SGT, size, 0x7bff), special, result);
    Ref sign = binary_const(l, OP_SHL, binary(l, OP_XOR, bits, size), 16);
    return cast(l, OP_BITCAST, binary(l, OP_OR, result, sign), single);
}

/* From any format with a hidden leading one. */
static Ref round_to_half(Lowering *l, Ref x, Type half) {
    Type real = type_of(l, x);
    FloatFormat format = lower_float_format(l, real);
    u32 width = bits_in(l, real), dropped = format.fraction_bits - 10;
    Ref bits = as_integer(l, x);
    Type word = type_of(l, bits);
    Ref size = binary(l, OP_AND, bits, lower_const_ones(l, word, 0, width - 1));

    Ref grid = lower_power_of_two(l, real, (i32)format.fraction_bits - 24); /* its last place is the least half */
    Ref subnormal = as_integer(l, binary(l, OP_FADD, cast(l, OP_BITCAST, size, real), grid));
    Ref odd = binary_const(l, OP_AND, binary_const(l, OP_LSHR, size, dropped), 1);
    Ref normal = binary(l, OP_ADD, size, lower_const_ones(l, word, 0, dropped - 1));
    normal = binary_const(l, OP_LSHR, binary(l, OP_ADD, normal, odd), dropped);
    normal = binary_const(l, OP_SUB, normal, (i64)(format.bias - 15) << 10);

    Ref is_tiny = icmp(l, ICMP_SLT, size, lower_const_shifted(l, word, (u64)format.bias - 14, format.exponent_at));
    Ref is_huge = icmp(l, ICMP_SGE, size, lower_const_shifted(l, word, (u64)format.bias + 16, format.exponent_at));
    Ref is_nan = icmp(l, ICMP_SGT, size, lower_const_ones(l, word, format.exponent_at, width - 1));
    Ref result = choose(l, is_tiny, subnormal, normal);
    result = choose(l, is_huge, constant(l, word, 0x7c00), result);
    result = choose(l, is_nan, constant(l, word, 0x7e00), result);
    result = binary(l, OP_OR, result, binary_const(l, OP_LSHR, binary(l, OP_XOR, bits, size), width - 16));
    return cast(l, OP_BITCAST, cast(l, OP_TRUNC, result, integers_like(l, half, 16)), half);
}

static Ref call_conversion(Lowering *l, const char *name, Ref x, Type type) {
    return lower_call_runtime(l, name, type, (Refs){&x, 1}, PURE_ROUTINE);
}

static Ref between_floats(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    Type from = element_in(l, type_of(l, x)), to = element_in(l, inst->type);
    if (from == TYPE_F16 && to == TYPE_F32) return half_to_single(l, x);
    if (from == TYPE_F16) return cast(l, OP_FPEXT, cast(l, OP_FPEXT, x, singles_like(l, inst->type)), inst->type);
    if (to == TYPE_F16 && from != TYPE_F80) return round_to_half(l, x, inst->type);
    if (is_vector(l, inst->type)) return 0;
    if (to == TYPE_F16) return cast(l, OP_FPTRUNC, cast(l, OP_FPEXT, x, TYPE_F128), to);
    char name[24];
    (void)snprintf(name, sizeof name, "__%s%s%s2", inst->op == OP_FPEXT ? "extend" : "trunc",
                   lower_float_format(l, from).mode, lower_float_format(l, to).mode);
    return call_conversion(l, name, x, to);
}

static Ref saturate(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    Type real = type_of(l, x), type = inst->type;
    bool has_sign = is_signed(inst->op);
    u32 size_bits = bits_in(l, type) - has_sign;
    Ref result = cast(l, has_sign ? OP_FPTOSI : OP_FPTOUI, x, type),
        limit = lower_power_of_two(l, real, (i32)size_bits);
    Ref too_high = fcmp(l, FCMP_OGE, x, limit), zero = constant(l, type, 0);
    result = choose(l, too_high, lower_const_ones(l, type, 0, size_bits), result);
    if (!has_sign) return choose(l, fcmp(l, FCMP_OGT, x, ir_const(l->fn, real, 0)), result, zero);
    Ref too_low = fcmp(l, FCMP_OLE, x, unary(l, OP_FNEG, limit));
    result = choose(l, too_low, sign_bit(l, type), result);
    return choose(l, fcmp(l, FCMP_UNO, x, x), zero, result);
}

static Ref unsigned_from_signed(Lowering *l, Ref x, Type type) {
    Ref limit = lower_power_of_two(l, type_of(l, x), (i32)bits_in(l, type) - 1), small = cast(l, OP_FPTOSI, x, type);
    Ref large = cast(l, OP_FPTOSI, binary(l, OP_FSUB, x, limit), type);
    large = binary(l, OP_XOR, large, sign_bit(l, type));
    return choose(l, fcmp(l, FCMP_OLT, x, limit), small, large);
}

static Ref real_from_unsigned(Lowering *l, Ref x, Type real) {
    u32 bits = bits_of(l, x);
    Ref is_large = icmp_const(l, ICMP_SLT, x, 0);
    if (lower_float_format(l, real).fraction_bits + 1 >= bits) {
        Ref exact = cast(l, OP_SITOFP, x, real);
        return choose(l, is_large, binary(l, OP_FADD, exact, lower_power_of_two(l, real, (i32)bits)), exact);
    }
    Ref sticky = binary_const(l, OP_AND, x, 1), halved = binary(l, OP_OR, binary_const(l, OP_LSHR, x, 1), sticky);
    Ref result = cast(l, OP_SITOFP, choose(l, is_large, halved, x), real);
    return choose(l, is_large, binary(l, OP_FADD, result, result), result);
}

/* Shifts the significand into place. */
static Ref integer_from_fields(Lowering *l, Ref x, Type type) {
    FloatFormat format = lower_float_format(l, type_of(l, x));
    Ref bits = as_integer(l, x);
    Type word = type_of(l, bits), work = bits_in(l, type) > bits_in(l, word) ? type : word;
    Ref exponent = resize(l, OP_ZEXT, binary_const(l, OP_LSHR, bits, format.exponent_at), TYPE_I32);
    exponent = binary_const(l, OP_SUB, binary_const(l, OP_AND, exponent, 2 * format.bias + 1), format.bias);
    Ref significand = binary(l, OP_AND, bits, lower_const_ones(l, word, 0, format.fraction_bits));
    significand = binary(l, OP_OR, significand, lower_const_shifted(l, word, 1, format.fraction_bits));
    Ref up = binary_const(l, OP_SUB, exponent, format.fraction_bits);
    Ref raised = cast(l, OP_ZEXT, significand, work);
    raised = binary(l, OP_SHL, raised, cast(l, OP_ZEXT, up, work));
    Ref lowered = cast(l, OP_ZEXT, binary(l, OP_LSHR, significand, cast(l, OP_ZEXT, negate(l, up), word)), work);
    Ref size = cast(l, OP_TRUNC, choose(l, icmp_const(l, ICMP_SLT, up, 0), lowered, raised), type);
    Ref zero = constant(l, type, 0);
    size = choose(l, icmp_const(l, ICMP_SLT, exponent, 0), zero, size);
    Ref sign = resize(l, OP_SEXT, sign_fill(l, bits), type);
    return binary(l, OP_SUB, binary(l, OP_XOR, size, sign), sign);
}

/* Converts the leading bits, with a sticky one for the rest, and scales the result. */
static Ref real_from_leading_bits(Lowering *l, const Inst *inst) {
    Type real = inst->type, type = type_of(l, inst->args[0]), word = type_int(l->types, bits_in(l, real));
    FloatFormat format = lower_float_format(l, real);
    Type head = type_int(l->types, 1U << log2_ceil(format.fraction_bits + 3));
    if (bits_in(l, head) >= bits_in(l, type)) return 0;
    Ref size = is_signed(inst->op) ? unary(l, OP_ABS, inst->args[0]) : inst->args[0];
    Ref zeros = cast(l, OP_TRUNC, unary(l, OP_CTLZ, size), TYPE_I32);
    Ref excess = binary(l, OP_USUB_SAT, constant(l, TYPE_I32, bits_in(l, type) - bits_in(l, head)), zeros);
    Ref count = cast(l, OP_ZEXT, excess, type), kept = binary(l, OP_LSHR, size, count);
    Ref sticky = cast(l, OP_ZEXT, icmp(l, ICMP_NE, binary(l, OP_SHL, kept, count), size), head);
    Ref result = cast(l, OP_UITOFP, binary(l, OP_OR, cast(l, OP_TRUNC, kept, head), sticky), real);
    Ref exponent = cast(l, OP_ZEXT, binary_const(l, OP_UMIN, excess, format.bias), word);
    Ref scale = binary_const(l, OP_SHL, exponent, format.exponent_at);
    scale = binary(l, OP_ADD, scale, as_integer(l, lower_power_of_two(l, real, 0)));
    result = binary(l, OP_FMUL, result, cast(l, OP_BITCAST, scale, real));
    if (!is_signed(inst->op)) return result;
    Ref negated = unary(l, OP_FNEG, result);
    return choose(l, icmp_const(l, ICMP_SLT, inst->args[0], 0), negated, result);
}

/* A narrower unsigned integer fits in the signed `wide`, and signed conversions are the ones that targets have. */
static Ref through_integer(Lowering *l, const Inst *inst, Type wide) {
    Ref x = inst->args[0];
    if (is_to_integer(inst->op)) return cast(l, OP_TRUNC, cast(l, OP_FPTOSI, x, wide), inst->type);
    return cast(l, OP_SITOFP, cast(l, is_signed(inst->op) ? OP_SEXT : OP_ZEXT, x, wide), inst->type);
}

/* An integer that a float cannot hold exactly is beyond any half, so this rounds once. */
static Ref through_single(Lowering *l, const Inst *inst) {
    Type single = singles_like(l, inst->type);
    if (is_to_integer(inst->op)) return cast(l, inst->op, cast(l, OP_FPEXT, inst->args[0], single), inst->type);
    return cast(l, OP_FPTRUNC, cast(l, inst->op, inst->args[0], single), inst->type);
}

static Ref convert_in_library(Lowering *l, const Inst *inst) {
    static const char modes[][3] = {"si", "di", "ti"};
    const char *integer = modes[integer_type(l, inst) - TYPE_I32],
               *real = lower_float_format(l, real_type(l, inst)).mode;
    char name[24];
    if (is_to_integer(inst->op)) {
        (void)snprintf(name, sizeof name, "__fix%s%s%s", is_signed(inst->op) ? "" : "uns", real, integer);
    } else {
        (void)snprintf(name, sizeof name, "__float%s%s%s", is_signed(inst->op) ? "" : "un", integer, real);
    }
    return call_conversion(l, name, inst->args[0], inst->type);
}

Ref expand_conversion(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    if (op == OP_FPEXT || op == OP_FPTRUNC) return between_floats(l, inst);
    if (element_in(l, real_type(l, inst)) == TYPE_F16) return through_single(l, inst);
    if (op == OP_FPTOUI_SAT || op == OP_FPTOSI_SAT) return saturate(l, inst);
    Type integer = integer_type(l, inst);
    u32 bits = bits_in(l, integer);
    if (bits < 32) return through_integer(l, inst, integers_like(l, integer, 32));
    bool is_scalar = !is_vector(l, integer);
    if (bits < 128 && (!is_power_of_two(bits) || (bits == 32 && is_scalar && !is_signed(op))))
        return through_integer(l, inst, integers_like(l, integer, bits < 64 ? 64 : 128));
    Inst with_sign = {.op = is_to_integer(op) ? OP_FPTOSI : OP_SITOFP, .type = inst->type, .args = {inst->args[0]}};
    if (!is_signed(op) && is_legal(l, with_sign))
        return (op == OP_FPTOUI ? unsigned_from_signed : real_from_unsigned)(l, inst->args[0], inst->type);
    if (!is_scalar) return 0;
    if (bits <= 128 && !l->legality->freestanding) return convert_in_library(l, inst);
    return is_to_integer(op) ? integer_from_fields(l, inst->args[0], inst->type) : real_from_leading_bits(l, inst);
}

Ref widen_conversion(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    bool is_plain = op == OP_FPTOUI || op == OP_FPTOSI || op == OP_UITOFP || op == OP_SITOFP;
    if (!is_plain || element_in(l, real_type(l, inst)) == TYPE_F16) return expand_conversion(l, inst);
    Type integer = integer_type(l, inst);
    if (bits_in(l, integer) >= 64) return expand_conversion(l, inst);
    return through_integer(l, inst, integers_like(l, integer, bits_in(l, integer) < 32 ? 32 : 64));
}
