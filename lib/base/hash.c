#include "base/hash.h"

enum { LEAST_CAPACITY = 16 };

u32 hash_bytes(const void *bytes, size_t size) {
    const u8 *at = bytes;
    u64 state = size, word = 0;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        state = hash_mix(state, word);
    }
    for (word = 0; size; size--) word = word << 8 | *at++;
    return (u32)hash_mix(state, word);
}

/* Tables stay at most half full. */
static u32 capacity_for(Arena *arena, u32 count) {
    if (count > 1U << 30) env_fail(arena->env, STATUS_NO_MEMORY, NOWHERE, "a table would pass 2^30 entries");
    return MAX(1U << log2_ceil(2 * (u64)count), (u32)LEAST_CAPACITY);
}

static void *empty_table(Arena *arena, size_t size) { return memset(arena_alloc_table(arena, size), 0, size); }

static void index_place(Index *index, IndexEntry entry) {
    u32 mask = index->capacity - 1, at = entry.hash & mask;
    while (index->entries[at].id) at = (at + 1) & mask;
    index->entries[at] = entry;
}

void index_reserve(Arena *arena, Index *index, u32 count) {
    if (count <= index->capacity / 2) return;
    Index old = *index;
    u32 capacity = capacity_for(arena, count);
    *index = (Index){empty_table(arena, capacity * sizeof(IndexEntry)), old.count, capacity};
    for (u32 at = 0; at < old.capacity; at++)
        if (old.entries[at].id) index_place(index, old.entries[at]);
    arena_drop_table(arena, old.entries, old.capacity * sizeof(IndexEntry));
}

void index_add(Arena *arena, Index *index, u32 hash, u32 id) {
    if (UNLIKELY(index->count >= index->capacity / 2)) index_reserve(arena, index, index->count + 1);
    index_place(index, (IndexEntry){hash, id});
    index->count++;
}

static MapEntry *map_find(const Map *map, u64 key) {
    u32 mask = map->capacity - 1, at = (u32)hash_mix(0, key) & mask;
    while (map->entries[at].used && map->entries[at].key != key) at = (at + 1) & mask;
    return &map->entries[at];
}

u32 map_get(const Map *map, u64 key) { return map->capacity ? map_find(map, key)->value : 0; }

u32 *map_slot(Arena *arena, Map *map, u64 key) {
    MapEntry *entry = map->capacity ? map_find(map, key) : NULL;
    if (entry && entry->used) return &entry->value;
    if (!entry || map->count >= map->capacity / 2) {
        Map old = *map;
        u32 capacity = capacity_for(arena, old.count + 1);
        *map = (Map){empty_table(arena, capacity * sizeof(MapEntry)), old.count, capacity};
        for (u32 at = 0; at < old.capacity; at++)
            if (old.entries[at].used) *map_find(map, old.entries[at].key) = old.entries[at];
        arena_drop_table(arena, old.entries, old.capacity * sizeof(MapEntry));
        entry = map_find(map, key);
    }
    map->count++;
    *entry = (MapEntry){.key = key, .used = true};
    return &entry->value;
}
