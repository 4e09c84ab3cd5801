/* Leaves each invoke with two blocks of its own, so that what later passes put on its edges runs on one way only. */
#include "ir/exceptions.h"
#include "lower/lower.h"

static void lower_resume(Function *fn, Ref ref) {
    Signature shape = {.result = {.type = TYPE_VOID}, .params = &(Param){.type = TYPE_PTR}, .count = 1};
    SignatureId signature = ir_intern_signature(fn->module, shape);
    SymbolId routine = ir_find_symbol(fn->module, STR("_Unwind_Resume"));
    if (!routine) {
        routine = ir_runtime_function(fn->module, STR("_Unwind_Resume"), signature);
        ir_symbol(fn->module, routine)->flags = FN_NO_RETURN;
    }
    Builder b = ir_builder_before(fn, ref);
    Ref exception = ir_arg(fn, ref, 0), call = ir_call(&b, signature, ir_symbol_address(fn, routine), &exception);
    ir_inst(fn, call)->flags = FN_NO_RETURN;
    ir_remove(fn, ref);
}

static void isolate_edges(Function *fn, Block block) {
    for (u32 succ = 0; succ < 2; succ++) {
        const BlockInfo *target = ir_block(fn, ir_succ(fn, block, succ));
        if (target->preds.count > 1 || ir_op(fn, target->first) == OP_PHI) ir_split_edge(fn, block, succ);
    }
}

Changed lower_exceptions(Job *job) {
    Function *fn = job->fn;
    job->caught_types = (TypeTable){.arena = &job->own};
    for (Ref ref = 1, end = fn->insts.count; ref < end; ref++) {
        if (ir_op(fn, ref) == OP_RESUME) {
            lower_resume(fn, ref);
        } else if (ir_op(fn, ref) == OP_TYPE_ID) {
            ir_replace(fn, ref, ir_const(fn, TYPE_I32, type_table_number(&job->caught_types, fn, ir_arg(fn, ref, 0))));
        } else if (ir_op(fn, ref) == OP_INVOKE) {
            isolate_edges(fn, ir_inst(fn, ref)->block);
        }
    }
    ir_settle_invokes(fn, &job->scratch);
    /* Legalization may replace the call. From here on an invoke is about the last call of its block. */
    ir_each_block (block, fn)
        if (ir_op(fn, ir_terminator(fn, block)) == OP_INVOKE)
            ir_set_arg(fn, ir_terminator(fn, block), 0, ir_poison(fn, TYPE_I1));
    return CHANGED_CFG;
}
