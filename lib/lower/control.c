/* Control flow inside a rewrite, and phis of illegal types. */
#include "lower/vector.h"

Detour lower_leave(Lowering *l) {
    Function *fn = l->fn;
    Detour detour = {ir_new_block(fn), l->b.before};
    if (detour.before) {
        BlockInfo *head = ir_block(fn, l->b.block), *rest = ir_block(fn, detour.rest);
        Inst *first = ir_inst(fn, detour.before);
        rest->first = detour.before;
        rest->last = head->last;
        head->last = first->previous;
        *(first->previous ? &ir_inst(fn, first->previous)->next : &head->first) = 0;
        first->previous = 0;
        first->block = detour.rest; /* the walk tells the others */
        ir_move_successors(fn, l->b.block, detour.rest);
    }
    l->b.before = 0;
    return detour;
}

void lower_rejoin(Lowering *l, Detour detour) {
    l->b.block = detour.rest;
    l->b.before = detour.before;
}

static Ref new_phi(Lowering *l, Block block, Ref first) {
    Ref phi = ir_phi(l->fn, block, type_of(l, first));
    ir_set_arg(l->fn, phi, 0, first);
    if (!is_legal_type(l, type_of(l, phi))) lower_open_phi(l, phi, 0);
    return phi;
}

Detour lower_begin_if(Lowering *l, Ref condition) {
    Detour detour = lower_leave(l);
    Block body = ir_new_block(l->fn);
    ir_branch(&l->b, condition, body, detour.rest);
    ir_build_at_end(&l->b, body);
    return detour;
}

Ref lower_end_if(Lowering *l, Detour detour, Ref if_run, Ref if_skipped) {
    ir_jump(&l->b, detour.rest);
    lower_rejoin(l, detour);
    if (!if_run) return NO_VALUE;
    Ref phi = new_phi(l, detour.rest, if_skipped);
    ir_set_arg(l->fn, phi, 1, if_run);
    return phi;
}

Ref expand_select(Lowering *l, const Inst *inst) {
    Detour detour = lower_begin_if(l, inst->args[0]);
    ir_inst(l->fn, ir_terminator(l->fn, ir_pred(l->fn, detour.rest, 0)))->likelihood = inst->likelihood;
    return lower_end_if(l, detour, inst->args[1], inst->args[2]);
}

Repeat lower_begin_loop(Lowering *l) {
    Repeat loop = {.exit = lower_leave(l)};
    loop.header = ir_new_block(l->fn);
    ir_jump(&l->b, loop.header);
    ir_build_at_end(&l->b, loop.header);
    return loop;
}

Ref lower_loop_variable(Lowering *l, Repeat loop, Ref first) { return new_phi(l, loop.header, first); }

void lower_end_loop(Lowering *l, Repeat loop, Ref again) {
    ir_branch(&l->b, again, loop.header, loop.exit.rest);
    lower_rejoin(l, loop.exit);
}

/* `open_phis` holds, for each phi: itself, its mask width or 0, and its first leaf, which the others follow. */
void lower_open_phi(Lowering *l, Ref phi, u32 mask_width) {
    Type type = mask_width ? integers_like(l, type_of(l, phi), 8 * mask_width) : type_of(l, phi);
    Block block = ir_inst(l->fn, phi)->block;
    U32Vec leaves = {0};
    lower_leaf_types(l, type, &leaves);
    vec_push(l->arena, &l->open_phis, phi);
    vec_push(l->arena, &l->open_phis, mask_width);
    vec_push(l->arena, &l->open_phis, l->fn->insts.count);
    vec_each (leaf, &leaves) *leaf = ir_phi(l->fn, block, *leaf);
    const Ref *next = leaves.items;
    Ref value = lower_from_leaves(l, type, &next);
    if (mask_width) value = mask_from_lanes(l, value);
    map_put(l->arena, &l->bundle_of, phi, value);
}

void lower_close_phis(Lowering *l) {
    Function *fn = l->fn;
    U32Vec leaves = {0};
    for (u32 at = 0; at < l->open_phis.count; at += 3) {
        Ref phi = l->open_phis.items[at], first_leaf = l->open_phis.items[at + 2];
        u32 mask_width = l->open_phis.items[at + 1];
        l->source = *ir_inst(fn, phi);
        for (u32 pred = 0; pred < l->source.list.count; pred++) {
            l->b.block = ir_pred(fn, l->source.block, pred);
            l->b.before = ir_terminator(fn, l->b.block);
            Ref incoming = ir_arg(fn, phi, pred);
            leaves.count = 0;
            lower_leaves(l, mask_width ? mask_as_lanes(l, incoming, mask_width) : incoming, &leaves);
            for (u32 i = 0; i < leaves.count; i++) ir_set_arg(fn, first_leaf + i, pred, leaves.items[i]);
        }
    }
    for (u32 at = 0; at < l->open_phis.count; at += 3) ir_remove(fn, l->open_phis.items[at]);
    l->open_phis.count = 0;
}
