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
    bool is_anonymous;
} Pool;

typedef struct Placement {
    Region *region;
    u8 *code, *data;
    u8 *writable_code;
    size_t code_size, data_size;
} Placement;

/* The data is zeroed; the code is not. On failure returns false and sets errno. */
typedef bool PoolTake(Pool *pool, size_t code_size, size_t data_size, Placement *placement);
PoolTake pool_take;
/* The same, in pages of its own that are mapped once: only there can a debugger plant breakpoints. */
PoolTake pool_take_private;
/* Once the code is written. It makes a private placement executable, and is idle for others. */
bool pool_seal(const Placement *placement);
void pool_give_back(Pool *pool, const Placement *placement);
/* Everything must have been given back. */
void pool_destroy(Pool *pool);
/* From now on code lies in no file, as perf reads its map only for such memory. Emulators may lack the means. */
void pool_become_anonymous(Pool *pool);
