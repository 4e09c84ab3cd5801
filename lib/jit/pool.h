/* Memory for code and its data, close enough together for PC-relative addressing.
 *
 * Code pages are mapped twice, once to run and once to write, so no protection ever changes. Small modules share
 * regions; a large one gets its own. The caller does the locking. */
#pragma once

#include "base/env.h"

enum { POOL_ALIGNMENT = 64 };

typedef struct Region Region;

typedef struct Pool {
    const Allocator *allocator;
    Region *open; /* the shared regions, those most likely to have room first */
    Region *idle; /* an empty one among them, kept for the next module */
} Pool;

typedef struct Placement {
    Region *region;
    u8 *code, *data;
    u8 *writable_code;
    size_t code_size, data_size;
} Placement;

/* The data is zeroed; the code is not. On failure returns false and sets errno. */
bool pool_take(Pool *pool, size_t code_size, size_t data_size, Placement *placement);
void pool_give_back(Pool *pool, const Placement *placement);
/* Everything must have been given back. */
void pool_destroy(Pool *pool);
