/* The JIT's table of names. A newer definition hides an older one until it is removed. The caller owns the entries and
 * does the locking; no operation can fail. */
#pragma once

#include "base/env.h"

typedef struct Definition {
    Str name;
    u32 hash;
    bool is_thread_local;
    bool is_entry;            /* only another entry hides it */
    void *address;            /* a ThreadVariable, if thread-local */
    struct JitModule *module; /* null for a binding */
    struct Definition *next_in_bucket;
    struct Definition *newer, *older; /* of the same name; only the newest is in a bucket */
} Definition;

enum { FIRST_BUCKETS = 16 };

/* Zeroed apart from the allocator, it is empty. */
typedef struct Names {
    const Allocator *allocator;
    Definition **buckets; /* null while the first ones will do */
    size_t bucket_count, name_count;
    Definition *first_buckets[FIRST_BUCKETS];
} Names;

Definition *names_find(Names *names, Str name, u32 hash);
void names_add(Names *names, Definition *definition);
void names_remove(Names *names, Definition *definition);
void names_destroy(Names *names);
