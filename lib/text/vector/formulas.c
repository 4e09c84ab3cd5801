/* The formulas that the intrinsics of LLVM, RVV and SVE share. */
#include "text/vector/intrinsic.h"

Ref apply_to(const VectorCall *c, Op op, const Ref *operands) {
    Inst inst = {.op = op, .flags = (u16)(c->flags & op_allowed_flags(op)), .type = type_of_value(c, operands[0])};
    if (op == OP_ROUND) inst.rounding = c->row->variant;
    memcpy(inst.args, operands, op_infos[op].operands * sizeof(Ref));
    return ir_emit(c->b, inst);
}

Ref first_operand(VectorCall *c) { return c->x[0]; }
Ref apply(VectorCall *c) { return apply_to(c, c->row->op, c->x); }
Ref apply_reversed(VectorCall *c) { return apply_to(c, c->row->op, (Ref[]){c->x[1], c->x[0]}); }

Ref compare(VectorCall *c) {
    Ref result = ir_test(c->b, c->row->op, c->row->variant, c->x[0], c->x[1]);
    c->policy = TAIL_AGNOSTIC;
    return result;
}

/* The variant is the operand that set lanes choose. */
Ref choose_by_mask(VectorCall *c) {
    Ref mask = c->mask;
    c->mask = 0;
    return ir_select(c->b, mask, c->x[c->row->variant], c->x[!c->row->variant]);
}

Ref multiply_add(VectorCall *c) {
    u32 variant = c->row->variant;
    Ref addend = c->x[variant & ADDEND_LAST ? 2 : 0], x = c->x[1], y = c->x[variant & ADDEND_LAST ? 0 : 2];
    if (c->row->op != OP_FMA)
        return ir_binary(c->b, variant & MINUS_PRODUCT ? OP_SUB : OP_ADD, addend, ir_binary(c->b, OP_MUL, x, y));
    if (variant & MINUS_PRODUCT) y = ir_unary(c->b, OP_FNEG, y);
    if (variant & MINUS_ADDEND) addend = ir_unary(c->b, OP_FNEG, addend);
    return apply_to(c, OP_FMA, (Ref[]){x, y, addend});
}

/* The machines define every quotient; the IR does not. */
Ref divide_totally(VectorCall *c) {
    Builder *b = c->b;
    Op op = c->row->op;
    bool is_reversed = c->row->variant & DIVISOR_FIRST;
    u32 bits = vector_info(c, c->type).bits;
    Ref x = ir_unary(b, OP_FREEZE, c->x[is_reversed]), y = c->x[!is_reversed];
    if (!ir_is_const(c->fn, y)) y = ir_unary(b, OP_FREEZE, y);
    Ref is_zero = ir_icmp_const(b, ICMP_EQ, y, 0), is_unsafe = is_zero;
    if (op == OP_SDIV || op == OP_SREM) {
        Ref is_least = ir_icmp(b, ICMP_EQ, x, ir_const(c->fn, c->type, (u64)1 << (bits - 1)));
        is_unsafe = ir_binary(b, OP_OR, is_zero, ir_binary(b, OP_AND, is_least, ir_icmp_const(b, ICMP_EQ, y, -1)));
    }
    Ref result = ir_binary(b, op, x, ir_select(b, is_unsafe, ir_const(c->fn, c->type, 1), y));
    Ref by_zero = op >= OP_UREM ? x : ir_const_signed(c->fn, c->type, c->row->variant & BY_ZERO_GIVES_ZERO ? 0 : -1);
    return ir_select(b, is_zero, by_zero, result);
}

Ref mask_logic(VectorCall *c) {
    Ref y = c->row->variant & NOT_SECOND ? ir_binary_const(c->b, OP_XOR, c->x[1], -1) : c->x[1];
    Ref result = ir_binary(c->b, c->row->op, c->x[0], y);
    return c->row->variant & NOT_RESULT ? ir_binary_const(c->b, OP_XOR, result, -1) : result;
}

Ref reduce_from(const VectorCall *c, Ref start, Ref vector) {
    Type type = type_of_value(c, vector);
    Op combiner = c->row->op;
    bool is_float = vector_info(c, type).lane_kind == KIND_FLOAT;
    u32 flags = is_float ? c->flags : 0;
    vector = ir_select(c->b, active_lanes(c, type), vector, ir_neutral(c->fn, combiner, type));
    if (c->row->variant == OP_REDUCE_IN_ORDER && !(flags & FLAG_REASSOCIATE)) {
        Inst reduce = {.op = OP_REDUCE_IN_ORDER, .combiner = combiner, .flags = (u16)flags, .args = {start, vector}};
        reduce.type = type_of_value(c, start);
        return ir_emit(c->b, reduce);
    }
    Ref result = ir_reduce(c->b, combiner, vector, flags);
    return start ? ir_binary_flags(c->b, combiner, start, result, flags) : result;
}

Ref reduce_active(VectorCall *c) { return reduce_from(c, c->count > 1 ? c->x[0] : 0, c->x[c->count - 1]); }

static u8 element_alignment(const VectorCall *c, Type vector) {
    vector_info(c, vector);
    return fields_alignment(c->fn, vector);
}

Records active_records(const VectorCall *c, Type field, Ref stride) {
    u32 align_log2 =
        c->row->variant == AS_ALIGNED ? MIN(c->align_log2, element_alignment(c, field)) : element_alignment(c, field);
    return (Records){c->pointer, active_lanes(c, field), stride, align_log2};
}

static Inst masked_access(VectorCall *c, Op op, Type vector) {
    Inst access = {.op = op, .type = c->type, .args = {c->pointer}};
    access.align_log2 = c->row->variant == AS_ALIGNED ? (u8)c->align_log2 : element_alignment(c, vector);
    return access;
}

