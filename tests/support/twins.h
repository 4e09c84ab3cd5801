/* Two functions with one signature, of which the second must refine the first: wherever the first is defined and gives
 * no poison, the second gives the same. The interpreter judges. */
#pragma once

#include "interp/interp.h"
#include "ir/builder.h"
#include "support/test.h"

enum { MAX_TWIN_PARAMS = 6, TWIN_VALUE_BYTES = 64 };

typedef struct Twins {
    Module module;
    Function before, after;
    Arena scratch;
    u64 random;
    u64 comparisons;
    const char *label; /* for a failure's message */
    bool ignores_sign_of_zero;
    /* Values that random arguments come near. */
    u64 landmarks[16];
    u32 landmark_count;
} Twins;

void twins_init(Twins *twins, bool big_endian);
/* Gives both functions a new, empty body. */
void twins_reset(Twins *twins, Type result, const Type *params, u32 count);
/* On all arguments, poison included, if they are few, and else on `samples` random ones. Says whether it was all. */
bool twins_compare(Twins *twins, u64 most_exhaustive, u32 samples);
/* The bits of an integer, a pointer or a float of at most 64 bits, most often of a special one. */
u64 twins_pick_bits(Twins *twins, const TypeInfo *info);
/* The same as a constant of any scalar or fixed vector type. */
Ref twins_pick_constant(Twins *twins, Function *fn, Type type);
