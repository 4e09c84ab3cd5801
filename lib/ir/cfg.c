#include "ir/cfg.h"

#include "base/bitset.h"

Block ir_new_block(Function *fn) {
    vec_push(&fn->arena, &fn->blocks, (BlockInfo){0});
    return fn->blocks.count - 1;
}

/* Nearly all lists hold one or two edges, so the first allocation is worth having inline. */
static inline void push_edge(Function *fn, Edges *edges, Edge edge) {
    if (!edges->capacity) *edges = (Edges){arena_array(&fn->arena, Edge, 2), 0, 2};
    vec_push(&fn->arena, edges, edge);
}

static inline u32 attach(Function *fn, Block from, u32 succ, Block to) {
    Edges *preds = &ir_block(fn, to)->preds;
    u32 pred = preds->count;
    push_edge(fn, preds, (Edge){from, succ});
    ir_block(fn, from)->succs.items[succ] = (Edge){to, pred};
    ir_each_phi (phi, fn, to) ir_append_operand(fn, phi, 0);
    return pred;
}

/* Takes the edge out of its target; the source's list is the caller's to mend. */
static void detach(Function *fn, Block from, u32 succ) {
    Edge edge = ir_block(fn, from)->succs.items[succ];
    Edges *preds = &ir_block(fn, edge.block)->preds;
    Edge moved = vec_pop(preds);
    preds->items[edge.index] = moved;
    ir_block(fn, moved.block)->succs.items[moved.index].index = edge.index;
    ir_each_phi (phi, fn, edge.block) {
        Inst *inst = ir_inst(fn, phi);
        Ref *operands = ir_operands(fn, inst).items;
        operands[edge.index] = operands[--inst->list.count];
    }
}

static void place_successor(Function *fn, Block from, u32 succ, Edge edge) {
    ir_block(fn, from)->succs.items[succ] = edge;
    ir_block(fn, edge.block)->preds.items[edge.index] = (Edge){from, succ};
}

u32 ir_add_edge(Function *fn, Block from, Block to) {
    Edges *succs = &ir_block(fn, from)->succs;
    push_edge(fn, succs, (Edge){0});
    return attach(fn, from, succs->count - 1, to);
}

u32 ir_redirect_edge(Function *fn, Block from, u32 succ, Block to) {
    detach(fn, from, succ);
    return attach(fn, from, succ, to);
}

static void remove_successors(Function *fn, Block block) {
    Edges *succs = &ir_block(fn, block)->succs;
    for (; succs->count; succs->count--) detach(fn, block, succs->count - 1);
}

void ir_remove_terminator(Function *fn, Block block) {
    remove_successors(fn, block);
    ir_remove(fn, ir_terminator(fn, block));
}

void ir_keep_only_edge(Function *fn, Block block, u32 succ) {
    Edges *succs = &ir_block(fn, block)->succs;
    for (u32 other = succs->count; other--;)
        if (other != succ) detach(fn, block, other);
    place_successor(fn, block, 0, succs->items[succ]);
    succs->count = 1;
    Inst *old = ir_inst(fn, ir_terminator(fn, block));
    *old = (Inst){.op = OP_JUMP, .type = TYPE_VOID, .block = block, .previous = old->previous, .loc = old->loc};
}

void ir_swap_successors(Function *fn, Block block) {
    Edge first = ir_block(fn, block)->succs.items[0];
    place_successor(fn, block, 0, ir_block(fn, block)->succs.items[1]);
    place_successor(fn, block, 1, first);
    Inst *branch = ir_inst(fn, ir_terminator(fn, block));
    if (branch->likelihood) branch->likelihood = CERTAIN - branch->likelihood;
}

Block ir_split_edge(Function *fn, Block from, u32 succ) {
    Block middle = ir_new_block(fn);
    Inst jump = {.op = OP_JUMP, .type = TYPE_VOID, .loc = ir_inst(fn, ir_terminator(fn, from))->loc};
    ir_link(fn, ir_new_inst(fn, &jump), middle, 0);
    vec_push(&fn->arena, &ir_block(fn, middle)->succs, (Edge){0});
    place_successor(fn, middle, 0, ir_block(fn, from)->succs.items[succ]);
    attach(fn, from, succ, middle);
    return middle;
}

void ir_move_successors(Function *fn, Block from, Block to) {
    SWAP(ir_block(fn, from)->succs, ir_block(fn, to)->succs);
    vec_each (edge, &ir_block(fn, to)->succs) ir_block(fn, edge->block)->preds.items[edge->index].block = to;
}

/* Moves `first` and the rest of its block, with the outgoing edges, to the end of `to`. */
static void move_tail(Function *fn, Ref first, Block to) {
    Inst *head = ir_inst(fn, first);
    Block from = head->block;
    BlockInfo *source = ir_block(fn, from), *target = ir_block(fn, to);
    Ref last = source->last;
    *(head->previous ? &ir_inst(fn, head->previous)->next : &source->first) = 0;
    source->last = head->previous;
    *(target->last ? &ir_inst(fn, target->last)->next : &target->first) = first;
    head->previous = target->last;
    target->last = last;
    for (Ref ref = first; ref; ref = ir_inst(fn, ref)->next) ir_inst(fn, ref)->block = to;
    ir_move_successors(fn, from, to);
}

Block ir_split_block(Function *fn, Ref first) {
    Block rest = ir_new_block(fn);
    move_tail(fn, first, rest);
    return rest;
}

void ir_merge_successor(Function *fn, Block block) {
    Block succ = ir_succ(fn, block, 0);
    ir_each_phi (phi, fn, succ) ir_replace(fn, phi, ir_arg(fn, phi, 0));
    ir_remove_terminator(fn, block);
    move_tail(fn, ir_block(fn, succ)->first, block);
}

void ir_remove_block(Function *fn, Block block) {
    remove_successors(fn, block);
    ir_each_inst (ref, fn, block) ir_remove(fn, ref);
}

bool ir_remove_unreachable_blocks(Function *fn, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Blocks order = ir_reverse_postorder(fn, scratch);
    u64 *reachable = bitset_new(scratch, fn->blocks.count);
    for (u32 i = 0; i < order.count; i++) bitset_add(reachable, order.items[i]);
    bool removed = false;
    ir_each_block (block, fn) {
        if (bitset_has(reachable, block)) continue;
        ir_remove_block(fn, block);
        removed = true;
    }
    arena_release(scratch, mark);
    return removed;
}

Blocks ir_reverse_postorder(const Function *fn, Arena *arena) {
    u32 room = fn->blocks.count, done = 0, depth = 0;
    Block *order = arena_array(arena, Block, room);
    ArenaMark mark = arena_mark(arena);
    u64 *seen = bitset_new(arena, room);
    Edge *path = arena_array(arena, Edge, room); /* each block with how many successors are still to visit */
    path[depth++] = (Edge){ENTRY_BLOCK, ir_block(fn, ENTRY_BLOCK)->succs.count};
    bitset_add(seen, ENTRY_BLOCK);
    while (depth) {
        Edge *top = &path[depth - 1];
        if (!top->index) {
            order[room - ++done] = path[--depth].block;
            continue;
        }
        Block succ = ir_succ(fn, top->block, --top->index);
        if (bitset_insert(seen, succ)) path[depth++] = (Edge){succ, ir_block(fn, succ)->succs.count};
    }
    arena_release(arena, mark);
    return (Blocks){order + room - done, done};
}
