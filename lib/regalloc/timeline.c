#include "regalloc/timeline.h"

void timeline_allocate(Timeline *line, Arena *arena, Position length) {
    for (;; length >>= TIMELINE_SHIFT) {
        line->levels[line->level_count++] = arena_zeroed(arena, u64, length + 1);
        if (length <= 2 * TIMELINE_FAN) return;
    }
}
