#include "analysis/simple_loop.h"

SimpleLoop simple_loop(const Function *fn, const Dominators *tree, const Loops *loops, const Loop *loop) {
    SimpleLoop simple = {fn, tree, loops, loop, loop_blocks(loops, loop), .header = loop->header};
    ENSURE(fn->module->env, ir_block(fn, loop->header)->preds.count == 2, "a loop has one entry and one back edge");
    simple.entry = loop_has_block(&simple, ir_pred(fn, loop->header, 0));
    simple.back = !simple.entry;
    simple.preheader = ir_pred(fn, loop->header, simple.entry);
    simple.latch = ir_pred(fn, loop->header, simple.back);
    return simple;
}

Blocks loop_exits(const SimpleLoop *loop, Arena *arena) {
    U32Vec exits = {0};
    loop_each_block (block, loop)
        vec_each (succ, &ir_block(loop->fn, block)->succs)
            if (!loop_has_block(loop, succ->block)) vec_push(arena, &exits, succ->block);
    return (Blocks){exits.items, exits.count};
}

int loop_exit_edge(const SimpleLoop *loop, Block block) {
    if (ir_op(loop->fn, ir_terminator(loop->fn, block)) != OP_BRANCH) return -1;
    bool first_stays = loop_has_block(loop, ir_succ(loop->fn, block, 0));
    return first_stays == loop_has_block(loop, ir_succ(loop->fn, block, 1)) ? -1 : first_stays;
}

bool may_not_return(const Function *fn, Ref ref) {
    const u32 returns = FN_WILL_RETURN | FN_NO_UNWIND;
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op == OP_CALL) return (ir_call_flags(fn, ref) & returns) != returns;
    return inst->op == OP_TRAP || inst->op == OP_DEBUG_TRAP || inst->flags & FLAG_VOLATILE;
}

u32 loop_hints(const SimpleLoop *loop) {
    u32 hints = 0;
    loop_each_block (block, loop) hints |= ir_inst(loop->fn, ir_terminator(loop->fn, block))->loop_hints;
    return hints;
}
