/* Calls whose result is returned at once. Those of the function itself become a loop, also when the result is first
 * added to or multiplied by something; the others get a return of their own and are marked for the selector. */
#include "analysis/alias.h"
#include "opt/call_graph.h"
#include "opt/opt.h"

typedef struct TailCall {
    Ref call;
    Ref combination; /* of its result with another value, or 0 */
} TailCall;

typedef Vec(TailCall) TailCalls;

/* Whether the block returns, itself or through one that does nothing else; `value` is what, or 0. */
static bool returns(const Function *fn, Block block, Ref *value) {
    const BlockInfo *info = ir_block(fn, block);
    Ref last = info->last, phi = 0;
    if (ir_op(fn, last) == OP_JUMP) {
        last = ir_block(fn, info->succs.items[0].block)->first;
        if (ir_op(fn, last) == OP_PHI) phi = last, last = ir_inst(fn, phi)->next;
    }
    if (ir_op(fn, last) != OP_RETURN) return false;
    *value = ir_inst(fn, last)->list.count ? ir_arg(fn, last, 0) : 0;
    if (phi && *value == phi) *value = ir_arg(fn, phi, info->succs.items[0].index);
    return true;
}

static TailCall tail_call_in(const Function *fn, Block block) {
    Ref value, last = ir_inst(fn, ir_terminator(fn, block))->previous, combination = 0;
    if (!last || !returns(fn, block, &value)) return (TailCall){0};
    const Inst *inst = ir_inst(fn, last);
    if ((inst->op == OP_ADD || inst->op == OP_MUL) && value == last && inst->args[0] != inst->args[1] &&
        (inst->args[0] == inst->previous || inst->args[1] == inst->previous))
        combination = last, value = last = inst->previous;
    bool is_tail = ir_op(fn, last) == OP_CALL && (!value || value == last) && ir_inst(fn, last)->tail != TAIL_NEVER;
    return is_tail ? (TailCall){last, combination} : (TailCall){0};
}

static bool is_on_stack(const Function *fn, Ref object) {
    const Inst *inst = ir_inst(fn, object);
    if (inst->op == OP_PARAM) return ir_signature(fn->module, fn->signature)->params[inst->index].flags & PARAM_BYVAL;
    return inst->op == OP_SLOT;
}

/* Whether no callee can get at the frame except through its own arguments. */
static bool frame_is_private(const Function *fn, Aliasing *aliasing) {
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        Op op = ir_op(fn, ref);
        if (op == OP_ALLOCA || op == OP_VA_START || op == OP_FRAME_ADDRESS || op == OP_RETURN_ADDRESS) return false;
        if (op == OP_CALL && ir_call_flags(fn, ref) & FN_RETURNS_TWICE) return false;
        if (is_on_stack(fn, ref) && alias_escapes(aliasing, ref)) return false;
    }
    return true;
}

static bool passes_stack(const Function *fn, Aliasing *aliasing, Ref call) {
    for (u32 i = 1; i < ir_inst(fn, call)->list.count; i++) {
        if (ir_type(fn, ir_arg(fn, call, i)) != TYPE_PTR) continue;
        Ref object = alias_object(aliasing, ir_arg(fn, call, i));
        if (!object || is_on_stack(fn, object) || argument_flags(fn, call, i - 1) & PARAM_BYVAL) return true;
    }
    return false;
}

static bool is_recursion(const Function *fn, Ref call) {
    return ir_callee(fn, call) == fn->symbol && symbol_is_definitive(ir_own_symbol(fn)) && call_matches(fn, call, fn);
}

static TailCalls find_tail_calls(Job *job, bool recursive) {
    const Function *fn = job->fn;
    Aliasing aliasing = aliasing_make(fn, &job->scratch);
    TailCalls calls = {0};
    Op combiner = OP_NONE;
    ir_each_block (block, fn) {
        TailCall found = tail_call_in(fn, block);
        if (!found.call || (recursive ? !is_recursion(fn, found.call) : found.combination != 0)) continue;
        if (found.combination && combiner && ir_op(fn, found.combination) != combiner) continue;
        if (passes_stack(fn, &aliasing, found.call) || !job_may_rewrite(job)) continue;
        if (found.combination) combiner = ir_op(fn, found.combination);
        vec_push(&job->scratch, &calls, found);
    }
    if (calls.count && !frame_is_private(fn, &aliasing)) calls.count = 0;
    return calls;
}

