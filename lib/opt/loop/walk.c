/* Canonical form, and the walk that every loop pass makes. */
#include "opt/loop/loop.h"

#include "opt/fold.h"

enum { MAX_LOOP_DEPTH = 32 }; /* a block is looked at once for each loop around it */

static bool split_shared_exits(Function *fn, const Loops *loops) {
    bool changed = false;
    for (u32 i = 0; i < loops->order.count; i++) {
        Block block = loops->order.items[i];
        if (!loops->of_block[block]) continue;
        for (u32 succ = 0; succ < ir_block(fn, block)->succs.count; succ++) {
            Block target = ir_succ(fn, block, succ);
            if (ir_block(fn, target)->preds.count == 1 || loop_contains(loops, loop_at(loops, block), target)) continue;
            ir_split_edge(fn, block, succ);
            changed = true;
        }
    }
    return changed;
}

static bool is_back_edge(const SimpleLoop *loop, Block pred) {
    bool is_split_exit = pred >= loop->tree->count && ir_block(loop->fn, pred)->preds.count == 1;
    return loop_has_block(loop, is_split_exit ? ir_pred(loop->fn, pred, 0) : pred);
}

static bool has_one_value(const Function *fn, Ref phi) {
    ir_each_operand (operand, fn, ir_inst(fn, phi))
        if (ir_resolve(fn, *operand) != ir_arg(fn, phi, 0)) return false;
    return true;
}

/* Leads the back edges, or the others, through one new block. */
static void gather_edges(Function *fn, const SimpleLoop *loop, bool back, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Builder b = ir_builder_at_end(fn, ir_new_block(fn));
    b.loc = ir_inst(fn, ir_terminator(fn, loop->header))->loc;
    U32Vec merged = {0};
    ir_each_phi (phi, fn, loop->header) vec_push(scratch, &merged, ir_phi(fn, b.block, ir_type(fn, phi)));
    Ref *values = arena_array(scratch, Ref, merged.count);
    for (u32 pred = ir_block(fn, loop->header)->preds.count; pred--;) {
        Edge edge = ir_block(fn, loop->header)->preds.items[pred];
        if (is_back_edge(loop, edge.block) != back) continue;
        u32 count = 0;
        ir_each_phi (phi, fn, loop->header) values[count++] = ir_arg(fn, phi, pred);
        u32 place = ir_redirect_edge(fn, edge.block, edge.index, b.block);
        for (u32 i = 0; i < count; i++) ir_set_arg(fn, merged.items[i], place, values[i]);
    }
    u32 place = ir_jump(&b, loop->header), count = 0;
    ir_each_phi (phi, fn, loop->header) {
        Ref value = merged.items[count++];
        if (has_one_value(fn, value)) ir_replace(fn, value, ir_arg(fn, value, 0));
        ir_set_arg(fn, phi, place, ir_resolve(fn, value));
    }
    arena_release(scratch, mark);
}

static bool give_preheader_and_latch(Function *fn, const SimpleLoop *loop, Arena *scratch) {
    u32 latches = 0, entries = 0;
    vec_each (pred, &ir_block(fn, loop->header)->preds) {
        if (is_back_edge(loop, pred->block))
            latches++;
        else
            entries += ir_op(fn, ir_terminator(fn, pred->block)) == OP_JUMP ? 1 : 2;
    }
    if (entries > 1) gather_edges(fn, loop, false, scratch);
    if (latches > 1) gather_edges(fn, loop, true, scratch);
    return entries > 1 || latches > 1;
}

static bool make_canonical(Job *job) {
    const Loops *loops = job_loops(job);
    bool changed = split_shared_exits(job->fn, loops);
    for (LoopId id = 1; id < loops->all.count; id++) {
        const Loop *loop = &loops->all.items[id];
        SimpleLoop rough = {job->fn, job_dominators(job), loops, loop, .header = loop->header};
        changed |= give_preheader_and_latch(job->fn, &rough, &job->scratch);
    }
    if (changed) job_forget_cfg(job);
    return changed;
}

Changed walk_loops(Job *job, LoopOrder order, void (*visit)(LoopWalk *walk), void *state) {
    const Loops *loops = job_loops(job);
    if (loops->all.count == 1) return CHANGED_NOTHING;
    vec_each (loop, &loops->all)
        if (loop->depth > MAX_LOOP_DEPTH) return CHANGED_NOTHING;
    LoopWalk walk = {job, job->fn, job->target->costs, .arena = arena_make(job->env), .state = state};
    /* The analyses are found afresh here, so they outlive a pass that changes the CFG no further. */
    if (make_canonical(job)) walk.changed = CHANGED_CODE;
    loops = job_loops(job);
    for (u32 i = 1; i < loops->all.count; i++) {
        const Loop *loop = &loops->all.items[order == INNER_FIRST ? i : loops->all.count - i];
        if (order == INNERMOST_ONLY && !loop->is_innermost) continue;
        walk.loop = simple_loop(job->fn, job_dominators(job), loops, loop);
        visit(&walk);
        arena_clear(&walk.arena);
    }
    return walk.changed;
}

static u32 *make_room(Arena *arena, u32 *zeros, u32 *count, u32 least) {
    if (*count >= least) return zeros;
    *count = least + least / 2;
    return arena_zeroed(arena, u32, *count);
}

Cloner *walk_take_cloner(LoopWalk *walk) {
    Function *fn = walk->fn;
    Cloner *cloner = &walk->cloner;
    walk->builder = (Builder){.fn = fn, .fold = fold_inst};
    cloner->from = fn;
    cloner->to = &walk->builder;
    cloner->values = make_room(&walk->job->scratch, cloner->values, &cloner->value_count, fn->insts.count);
    cloner->blocks = make_room(&walk->job->scratch, cloner->blocks, &cloner->block_count, fn->blocks.count);
    return cloner;
}

void cloner_forget(Cloner *cloner, Blocks blocks) {
    for (u32 i = 0; i < blocks.count; i++) {
        cloner->blocks[blocks.items[i]] = 0;
        ir_each_inst (ref, cloner->from, blocks.items[i]) cloner->values[ref] = 0;
    }
}

u32 block_copy_size(const Function *fn, Block block, u32 limit) {
    u32 size = 0;
    ir_each_inst (ref, fn, block) {
        const Inst *inst = ir_inst(fn, ref);
        if (op_has(inst->op, IS_CONVERGENT)) return UNCOPYABLE;
        if (inst->op == OP_CALL && ir_call_flags(fn, ref) & (FN_CONVERGENT | FN_RETURNS_TWICE)) return UNCOPYABLE;
        if (inst->op == OP_CALL) size += inst->list.count + 2;
        if (inst->op == OP_SWITCH) size += ir_block(fn, block)->succs.count;
        size += inst->op != OP_PHI && inst->op != OP_JUMP && inst->op != OP_TRUNC;
        if (size > limit) return UNCOPYABLE;
    }
    return size;
}
