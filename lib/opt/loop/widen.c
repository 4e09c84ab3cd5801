/* Gives 64 bits to a narrow counter that the loop extends, if it cannot wrap.
 *
 *     i = phi(0, i + 1); a[sext i]        becomes        w = phi(0, w + 1); a[w], with i = trunc w
 *
 * The truncation carries the promise that nothing is lost, so later analyses need not prove it again. */
#include "opt/loop/loop.h"

enum { MAX_WIDENED = 8 }; /* in one loop, which is searched for each */

/* Of a phi or its increment. */
static Ref phi_extended_by(const SimpleLoop *loop, Ref extension) {
    const Function *fn = loop->fn;
    Ref value = ir_arg(fn, extension, 0);
    if (ir_op(fn, value) == OP_ADD) value = ir_arg(fn, value, 0);
    return ir_op(fn, value) == OP_PHI && ir_inst(fn, value)->block == loop->header ? value : 0;
}

static void replace_by_truncation(Function *fn, Ref narrow, Ref wide, Ref position, View view) {
    Builder b = ir_builder_before(fn, position);
    u16 flags = view == VIEW_SIGNED ? FLAG_NSW : FLAG_NUW;
    ir_replace(fn, narrow,
               ir_insert(&b, &(Inst){.op = OP_TRUNC, .flags = flags, .type = ir_type(fn, narrow), .args = {wide}}));
}

static bool extends_in(const Inst *extension, View view) {
    return extension->op == view_extension(view) || (extension->op == OP_ZEXT && extension->flags & FLAG_NONNEGATIVE);
}

typedef struct Counter {
    Ref phi;
    View view;
    const Affine *wide;
} Counter;

static void widen_counter(LoopWalk *walk, Inductions *all, const Counter *counter, const U32Vec *extensions) {
    Function *fn = walk->fn;
    const SimpleLoop *loop = &walk->loop;
    Ref next = loop_next_of(loop, counter->phi), phi = ir_phi(fn, loop->header, TYPE_I64);
    Expander e = expander_in_preheader(fn, all);
    ir_set_arg(fn, phi, loop->entry, expand_number(&e, counter->wide->base, TYPE_I64));
    Ref step = expand_number(&e, counter->wide->step, TYPE_I64);
    Builder b = ir_builder_before(fn, next);
    Ref wide_next = ir_binary_flags(&b, OP_ADD, phi, step, FLAG_NSW);
    ir_set_arg(fn, phi, loop->back, wide_next);
    vec_each (extension, extensions) {
        if (!extends_in(ir_inst(fn, *extension), counter->view)) continue;
        Ref source = ir_arg(fn, *extension, 0);
        if (source == counter->phi || source == next) ir_replace(fn, *extension, source == next ? wide_next : phi);
    }
    replace_by_truncation(fn, next, wide_next, next, counter->view);
    replace_by_truncation(fn, counter->phi, phi, ir_first_non_phi(fn, loop->header), counter->view);
    walk_changed(walk, CHANGED_CODE);
}

static bool is_listed(const Counter *counters, u32 count, Ref phi) {
    for (u32 i = 0; i < count; i++)
        if (counters[i].phi == phi) return true;
    return false;
}

/* Null unless its increment does not wrap either. */
static const Affine *wide_form(Inductions *all, Ref phi, View view) {
    const Affine *form = affine_of(all, phi, view);
    const Affine *next = affine_varies(form) ? affine_of(all, loop_next_of(&all->loop, phi), view) : NULL;
    if (!next) return NULL;
    Sum second = sum_add(form->base, form->step);
    return sum_equal(&second, &next->base) ? form : NULL;
}

static void widen(LoopWalk *walk) {
    Function *fn = walk->fn;
    const SimpleLoop *loop = &walk->loop;
    U32Vec extensions = {0};
    loop_each_block (block, loop)
        ir_each_inst (ref, fn, block)
            if ((ir_op(fn, ref) == OP_SEXT || ir_op(fn, ref) == OP_ZEXT) && ir_type(fn, ref) == TYPE_I64 &&
                phi_extended_by(loop, ref))
                vec_push(&walk->arena, &extensions, ref);
    if (!extensions.count) return;

    Inductions *all = inductions_new(loop, &walk->arena);
    Counter counters[MAX_WIDENED];
    u32 count = 0;
    vec_each (extension, &extensions) {
        Ref phi = phi_extended_by(loop, *extension), next = loop_next_of(loop, phi), source = ir_arg(fn, *extension, 0);
        if ((source != phi && source != next) || ir_op(fn, next) == OP_PHI) continue;
        for (View view = VIEW_SIGNED; view <= VIEW_UNSIGNED; view++) {
            if (count == MAX_WIDENED || is_listed(counters, count, phi) || !extends_in(ir_inst(fn, *extension), view))
                continue;
            counters[count] = (Counter){phi, view, wide_form(all, phi, view)};
            count += counters[count].wide != NULL;
        }
    }
    for (u32 i = 0; i < count; i++)
        if (job_may_rewrite(walk->job)) widen_counter(walk, all, &counters[i], &extensions);
}

Changed loop_widen(Job *job) { return walk_loops(job, OUTER_FIRST, widen, NULL); }
