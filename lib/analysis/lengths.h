/* How many lanes of each vector matter, for targets with an active length, in linear time.
 *
 *     store.fields p, lane.mask(0, n), stride, (add x, y)    only n lanes of the sum are needed, and so of x and y
 */
#pragma once

#include "analysis/dominators.h"

/* By Ref: an integer, available at the instruction, from which on no user looks at its lanes; or 0 if all matter. It
 * may be more than the lanes that there are. Forwards must be resolved. */
Ref *demanded_lengths(const Function *fn, const Dominators *tree, Arena *arena);
