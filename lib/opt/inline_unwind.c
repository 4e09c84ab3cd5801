#include "opt/inline_unwind.h"

#include "ir/exceptions.h"

bool personalities_agree(const Symbol *caller, const Symbol *callee) {
    return !caller->personality || !callee->personality || caller->personality == callee->personality;
}

static Edge unwind_edge(const Function *fn, Ref invoke) {
    return ir_block(fn, ir_inst(fn, invoke)->block)->succs.items[1];
}

/* Gives the users of `value`, which stays in the pad's block, a new last phi of `body` instead. */
static void route_through_phi(Function *fn, Ref value, Block body) {
    Inst old = *ir_inst(fn, value), phi = {.op = OP_PHI, .type = old.type};
    if (old.op == OP_SELECTOR) old.args[0] = old.previous;
    Builder b = ir_builder_before(fn, value);
    Ref copy = ir_insert(&b, &old);
    ir_set_operands(fn, &phi, &copy, 1);
    ir_build_before(&b, ir_first_non_phi(fn, body));
    ir_replace(fn, value, ir_insert(&b, &phi));
}

/* The block after the pad, with a phi for each of the pad's phis, then for the exception and the selector. */
static Block body_of_pad(Handlers *handlers, Function *fn, Block block) {
    Block body = map_get(&handlers->bodies, block);
    if (body) return body;
    Ref pad = ir_landing_pad(fn, block), selector = ir_selector(fn, pad);
    Builder b = ir_builder_before(fn, ir_inst(fn, pad)->next);
    if (!selector) selector = ir_new_selector(&b, pad);
    body = ir_split_block(fn, ir_inst(fn, selector)->next);
    ir_build_at_end(&b, block);
    ir_jump(&b, body);
    ir_each_inst (ref, fn, block)
        if (ir_op(fn, ref) != OP_JUMP) route_through_phi(fn, ref, body);
    map_put(handlers->arena, &handlers->bodies, block, body);
    return body;
}

static void resume_in_handler(Handlers *handlers, Function *fn, Ref resume, Ref invoke) {
    Block body = body_of_pad(handlers, fn, unwind_edge(fn, invoke).block);
    Edge edge = unwind_edge(fn, invoke);
    Builder b = ir_builder_before(fn, resume);
    ir_remove_terminator(fn, b.block);
    ir_build_at_end(&b, b.block);
    u32 pred = ir_jump(&b, body);
    Ref own = ir_block(fn, body)->first;
    ir_each_phi (phi, fn, edge.block) {
        ir_set_arg(fn, own, pred, ir_arg(fn, phi, edge.index));
        own = ir_inst(fn, own)->next;
    }
    ir_set_arg(fn, own, pred, ir_arg(fn, resume, 0));
    ir_set_arg(fn, ir_inst(fn, own)->next, pred, ir_arg(fn, resume, 1));
    ir_remove(fn, resume);
}

static void invoke_like(Function *fn, Ref call, Ref model) {
    Builder b = ir_builder_before(fn, call);
    Block rest = ir_split_block(fn, ir_inst(fn, call)->next);
    Edge edge = unwind_edge(fn, model);
    ir_build_at_end(&b, b.block);
    u32 pred = unwind_edge(fn, ir_invoke(&b, call, rest, edge.block)).index;
    ir_each_phi (phi, fn, edge.block) ir_set_arg(fn, phi, pred, ir_arg(fn, phi, edge.index));
}

/* How many operands the clause at `at` has. */
static u32 clause_length(const Function *fn, Ref pad, u32 at) {
    Ref head = ir_arg(fn, pad, at);
    return ir_type(fn, head) == TYPE_I32 ? 1 + (u32)ir_const_bits(fn, head) : 1;
}

static bool catches(const Function *fn, Ref pad, Ref type) {
    for (u32 at = 0; at < ir_inst(fn, pad)->list.count; at += clause_length(fn, pad, at))
        if (ir_arg(fn, pad, at) == type) return true;
    return false;
}

/* The inner pad is now entered for all that the outer one wants. */
static void append_clauses(Function *fn, Ref inner, Ref outer) {
    enum { MAX_COMPARED = 16 };
    if (!ir_inst(fn, outer)->list.count) {
        ir_inst(fn, inner)->index = true;
        return;
    }
    ir_inst(fn, inner)->index |= ir_inst(fn, outer)->index;
    for (u32 at = 0, length; at < ir_inst(fn, outer)->list.count; at += length) {
        length = clause_length(fn, outer, at);
        if (length == 1 && ir_inst(fn, inner)->list.count < MAX_COMPARED && catches(fn, inner, ir_arg(fn, outer, at)))
            continue;
        for (u32 i = 0; i < length; i++) ir_append_operand(fn, inner, ir_arg(fn, outer, at + i));
    }
}

/* Backwards, so that splitting a block moves each instruction once. */
void inline_unwinding(Handlers *handlers, Function *fn, Ref invoke, Ref first) {
    for (Ref ref = fn->insts.count; ref-- > first;) {
        Op op = ir_op(fn, ref);
        bool has_own_invoke = ir_is_invoked(fn, ref) && ir_inst(fn, ref)->next != invoke;
        if (op == OP_CALL && !(ir_call_flags(fn, ref) & FN_NO_UNWIND) && !has_own_invoke)
            invoke_like(fn, ref, invoke);
        else if (op == OP_LANDING_PAD)
            append_clauses(fn, ref, ir_landing_pad(fn, unwind_edge(fn, invoke).block));
        else if (op == OP_RESUME)
            resume_in_handler(handlers, fn, ref, invoke);
    }
    ir_keep_only_edge(fn, ir_inst(fn, invoke)->block, 0);
}
