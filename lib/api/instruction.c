/* Building the instructions that op.h lists, addresses, slots and variables. */
#include "api/body.h"
#include "ir/lanes.h"

#include <inttypes.h>

enum { ALLOCA_ALIGN_LOG2 = 4 };

static Type member_type(cg_builder *builder, Type aggregate, u32 index) {
    const TypeInfo *info = type_info(types_of(builder), aggregate);
    REQUIRE(builder, type_is_aggregate(info) && index < info->count, "%s has no member %u",
            name_of_type(builder, aggregate), index);
    return type_member(info, index).type;
}

static Type result_type(cg_builder *builder, ResultRule rule, const Inst *inst, const cg_type *given) {
    const Function *fn = body_of(builder);
    Type first = ir_type(fn, inst->args[0]);
    switch (rule) {
    case RESULT_FIRST: return first;
    case RESULT_SECOND: return ir_type(fn, inst->args[1]);
    case RESULT_THIRD: return ir_type(fn, inst->args[2]);
    case RESULT_TEST: return type_with_element(types_of(builder), first, TYPE_I1);
    case RESULT_ELEMENT: return ir_info(fn, first)->kind == KIND_VECTOR ? ir_info(fn, first)->element : first;
    case RESULT_MEMBER: return member_type(builder, first, inst->index);
    case RESULT_GIVEN: return type_in(builder, given, "the type");
    case RESULT_POINTER: return TYPE_PTR;
    case RESULT_I32: return TYPE_I32;
    default: return TYPE_VOID;
    }
}

static u8 natural_alignment(const Function *fn, const Inst *inst) {
    const TypeInfo *accessed = ir_info(fn, inst->type == TYPE_VOID ? ir_type(fn, inst->args[1]) : inst->type);
    switch (inst->op) {
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return 0;
    case OP_ALLOCA: return ALLOCA_ALIGN_LOG2;
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: return (u8)log2_floor(ir_info(fn, accessed->element)->align);
    case OP_LOAD_FIELDS: return fields_alignment(fn, inst->type);
    case OP_ATOMIC_RMW:
    case OP_CMPXCHG: return (u8)log2_ceil((u64)accessed->size.fixed);
    default: return (u8)log2_floor(accessed->align);
    }
}

static cg_value *build(cg_builder *builder, cg_op op, const cg_type *type, cg_value *const *operands, u32 count,
                       u64 immediate) {
    static const char *const ordinals[] = {"the first operand", "the second operand", "the third operand"};
    const Function *fn = builder_position(builder)->fn;
    const Operation *operation = operation_find(op);
    REQUIRE(builder, operation && op != CG_OP_NONE, "%d is not an operation", (int)op);
    Inst inst = {.op = operation->op};
    const char *name = op_name(inst.op);
    REQUIRE(builder, operation->result != RESULT_OWN_CALL, "'%s' is made by a call of its own", name);
    if (inst.op == OP_STORE_FIELDS && !immediate) return api_build_store_fields(builder, operands, count);
    u32 wanted = op_infos[inst.op].operands;
    REQUIRE(builder, count == wanted, "'%s' takes %u operand%s, not %u", name, wanted, wanted == 1 ? "" : "s", count);
    require_array(builder, (const void *)operands, count, "operands");
    for (u32 i = 0; i < count; i++) {
        inst.args[i] = value_in(builder, operands[i], ordinals[i]);
        REQUIRE(builder, ir_type(fn, inst.args[i]) != TYPE_VOID, "%s has no value", ordinals[i]);
    }
    REQUIRE(builder, immediate <= (op_has_immediate(inst.op) ? UINT32_MAX : 0),
            "'%s' cannot have the immediate %" PRIu64, name, immediate);

    inst.index = (u32)immediate;
    inst.type = result_type(builder, operation->result, &inst, type);
    REQUIRE(builder, !type || type_in(builder, type, "the type") == inst.type, "'%s' gives %s, not the type given",
            name, name_of_type(builder, inst.type));
    inst.variant = op_has_alignment(inst.op) ? natural_alignment(fn, &inst) : operation->variant;
    if (op_has_ordering(inst.op)) inst.atomic = (Atomic){ORDER_SEQ_CST, SCOPE_SYSTEM, operation->variant};
    return builder_insert(builder, &inst);
}

