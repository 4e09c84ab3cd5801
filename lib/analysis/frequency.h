/* How often each block runs, estimated from likelihoods where branches have them and from their shape elsewhere. */
#pragma once

#include "analysis/loops.h"

enum { ASSUMED_TRIPS = 16 }; /* of a loop, each time that it is entered */

typedef struct Frequencies {
    float *of_block;    /* by Block; the entry has 1 */
    float *first_share; /* by Block: the part that leaves by successor 0; the others share the rest alike */
} Frequencies;

Frequencies frequencies_estimate(const Function *fn, const Loops *loops, Arena *arena);

static inline float edge_frequency(const Function *fn, const Frequencies *frequencies, Block from, u32 succ) {
    float first = frequencies->first_share[from];
    return frequencies->of_block[from] * (succ ? (1 - first) / (float)(ir_block(fn, from)->succs.count - 1) : first);
}
