/* Hashing, an index over items kept elsewhere, and a map from numbers to numbers. Zeroed tables are empty.
 *
 *     index_each_match (id, &names, hash)
 *         if (str_equal(symbols[id].name, name)) return id;
 *     index_add(arena, &names, hash, new_id);
 */
#pragma once

#include "base/arena.h"

static inline u64 hash_mix(u64 state, u64 word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ state >> 32;
}

u32 hash_bytes(const void *bytes, size_t size);
static inline u32 hash_str(Str text) { return hash_bytes(text.data, text.length); }

typedef struct IndexEntry {
    u32 hash, id; /* id 0 marks a free entry */
} IndexEntry;

typedef struct Index {
    IndexEntry *entries;
    u32 count, capacity;
} Index;

/* The next id with this hash at or after `*cursor`, or 0. */
static inline u32 index_next_match(const Index *index, u32 hash, u32 *cursor) {
    if (!index->capacity) return 0;
    for (;;) {
        IndexEntry entry = index->entries[(*cursor)++ & (index->capacity - 1)];
        if (!entry.id || entry.hash == hash) return entry.id;
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define index_each_match(id, index, hash)                                                                              \
    for (u32 cursor_ = (hash), id; (id = index_next_match(index, hash, &cursor_));)
/* NOLINTEND(bugprone-macro-parentheses) */

void index_reserve(Arena *arena, Index *index, u32 count);
void index_add(Arena *arena, Index *index, u32 hash, u32 id);

typedef struct MapEntry {
    u64 key;
    u32 value;
    bool used;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    u32 count, capacity;
} Map;

/* 0 when the key is absent. */
u32 map_get(const Map *map, u64 key);
/* The key's value, which starts as 0. The pointer is good until the next new key. */
u32 *map_slot(Arena *arena, Map *map, u64 key);
static inline void map_put(Arena *arena, Map *map, u64 key, u32 value) { *map_slot(arena, map, key) = value; }
static inline u64 map_pair(u32 high, u32 low) { return (u64)high << 32 | low; }