cg_value *cg_build(cg_builder *builder, cg_op op, cg_type *type, cg_value *const *operands, uint32_t count,
                   uint64_t immediate) {
    ENTER(builder, NULL);
    return build(builder, op, type, operands, count, immediate);
}

cg_value *cg_build_unary(cg_builder *builder, cg_op op, cg_value *x) {
    ENTER(builder, NULL);
    return build(builder, op, NULL, (cg_value *[]){x}, 1, 0);
}

cg_value *cg_build_binary(cg_builder *builder, cg_op op, cg_value *x, cg_value *y) {
    ENTER(builder, NULL);
    return build(builder, op, NULL, (cg_value *[]){x, y}, 2, 0);
}

cg_value *cg_build_ternary(cg_builder *builder, cg_op op, cg_value *x, cg_value *y, cg_value *z) {
    ENTER(builder, NULL);
    return build(builder, op, NULL, (cg_value *[]){x, y, z}, 3, 0);
}

cg_value *cg_build_convert(cg_builder *builder, cg_op op, cg_value *x, cg_type *type) {
    ENTER(builder, NULL);
    return build(builder, op, type, (cg_value *[]){x}, 1, 0);
}

cg_value *cg_build_select(cg_builder *builder, cg_value *condition, cg_value *if_true, cg_value *if_false) {
    ENTER(builder, NULL);
    return build(builder, CG_OP_SELECT, NULL, (cg_value *[]){condition, if_true, if_false}, 3, 0);
}

cg_value *cg_build_load(cg_builder *builder, cg_type *type, cg_value *pointer) {
    ENTER(builder, NULL);
    return build(builder, CG_OP_LOAD, type, (cg_value *[]){pointer}, 1, 0);
}

cg_value *cg_build_store(cg_builder *builder, cg_value *pointer, cg_value *value) {
    ENTER(builder, NULL);
    return build(builder, CG_OP_STORE, NULL, (cg_value *[]){pointer, value}, 2, 0);
}

cg_value *cg_build_extract(cg_builder *builder, cg_value *aggregate, uint32_t index) {
    ENTER(builder, NULL);
    return build(builder, CG_OP_EXTRACT, NULL, (cg_value *[]){aggregate}, 1, index);
}

cg_value *cg_build_insert(cg_builder *builder, cg_value *aggregate, cg_value *member, uint32_t index) {
    ENTER(builder, NULL);
    return build(builder, CG_OP_INSERT, NULL, (cg_value *[]){aggregate, member}, 2, index);
}

cg_value *cg_build_shuffle(cg_builder *builder, cg_value *x, cg_value *y, const int32_t *lanes, uint32_t count) {
    ENTER(builder, NULL);
    Function *fn = builder_position(builder)->fn;
    Inst inst = {.op = OP_SHUFFLE};
    inst.args[0] = value_in(builder, x, "the first operand");
    inst.args[1] = value_in(builder, y, "the second operand");
    const TypeInfo *source = ir_info_of(fn, inst.args[0]);
    REQUIRE(builder, source->kind == KIND_VECTOR, "the first operand is not a vector");
    inst.type = type_vector(types_of(builder), source->element, count, source->scalable);
    require_array(builder, lanes, count, "lanes");
    u64 *words = arena_array(scratch_of(builder), u64, count);
    for (u32 i = 0; i < count; i++) words[i] = lanes[i] == -1 ? POISON_LANE : (u32)lanes[i];
    inst.words = ir_add_words(fn, words, count);
    return builder_insert(builder, &inst);
}

cg_value *cg_build_address(cg_builder *builder, cg_symbol *symbol) {
    ENTER(builder, NULL);
    Function *fn = builder_edit(builder);
    SymbolId id = symbol_in(builder, symbol, ANY_SYMBOL, "the symbol");
    const Symbol *found = ir_symbol(fn->module, id);
    if (!found->tls) return value_handle(builder, ir_symbol_address(fn, id));
    builder_position(builder);
    Type type = type_pointer(types_of(builder), found->address_space);
    return builder_insert(builder, &(Inst){.op = OP_TLS_ADDRESS, .type = type, .symbol = id});
}

