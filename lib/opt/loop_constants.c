/* Finds the phis that stay constant around a loop, by supposing that they do until shown otherwise. Only a function
 * with a likely phi pays for that, in a few walks. */
#include "opt/opt.h"
#include "opt/trial.h"

enum { MAX_ROUNDS = 6 };

/* It enters with a constant, and comes round as the result of a choice. */
static bool is_likely(const Function *fn, const Dominators *tree, Ref phi) {
    Block block = ir_inst(fn, phi)->block;
    bool loops = false;
    for (u32 i = 0; i < ir_inst(fn, phi)->list.count; i++) {
        Op op = ir_op(fn, ir_arg(fn, phi, i));
        bool comes_round = dominates(tree, block, ir_pred(fn, block, i));
        if (comes_round ? op != OP_PHI && op != OP_SELECT : op != OP_CONST) return false;
        loops |= comes_round;
    }
    return loops;
}

static bool has_likely_phi(const Function *fn, const Dominators *tree) {
    ir_each_block (block, fn)
        ir_each_phi (phi, fn, block)
            if (is_likely(fn, tree, phi)) return true;
    return false;
}

Changed opt_loop_constants(Job *job) {
    Function *fn = job->fn;
    const Dominators *tree = job_dominators(job);
    if (!has_likely_phi(fn, tree)) return CHANGED_NOTHING;
    Trial trial = trial_make(fn, &job->scratch, true);
    for (u32 round = 0; !round || trial.changed; round++) {
        if (round == MAX_ROUNDS) return CHANGED_NOTHING;
        trial.changed = false;
        for (u32 i = 0; i < tree->order.count; i++) trial_run_block(&trial, tree->order.items[i]);
    }
    Changed changed = CHANGED_NOTHING;
    ir_each_block (block, fn) {
        ir_each_phi (phi, fn, block) {
            if (!trial.constants[phi] || !job_may_rewrite(job)) continue;
            ir_replace(fn, phi, trial.constants[phi]);
            changed = CHANGED_CODE;
        }
    }
    return changed;
}
