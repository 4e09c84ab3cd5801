#include "ir/lanes.h"

Type ir_fields_type(Function *fn, Type vector, u32 count) {
    Type fields[MAX_FIELDS];
    ENSURE(fn->module->env, count <= MAX_FIELDS, "a record has few fields");
    for (u32 i = 0; i < count; i++) fields[i] = vector;
    return count == 1 ? vector : type_struct(&fn->module->types, fields, count, false);
}

enum { POINTER, MASK, STRIDE, FIRST_FIELD };

Type ir_field_type(const Function *fn, const Inst *access) {
    if (access->op == OP_STORE_FIELDS) return ir_type(fn, ir_resolve(fn, ir_operands(fn, access).items[FIRST_FIELD]));
    const TypeInfo *info = ir_info(fn, access->type);
    return info->kind == KIND_STRUCT ? info->fields[0].type : access->type;
}

u32 ir_field_count(const Function *fn, const Inst *access) {
    return access->op == OP_STORE_FIELDS ? access->list.count - FIRST_FIELD : fields_count(ir_info(fn, access->type));
}

u8 fields_alignment(const Function *fn, Type fields) {
    const TypeInfo *info = ir_info(fn, fields);
    if (info->kind == KIND_STRUCT && info->count) info = ir_info(fn, info->fields[0].type);
    return (u8)trailing_zeros(info->bits / 8 | (info->kind == KIND_VECTOR ? ir_info(fn, info->element)->align : 1));
}

static u64 record_size(const Function *fn, Type vector, u32 count) {
    return (u64)count * ir_info(fn, vector)->bits / 8;
}

bool ir_fields_are_contiguous(const Function *fn, const Inst *access) {
    u64 size = record_size(fn, ir_field_type(fn, access), ir_field_count(fn, access));
    return ir_is_const_bits(fn, ir_resolve(fn, ir_operands(fn, access).items[STRIDE]), size);
}

static Ref stride_of(Function *fn, Records records, Type vector, u32 count) {
    return records.stride ? records.stride : ir_const(fn, TYPE_I64, record_size(fn, vector, count));
}

Inst ir_load_of_fields(Function *fn, Records records, Type vector, u32 count) {
    Inst load = {.op = OP_LOAD_FIELDS, .align_log2 = (u8)records.align_log2, .args = {records.pointer, records.mask}};
    load.args[STRIDE] = stride_of(fn, records, vector, count);
    load.type = ir_fields_type(fn, vector, count);
    return load;
}

Inst ir_store_of_fields(Function *fn, Records records, Refs fields) {
    Ref operands[FIRST_FIELD + MAX_FIELDS] = {records.pointer, records.mask};
    ENSURE(fn->module->env, fields.count <= MAX_FIELDS, "a record has few fields");
    memcpy(operands + FIRST_FIELD, fields.items, fields.count * sizeof(Ref));
    operands[STRIDE] = stride_of(fn, records, ir_type(fn, operands[FIRST_FIELD]), fields.count);
    Inst store = {.op = OP_STORE_FIELDS, .align_log2 = (u8)records.align_log2, .type = TYPE_VOID};
    ir_set_operands(fn, &store, operands, FIRST_FIELD + fields.count);
    return store;
}

Ref ir_tuple(Builder *b, Refs fields) {
    if (fields.count == 1) return fields.items[0];
    Ref tuple = ir_poison(b->fn, ir_fields_type(b->fn, ir_type(b->fn, fields.items[0]), fields.count));
    for (u32 i = 0; i < fields.count; i++) tuple = ir_insert_member(b, tuple, fields.items[i], i);
    return tuple;
}

Ref ir_lane_count(Builder *b, Type vector) {
    const TypeInfo *info = ir_info(b->fn, vector);
    return ir_size(b, info->scalable ? (Size){0, (i64)info->count} : (Size){(i64)info->count, 0});
}

