/* Editing the control-flow graph. Phi operands follow their edges, and an edge costs O(phis) to add or remove.
 * Removing an edge moves the target's last predecessor into its place. Every edge can be split. */
#pragma once

#include "ir/function.h"

typedef struct Blocks {
    Block *items;
    u32 count;
} Blocks;

Block ir_new_block(Function *fn);

/* These two return the edge's position among the predecessors of `to`, where each phi now has an operand of 0 for the
 * caller to set. */
u32 ir_add_edge(Function *fn, Block from, Block to);
u32 ir_redirect_edge(Function *fn, Block from, u32 succ, Block to);

/* Removes the terminator and the block's outgoing edges. */
void ir_remove_terminator(Function *fn, Block block);
/* Turns the terminator into a jump along one of its edges. */
void ir_keep_only_edge(Function *fn, Block block, u32 succ);
/* Exchanges the targets of a branch, and its likelihood with them; the caller inverts the condition. */
void ir_swap_successors(Function *fn, Block block);
/* Returns the new block on the edge, which holds a jump. */
Block ir_split_edge(Function *fn, Block from, u32 succ);
/* Moves `first` and all after it, with the outgoing edges, to a new block. The old one is left with no terminator. */
Block ir_split_block(Function *fn, Ref first);
/* Moves the outgoing edges of `from` to `to`, which has none. */
void ir_move_successors(Function *fn, Block from, Block to);
/* Appends to a block that ends in a jump its successor, which has no other predecessor. */
void ir_merge_successor(Function *fn, Block block);
/* Removes its instructions and its outgoing edges. */
void ir_remove_block(Function *fn, Block block);
/* Says whether there were any. */
bool ir_remove_unreachable_blocks(Function *fn, Arena *scratch);

/* The reachable blocks, each before its successors except along a back edge, and successor 0 first where possible. */
Blocks ir_reverse_postorder(const Function *fn, Arena *arena);
