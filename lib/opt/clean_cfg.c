/* Merges chains of blocks, leads edges past empty blocks, and drops choices that are none. Linear; it looks only at the
 * ends of each block. */
#include "opt/opt.h"

typedef struct Cleaner {
    Job *job;
    Function *fn;
    bool changed, cut_edges;
} Cleaner;

static bool agree(Cleaner *cleaner) {
    if (!job_may_rewrite(cleaner->job)) return false;
    return cleaner->changed = true;
}

static bool is_dead_end(const Function *fn, Block block) {
    return ir_op(fn, ir_block(fn, block)->first) == OP_UNREACHABLE;
}

static bool edges_are_alike(const Function *fn, Edge a, Edge b) {
    if (a.block != b.block) return false;
    ir_each_phi (phi, fn, a.block)
        if (ir_arg(fn, phi, a.index) != ir_arg(fn, phi, b.index)) return false;
    return true;
}

/* Turns a switch into a branch on one of its cases, or else along the edge `other`. */
static void branch_on_case(Function *fn, Block block, Case tested, u32 other) {
    Ref terminator = ir_terminator(fn, block), value = ir_arg(fn, terminator, 0);
    Builder b = ir_builder_before(fn, terminator);
    Ref condition = ir_icmp(&b, ICMP_EQ, value, ir_const(fn, ir_type(fn, value), tested.value));
    Block targets[2] = {ir_split_edge(fn, block, (u32)tested.succ), ir_split_edge(fn, block, other)};
    ir_remove_terminator(fn, block);
    ir_build_at_end(&b, block);
    ir_branch(&b, condition, targets[0], targets[1]);
}

static void simplify_switch(Cleaner *cleaner, Block block, u32 fallback) {
    Function *fn = cleaner->fn;
    const Edge *succs = ir_block(fn, block)->succs.items;
    Cases cases = ir_cases(fn, ir_inst(fn, ir_terminator(fn, block)));
    const Case *only = NULL;
    for (const Case *choice = cases.items; choice < cases.items + cases.count; choice++) {
        Edge edge = succs[choice->succ];
        if (is_dead_end(fn, edge.block) || edges_are_alike(fn, edge, succs[fallback])) continue;
        if (only) return;
        only = choice;
    }
    if (!agree(cleaner)) return;
    cleaner->cut_edges = true;
    if (only)
        branch_on_case(fn, block, *only, fallback);
    else
        ir_keep_only_edge(fn, block, fallback);
}

/* A cleanup that only passes the exception on. */
static bool only_resumes(const Function *fn, Block block) {
    Ref pad = ir_landing_pad(fn, block), selector = ir_selector(fn, pad);
    if (!selector || ir_inst(fn, pad)->list.count) return false;
    Ref next = ir_inst(fn, selector)->next;
    return ir_op(fn, next) == OP_RESUME && ir_arg(fn, next, 0) == pad && ir_arg(fn, next, 1) == selector;
}

static void simplify_invoke(Cleaner *cleaner, Block block) {
    Function *fn = cleaner->fn;
    bool may_unwind = !(ir_call_flags(fn, ir_arg(fn, ir_terminator(fn, block), 0)) & FN_NO_UNWIND);
    if ((may_unwind && !only_resumes(fn, ir_succ(fn, block, 1))) || !agree(cleaner)) return;
    ir_keep_only_edge(fn, block, 0);
    cleaner->cut_edges = true;
}

static void simplify_choice(Cleaner *cleaner, Block block) {
    Function *fn = cleaner->fn;
    if (ir_op(fn, ir_terminator(fn, block)) == OP_INVOKE) {
        simplify_invoke(cleaner, block);
        return;
    }
    Edges succs = ir_block(fn, block)->succs;
    u32 first = 0;
    while (first + 1 < succs.count && is_dead_end(fn, succs.items[first].block)) first++;
    if (ir_op(fn, ir_terminator(fn, block)) == OP_SWITCH) {
        simplify_switch(cleaner, block, first);
        return;
    }
    bool is_no_choice =
        first || is_dead_end(fn, succs.items[1].block) || edges_are_alike(fn, succs.items[0], succs.items[1]);
    if (!is_no_choice || !agree(cleaner)) return;
    ir_keep_only_edge(fn, block, first);
    cleaner->cut_edges = true;
}

/* An empty block stays if several edges share through it one set of phi operands, as a loop's latch does. */
static void bypass_if_empty(Cleaner *cleaner, Block block) {
    Function *fn = cleaner->fn;
    const BlockInfo *info = ir_block(fn, block);
    if (ir_op(fn, info->first) != OP_JUMP || block == ENTRY_BLOCK) return;
    Block target = ir_succ(fn, block, 0);
    bool has_phis = ir_op(fn, ir_block(fn, target)->first) == OP_PHI;
    if (target == block || (has_phis && info->preds.count > 1) || !agree(cleaner)) return;
    while (info->preds.count) {
        Edge pred = vec_last(&info->preds);
        ir_inst(fn, ir_terminator(fn, pred.block))->loop_hints |= ir_inst(fn, info->first)->loop_hints;
        u32 index = ir_redirect_edge(fn, pred.block, pred.index, target);
        ir_each_phi (phi, fn, target) ir_set_arg(fn, phi, index, ir_arg(fn, phi, info->succs.items[0].index));
    }
    ir_remove_block(fn, block);
}

static bool continues_predecessor(const Function *fn, Block block) {
    const Edges *preds = &ir_block(fn, block)->preds;
    return preds->count == 1 && preds->items[0].block != block &&
           ir_op(fn, ir_terminator(fn, preds->items[0].block)) == OP_JUMP;
}

/* Only from the head of a chain, so that each instruction moves once. */
static void merge_chain(Cleaner *cleaner, Block block) {
    Function *fn = cleaner->fn;
    if (continues_predecessor(fn, block)) return;
    while (ir_block(fn, block)->succs.count == 1 && continues_predecessor(fn, ir_succ(fn, block, 0)) && agree(cleaner))
        ir_merge_successor(fn, block);
}

Changed opt_clean_cfg(Job *job) {
    enum { MAX_ROUNDS = 4 };
    Function *fn = job->fn;
    Cleaner cleaner = {job, fn, false, true};
    for (u32 round = 0; cleaner.cut_edges && round < MAX_ROUNDS; round++) {
        cleaner.cut_edges = false;
        ir_each_block (block, fn) merge_chain(&cleaner, block);
        ir_each_block (block, fn) bypass_if_empty(&cleaner, block);
        ir_each_block (block, fn)
            if (ir_block(fn, block)->succs.count && ir_op(fn, ir_terminator(fn, block)) != OP_JUMP)
                simplify_choice(&cleaner, block);
        if (cleaner.cut_edges) ir_remove_unreachable_blocks(fn, &job->scratch);
    }
    return cleaner.changed ? CHANGED_CFG : CHANGED_NOTHING;
}
