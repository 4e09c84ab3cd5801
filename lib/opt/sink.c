/* Moves a computation down to the block that dominates its uses, if that runs less often. One walk backwards, so whole
 * expressions follow their roots. It also takes legalized code. */
#include "opt/opt.h"

enum { MAX_CLIMB = 32 }; /* in the dominator tree */
#define RARER 0.9F

typedef struct Sinker {
    Job *job;
    Function *fn;
    const Dominators *tree;
    const Loops *loops;
    const float *frequency;
    Block *needed_in; /* by Ref: a block that dominates the uses seen so far */
} Sinker;

static void note_use(const Sinker *s, Ref value, Block block) {
    Block home = ir_inst(s->fn, value)->block, *needed = &s->needed_in[value];
    if (!home) return;
    if (!*needed) *needed = block;
    for (u32 steps = 0; !dominates(s->tree, *needed, block); steps++)
        *needed = steps < MAX_CLIMB ? s->tree->nodes[*needed].idom : home;
}

/* After its loop, a use of a counter would keep the old value alive beside the new. */
static bool uses_header_phi(const Sinker *s, const Inst *inst) {
    ir_each_operand (operand, s->fn, inst)
        if (ir_op(s->fn, *operand) == OP_PHI &&
            ir_inst(s->fn, *operand)->block == loop_at(s->loops, inst->block)->header)
            return true;
    return false;
}

static Block rarest_place(const Sinker *s, const Inst *inst, Block needed) {
    Block home = inst->block, best = home;
    bool stays_in_loop = uses_header_phi(s, inst);
    for (u32 steps = 0; needed != home && steps < MAX_CLIMB; steps++, needed = s->tree->nodes[needed].idom) {
        bool is_allowed = stays_in_loop ? s->loops->of_block[needed] == s->loops->of_block[home]
                                        : loop_contains(s->loops, loop_at(s->loops, needed), home);
        if (is_allowed && s->frequency[needed] < s->frequency[best] * RARER) best = needed;
    }
    return best;
}

static bool sink_block(const Sinker *s, Block block) {
    Function *fn = s->fn;
    bool changed = false, is_written_later = false;
    ir_each_inst_reverse (ref, fn, block) {
        const Inst *inst = ir_inst(fn, ref);
        if (inst->op == OP_PHI) break;
        Block place = block, needed = s->needed_in[ref];
        is_written_later |= op_has(inst->op, WRITES);
        if (needed && needed != block && op_is_pure(inst->op) && inst->op != OP_EXTRACT) {
            place = rarest_place(s, inst, needed);
        } else if (needed && needed != block && inst->op == OP_LOAD && !is_written_later) {
            const Edges *preds = &ir_block(fn, needed)->preds;
            if (preds->count == 1 && preds->items[0].block == block) place = rarest_place(s, inst, needed);
        }
        if (place != block && job_may_rewrite(s->job)) {
            ir_move(fn, ref, place, ir_first_non_phi(fn, place));
            changed = true;
        }
        ir_each_operand (operand, fn, inst) note_use(s, *operand, inst->block);
    }
    return changed;
}

Changed opt_sink(Job *job) {
    Function *fn = job->fn;
    if (!ir_block(fn, ENTRY_BLOCK)->succs.count) return CHANGED_NOTHING;
    Sinker s = {job, fn, job_dominators(job), job_loops(job), NULL, NULL};
    s.frequency = job_frequencies(job)->of_block;
    s.needed_in = arena_zeroed(&job->scratch, Block, fn->insts.count);
    ir_each_block (block, fn)
        ir_each_phi (phi, fn, block)
            for (u32 i = 0; i < ir_inst(fn, phi)->list.count; i++)
                note_use(&s, ir_arg(fn, phi, i), ir_pred(fn, block, i));
    bool changed = false;
    for (u32 i = s.tree->order.count; i--;) changed |= sink_block(&s, s.tree->order.items[i]);
    return changed ? CHANGED_CODE : CHANGED_NOTHING;
}
