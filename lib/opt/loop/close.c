/* Routes the values that leave a loop through phis in its exit blocks, in one walk over the function.
 *
 * A loop's gates are the blocks outside it whose immediate dominator is inside: its exits, and where their paths meet.
 * Exactly one gate dominates each outside use, which then takes a phi there. */
#include "opt/loop/loop.h"

typedef struct Closer {
    Function *fn;
    Arena *arena;
    const Dominators *tree;
    const Loops *loops;
    U32Vec *gates;     /* by LoopId, in the preorder of the dominator tree */
    Map phis;          /* by value and gate */
    U32Vec unfinished; /* phis of the value in hand that have no operands yet */
} Closer;

static void find_gates(Closer *closer) {
    const Dominators *tree = closer->tree;
    const Loops *loops = closer->loops;
    closer->gates = arena_zeroed(closer->arena, U32Vec, loops->all.count);
    Block *preorder = arena_array(closer->arena, Block, tree->order.count);
    for (u32 i = 0; i < tree->order.count; i++)
        preorder[tree->nodes[tree->order.items[i]].enter - 1] = tree->order.items[i];
    for (u32 i = 1; i < tree->order.count; i++) {
        Block block = preorder[i];
        LoopId id = loops->of_block[tree->nodes[block].idom];
        for (; !loop_contains(loops, &loops->all.items[id], block); id = loops->all.items[id].parent)
            vec_push(closer->arena, &closer->gates[id], block);
    }
}

static Block gate_above(const Closer *closer, LoopId id, Block block) {
    const U32Vec *gates = &closer->gates[id];
    u32 low = 0, high = gates->count;
    while (high - low > 1) {
        u32 middle = (low + high) / 2;
        *(closer->tree->nodes[gates->items[middle]].enter <= closer->tree->nodes[block].enter ? &low : &high) = middle;
    }
    return gates->items[low];
}

static Ref value_in(Closer *closer, Ref value, Block block) {
    LoopId id = closer->loops->of_block[ir_inst(closer->fn, value)->block];
    if (loop_contains(closer->loops, &closer->loops->all.items[id], block)) return value;
    Block gate = gate_above(closer, id, block);
    u32 *phi = map_slot(closer->arena, &closer->phis, map_pair(value, gate));
    if (!*phi) {
        *phi = ir_phi(closer->fn, gate, ir_type(closer->fn, value));
        vec_push(closer->arena, &closer->unfinished, *phi);
    }
    return *phi;
}

static Ref carry_to(Closer *closer, Ref value, Block block) {
    Function *fn = closer->fn;
    if (!closer->gates) find_gates(closer);
    Ref result = value_in(closer, value, block);
    while (closer->unfinished.count) {
        Ref phi = vec_pop(&closer->unfinished);
        Block gate = ir_inst(fn, phi)->block;
        for (u32 pred = 0; pred < ir_block(fn, gate)->preds.count; pred++)
            ir_set_arg(fn, phi, pred, value_in(closer, value, ir_pred(fn, gate, pred)));
    }
    return result;
}

/* By Block: the loop that its values must not leave unannounced, or null. */
static const Loop **find_fences(const Closer *closer, Closing closing) {
    const Loop **fences = arena_zeroed(closer->arena, const Loop *, closer->tree->count);
    for (u32 i = 0; i < closer->loops->order.count; i++) {
        Block block = closer->loops->order.items[i];
        const Loop *loop = loop_at(closer->loops, block);
        if (closing == CLOSE_HEADERS ? loop->header == block : loop->is_innermost) fences[block] = loop;
    }
    return fences;
}

void walk_close_loops(LoopWalk *walk, Closing closing) {
    if (walk->is_closed) return;
    walk->is_closed = true;
    Function *fn = walk->fn;
    ir_resolve_forwards(fn);
    Closer closer = {fn, &walk->arena, walk->loop.tree, walk->loop.loops, .gates = NULL};
    const Loop **fences = find_fences(&closer, closing);
    for (Ref user = 1, end = fn->insts.count; user < end; user++) {
        if (!ir_inst(fn, user)->block) continue;
        Refs operands = ir_operands(fn, ir_inst(fn, user));
        for (u32 i = 0; i < operands.count; i++) {
            const Loop *fence = fences[ir_inst(fn, operands.items[i])->block];
            if (!fence) continue;
            Block place = ir_inst(fn, user)->block;
            if (ir_op(fn, user) == OP_PHI) place = ir_pred(fn, place, i);
            if (loop_contains(closer.loops, fence, place)) continue;
            ir_set_arg(fn, user, i, carry_to(&closer, operands.items[i], place));
            operands = ir_operands(fn, ir_inst(fn, user));
            walk_changed(walk, CHANGED_CODE);
        }
    }
}
