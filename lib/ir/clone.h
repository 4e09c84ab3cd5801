/* Copies instructions, within a function or into another of the same module, through a builder that may fold. */
#pragma once

#include "ir/builder.h"

typedef struct Cloner {
    const Function *from;
    Builder *to;
    /* What each value and block of `from` became, or 0. A caller may fill in its own, as for parameters. */
    Ref *values;
    Block *blocks;
    u32 value_count, block_count;
} Cloner;

Cloner cloner_make(Arena *scratch, const Function *from, Builder *to);
/* Within one function, a value with no copy is itself; into another, one that floats is brought along. */
Ref clone_value(Cloner *cloner, Ref ref);
/* At the builder's position. Not for a phi; a terminator gets no edges. */
Ref clone_inst(Cloner *cloner, Ref ref);
/* Copies blocks, listed with definitions before uses, into new ones, or onto the end of those already in `blocks`.
 * A copied edge goes to the copy of its target if there is one. Edges from outside the list are not copied, and a phi
 * that already has a value in `values` is not either. */
void clone_blocks(Cloner *cloner, Blocks blocks);

/* Initializes `copy` as the reachable part of `fn`, numbered densely in reverse postorder. */
void ir_function_copy(Function *copy, const Function *fn, Arena *scratch);
/* The same in place, which frees what was removed. Every Ref and Block changes. */
void ir_function_compact(Function *fn, Arena *scratch);