i64 ir_per_vscale(const Function *fn, Ref ref) {
    enum { MOST_SHIFT = 16 };
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op == OP_VSCALE) return 1;
    if ((inst->op != OP_MUL && inst->op != OP_SHL) || inst->type < TYPE_I32 ||
        ir_op(fn, ir_arg(fn, ref, 0)) != OP_VSCALE)
        return 0;
    if (!ir_is_const(fn, ir_arg(fn, ref, 1))) return 0;
    u64 n = ir_const_bits(fn, ir_arg(fn, ref, 1));
    if (inst->op == OP_SHL) return n <= MOST_SHIFT ? (i64)1 << n : 0;
    return n <= 1U << MOST_SHIFT ? (i64)n : 0;
}

Ref ir_splat(Builder *b, Type vector, Ref element) {
    if (ir_is_const(b->fn, element)) return ir_const(b->fn, vector, ir_const_bits(b->fn, element));
    return ir_emit(b, (Inst){.op = OP_SPLAT, .type = vector, .args = {element}});
}

Ref ir_length_mask(Builder *b, Type shape, Ref length, Ref mask) {
    Inst first = {.op = OP_LANE_MASK, .type = type_with_element(&b->fn->module->types, shape, TYPE_I1)};
    first.args[0] = ir_const(b->fn, TYPE_I64, 0);
    first.args[1] = ir_resize(b, OP_ZEXT, length, TYPE_I64);
    Ref lanes = ir_emit(b, first);
    if (!mask || ir_is_const_bits(b->fn, mask, 1)) return lanes;
    return ir_binary(b, OP_AND, ir_unary(b, OP_FREEZE, mask), lanes);
}

Size ir_lanes_size(const Function *fn, Type vector, u64 lanes) {
    const TypeInfo *info = ir_info(fn, vector);
    i64 bytes = (i64)(lanes * info->bits / 8);
    return info->scalable ? (Size){0, bytes} : (Size){bytes, 0};
}

Type ir_with_lanes(Function *fn, Type vector, u64 lanes) {
    const TypeInfo *info = ir_info(fn, vector);
    if (info->kind == KIND_VECTOR && info->count == lanes) return vector;
    return type_vector(&fn->module->types, info->element, lanes, info->scalable);
}

Ref ir_steps(Builder *b, Type vector) { return ir_emit(b, (Inst){.op = OP_STEP_VECTOR, .type = vector}); }

Ref ir_lane(Builder *b, Ref vector, Ref lane) {
    Type element = ir_info_of(b->fn, vector)->element;
    return ir_emit(b, (Inst){.op = OP_EXTRACT_LANE, .type = element, .args = {vector, lane}});
}

Ref ir_subvector(Builder *b, Ref vector, Type part, u32 index) {
    if (ir_type(b->fn, vector) == part && !index) return vector;
    return ir_emit(b, (Inst){.op = OP_SUBVECTOR, .type = part, .args = {vector}, .index = index});
}

static Type repeated(Function *fn, Ref vector, u32 times) {
    return ir_with_lanes(fn, ir_type(fn, vector), times * ir_info_of(fn, vector)->count);
}

Ref ir_concat(Builder *b, Ref low, Ref high) {
    return ir_emit(b, (Inst){.op = OP_CONCAT, .type = repeated(b->fn, low, 2), .args = {low, high}});
}

Ref ir_interleave(Builder *b, Refs fields) {
    return ir_cast(b, OP_INTERLEAVE, ir_tuple(b, fields), repeated(b->fn, fields.items[0], fields.count));
}

Ref ir_deinterleave(Builder *b, Ref vector, u32 count) {
    Type field = ir_with_lanes(b->fn, ir_type(b->fn, vector), ir_info_of(b->fn, vector)->count / count);
    return ir_cast(b, OP_DEINTERLEAVE, vector, ir_fields_type(b->fn, field, count));
}

Ref ir_inserted_member(const Function *fn, Ref whole, u32 index) {
    for (u32 i = 0; i < 2 * MAX_FIELDS && ir_op(fn, whole) == OP_INSERT; i++, whole = ir_arg(fn, whole, 0))
        if (ir_inst(fn, whole)->index == index) return ir_arg(fn, whole, 1);
    return 0;
}

