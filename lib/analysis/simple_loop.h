/* A loop in canonical form: it is entered from a preheader that only jumps to it, it has one back edge, and each edge
 * out of it leads to a block with no other predecessor. Blocks made since the loops were found count as outside. */
#pragma once

#include "analysis/loops.h"

typedef struct SimpleLoop {
    const Function *fn;
    const Dominators *tree;
    const Loops *loops;
    const Loop *loop;
    Blocks blocks;
    Block preheader, header, latch;
    u32 entry, back; /* the two edges, among the header's predecessors */
} SimpleLoop;

static inline bool loop_has_block(const SimpleLoop *loop, Block block) {
    return block < loop->tree->count && loop_contains(loop->loops, loop->loop, block);
}

static inline bool loop_defines(const SimpleLoop *loop, Ref ref) {
    return loop_has_block(loop, ir_inst(loop->fn, ref)->block);
}

static inline bool loop_always_runs(const SimpleLoop *loop, Block block) {
    return dominates(loop->tree, block, loop->latch);
}

static inline Ref loop_start_of(const SimpleLoop *loop, Ref phi) { return ir_arg(loop->fn, phi, loop->entry); }
static inline Ref loop_next_of(const SimpleLoop *loop, Ref phi) { return ir_arg(loop->fn, phi, loop->back); }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define loop_each_block(block, loop)                                                                                   \
    for (Block at_##block = 0, block; at_##block < (loop)->blocks.count && (block = (loop)->blocks.items[at_##block]); \
         at_##block++)
/* NOLINTEND(bugprone-macro-parentheses) */

SimpleLoop simple_loop(const Function *fn, const Dominators *tree, const Loops *loops, const Loop *loop);
/* The blocks outside that it leads to. */
Blocks loop_exits(const SimpleLoop *loop, Arena *arena);
/* The successor by which a branch leaves the loop while its other one stays, or -1. */
int loop_exit_edge(const SimpleLoop *loop, Block block);
/* Those of all its jumps and branches. */
u32 loop_hints(const SimpleLoop *loop);
/* Control may fail to reach the next instruction. */
bool may_not_return(const Function *fn, Ref ref);
