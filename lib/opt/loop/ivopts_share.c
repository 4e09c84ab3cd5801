/* Lets consecutive loops share a variable. Where the path round a loop meets the path that skipped it, values that the
 * loop advanced together arrive in separate phis:
 *
 *     i = phi(0, n); p = phi(a, a + 4 * n)        becomes        i = phi(0, n); p = a + 4 * i
 *
 * after which the next loop sees that p is a + 4 * i throughout. */
#include "opt/loop/ivopts.h"

enum { MAX_CARRIED = 8 };

typedef struct Carried {
    Ref merge; /* a phi before the loop that a variable starts from */
    Sum step;
    const Affine *incoming[2];
} Carried;

/* Only a plain value that both paths mention is sure to be available where they meet. */
static bool has_plain_atoms(const Atoms *atoms, const Sum *sum) {
    for (u32 i = 0; i < sum->count; i++)
        if (atom_at(atoms, sum->atoms[i])->op != OP_NONE) return false;
    return true;
}

static void derive(LoopWalk *walk, Inductions *all, const Carried *value, const Carried *index) {
    Function *fn = walk->fn;
    Block block = ir_inst(fn, value->merge)->block;
    AtomId pointer = value->incoming[0]->pointer;
    i64 ratio = 0;
    if (value->merge == index->merge || block != ir_inst(fn, index->merge)->block ||
        pointer != value->incoming[1]->pointer || !sum_ratio(&value->step, &index->step, &ratio))
        return;
    Sum rest = sum_add_scaled(&value->incoming[0]->base, &index->incoming[0]->base, -ratio);
    Sum other_rest = sum_add_scaled(&value->incoming[1]->base, &index->incoming[1]->base, -ratio);
    if (!sum_equal(&rest, &other_rest) || !has_plain_atoms(&all->atoms, &rest) || !job_may_rewrite(walk->job)) return;
    Expander e = expander_before(fn, all, ir_first_non_phi(fn, block));
    e.preheader = block;
    Ref start = expand_sum(&e, rest, pointer, TYPE_I64);
    ir_replace(fn, value->merge, expand_add_scaled(&e, start, index->merge, ratio));
    walk_changed(walk, CHANGED_CODE);
}

static bool starts_at_merge(const SimpleLoop *loop, Ref phi) {
    const Inst *start = ir_inst(loop->fn, loop_start_of(loop, phi));
    return start->op == OP_PHI && start->list.count == 2 && ir_bits(loop->fn, phi) == 64 &&
           loop_at(loop->loops, start->block)->header != start->block;
}

void ivopts_share_starts(LoopWalk *walk, Ref first_new) {
    const Function *fn = walk->fn;
    const SimpleLoop *loop = &walk->loop;
    u32 count = 0;
    ir_each_phi (phi, fn, loop->header) count += starts_at_merge(loop, phi);
    if (count < 2) return;

    Inductions *all = inductions_new(loop, &walk->arena);
    all->first_transparent = first_new;
    Carried carried[MAX_CARRIED];
    const Carried *index = NULL;
    count = 0;
    ir_each_phi (phi, fn, loop->header) {
        const Affine *form = count < MAX_CARRIED && starts_at_merge(loop, phi) ? affine_of(all, phi, VIEW_BITS) : NULL;
        if (!affine_varies(form)) continue;
        Carried *next = &carried[count];
        *next = (Carried){loop_start_of(loop, phi), form->step, {NULL}};
        for (u32 i = 0; i < 2; i++) next->incoming[i] = affine_of(all, ir_arg(fn, next->merge, i), VIEW_BITS);
        if (!next->incoming[0] || !next->incoming[1]) continue;
        if (!form->pointer && !index) index = next;
        count++;
    }
    for (u32 i = 0; index && i < count; i++) derive(walk, all, &carried[i], index);
}
