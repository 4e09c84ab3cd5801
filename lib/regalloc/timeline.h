/* A word of bits for each position in a function, with summaries that make the union over any range cheap. */
#pragma once

#include "base/arena.h"

/* Instruction i has two: 2i is just before it, and 2i + 1 holds only what lives across it. */
typedef u32 Position;

enum { TIMELINE_SHIFT = 3, TIMELINE_FAN = 1 << TIMELINE_SHIFT, TIMELINE_LEVELS = 10 };

/* A zeroed one has no bits, and takes memory when it gets some. */
typedef struct Timeline {
    u64 *levels[TIMELINE_LEVELS];
    u32 level_count;
} Timeline;

void timeline_allocate(Timeline *line, Arena *arena, Position length);

/* Takes time in proportion to the range, which is not empty. */
static inline void timeline_add(Timeline *line, Position from, Position to, u64 bits) {
    Position last = to - 1;
    for (u32 level = 0; level < line->level_count; level++, from >>= TIMELINE_SHIFT, last >>= TIMELINE_SHIFT)
        for (u64 *word = line->levels[level] + from, *end = line->levels[level] + last; word <= end; word++)
            *word |= bits;
}

static inline u64 timeline_union(const Timeline *line, Position from, Position to) {
    if (!line->level_count) return 0;
    u64 bits = 0;
    u64 *const *level = line->levels;
    for (; to > from + 2 * TIMELINE_FAN; level++, from >>= TIMELINE_SHIFT, to >>= TIMELINE_SHIFT) {
        while (from % TIMELINE_FAN) bits |= (*level)[from++];
        while (to % TIMELINE_FAN) bits |= (*level)[--to];
    }
    while (from < to) bits |= (*level)[from++];
    return bits;
}
