#include "ir/exceptions.h"

Ref ir_landing_pad(const Function *fn, Block block) {
    Ref first = ir_first_non_phi(fn, block);
    return ir_op(fn, first) == OP_LANDING_PAD ? first : 0;
}

Ref ir_selector(const Function *fn, Ref pad) {
    Ref next = ir_inst(fn, pad)->next;
    return ir_op(fn, next) == OP_SELECTOR ? next : 0;
}

Ref ir_invoke(Builder *b, Ref call, Block normal, Block pad) {
    Ref invoke = ir_insert(b, &(Inst){.op = OP_INVOKE, .type = TYPE_VOID, .args = {call}});
    ir_add_edge(b->fn, b->block, normal);
    ir_add_edge(b->fn, b->block, pad);
    return invoke;
}

Ref ir_new_landing_pad(Builder *b, Refs clauses, bool is_cleanup) {
    Inst pad = {.op = OP_LANDING_PAD, .type = TYPE_PTR, .index = is_cleanup};
    ir_set_operands(b->fn, &pad, clauses.items, clauses.count);
    return ir_insert(b, &pad);
}

Ref ir_new_selector(Builder *b, Ref pad) {
    return ir_insert(b, &(Inst){.op = OP_SELECTOR, .type = TYPE_I32, .args = {pad}});
}

u32 type_table_number(TypeTable *table, const Function *fn, Ref type) {
    SymbolId symbol = ir_op(fn, type) == OP_SYMBOL ? ir_inst(fn, type)->symbol : 0;
    u32 *number = map_slot(table->arena, &table->numbers, symbol);
    if (*number) return *number;
    vec_push(table->arena, &table->symbols, symbol);
    return *number = table->symbols.count;
}

/* Settling. */

static bool is_settled(const Function *fn, Block block) {
    const Inst *invoke = ir_inst(fn, ir_terminator(fn, block));
    if (invoke->op != OP_INVOKE) return true;
    if (invoke->args[0] != invoke->previous || ir_op(fn, invoke->previous) != OP_CALL) return false;
    return ir_landing_pad(fn, ir_succ(fn, block, 1));
}

static bool can_precede(const Function *fn, Ref ref, Ref call) {
    const Inst *inst = ir_inst(fn, ref);
    ir_each_operand (operand, fn, inst)
        if (*operand == call) return false;
    return op_is_pure(inst->op) && !op_has(inst->op, MAY_TRAP);
}

/* What stands after the call runs however that ends, so both ways pass through it and then part again. */
static void join_outcomes(Function *fn, Ref call, Ref invoke) {
    Inst old = *ir_inst(fn, call);
    Block rest = ir_split_block(fn, old.next), thrown = ir_new_block(fn);
    Builder b = ir_builder_before(fn, call);
    Ref copy = ir_insert(&b, &old);
    ir_build_at_end(&b, old.block);
    ir_unlink(fn, call);
    ir_invoke(&b, copy, rest, thrown);
    ir_build_at_end(&b, thrown);
    ir_jump(&b, rest);

    Ref returned = ir_phi(fn, rest, TYPE_I1);
    for (u32 i = 0; i < 2; i++) ir_set_arg(fn, returned, i, ir_const(fn, TYPE_I1, !i));
    Inst *branch = ir_inst(fn, invoke);
    branch->op = OP_BRANCH;
    branch->args[0] = returned;
    branch->likelihood = CERTAIN - 1;
    if (old.type == TYPE_VOID) {
        ir_remove(fn, call);
        return;
    }
    Ref result = ir_phi(fn, rest, old.type);
    ir_set_arg(fn, result, 0, copy);
    ir_set_arg(fn, result, 1, ir_undef(fn, old.type));
    ir_replace(fn, call, result);
}