static Ref load_active(VectorCall *c) {
    Inst load =
        masked_access(c, ir_info_of(c->fn, c->pointer)->kind == KIND_VECTOR ? OP_GATHER : OP_MASKED_LOAD, c->type);
    load.args[1] = active_lanes(c, c->type);
    load.args[2] = c->old ? c->old : ir_undef(c->fn, c->type);
    c->old = 0;
    return c->r->annotated = ir_emit(c->b, load);
}

static Ref store_active(VectorCall *c) {
    Type type = type_of_value(c, c->x[0]);
    Inst store =
        masked_access(c, ir_info_of(c->fn, c->pointer)->kind == KIND_VECTOR ? OP_SCATTER : OP_MASKED_STORE, type);
    store.args[1] = c->x[0];
    store.args[2] = active_lanes(c, type);
    return c->r->annotated = ir_emit(c->b, store);
}

/* These two may have a stride as their last operand. */
Ref load_lanes(VectorCall *c) {
    if (!c->count) return load_active(c);
    return ir_emit(c->b, ir_load_of_fields(c->fn, active_records(c, c->type, c->x[0]), c->type, 1));
}

Ref store_lanes(VectorCall *c) {
    if (c->count == 1) return store_active(c);
    Records records = active_records(c, type_of_value(c, c->x[0]), c->x[1]);
    return ir_emit(c->b, ir_store_of_fields(c->fn, records, (Refs){c->x, 1}));
}

static void point_at(VectorCall *c, Ref offsets, Op extension, u32 shift) {
    Type shape = type_of_value(c, offsets);
    offsets = ir_cast(c->b, extension, offsets, with_lane_bits(c, shape, 64));
    if (shift) offsets = ir_binary_const(c->b, OP_SHL, offsets, shift);
    Ref base = ir_splat(c->b, type_with_element(c->r->types, shape, type_of_value(c, c->pointer)), c->pointer);
    c->pointer = ir_binary(c->b, OP_PTRADD, base, offsets);
}

/* In these two, `op` extends the offsets. */
Ref load_indexed(VectorCall *c) {
    point_at(c, c->x[0], c->row->op, c->row->variant == IN_ELEMENTS ? element_alignment(c, c->type) : 0);
    return load_active(c);
}

Ref store_indexed(VectorCall *c) {
    u32 shift = c->row->variant == IN_ELEMENTS ? element_alignment(c, type_of_value(c, c->x[0])) : 0;
    point_at(c, c->x[1], c->row->op, shift);
    return store_active(c);
}

Ref spill_vector(const VectorCall *c, Ref vector) {
    Type type = type_of_value(c, vector);
    TypeInfo info = vector_info(c, type);
    if (!is_power_of_two(info.bits) || info.bits < 8)
        refuse(c->r, "%.*s is not supported for %s", STR_ARG(c->name), spelled(c->r, type));
    Ref slot = ir_new_slot(c->fn, info.size, element_alignment(c, type));
    ir_store(c->b, slot, vector, element_alignment(c, type));
    return slot;
}

/* The lanes of x[0] that x[1] numbers, or zero where there is none. */
Ref permute(VectorCall *c) {
    Builder *b = c->b;
    Ref picks = c->x[1], lanes = ir_lane_count(b, c->type);
    if (ir_op(c->fn, picks) == OP_SPLAT) picks = widen_to_i64(c->r, ir_arg(c->fn, picks, 0));
    if (ir_is_const(c->fn, picks)) picks = number(c, (i64)ir_const_bits(c->fn, picks));
    if (type_of_value(c, picks) == TYPE_I64) {
        Ref none = ir_const(c->fn, vector_info(c, c->type).element, 0);
        return ir_splat(b, c->type, ir_select(b, ir_icmp(b, ICMP_ULT, picks, lanes), ir_lane(b, c->x[0], picks), none));
    }
    Type wide = with_lane_bits(c, c->type, 64);
    picks = ir_cast(b, OP_ZEXT, ir_unary(b, OP_FREEZE, picks), wide);
    VectorCall gather = *c;
    gather.pointer = spill_vector(c, c->x[0]);
    gather.mask = ir_icmp(b, ICMP_ULT, picks, ir_splat(b, wide, lanes));
    gather.old = ir_const(c->fn, c->type, 0);
    point_at(&gather, picks, OP_ZEXT, element_alignment(c, c->type));
    return load_active(&gather);
}

Ref splice_at(const VectorCall *c, Ref x, Ref y, Ref offset) { return ir_ternary(c->b, OP_SPLICE, x, y, offset); }

Ref slide_one_up(VectorCall *c) {
    return splice_at(c, c->x[1], c->x[0], ir_binary_const(c->b, OP_ADD, ir_lane_count(c->b, c->type), -1));
}

Ref set_active_lanes(const VectorCall *c, Ref mask) {
    Type type = type_of_value(c, mask);
    require_types(c, vector_info(c, type).bits == 1);
    return ir_select(c->b, active_lanes(c, type), mask, ir_const(c->fn, type, 0));
}

Ref count_set(VectorCall *c) { return ir_count_set_lanes(c->b, set_active_lanes(c, c->x[0])); }

Ref lanes_before_first(VectorCall *c) {
    Builder *b = c->b;
    Ref first = ir_first_set_lane(b, set_active_lanes(c, c->x[0]));
    c->policy = TAIL_AGNOSTIC;
    if (c->row->variant == BEFORE_FIRST) return ir_length_mask(b, c->type, first, 0);
    Ref through = ir_length_mask(b, c->type, ir_binary_const(b, OP_ADD, first, 1), 0);
    return c->row->variant & BEFORE_FIRST ? through
                                          : ir_binary(b, OP_XOR, through, ir_length_mask(b, c->type, first, 0));
}
