/* The dominator tree of the reachable blocks, by the semi-NCA algorithm, in close to linear time. */
#pragma once

#include "ir/cfg.h"

typedef struct DomNode {
    Block idom;                      /* 0 for the entry and for unreachable blocks */
    Block first_child, next_sibling; /* children are in reverse postorder */
    u32 depth;
    u32 enter, leave; /* its subtree is [enter, leave) in a preorder from 1; 0 when unreachable */
} DomNode;

typedef struct Dominators {
    Blocks order;   /* reverse postorder */
    DomNode *nodes; /* by Block */
    u32 count;
} Dominators;

Dominators dominators_find(const Function *fn, Arena *arena);

static inline bool is_reachable(const Dominators *tree, Block block) { return tree->nodes[block].enter; }

/* A reachable block dominates itself. */
static inline bool dominates(const Dominators *tree, Block a, Block b) {
    return tree->nodes[b].enter - tree->nodes[a].enter < tree->nodes[a].leave - tree->nodes[a].enter;
}
