/* Builders, blocks and positions. */
#include "analysis/verify.h"
#include "api/c_signature.h"

cg_builder *builder_for(const cg_symbol *function) {
    cg_module *module = module_of(function);
    SymbolId id = symbol_in(function, function, SYMBOL_FUNCTION, "the function");
    const Symbol *symbol = ir_symbol(&module->ir, id);
    REQUIRE(function, symbol->body, "'%s' has no body", symbol->name.data);
    SymbolDraft *draft = api_draft(module, id);
    if (draft->builder && draft->builder->generation == module->generation) return draft->builder;
    cg_builder *builder = arena_new(&module->ir.arena, cg_builder);
    *builder = (cg_builder){.handle = {HANDLE_BUILDER, id, module, builder},
                            .generation = module->generation,
                            .at.fn = symbol->body,
                            .draft = {.fn = symbol->body, .arena = &module->ir.arena}};
    return draft->builder = builder;
}

static Function *checked_body(const cg_builder *builder) {
    handle_id(builder, builder, HANDLE_BUILDER, "the builder");
    return builder->at.fn;
}

Function *builder_edit(cg_builder *builder) {
    Function *fn = checked_body(builder);
    api_edit(module_of(builder), fn->symbol);
    return fn;
}

const Signature *builder_signature(const cg_builder *builder) {
    const Function *fn = builder->at.fn;
    return ir_signature(fn->module,
                        builder->c_lowering ? api_declared_signature(module_of(builder), fn->symbol) : fn->signature);
}

static bool is_ended(const Function *fn, Block block) {
    return op_has(ir_op(fn, ir_terminator(fn, block)), IS_TERMINATOR);
}

Builder *builder_position(cg_builder *builder) {
    Function *fn = builder_edit(builder);
    Builder *at = &builder->at;
    REQUIRE(builder, at->block, "the builder has no position; call cg_builder_move_to");
    REQUIRE(builder, at->before || !is_ended(fn, at->block), "block %u of '%s' already has a terminator", at->block,
            ir_own_symbol(fn)->name.data);
    REQUIRE(builder, ir_op(fn, at->before) != OP_PHI, "only a phi can go before a phi");
    return at;
}

Builder *builder_end_position(cg_builder *builder) {
    Builder *at = builder_position(builder);
    REQUIRE(builder, !at->before, "a terminator goes at the end of its block");
    return at;
}

void require_type(const void *owner, Ref value, Type type, const char *what) {
    Type actual = ir_type(body_of(owner), value);
    REQUIRE(owner, actual == type, "%s is %s, not %s", what, name_of_type(owner, actual), name_of_type(owner, type));
}

void require_well_typed(const void *owner, const Inst *inst) {
    const char *fault = inst_type_fault(body_of(owner), inst, scratch_of(owner));
    REQUIRE(owner, !fault, "%s", fault);
}

cg_value *builder_insert(cg_builder *builder, const Inst *inst) {
    require_well_typed(builder, inst);
    return value_handle(builder, ir_insert(&builder->at, inst));
}

Ref *values_in(const void *owner, cg_value *const *values, u32 count, const char *what) {
    require_array(owner, (const void *)values, count, "values");
    Ref *refs = arena_array(scratch_of(owner), Ref, count);
    for (u32 i = 0; i < count; i++) refs[i] = value_in(owner, values[i], what);
    return refs;
}

void api_require_terminators(const cg_builder *builder) {
    const Function *fn = builder->at.fn;
    for (Block block = ENTRY_BLOCK; block < fn->blocks.count; block++) {
        const BlockInfo *info = ir_block(fn, block);
        bool is_ignored = block != ENTRY_BLOCK && !info->first && !info->preds.count;
        if (is_ignored || is_ended(fn, block)) continue;
        ir_fail(fn->module, STATUS_INVALID, info->last ? ir_inst(fn, info->last)->loc : ir_own_symbol(fn)->loc,
                "block %u of '%s' has no terminator", block, ir_own_symbol(fn)->name.data);
    }
}

cg_builder *cg_function_define(cg_symbol *function) {
    ENTER(function, NULL);
    SymbolId id = symbol_in(function, function, SYMBOL_FUNCTION, "the function");
    const Symbol *symbol = ir_symbol(ir_of(function), id);
    REQUIRE(function, !symbol->body, "'%s' already has a body", symbol->name.data);
    ir_define_function(ir_of(function), id, 0, 0);
    cg_builder *builder = builder_for(function);
    builder_edit(builder);
    builder->at.block = ENTRY_BLOCK;
    SignatureId declared = api_declared_signature(module_of(function), id);
    if (has_c_types(function, declared)) api_receive_c_params(builder, declared);
    return builder;
}

cg_builder *cg_function_builder(cg_symbol *function) {
    ENTER(function, NULL);
    return builder_for(function);
}

cg_value *cg_builder_param(cg_builder *builder, uint32_t index) {
    ENTER(builder, NULL);
    const Function *fn = checked_body(builder);
    REQUIRE(builder, index < builder_signature(builder)->count, "'%s' has no parameter %u",
            ir_own_symbol(fn)->name.data, index);
    return value_handle(builder, builder->c_lowering ? builder->c_params[index] : ir_param(index));
}

cg_block *cg_block_new(cg_builder *builder) {
    ENTER(builder, NULL);
    return block_handle(builder, ir_new_block(builder_edit(builder)));
}

cg_status cg_builder_move_to(cg_builder *builder, cg_block *block) {
    ENTER_STATUS(builder);
    checked_body(builder);
    ir_build_at_end(&builder->at, block_in(builder, block, "the block"));
    return CG_OK;
}

cg_status cg_builder_move_before(cg_builder *builder, cg_value *instruction) {
    ENTER_STATUS(builder);
    const Function *fn = checked_body(builder);
    Ref ref = value_in(builder, instruction, "the instruction");
    REQUIRE(builder, ir_inst(fn, ref)->block, "the value stands in no block");
    builder->at.block = ir_inst(fn, ref)->block;
    builder->at.before = ref;
    return CG_OK;
}

cg_block *cg_builder_block(cg_builder *builder) {
    ENTER(builder, NULL);
    checked_body(builder);
    return block_handle(builder, builder->at.block);
}

cg_status cg_builder_set_location(cg_builder *builder, const char *file, uint32_t line, uint32_t column) {
    ENTER_STATUS(builder);
    checked_body(builder);
    builder->at.loc = api_location(module_of(builder), file, line, column);
    return CG_OK;
}
