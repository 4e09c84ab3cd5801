#include "analysis/loops.h"

typedef struct Finder {
    const Function *fn;
    const Dominators *tree;
    Arena *arena;
    Loops *loops;
    U32Vec outermost; /* by LoopId: a loop around it, or itself */
    U32Vec pending;
} Finder;

static LoopId outermost_so_far(Finder *finder, LoopId loop) {
    u32 *up = finder->outermost.items;
    while (up[loop] != loop) loop = up[loop] = up[up[loop]];
    return loop;
}

static void queue_predecessors(Finder *finder, Block block) {
    vec_each (pred, &ir_block(finder->fn, block)->preds)
        if (is_reachable(finder->tree, pred->block)) vec_push(finder->arena, &finder->pending, pred->block);
}

/* Walks back from the latches in `pending`, taking each loop found earlier as one step. */
static void collect_loop(Finder *finder, Block header) {
    Loops *loops = finder->loops;
    LoopId id = loops->all.count;
    vec_push(finder->arena, &loops->all, (Loop){.header = header, .count = 1, .is_innermost = true});
    vec_push(finder->arena, &finder->outermost, id);
    Loop *loop = &loops->all.items[id];
    loops->of_block[header] = id;
    while (finder->pending.count) {
        Block block = vec_pop(&finder->pending);
        LoopId inner = outermost_so_far(finder, loops->of_block[block]);
        if (inner == id) continue;
        if (inner) {
            finder->outermost.items[inner] = loops->all.items[inner].parent = id;
            loop->count += loops->all.items[inner].count;
            loop->is_innermost = false;
            block = loops->all.items[inner].header;
        } else {
            loops->of_block[block] = id;
            loop->count++;
        }
        queue_predecessors(finder, block);
    }
}

static void order_blocks(Loops *loops, Blocks reverse_postorder, Arena *arena) {
    u32 *next_free = arena_zeroed(arena, u32, loops->all.count);
    loops->order = (Blocks){arena_array(arena, Block, reverse_postorder.count), reverse_postorder.count};
    for (u32 i = 0; i < reverse_postorder.count; i++) {
        Block block = reverse_postorder.items[i];
        LoopId id = loops->of_block[block];
        Loop *loop = &loops->all.items[id];
        if (loop->header == block) {
            loop->depth = loops->all.items[loop->parent].depth + 1;
            loop->first = next_free[id] = next_free[loop->parent];
            next_free[loop->parent] += loop->count;
        }
        loops->position[block] = next_free[id];
        loops->order.items[next_free[id]++] = block;
    }
}

Loops loops_find(const Function *fn, const Dominators *tree, Arena *arena) {
    Loops loops = {.position = arena_array(arena, u32, fn->blocks.count)};
    loops.of_block = arena_zeroed(arena, LoopId, fn->blocks.count);
    memset(loops.position, 0xff, fn->blocks.count * sizeof(u32));
    Finder finder = {.fn = fn, .tree = tree, .arena = arena, .loops = &loops};
    vec_push(arena, &loops.all, (Loop){.count = tree->order.count});
    vec_push(arena, &finder.outermost, 0);
    for (u32 i = tree->order.count; i--;) {
        Block header = tree->order.items[i];
        vec_each (pred, &ir_block(fn, header)->preds)
            if (dominates(tree, header, pred->block)) vec_push(arena, &finder.pending, pred->block);
        if (finder.pending.count) collect_loop(&finder, header);
    }
    order_blocks(&loops, tree->order, arena);
    return loops;
}
