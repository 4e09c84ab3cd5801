/* Integer operations done in a wider type, and the casts between illegal integers that this comes down to. */
#include "lower/vector.h"

static Ref extend_in_place(Lowering *l, Op extension, Ref value, u32 bits) {
    Type type = type_of(l, value);
    if (extension == OP_ZEXT) return binary(l, OP_AND, value, lower_const_ones(l, type, 0, bits));
    u32 spare = bits_in(l, type) - bits;
    return binary_const(l, OP_ASHR, binary_const(l, OP_SHL, value, spare), spare);
}

Ref lower_integer_cast(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    Op extension = inst->op == OP_SEXT ? OP_SEXT : OP_ZEXT;
    Form from = form_of(l, type_of(l, x)), to = form_of(l, inst->type);
    if (from.kind == FORM_PROMOTED) {
        Ref part = part_of(l, x, 0);
        if (inst->op != OP_TRUNC) part = extend_in_place(l, extension, part, bits_of(l, x));
        return resize(l, extension, part, inst->type);
    }
    if (to.kind == FORM_PROMOTED) return lower_wrap(l, inst->type, resize(l, extension, x, to.part));
    if (to.kind == FORM_LEGAL) return cast(l, OP_TRUNC, part_of(l, x, 0), inst->type);
    Refs words = new_refs(l, to.count);
    u32 kept = MIN(from.count, to.count);
    for (u32 i = 0; i < kept; i++) words.items[i] = cast(l, extension, part_of(l, x, i), TYPE_I64);
    Ref fill = inst->op == OP_SEXT ? sign_fill(l, words.items[kept - 1]) : constant(l, TYPE_I64, 0);
    for (u32 i = kept; i < to.count; i++) words.items[i] = fill;
    return lower_bundle(l, inst->type, words);
}

/* With OP_NONE, the new bits may be anything. */
static Ref extended(Lowering *l, Op extension, Ref x, Type wide) {
    if (extension != OP_NONE) return cast(l, extension, x, wide);
    return resize(l, OP_ZEXT, form_of(l, type_of(l, x)).kind == FORM_PROMOTED ? part_of(l, x, 0) : x, wide);
}

static Ref in_wide(Lowering *l, const Inst *inst, Type wide, Op left, Op right) {
    Inst widened = {.op = inst->op, .variant = inst->variant, .type = inst->op == OP_ICMP ? inst->type : wide};
    widened.args[0] = extended(l, left, inst->args[0], wide);
    if (inst->args[1]) widened.args[1] = extended(l, right, inst->args[1], wide);
    return lower_emit(l, widened);
}

static Ref multiply_high(Lowering *l, const Inst *inst, Type wide) {
    Op extension = inst->op == OP_SMULH ? OP_SEXT : OP_ZEXT;
    u32 bits = bits_in(l, inst->type), spare = bits_in(l, wide) - bits;
    Ref x = cast(l, extension, inst->args[0], wide), y = cast(l, extension, inst->args[1], wide);
    if (spare >= bits) return binary_const(l, OP_LSHR, binary(l, OP_MUL, x, y), bits);
    return binary(l, inst->op, binary_const(l, OP_SHL, x, spare), y);
}

static Ref product_overflows(Lowering *l, const Inst *inst, Type wide) {
    Op extension = inst->op == OP_SMUL_OVERFLOWS ? OP_SEXT : OP_ZEXT;
    Ref x = cast(l, extension, inst->args[0], wide), y = cast(l, extension, inst->args[1], wide);
    Ref product = binary(l, OP_MUL, x, y);
    return icmp(l, ICMP_NE, product, extend_in_place(l, extension, product, bits_of(l, inst->args[0])));
}

static Ref count_zeros(Lowering *l, const Inst *inst, Type wide) {
    u32 bits = bits_in(l, inst->type), spare = bits_in(l, wide) - bits;
    Ref x = extended(l, OP_NONE, inst->args[0], wide);
    if (inst->op == OP_CTLZ) x = binary_const(l, OP_SHL, x, spare);
    if (!(inst->flags & FLAG_NONZERO))
        x = binary(l, OP_OR, x, lower_const_shifted(l, wide, 1, inst->op == OP_CTLZ ? spare - 1 : bits));
    return lower_emit(l, (Inst){.op = inst->op, .flags = FLAG_NONZERO, .type = wide, .args = {x}});
}

