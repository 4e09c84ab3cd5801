#include "base/vec.h"

void *vec_grow(Arena *arena, void *items, u32 *capacity, size_t least, size_t item_size) {
    if (least > INT32_MAX) env_fail(arena->env, STATUS_NO_MEMORY, NOWHERE, "a table would pass 2^31 entries");
    size_t doubled = *capacity ? 2 * (size_t)*capacity : 2;
    size_t grown = MAX(least, doubled);
    items = arena_grow(arena, items, *capacity * item_size, grown * item_size);
    *capacity = (u32)grown;
    return items;
}
