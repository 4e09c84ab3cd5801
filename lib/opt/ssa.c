/* Supposes a phi in every block between the query and the definitions, strikes out those that choose nothing, as Aycock
 * and Horspool do, and builds only the rest. */
#include "opt/ssa.h"

enum { MAX_ROUNDS = 8 }; /* stopping early only leaves phis that are not needed */

void ssa_begin(SsaUpdater *ssa, Type type) {
    ssa->type = type;
    ssa->variable++;
    vec_extend_to(ssa->arena, &ssa->blocks, ssa->fn->blocks.count);
}

static SsaBlock *state_of(SsaUpdater *ssa, Block block) {
    SsaBlock *state = &ssa->blocks.items[block];
    if (state->variable != ssa->variable) *state = (SsaBlock){.variable = ssa->variable};
    return state;
}

void ssa_define(SsaUpdater *ssa, Block block, Ref value) { state_of(ssa, block)->at_end = value; }

static void add_to_region(SsaUpdater *ssa, Block block) {
    SsaBlock *state = state_of(ssa, block);
    if (state->at_end || state->same_as) return;
    if (!ir_block(ssa->fn, block)->preds.count) {
        state->at_end = ir_undef(ssa->fn, ssa->type);
        return;
    }
    state->same_as = block;
    vec_push(ssa->arena, &ssa->region, block);
}

/* The block whose value, known or a phi to be, this one ends with. */
static Block origin_of(SsaUpdater *ssa, Block block) {
    SsaBlock *states = ssa->blocks.items;
    while (!states[block].at_end && states[block].same_as != block) {
        Block next = states[block].same_as;
        if (!states[next].at_end) states[block].same_as = states[next].same_as;
        block = next;
    }
    return block;
}

/* The origin that all predecessors share, apart from the block itself; or 0. */
static Block shared_origin(SsaUpdater *ssa, Block block) {
    const SsaBlock *states = ssa->blocks.items;
    Block shared = 0;
    vec_each (pred, &ir_block(ssa->fn, block)->preds) {
        Block origin = origin_of(ssa, pred->block);
        if (origin == block || origin == shared) continue;
        if (shared && (!states[origin].at_end || states[origin].at_end != states[shared].at_end)) return 0;
        shared = origin;
    }
    return shared;
}

static void strike_out_phis(SsaUpdater *ssa) {
    bool changed = true;
    for (u32 round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (u32 i = ssa->region.count; i--;) {
            Block block = ssa->region.items[i];
            Block shared = ssa->blocks.items[block].same_as == block ? shared_origin(ssa, block) : 0;
            if (shared) ssa->blocks.items[block].same_as = shared, changed = true;
        }
    }
}

static void fill_phi(SsaUpdater *ssa, Block block, Ref phi) {
    for (u32 i = 0; i < ir_block(ssa->fn, block)->preds.count; i++)
        ir_set_arg(ssa->fn, phi, i, ssa->blocks.items[ir_pred(ssa->fn, block, i)].at_end);
}

Ref ssa_value_at_end(SsaUpdater *ssa, Block block) {
    SsaBlock *states = ssa->blocks.items;
    ssa->region.count = 0;
    add_to_region(ssa, block);
    for (u32 i = 0; i < ssa->region.count; i++)
        vec_each (pred, &ir_block(ssa->fn, ssa->region.items[i])->preds) add_to_region(ssa, pred->block);
    strike_out_phis(ssa);
    vec_each (member, &ssa->region)
        if (states[*member].same_as == *member) states[*member].at_end = ir_phi(ssa->fn, *member, ssa->type);
    vec_each (member, &ssa->region)
        states[*member].at_start = states[*member].at_end = states[origin_of(ssa, *member)].at_end;
    vec_each (member, &ssa->region)
        if (states[*member].same_as == *member) fill_phi(ssa, *member, states[*member].at_end);
    return states[block].at_end;
}

Ref ssa_value_at_start(SsaUpdater *ssa, Block block) {
    SsaBlock *state = state_of(ssa, block);
    if (state->at_start) return state->at_start;
    if (!state->at_end) return ssa_value_at_end(ssa, block);
    u32 count = ir_block(ssa->fn, block)->preds.count;
    Ref first = count ? ssa_value_at_end(ssa, ir_pred(ssa->fn, block, 0)) : ir_undef(ssa->fn, ssa->type);
    bool all_alike = true;
    for (u32 i = 1; i < count; i++) all_alike &= ssa_value_at_end(ssa, ir_pred(ssa->fn, block, i)) == first;
    state->at_start = all_alike ? first : ir_phi(ssa->fn, block, ssa->type);
    if (!all_alike) fill_phi(ssa, block, state->at_start);
    return state->at_start;
}

void ssa_rewrite_use(SsaUpdater *ssa, Ref user, u32 operand) {
    Block block = ir_inst(ssa->fn, user)->block;
    Ref value = ir_op(ssa->fn, user) == OP_PHI ? ssa_value_at_end(ssa, ir_pred(ssa->fn, block, operand))
                                               : ssa_value_at_start(ssa, block);
    ir_set_arg(ssa->fn, user, operand, value);
}
