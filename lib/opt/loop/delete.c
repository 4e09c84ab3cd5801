/* Removes an innermost loop that ends and has no effect, computing what it leaves behind from its trip count.
 *
 *     do p += 4 while (++i < n)        becomes        p += 4 * (n - i)
 */
#include "opt/loop/loop.h"

enum { MAX_EXIT_VALUE_COST = 40 * INSTRUCTION_COST };

/* A cycle inside it that is no loop might never end, so that is an effect too. */
static bool has_effect(const SimpleLoop *loop) {
    const Function *fn = loop->fn;
    loop_each_block (block, loop) {
        ir_each_inst (ref, fn, block)
            if ((ir_traits(fn, ref) & (HAS_EFFECT | IS_TERMINATOR)) == HAS_EFFECT) return true;
        vec_each (succ, &ir_block(fn, block)->succs)
            if (succ->block != loop->header && loop_has_block(loop, succ->block) &&
                loop->loops->position[succ->block] <= loop->loops->position[block])
                return true;
    }
    return false;
}

static bool has_cheap_exit_value(const LoopWalk *walk, Inductions *all, Ref value) {
    if (!loop_defines(&walk->loop, value)) return true;
    const Affine *affine = trips_of(all) ? affine_of(all, value, VIEW_BITS) : NULL;
    Sum last = affine ? affine_at_exit(all, affine) : UNKNOWN_SUM;
    return expansion_cost(walk->costs, &all->atoms, &last) <= MAX_EXIT_VALUE_COST;
}

static void delete_if_dead(LoopWalk *walk) {
    Function *fn = walk->fn;
    const SimpleLoop *loop = &walk->loop;
    if (has_effect(loop)) return;
    Blocks exits = loop_exits(loop, &walk->arena);
    if (exits.count != 1) return;
    walk_close_loops(walk, CLOSE_INNERMOST);
    Inductions *all = inductions_new(loop, &walk->arena);
    Block exit = exits.items[0];
    ir_each_phi (phi, fn, exit)
        if (!has_cheap_exit_value(walk, all, ir_arg(fn, phi, 0))) return;
    if ((!trips_of(all) && !(ir_own_symbol(fn)->flags & FN_MUST_PROGRESS)) || !job_may_rewrite(walk->job)) return;

    Expander e = expander_in_preheader(fn, all);
    ir_each_phi (phi, fn, exit) {
        Ref value = ir_arg(fn, phi, 0);
        const Affine *affine = loop_defines(loop, value) ? affine_of(all, value, VIEW_BITS) : NULL;
        if (affine) value = expand_sum(&e, affine_at_exit(all, affine), affine->pointer, ir_type(fn, phi));
        ir_replace(fn, phi, value);
    }
    ir_redirect_edge(fn, loop->preheader, 0, exit);
    loop_each_block (block, loop) ir_remove_block(fn, block);
    walk_changed(walk, CHANGED_CFG);
}

Changed loop_delete(Job *job) { return walk_loops(job, INNERMOST_ONLY, delete_if_dead, NULL); }