cg_value *cg_build_element_address(cg_builder *builder, cg_type *type, cg_value *pointer, cg_value *const *indices,
                                   uint32_t count, uint32_t flags) {
    ENTER(builder, NULL);
    Builder *at = builder_position(builder);
    Type whole = type_in(builder, type, "the type");
    Ref base = value_in(builder, pointer, "the pointer");
    REQUIRE(builder, !(flags & ~(u32)(CG_FLAG_INBOUNDS | CG_FLAG_NUW)),
            "only CG_FLAG_INBOUNDS and CG_FLAG_NUW go here");
    const Ref *refs = values_in(builder, indices, count, "an index");
    Subscript *subscripts = arena_array(scratch_of(builder), Subscript, count);
    for (u32 i = 0; i < count; i++) subscripts[i] = (Subscript){.value = refs[i]};
    u32 promises = (flags & CG_FLAG_INBOUNDS ? FLAG_INBOUNDS : 0) | (flags & CG_FLAG_NUW ? FLAG_NUW : 0);
    return value_handle(builder, ir_element_address(at, whole, base, subscripts, count, promises));
}

cg_value *cg_build_field_address(cg_builder *builder, cg_type *type, cg_value *pointer, uint32_t index) {
    ENTER(builder, NULL);
    Builder *at = builder_position(builder);
    Type whole = type_in(builder, type, "the type");
    REQUIRE(builder, ir_info(at->fn, whole)->kind == KIND_STRUCT, "%s is not a struct", name_of_type(builder, whole));
    Subscript subscripts[] = {{.constant = 0}, {.constant = index}};
    Ref base = value_in(builder, pointer, "the pointer");
    return value_handle(builder, ir_element_address(at, whole, base, subscripts, 2, FLAG_INBOUNDS));
}

static Ref slot_for(cg_builder *builder, const cg_type *type) {
    Function *fn = builder_edit(builder);
    Type held = type_in(builder, type, "the type");
    const TypeInfo *info = ir_info(fn, held);
    REQUIRE(builder, info->sized, "%s has no size", name_of_type(builder, held));
    return ir_new_slot(fn, info->size, log2_floor(info->align));
}

cg_value *cg_build_slot(cg_builder *builder, cg_type *type) {
    ENTER(builder, NULL);
    return value_handle(builder, slot_for(builder, type));
}

cg_value *cg_build_sized_slot(cg_builder *builder, uint64_t fixed, uint64_t scaled, uint64_t alignment) {
    ENTER(builder, NULL);
    Function *fn = builder_edit(builder);
    REQUIRE(builder, MAX(fixed, scaled) <= (u64)MAX_OBJECT_SIZE, "the slot is larger than 2^62 bytes");
    return value_handle(builder, ir_new_slot(fn, (Size){(i64)fixed, (i64)scaled}, alignment_in(builder, alignment)));
}

/* A slot whose address never gets out, so that SROA always promotes it. */
struct cg_variable {
    Handle handle;
    Type type;
};

cg_variable *cg_variable_new(cg_builder *builder, cg_type *type) {
    ENTER(builder, NULL);
    Ref slot = slot_for(builder, type);
    cg_variable variable = {{HANDLE_VARIABLE, slot, module_of(builder), builder}, type_in(builder, type, "the type")};
    return arena_copy(&ir_of(builder)->arena, &variable, sizeof variable);
}

cg_value *cg_variable_get(cg_builder *builder, cg_variable *variable) {
    ENTER(builder, NULL);
    Builder *at = builder_position(builder);
    Ref slot = handle_id(builder, variable, HANDLE_VARIABLE, "the variable");
    return value_handle(builder, ir_load(at, variable->type, slot, ir_inst(at->fn, slot)->align_log2));
}

cg_status cg_variable_set(cg_builder *builder, cg_variable *variable, cg_value *value) {
    ENTER_STATUS(builder);
    Builder *at = builder_position(builder);
    Ref slot = handle_id(builder, variable, HANDLE_VARIABLE, "the variable");
    Ref stored = value_in(builder, value, "the value");
    require_type(builder, stored, variable->type, "the value");
    ir_store(at, slot, stored, ir_inst(at->fn, slot)->align_log2);
    return CG_OK;
}
