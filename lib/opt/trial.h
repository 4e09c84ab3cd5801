/* A dry run of a function, which finds the values that are constant and the edges that can be taken, given what is
 * known of the parameters. Blocks are tried in reverse postorder. */
#pragma once

#include "ir/cfg.h"

#define IN_SLOT UINT32_MAX /* stands for a constant: a fixed place in a slot */

typedef struct Trial {
    Function *fn;
    Ref *constants;     /* by Ref: an OP_CONST, IN_SLOT or 0 */
    u32 *exits;         /* by Block: how it can be left */
    bool is_optimistic; /* a block not yet tried counts as not reached; repeat until nothing has changed */
    bool changed;
} Trial;

Trial trial_make(Function *fn, Arena *arena, bool is_optimistic);
/* Says whether the block is reached. */
bool trial_run_block(Trial *trial, Block block);

static inline Ref trial_constant(const Trial *trial, Ref ref) {
    return ir_is_const(trial->fn, ref) ? ref : trial->constants[ref];
}

static inline bool trial_is_number(Ref constant) { return constant && constant != IN_SLOT; }
