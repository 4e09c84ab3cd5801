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

Ref ir_splat(Builder *b, Type vector, Ref element) {
    if (ir_is_const(b->fn, element)) return ir_const(b->fn, vector, ir_const_bits(b->fn, element));
    return ir_emit(b, (Inst){.op = OP_SPLAT, .type = vector, .args = {element}});
}

Ref ir_length_mask(Builder *b, Type shape, Ref length, Ref mask) {
    Inst first = {.op = OP_LANE_MASK, .type = type_with_element(&b->fn->module->types, shape, TYPE_I1)};
    first.args[0] = ir_const(b->fn, TYPE_I64, 0);
    first.args[1] = ir_resize(b, OP_ZEXT, length, TYPE_I64);
    Ref lanes = ir_emit(b, first);
    return !mask || ir_is_const_bits(b->fn, mask, 1) ? lanes : ir_binary(b, OP_AND, mask, lanes);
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
