/* What the branches that lead to a block say about values, and which comparisons that decides. */
#pragma once

#include "analysis/dominators.h"

typedef enum Truth { UNDECIDED, IS_FALSE, IS_TRUE } Truth;

/* Of integers or pointers. A condition that holds is `condition == true`. */
typedef struct Comparison {
    Predicate predicate;
    Ref x, y;
} Comparison;

enum { MAX_EDGE_FACTS = 8 };

/* Fills `facts` with what holds along an edge, and returns how many. */
u32 edge_facts(Function *fn, Block from, u32 succ, Comparison facts[MAX_EDGE_FACTS]);
Truth facts_decide(const Function *fn, const Comparison *facts, u32 count, Comparison question);
/* The successor that a branch or a switch takes for a constant. */
u32 successor_for(const Function *fn, Ref terminator, u64 value);

typedef struct Fact {
    Block block; /* it holds in all that this dominates */
    Predicate predicate;
    Ref other;
    u32 older;
} Fact;

/* The facts in force during a walk of the dominator tree in preorder. */
typedef struct Conditions {
    Function *fn;
    Arena *arena;
    const Dominators *tree;
    Block block;
    U32Vec newest; /* by Ref: a list of the facts that have it on the left */
    Vec(Fact) facts;
} Conditions;

void conditions_enter(Conditions *conditions, Block block);
static inline bool conditions_mention(const Conditions *conditions, Ref value) {
    return value < conditions->newest.count && conditions->newest.items[value];
}
/* The constant that a value is known to equal, or 0. */
Ref conditions_constant(Conditions *conditions, Ref value);
Truth conditions_decide(Conditions *conditions, Comparison question);
