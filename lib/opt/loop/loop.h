/* The loop passes, each in a file of its own, and what they share. See docs/loops.md. */
#pragma once

#include "analysis/affine.h"
#include "ir/clone.h"
#include "pass/pass.h"
#include "target/costs.h"

Pass loop_fuse_exits, loop_rotate, loop_hoist, loop_widen, loop_replace_idioms, loop_delete, loop_unroll_fully,
    loop_vectorize, loop_unroll_partly, loop_ivopts, loop_hoist_setups;

/* One pass's walk over a function's loops. The loops and dominators are those from the start of the walk. */
typedef struct LoopWalk {
    Job *job;
    Function *fn;
    const Costs *costs;
    Changed changed;
    SimpleLoop loop; /* the one in hand */
    Arena arena;     /* cleared after each loop */
    void *state;     /* the pass's own */
    bool is_closed;
    Builder builder; /* that `cloner` writes with */
    Cloner cloner;
} LoopWalk;

typedef enum LoopOrder { INNERMOST_ONLY, INNER_FIRST, OUTER_FIRST } LoopOrder;

/* Gives every loop the form of a SimpleLoop, then visits them; innermost ones come in the order in which they run.
 * A function whose loops nest absurdly deep is left alone. */
Changed walk_loops(Job *job, LoopOrder order, void (*visit)(LoopWalk *walk), void *state);
static inline void walk_changed(LoopWalk *walk, Changed changed) { walk->changed = MAX(walk->changed, changed); }

typedef enum Closing { CLOSE_HEADERS, CLOSE_INNERMOST } Closing;

/* Makes phis in the exit blocks the only outside users of what headers, or innermost loops, define. It works once per
 * walk, on the whole function, and must come before any change to the CFG and any Inductions that will be expanded. */
void walk_close_loops(LoopWalk *walk, Closing closing);
/* A folding cloner that all the loops share, so that none pays for the size of the function. Its user has it forget
 * the blocks that it copied. */
Cloner *walk_take_cloner(LoopWalk *walk);
void cloner_forget(Cloner *cloner, Blocks blocks);

/* Hoists the invariants of the header alone, in a walk whose state is a Hoister. */
typedef struct Hoister Hoister;
Hoister *hoister_new(Job *job);
void hoist_from_header(LoopWalk *walk);

/* How many instructions a copy of the block would add, or UNCOPYABLE. */
enum { UNCOPYABLE = 1 << 16 };
u32 block_copy_size(const Function *fn, Block block, u32 limit);

/* Builds the code for sums, reusing what the end of the preheader or of the builder's block already computes. */
typedef struct Expander {
    Builder b;
    Atoms *atoms;
    Block preheader;
} Expander;

Expander expander_in_preheader(Function *fn, Inductions *all);
Expander expander_before(Function *fn, Inductions *all, Ref position);
Ref expand_number(Expander *e, Sum sum, Type type);
/* The result is derived from `pointer`. */
Ref expand_pointer(Expander *e, Sum sum, AtomId pointer);
/* The one or the other, by whether there is a pointer. */
Ref expand_sum(Expander *e, Sum sum, AtomId pointer, Type type);
/* These give no flags. */
Ref expand_binary(Expander *e, Op op, Ref x, Ref y);
/* Truncates an integer or a pointer. */
Ref expand_resize(Expander *e, Ref value, Type type);
/* total + factor * value, where the total is an integer, a pointer or 0 for none. */
Ref expand_add_scaled(Expander *e, Ref total, Ref value, i64 factor);
/* Roughly what expanding it takes. */
Cost expansion_cost(const Costs *costs, const Atoms *atoms, const Sum *sum);
/* The same once `earlier` has been expanded, so that its atoms are at hand. */
Cost expansion_cost_after(const Costs *costs, const Atoms *atoms, const Sum *sum, const Sum *earlier);