/* The result in the low bits of `wide`, or 0 if the operation is better expanded in its own type. */
static Ref wide_result(Lowering *l, const Inst *inst, Type wide) {
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR: return in_wide(l, inst, wide, OP_NONE, OP_NONE);
    case OP_SHL: return in_wide(l, inst, wide, OP_NONE, OP_ZEXT);
    case OP_ASHR: return in_wide(l, inst, wide, OP_SEXT, OP_ZEXT);
    case OP_LSHR:
    case OP_UDIV:
    case OP_UREM:
    case OP_UMIN:
    case OP_UMAX:
    case OP_USUB_SAT:
    case OP_CTPOP: return in_wide(l, inst, wide, OP_ZEXT, OP_ZEXT);
    case OP_SDIV:
    case OP_SREM:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS: return in_wide(l, inst, wide, OP_SEXT, OP_SEXT);
    case OP_UMULH:
    case OP_SMULH: return multiply_high(l, inst, wide);
    case OP_CTLZ:
    case OP_CTTZ: return count_zeros(l, inst, wide);
    case OP_BSWAP:
    case OP_BITREVERSE:
        return binary_const(l, OP_LSHR, in_wide(l, inst, wide, OP_NONE, OP_NONE),
                            bits_in(l, wide) - bits_in(l, inst->type));
    default: return 0;
    }
}

Ref widen_integer(Lowering *l, const Inst *inst, Type wide) {
    if (inst->op == OP_ICMP) {
        Op extension = icmp_is_signed(inst->predicate) ? OP_SEXT : OP_ZEXT;
        return in_wide(l, inst, wide, extension, extension);
    }
    bool tests_product = inst->op == OP_UMUL_OVERFLOWS || inst->op == OP_SMUL_OVERFLOWS;
    if (tests_product && bits_in(l, wide) >= 2 * bits_of(l, inst->args[0])) return product_overflows(l, inst, wide);
    Ref result = wide_result(l, inst, wide);
    return result ? cast(l, OP_TRUNC, result, inst->type) : expand_integer(l, inst);
}

static Type next_wider(Lowering *l, Type type) {
    u32 bits = bits_in(l, type);
    return integers_like(l, type, MAX(2 * bits, is_vector(l, type) ? 8U : 32U));
}

static Ref widen_select(Lowering *l, const Inst *inst) {
    bool is_integer = info_of_type(l, inst->type)->lane_kind == KIND_INT;
    Inst select = *inst;
    select.flags = 0;
    select.type = is_integer ? next_wider(l, inst->type) : integers_like(l, inst->type, bits_in(l, inst->type));
    for (u32 i = 1; i < 3; i++) select.args[i] = cast(l, is_integer ? OP_ZEXT : OP_BITCAST, inst->args[i], select.type);
    return cast(l, is_integer ? OP_TRUNC : OP_BITCAST, lower_emit(l, select), inst->type);
}

static Ref compare_as_doubles(Lowering *l, const Inst *inst) {
    Inst compare = *inst;
    Type wide = type_with_element(l->types, type_of(l, inst->args[0]), TYPE_F64);
    for (u32 i = 0; i < 2; i++) compare.args[i] = cast(l, OP_FPEXT, inst->args[i], wide);
    return lower_emit(l, compare);
}

Ref lower_widen(Lowering *l, const Inst *inst) {
    if (is_conversion(inst->op)) return widen_conversion(l, inst);
    if (inst->op == OP_SELECT) return widen_select(l, inst);
    if (!inst->args[0] || (inst->op > OP_FCMP)) return 0;
    Type type = type_of(l, inst->args[0]);
    if (element_in(l, type) == TYPE_F16) return widen_half(l, inst);
    if (element_in(l, type) == TYPE_F32 && inst->op == OP_FCMP) return compare_as_doubles(l, inst);
    if (info_of_type(l, type)->lane_kind != KIND_INT || bits_in(l, type) >= 64) return 0;
    return widen_integer(l, inst, next_wider(l, type));
}
