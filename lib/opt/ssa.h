/* Restores SSA for a variable that has several definitions, placing the phis that it needs. A query costs the blocks
 * between it and the definitions that no earlier query for the variable has crossed.
 *
 *     ssa_begin(&ssa, type);
 *     ssa_define(&ssa, header, original);
 *     ssa_define(&ssa, guard, copy);
 *     ssa_rewrite_use(&ssa, user, 0);
 */
#pragma once

#include "ir/builder.h"

typedef struct SsaBlock {
    u32 variable; /* the rest is about this one */
    Ref at_end, at_start;
    Block same_as; /* while it is being solved: a block that ends with the same value, or itself */
} SsaBlock;

typedef struct SsaUpdater {
    Function *fn;
    Arena *arena;
    Type type;
    u32 variable;
    Vec(SsaBlock) blocks;
    U32Vec region;
} SsaUpdater;

static inline SsaUpdater ssa_updater_make(Function *fn, Arena *arena) { return (SsaUpdater){.fn = fn, .arena = arena}; }
/* Starts on another variable. The CFG may change between variables. */
void ssa_begin(SsaUpdater *ssa, Type type);
/* The variable has this value at the end of the block. All definitions come before the first query. */
void ssa_define(SsaUpdater *ssa, Block block, Ref value);
/* On a path with no definition the value is undef. */
Ref ssa_value_at_end(SsaUpdater *ssa, Block block);
/* Before any definition in the block itself. */
Ref ssa_value_at_start(SsaUpdater *ssa, Block block);
/* Gives an operand the value at the start of its user's block, or for a phi at the end of the predecessor. */
void ssa_rewrite_use(SsaUpdater *ssa, Ref user, u32 operand);
