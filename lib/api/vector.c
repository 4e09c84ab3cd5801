/* Building loops that suit any vector length: lane counts, active lanes, and records of several fields. */
#include "api/body.h"
#include "ir/lanes.h"

static Type vector_in(cg_builder *builder, const cg_type *vector) {
    Type type = type_in(builder, vector, "the vector type");
    REQUIRE(builder, type_info(types_of(builder), type)->kind == KIND_VECTOR, "%s is not a vector",
            name_of_type(builder, type));
    return type;
}

static void require_field_count(cg_builder *builder, u32 count) {
    REQUIRE(builder, count && count <= MAX_FIELDS, "a record has 1 to %d fields, not %u", MAX_FIELDS, count);
}

static Records records_in(cg_builder *builder, const cg_value *pointer, const cg_value *mask, Type field) {
    Function *fn = builder_position(builder)->fn;
    Records records = {value_in(builder, pointer, "the pointer"), .align_log2 = fields_alignment(fn, field)};
    records.mask = mask ? value_in(builder, mask, "the mask")
                        : ir_const(fn, type_with_element(types_of(builder), field, TYPE_I1), 1);
    return records;
}

static cg_value *store_records(cg_builder *builder, const cg_value *pointer, const cg_value *mask, Ref stride,
                               cg_value *const *fields, u32 count) {
    Function *fn = builder_position(builder)->fn;
    require_field_count(builder, count);
    Refs values = {values_in(builder, fields, count, "a field"), count};
    Records records = records_in(builder, pointer, mask, ir_type(fn, values.items[0]));
    records.stride = stride;
    Inst store = ir_store_of_fields(fn, records, values);
    return builder_insert(builder, &store);
}

cg_value *api_build_store_fields(cg_builder *builder, cg_value *const *operands, u32 count) {
    enum { FIRST_FIELD = 3 };
    REQUIRE(builder, count > FIRST_FIELD, "'store.fields' takes a pointer, a mask, a stride and its fields");
    Ref stride = values_in(builder, operands, FIRST_FIELD, "an operand")[2];
    return store_records(builder, operands[0], operands[1], stride, operands + FIRST_FIELD, count - FIRST_FIELD);
}

cg_value *cg_build_lane_count(cg_builder *builder, cg_type *vector) {
    ENTER(builder, NULL);
    Builder *at = builder_position(builder);
    return value_handle(builder, ir_lane_count(at, vector_in(builder, vector)));
}

cg_value *cg_build_lane_mask(cg_builder *builder, cg_type *vector, cg_value *index, cg_value *limit) {
    ENTER(builder, NULL);
    builder_position(builder);
    Inst mask = {.op = OP_LANE_MASK, .type = type_with_element(types_of(builder), vector_in(builder, vector), TYPE_I1)};
    mask.args[0] = value_in(builder, index, "the index");
    mask.args[1] = value_in(builder, limit, "the limit");
    return builder_insert(builder, &mask);
}

cg_value *cg_build_load_interleaved(cg_builder *builder, cg_type *vector, uint32_t count, cg_value *pointer,
                                    cg_value *mask) {
    ENTER(builder, NULL);
    Function *fn = builder_position(builder)->fn;
    Type field = vector_in(builder, vector);
    require_field_count(builder, count);
    Inst load = ir_load_of_fields(fn, records_in(builder, pointer, mask, field), field, count);
    return builder_insert(builder, &load);
}

cg_value *cg_build_store_interleaved(cg_builder *builder, cg_value *pointer, cg_value *const *fields, uint32_t count,
                                     cg_value *mask) {
    ENTER(builder, NULL);
    return store_records(builder, pointer, mask, 0, fields, count);
}
