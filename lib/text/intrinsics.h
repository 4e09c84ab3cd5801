/* The rows of the table in intrinsics.c. */
#pragma once

#include "text/reader.h"

typedef Ref Expansion(Reader *r, const Intrinsic *row, const Call *call);

struct Intrinsic {
    const char *name;  /* between `llvm.` and the types that it is overloaded on */
    Expansion *expand; /* null for one that does nothing */
    u8 least_arguments;
    u8 op, variant;
};

/* library_intrinsics.c */
Expansion library_to_long, library_with_exponent, library_split_float, library_clear_cache;
