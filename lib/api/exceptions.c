/* Building what handles exceptions. */
#include "ir/exceptions.h"
#include "api/body.h"
#include "api/c_signature.h"

cg_status cg_function_set_personality(cg_symbol *function, cg_symbol *personality) {
    ENTER_STATUS(function);
    SymbolId id = symbol_in(function, function, SYMBOL_FUNCTION, "the function");
    SymbolId routine = personality ? symbol_in(function, personality, ANY_SYMBOL, "the personality") : 0;
    module_of(function)->stage = STAGE_EDITED;
    ir_symbol(ir_of(function), id)->personality = routine;
    return CG_OK;
}

cg_symbol *cg_function_personality(cg_symbol *function) {
    ENTER(function, NULL);
    SymbolId id = symbol_in(function, function, SYMBOL_FUNCTION, "the function");
    return symbol_handle(function, ir_symbol(ir_of(function), id)->personality);
}

cg_value *cg_build_invoke(cg_builder *builder, cg_value *call, cg_block *normal, cg_block *unwind) {
    ENTER(builder, NULL);
    Builder *at = builder_end_position(builder);
    Ref invoked = value_in(builder, call, "the call");
    bool is_last = invoked == ir_terminator(at->fn, at->block);
    if (api_find_c_call(builder, invoked).call) {
        invoked = api_find_c_call(builder, invoked).call;
        is_last = invoked == builder->last_c_call && builder->last_c_end == ir_terminator(at->fn, at->block);
    }
    REQUIRE(builder, ir_op(at->fn, invoked) == OP_CALL && is_last,
            "an invoke takes the call that was built last in its block");
    Block returned = block_in(builder, normal, "the normal target"),
          pad = block_in(builder, unwind, "the unwind target");
    REQUIRE(builder, returned != ENTRY_BLOCK && pad != ENTRY_BLOCK, "nothing may jump to the function's first block");
    return value_handle(builder, ir_invoke(at, invoked, returned, pad));
}

void api_finish_c_invokes(Function *fn) {
    ir_each_block (block, fn) {
        Ref invoke = ir_terminator(fn, block);
        if (ir_op(fn, invoke) != OP_INVOKE) continue;
        Ref call = ir_arg(fn, invoke, 0);
        if (ir_inst(fn, call)->block != block || ir_is_invoked(fn, call)) continue;
        Block returned = ir_split_edge(fn, block, 0);
        while (!ir_is_invoked(fn, call)) ir_move(fn, ir_inst(fn, call)->next, returned, ir_terminator(fn, returned));
    }
}

cg_value *cg_build_landing_pad(cg_builder *builder, cg_value *const *clauses, uint32_t count, bool is_cleanup) {
    ENTER(builder, NULL);
    Builder *at = builder_position(builder);
    Refs operands = {values_in(builder, clauses, count, "a clause"), count};
    return value_handle(builder, ir_new_landing_pad(at, operands, is_cleanup));
}