u64 ir_neutral_bits(Op combiner, u32 bits) {
    u32 fraction = bits == 16 ? 10 : bits == 32 ? 23 : 52;
    u64 greatest = low_mask(bits - 1), sign = greatest + 1, infinity = greatest & ~low_mask(fraction);
    switch (combiner) {
    case OP_MUL: return 1;
    case OP_AND:
    case OP_UMIN: return low_mask(bits);
    case OP_SMIN: return greatest;
    case OP_SMAX:
    case OP_FADD: return sign;
    case OP_FMUL: return infinity & infinity >> 1;
    case OP_MINNUM:
    case OP_MAXNUM: return infinity | infinity >> 1; /* a quiet NaN */
    case OP_MINIMUM: return infinity;
    case OP_MAXIMUM: return sign | infinity;
    default: return 0;
    }
}

Ref ir_neutral(Function *fn, Op combiner, Type type) {
    return ir_const(fn, type, ir_neutral_bits(combiner, ir_info(fn, type)->bits));
}

Ref ir_reduce(Builder *b, Op combiner, Ref vector, u32 flags) {
    Type element = ir_info_of(b->fn, vector)->element;
    return ir_emit(
        b, (Inst){.op = OP_REDUCE, .combiner = combiner, .flags = (u16)flags, .type = element, .args = {vector}});
}

/* A vector of the narrowest integers that can count the lanes of `mask`. */
static Type counting_type(Function *fn, Ref mask) {
    const TypeInfo *info = ir_info_of(fn, mask);
    u64 most = info->count * (info->scalable ? MAX_VSCALE : 1);
    Type lane = most <= UINT8_MAX ? TYPE_I8 : most <= UINT16_MAX ? TYPE_I16 : TYPE_I32;
    return type_with_element(&fn->module->types, ir_type(fn, mask), lane);
}

static Ref reduce_to_i64(Builder *b, Op combiner, Ref vector) {
    return ir_cast(b, OP_ZEXT, ir_reduce(b, combiner, vector, 0), TYPE_I64);
}

Ref ir_count_set_lanes(Builder *b, Ref mask) {
    return reduce_to_i64(b, OP_ADD, ir_cast(b, OP_ZEXT, mask, counting_type(b->fn, mask)));
}

Ref ir_first_set_lane(Builder *b, Ref mask) {
    Type type = counting_type(b->fn, mask);
    TypeInfo info = *ir_info(b->fn, type);
    Ref none = info.scalable ? ir_splat(b, type, ir_cast(b, OP_TRUNC, ir_lane_count(b, type), info.element))
                             : ir_const(b->fn, type, info.count);
    return reduce_to_i64(b, OP_UMIN, ir_select(b, mask, ir_steps(b, type), none));
}

Ref ir_end_of_set_lanes(Builder *b, Ref mask) {
    Type type = counting_type(b->fn, mask);
    Ref ends = ir_binary_const(b, OP_ADD, ir_steps(b, type), 1);
    return reduce_to_i64(b, OP_UMAX, ir_select(b, mask, ends, ir_const(b->fn, type, 0)));
}

static Ref length_of(const Function *fn, Ref mask) {
    return ir_op(fn, mask) == OP_LANE_MASK && ir_is_const_bits(fn, ir_arg(fn, mask, 0), 0) ? ir_arg(fn, mask, 1) : 0;
}

MaskParts ir_mask_parts(const Function *fn, Ref mask) {
    mask = ir_resolve(fn, mask);
    if (ir_is_const_bits(fn, mask, 1)) return (MaskParts){0};
    if (length_of(fn, mask)) return (MaskParts){length_of(fn, mask), 0};
    for (u32 side = 0; ir_op(fn, mask) == OP_AND && side < 2; side++) {
        Ref length = length_of(fn, ir_arg(fn, mask, side));
        if (length) return (MaskParts){length, ir_arg(fn, mask, !side)};
    }
    return (MaskParts){0, mask};
}
