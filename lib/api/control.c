/* Building calls, phis and terminators. */
#include "api/c_signature.h"

/* A variadic call has a signature of its own, which lists the extra arguments too. */
static SignatureId with_extra_arguments(cg_builder *builder, Signature shape, const Ref *arguments, u32 count) {
    Param *params = arena_array(scratch_of(builder), Param, count);
    for (u32 i = 0; i < count; i++) {
        params[i] = i < shape.count ? shape.params[i] : (Param){.type = ir_type(body_of(builder), arguments[i])};
        REQUIRE(builder, params[i].type != TYPE_VOID, "argument %u has no value", i);
        bool needs_sign =
            shape.has_c_types && i >= shape.count && (params[i].type == TYPE_I8 || params[i].type == TYPE_I16);
        REQUIRE(builder, !needs_sign, "variadic argument %u must be extended to i32, with or without its sign", i);
    }
    shape.params = params;
    shape.count = count;
    return ir_intern_signature(ir_of(builder), shape);
}

static cg_value *build_call(cg_builder *builder, SignatureId signature, Ref callee, cg_value *const *arguments,
                            u32 count) {
    Function *fn = body_of(builder);
    Signature shape = *ir_signature(fn->module, signature);
    REQUIRE(builder, shape.variadic ? count >= shape.count : count == shape.count,
            "the callee takes %s%u argument%s, not %u", shape.variadic ? "at least " : "", shape.count,
            shape.count == 1 ? "" : "s", count);
    const Ref *refs = values_in(builder, arguments, count, "an argument");
    if (count > shape.count) signature = with_extra_arguments(builder, shape, refs, count);
    if (shape.has_c_types) return value_handle(builder, api_build_c_call(builder, signature, callee, refs));
    Ref call = ir_call(&builder->at, signature, callee, refs);
    require_well_typed(builder, ir_inst(fn, call));
    return value_handle(builder, call);
}

cg_value *cg_build_call(cg_builder *builder, cg_symbol *function, cg_value *const *arguments, uint32_t count) {
    ENTER(builder, NULL);
    Function *fn = builder_position(builder)->fn;
    SymbolId id = symbol_in(builder, function, SYMBOL_FUNCTION, "the function");
    return build_call(builder, api_declared_signature(module_of(builder), id), ir_symbol_address(fn, id), arguments,
                      count);
}

cg_value *cg_build_indirect_call(cg_builder *builder, cg_signature *signature, cg_value *callee,
                                 cg_value *const *arguments, uint32_t count) {
    ENTER(builder, NULL);
    builder_position(builder);
    SignatureId shape = signature_in(builder, signature);
    return build_call(builder, shape, value_in(builder, callee, "the callee"), arguments, count);
}

cg_value *cg_build_phi(cg_builder *builder, cg_type *type) {
    ENTER(builder, NULL);
    builder_edit(builder);
    Type inner = type_in(builder, type, "the type");
    REQUIRE(builder, inner != TYPE_VOID, "there is no value of type void");
    REQUIRE(builder, builder->at.block, "the builder has no position; call cg_builder_move_to");
    REQUIRE(builder, builder->at.block != ENTRY_BLOCK, "the first block has no predecessors, so it can have no phi");
    return value_handle(builder, draft_phi(&builder->at, inner));
}

cg_status cg_phi_add_incoming(cg_value *phi, cg_value *value, cg_block *from) {
    ENTER_STATUS(phi);
    REQUIRE(phi, inst_of(phi)->op == OP_PHI, "the instruction is not a phi");
    builder_edit(builder_of(phi));
    Ref incoming = value_in(phi, value, "the incoming value");
    require_type(phi, incoming, inst_of(phi)->type, "the incoming value");
    draft_incoming(&builder_of(phi)->draft, value_in(phi, phi, "the phi"), incoming, block_in(phi, from, "the block"));
    return CG_OK;
}

static Block target_in(cg_builder *builder, const cg_block *block, const char *what) {
    Block target = block_in(builder, block, what);
    REQUIRE(builder, target != ENTRY_BLOCK, "%s is the function's first block, to which nothing may jump", what);
    return target;
}

static cg_value *terminator_handle(cg_builder *builder) {
    return value_handle(builder, ir_terminator(body_of(builder), builder->at.block));
}

cg_value *cg_build_jump(cg_builder *builder, cg_block *to) {
    ENTER(builder, NULL);
    Builder *at = builder_end_position(builder);
    ir_jump(at, target_in(builder, to, "the target"));
    return terminator_handle(builder);
}

cg_value *cg_build_branch(cg_builder *builder, cg_value *condition, cg_block *if_true, cg_block *if_false) {
    ENTER(builder, NULL);
    Builder *at = builder_end_position(builder);
    Ref tested = value_in(builder, condition, "the condition");
    require_type(builder, tested, TYPE_I1, "the condition");
    Block taken = target_in(builder, if_true, "the target if true");
    ir_branch(at, tested, taken, target_in(builder, if_false, "the target if false"));
    return terminator_handle(builder);
}

/* With their targets, and no values yet. */
static Choice *choices_in(cg_builder *builder, cg_block *const *targets, u32 count) {
    require_array(builder, (const void *)targets, count, "targets");
    Choice *choices = arena_array(scratch_of(builder), Choice, count);
    for (u32 i = 0; i < count; i++) choices[i].target = target_in(builder, targets[i], "a target");
    return choices;
}

cg_value *cg_build_switch(cg_builder *builder, cg_value *integer, cg_block *otherwise, cg_value *const *cases,
                          cg_block *const *targets, uint32_t count) {
    ENTER(builder, NULL);
    Builder *at = builder_end_position(builder);
    Ref tested = value_in(builder, integer, "the integer");
    const Ref *values = values_in(builder, cases, count, "a case");
    Choice *choices = choices_in(builder, targets, count);
    for (u32 i = 0; i < count; i++) choices[i].value = values[i];
    draft_switch(&builder->draft, at, tested, target_in(builder, otherwise, "the default target"), choices, count);
    return terminator_handle(builder);
}

cg_value *cg_build_indirect_jump(cg_builder *builder, cg_value *address, cg_block *const *targets, uint32_t count) {
    ENTER(builder, NULL);
    Builder *at = builder_end_position(builder);
    Choice *choices = choices_in(builder, targets, count);
    for (u32 i = 0; i < count; i++) choices[i].value = ir_block_address(at->fn, choices[i].target);
    draft_indirect_branch(&builder->draft, at, value_in(builder, address, "the address"), choices, count);
    return terminator_handle(builder);
}

cg_value *cg_build_return(cg_builder *builder, cg_value *value) {
    ENTER(builder, NULL);
    Builder *at = builder_end_position(builder);
    Type type = builder_signature(builder)->result.type;
    REQUIRE(builder, type != TYPE_VOID || !value, "the function returns void, so the value must be null");
    Ref result = type == TYPE_VOID ? 0 : value_in(builder, value, "the value");
    if (result) require_type(builder, result, type, "the value");
    if (builder->c_lowering) return value_handle(builder, c_return(at, builder->c_lowering, builder->c_params, result));
    return value_handle(builder, ir_return(at, &result, result != 0));
}

cg_value *cg_build_unreachable(cg_builder *builder) {
    ENTER(builder, NULL);
    return value_handle(builder, ir_unreachable(builder_end_position(builder)));
}