/* Gives the function a header with a phi for each parameter; `phis` is by Ref. */
static Block add_header(Function *fn, Ref *phis) {
    u32 count = ir_signature(fn->module, fn->signature)->count;
    Block header = ir_split_block(fn, ir_block(fn, ENTRY_BLOCK)->first);
    for (u32 i = count; i--;) phis[ir_param(i)] = ir_phi(fn, header, ir_type(fn, ir_param(i)));
    ir_substitute_parameters(fn, phis);
    Builder b = ir_builder_at_end(fn, ENTRY_BLOCK);
    ir_jump(&b, header);
    for (u32 i = 0; i < count; i++) ir_set_arg(fn, phis[ir_param(i)], 0, ir_param(i));
    return header;
}

static void jump_back(Function *fn, TailCall tail, Block header, const Ref *phis, Ref total) {
    Builder b = ir_builder_before(fn, tail.call);
    Ref next_total = total;
    if (tail.combination) {
        Ref other = ir_arg(fn, tail.combination, ir_arg(fn, tail.combination, 0) == tail.call);
        next_total = ir_binary(&b, ir_op(fn, tail.combination), total, other);
        ir_remove(fn, tail.combination);
    }
    ir_remove_terminator(fn, b.block);
    ir_build_at_end(&b, b.block);
    u32 pred = ir_jump(&b, header);
    for (u32 i = 0; i < ir_signature(fn->module, fn->signature)->count; i++)
        ir_set_arg(fn, phis[ir_param(i)], pred, ir_arg(fn, tail.call, i + 1));
    if (total) ir_set_arg(fn, total, pred, next_total);
    ir_remove(fn, tail.call);
}

static void combine_results(Function *fn, Op combiner, Ref total) {
    ir_each_block (block, fn) {
        Ref last = ir_terminator(fn, block);
        if (ir_op(fn, last) != OP_RETURN) continue;
        Builder b = ir_builder_before(fn, last);
        ir_set_arg(fn, last, 0, ir_binary(&b, combiner, total, ir_arg(fn, last, 0)));
    }
}

Changed opt_tail_recursion(Job *job) {
    Function *fn = job->fn;
    TailCalls calls = find_tail_calls(job, true);
    if (!calls.count) return CHANGED_NOTHING;
    Ref *phis = arena_zeroed(&job->scratch, Ref, ir_param(ir_signature(fn->module, fn->signature)->count)), total = 0;
    Block header = add_header(fn, phis);
    Op combiner = OP_NONE;
    vec_each (tail, &calls) {
        if (!tail->combination || total) continue;
        combiner = ir_op(fn, tail->combination);
        total = ir_phi(fn, header, ir_type(fn, tail->call));
        ir_set_arg(fn, total, 0, ir_const(fn, ir_type(fn, total), combiner == OP_MUL));
    }
    vec_each (tail, &calls) jump_back(fn, *tail, header, phis, total);
    ir_remove_unreachable_blocks(fn, &job->scratch);
    if (total) combine_results(fn, combiner, total);
    return CHANGED_CFG;
}

Changed opt_mark_tail_calls(Job *job) {
    Function *fn = job->fn;
    TailCalls calls = find_tail_calls(job, false);
    Changed changed = CHANGED_NOTHING;
    vec_each (tail, &calls) {
        if (ir_inst(fn, tail->call)->tail == TAIL_UNKNOWN) ir_inst(fn, tail->call)->tail = TAIL_ALLOWED;
        Builder b = ir_builder_before(fn, tail->call);
        if (ir_op(fn, ir_terminator(fn, b.block)) == OP_RETURN) continue;
        ir_remove_terminator(fn, b.block);
        ir_build_at_end(&b, b.block);
        ir_return(&b, &tail->call, ir_signature(fn->module, fn->signature)->result.type != TYPE_VOID);
        changed = CHANGED_CFG;
    }
    if (changed) ir_remove_unreachable_blocks(fn, &job->scratch);
    return changed;
}
