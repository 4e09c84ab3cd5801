/* A stable sort, so that output does not depend on the C library's qsort. */
#pragma once

#include "base/arena.h"

typedef struct SortItem {
    u64 key, value;
} SortItem;

/* Orders by rising key, in O(n log n). */
void sort_items(Arena *scratch, SortItem *items, size_t count);
static inline u64 sort_key_signed(i64 value) { return (u64)value ^ (u64)1 << 63; }
