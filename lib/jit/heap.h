/* Memory that outlives an Env. Unlike an arena, it reports failure with a null pointer, so a lock may be held. */
#pragma once

#include "base/env.h"

static inline void *heap_allocate_zeroed(const Allocator *allocator, size_t size) {
    void *memory = allocator->allocate(allocator->user, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static inline void heap_release(const Allocator *allocator, void *memory, size_t size) {
    if (memory) allocator->release(allocator->user, memory, size);
}

static inline void *heap_require(Env *env, void *memory) {
    if (!memory) env_fail(env, STATUS_NO_MEMORY, NOWHERE, "out of memory");
    return memory;
}