static void settle_call(Function *fn, Block block) {
    Ref invoke = ir_terminator(fn, block), call = ir_arg(fn, invoke, 0);
    /* Only a call that cannot unwind is ever replaced. */
    if (ir_op(fn, call) != OP_CALL || ir_inst(fn, call)->block != block) {
        ir_keep_only_edge(fn, block, 0);
        return;
    }
    for (Ref next; (next = ir_inst(fn, call)->next) != invoke; ir_move(fn, next, block, call)) {
        if (can_precede(fn, next, call)) continue;
        join_outcomes(fn, call, invoke);
        return;
    }
}

static bool only_unwinding_reaches(const Function *fn, Block block) {
    vec_each (pred, &ir_block(fn, block)->preds)
        if (!ir_is_unwind_edge(fn, *pred)) return false;
    return true;
}

static Ref pad_like(Function *fn, Ref model, Block block, U32Vec *pending, Arena *scratch) {
    Ref pad = ir_landing_pad(fn, block);
    if (pad) return pad;
    ENSURE(fn->module->env, block != ENTRY_BLOCK, "only unwinding leads to a landing pad");
    Inst like = *ir_inst(fn, model);
    Builder b = ir_builder_before(fn, ir_first_non_phi(fn, block));
    b.loc = like.loc;
    pad = ir_insert(&b, &like);
    ir_new_selector(&b, pad);
    vec_push(scratch, pending, pad);
    return pad;
}

/* Turns a pad into phis of pads in its predecessors. */
static void move_pad_back(Function *fn, Ref pad, U32Vec *pending, Arena *scratch) {
    Block block = ir_inst(fn, pad)->block;
    Ref selector = ir_selector(fn, pad);
    Ref exceptions = ir_phi(fn, block, TYPE_PTR), selectors = ir_phi(fn, block, TYPE_I32);
    for (u32 i = 0; i < ir_block(fn, block)->preds.count; i++) {
        Edge pred = ir_block(fn, block)->preds.items[i];
        if (!pred.index && ir_op(fn, ir_terminator(fn, pred.block)) == OP_INVOKE) {
            ir_set_arg(fn, exceptions, i, ir_undef(fn, TYPE_PTR));
            ir_set_arg(fn, selectors, i, ir_undef(fn, TYPE_I32));
            continue;
        }
        Block before = ir_is_unwind_edge(fn, pred) ? ir_split_edge(fn, pred.block, pred.index) : pred.block;
        Ref earlier = pad_like(fn, pad, before, pending, scratch);
        ir_set_arg(fn, exceptions, i, earlier);
        ir_set_arg(fn, selectors, i, ir_selector(fn, earlier));
    }
    if (selector) ir_replace(fn, selector, selectors);
    ir_replace(fn, pad, exceptions);
}

static void settle_pads(Function *fn, Arena *scratch) {
    U32Vec pending = {0};
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        if (ir_op(fn, ref) != OP_LANDING_PAD) continue;
        Block block = ir_inst(fn, ref)->block;
        if (!ir_landing_pad(fn, block)) ir_move(fn, ref, block, ir_first_non_phi(fn, block));
        vec_push(scratch, &pending, ref);
    }
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *pad = ir_op(fn, ref) == OP_SELECTOR ? ir_inst(fn, ir_arg(fn, ref, 0)) : NULL;
        if (pad && pad->next != ref) ir_move(fn, ref, pad->block, pad->next);
    }
    for (u32 i = 0; i < pending.count; i++)
        if (!only_unwinding_reaches(fn, ir_inst(fn, pending.items[i])->block))
            move_pad_back(fn, pending.items[i], &pending, scratch);
}

bool ir_settle_invokes(Function *fn, Arena *scratch) {
    bool settled = true;
    ir_each_block (block, fn) settled &= is_settled(fn, block);
    if (settled) return false;
    ArenaMark mark = arena_mark(scratch);
    ir_each_block (block, fn)
        if (ir_op(fn, ir_terminator(fn, block)) == OP_INVOKE) settle_call(fn, block);
    ir_remove_unreachable_blocks(fn, scratch);
    settle_pads(fn, scratch);
    ir_resolve_forwards(fn);
    arena_release(scratch, mark);
    return true;
}
