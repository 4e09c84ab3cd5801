/* Facts about an integer's bits, from the few instructions that lead to it. They hold in every lane, wherever the value
 * is not poison. Nothing is cached, and no query visits more than a fixed number of instructions. */
#pragma once

#include "ir/function.h"

/* Bits beyond the width are in neither set. Nothing is known of a type of more than 64 bits. */
typedef struct KnownBits {
    u64 zeros, ones;
} KnownBits;

KnownBits known_bits(const Function *fn, Ref ref);
/* How many of the top bits are equal: at least 1. */
u32 known_sign_bits(const Function *fn, Ref ref);
bool known_nonnegative(const Function *fn, Ref ref);
/* Also for pointers. */
bool known_nonzero(const Function *fn, Ref ref);
/* Neither poison nor undef, so that freezing it changes nothing. For any type. */
bool known_well_defined(const Function *fn, Ref ref);
