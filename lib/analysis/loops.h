/* The natural loops, in close to linear time. An irreducible cycle is no loop. */
#pragma once

#include "analysis/dominators.h"

typedef u32 LoopId; /* 0 is the function itself */

typedef struct Loop {
    Block header;
    LoopId parent;
    u32 depth;
    u32 first, count; /* its blocks in `Loops.order`, those of inner loops too, the header first */
    bool is_innermost;
} Loop;

typedef struct Loops {
    Vec(Loop) all;    /* from 1 on, an inner loop comes before the one around it */
    Blocks order;     /* a reverse postorder in which each loop is contiguous */
    u32 *position;    /* by Block: where it is in `order` */
    LoopId *of_block; /* by Block: the innermost */
} Loops;

Loops loops_find(const Function *fn, const Dominators *tree, Arena *arena);

static inline const Loop *loop_at(const Loops *loops, Block block) { return &loops->all.items[loops->of_block[block]]; }
static inline Blocks loop_blocks(const Loops *loops, const Loop *loop) {
    return (Blocks){loops->order.items + loop->first, loop->count};
}

/* False for block 0, so a floating value is outside every loop. */
static inline bool loop_contains(const Loops *loops, const Loop *loop, Block block) {
    return loops->position[block] - loop->first < loop->count;
}
