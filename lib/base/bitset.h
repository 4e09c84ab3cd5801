/* Sets of small numbers as arrays of words; the user keeps the length. */
#pragma once

#include "base/arena.h"

static inline size_t bitset_words(size_t bits) { return (bits + 63) / 64; }
static inline u64 *bitset_new(Arena *arena, size_t bits) { return arena_zeroed(arena, u64, bitset_words(bits)); }
static inline bool bitset_has(const u64 *set, size_t bit) { return set[bit / 64] >> (bit % 64) & 1; }
static inline void bitset_add(u64 *set, size_t bit) { set[bit / 64] |= (u64)1 << (bit % 64); }
static inline void bitset_remove(u64 *set, size_t bit) { set[bit / 64] &= ~((u64)1 << (bit % 64)); }

/* Adds the bit, and says whether it was new. */
static inline bool bitset_insert(u64 *set, size_t bit) {
    bool is_new = !bitset_has(set, bit);
    bitset_add(set, bit);
    return is_new;
}
