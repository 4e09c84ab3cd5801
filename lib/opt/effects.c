/* Infers what a function does to memory, whether it returns or unwinds, and what it does with each pointer parameter.
 * Callees should have had their turn. One walk. */
#include "analysis/alias.h"
#include "opt/inline_cost.h"
#include "opt/opt.h"

typedef struct Inference {
    const Function *fn;
    Aliasing aliasing;
    u32 flags;        /* the FunctionFlags that still hold */
    bool *is_written; /* by Ref, for parameters; item 0 stands for all of them */
} Inference;

enum { MEMORY_FLAGS = FN_NO_READ | FN_NO_WRITE | FN_ARGUMENT_MEMORY };

static void touch_anything(Inference *inference, u32 traits) {
    if (traits & READS) inference->flags &= ~(u32)(FN_NO_READ | FN_ARGUMENT_MEMORY);
    if (traits & WRITES) inference->flags &= ~(u32)(FN_NO_WRITE | FN_ARGUMENT_MEMORY);
}

static void touch(Inference *inference, Ref pointer, u32 traits) {
    const Function *fn = inference->fn;
    Ref object = alias_object(&inference->aliasing, pointer);
    const Inst *inst = ir_inst(fn, object);
    if (inst->op == OP_SLOT || (inst->op == OP_SYMBOL && ir_symbol(fn->module, inst->symbol)->constant)) return;
    u32 kept = inst->op == OP_PARAM ? inference->flags & FN_ARGUMENT_MEMORY : 0;
    touch_anything(inference, traits);
    inference->flags |= kept;
    if (traits & WRITES && (!object || inst->op == OP_PARAM)) inference->is_written[object] = true;
}

/* A call, or an instruction that orders memory. */
static void touch_operands(Inference *inference, Ref ref, u32 traits) {
    const Function *fn = inference->fn;
    bool is_call = ir_op(fn, ref) == OP_CALL;
    if (!is_call || !(ir_call_flags(fn, ref) & FN_ARGUMENT_MEMORY)) touch_anything(inference, traits);
    Refs operands = ir_operands(fn, ir_inst(fn, ref));
    for (u32 i = is_call; i < operands.count; i++) {
        const TypeInfo *info = ir_info_of(fn, operands.items[i]);
        if (info->lane_kind == KIND_INT || info->lane_kind == KIND_FLOAT) continue;
        u32 flags = is_call ? argument_flags(fn, ref, i - 1) : 0;
        u32 own = flags & PARAM_BYVAL ? READS : flags & PARAM_READ_ONLY ? traits & READS : traits;
        if (info->kind == KIND_POINTER)
            touch(inference, operands.items[i], own);
        else
            touch_anything(inference, own);
    }
}

static bool catches_all(const Function *fn, Block block) {
    Refs clauses = ir_operands(fn, ir_inst(fn, ir_landing_pad(fn, block)));
    return clauses.count && ir_is_const_bits(fn, clauses.items[0], 0);
}

static void note_inst(Inference *inference, Ref ref) {
    const Function *fn = inference->fn;
    const Inst *inst = ir_inst(fn, ref);
    if (is_plain_access(inst)) {
        touch(inference, inst->args[0], inst->type == TYPE_VOID ? WRITES : READS);
        if (inst->op == OP_MEMCPY || inst->op == OP_MEMMOVE) touch(inference, inst->args[1], READS);
    } else if (inst->op == OP_CALL) {
        u32 caught = ir_is_invoked(fn, ref) && catches_all(fn, ir_succ(fn, inst->block, 1)) ? FN_NO_UNWIND : 0;
        inference->flags &= ir_call_flags(fn, ref) | caught | ~(u32)(FN_NO_UNWIND | FN_WILL_RETURN);
        touch_operands(inference, ref, ir_traits(fn, ref));
    } else if (inst->op == OP_RETURN) {
        inference->flags &= ~(u32)FN_NO_RETURN;
    } else if (inst->op == OP_RESUME) {
        inference->flags &= ~(u32)(FN_NO_UNWIND | FN_WILL_RETURN);
        touch_anything(inference, READS | WRITES);
    } else if (inst->op != OP_PHI && !op_has(inst->op, IS_TERMINATOR)) {
        inference->flags &= ~(u32)FN_WILL_RETURN;
        touch_operands(inference, ref, READS | WRITES);
    }
}

static void describe_parameters(Job *job, Inference *inference) {
    Function *fn = job->fn;
    Signature signature = *ir_signature(job->module, fn->signature);
    Param *params = arena_copy(&job->scratch, signature.params, signature.count * sizeof(Param));
    bool changed = false;
    for (u32 i = 0; i < signature.count; i++) {
        if (params[i].flags & PARAM_BYVAL) inference->flags &= ~(u32)FN_NO_READ; /* the call copies it */
        if (params[i].flags & (PARAM_BYVAL | PARAM_SRET) || alias_escapes(&inference->aliasing, ir_param(i))) continue;
        bool is_written = inference->is_written[0] || inference->is_written[ir_param(i)];
        params[i].flags |= PARAM_NO_CAPTURE | (is_written ? 0 : PARAM_READ_ONLY);
        changed = true;
    }
    signature.params = params;
    if (changed) ir_own_symbol(fn)->signature = fn->signature = ir_intern_signature(job->module, signature);
}

Changed opt_infer_effects(Job *job) {
    Function *fn = job->fn;
    Symbol *symbol = ir_own_symbol(fn);
    /* Any other definition may give way to one that was optimized differently. */
    bool is_exact = symbol->linkage == LINKAGE_EXTERNAL || symbol_is_private(symbol);
    bool is_of_use = job->call_graph->nodes[fn->symbol].calls || symbol->flags & FN_KERNEL;
    if (!is_exact || !is_of_use || !job_may_rewrite(job)) return CHANGED_NOTHING;
    Inference inference = {fn, aliasing_make(fn, &job->scratch), MEMORY_FLAGS | FN_NO_UNWIND | FN_NO_RETURN, NULL};
    inference.is_written = arena_zeroed(&job->scratch, bool, ir_param(ir_signature(job->module, fn->signature)->count));
    if (!summary_of(job, fn)->has_loop) inference.flags |= FN_WILL_RETURN;
    for (Ref ref = 1; ref < fn->insts.count; ref++)
        if (!op_is_pure(ir_op(fn, ref))) note_inst(&inference, ref);
    describe_parameters(job, &inference);
    if (inference.flags & FN_NO_RETURN) inference.flags &= ~(u32)FN_WILL_RETURN;
    symbol->flags |= inference.flags;
    return CHANGED_NOTHING;
}
