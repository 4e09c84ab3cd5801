/* Bump allocation, aligned to 8 bytes. An allocation never returns null: it fails through the Env. */
#pragma once

#include "base/env.h"
#include "base/poison.h"

typedef struct Arena {
    Env *env;
    Chunk *top;
    char *next, *end;
    Chunk *tables; /* each holds one large table, and goes back when that is outgrown; newest first */
} Arena;

typedef struct ArenaMark {
    Chunk *top;
    char *next;
    size_t last_table;
} ArenaMark;

enum { ARENA_LARGE_TABLE = 1 << 19 };

static inline Arena arena_make(Env *env) { return (Arena){.env = env}; }
/* Starts a new chunk with room for `size` bytes. */
void arena_extend(Arena *arena, size_t size);

static inline void *arena_alloc(Arena *arena, size_t size) {
    size_t padded = align_up(size + POISON_GAP, 8);
    if (UNLIKELY(padded >= (size_t)(arena->end - arena->next))) arena_extend(arena, padded);
    void *memory = arena->next;
    arena->next += padded;
    memory_unpoison(memory, size);
    return memory;
}

static inline void *arena_alloc_zeroed(Arena *arena, size_t size) { return memset(arena_alloc(arena, size), 0, size); }

#define arena_new(arena, T) ((T *)arena_alloc_zeroed(arena, sizeof(T)))
#define arena_array(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
#define arena_zeroed(arena, T, count) ((T *)arena_alloc_zeroed(arena, sizeof(T) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *memory, size_t size);
/* The copy is followed by a zero byte. */
Str arena_copy_str(Arena *arena, Str text);
/* For a table that may be outgrown. If it is large, dropping it lets the memory be used again. */
void *arena_alloc_table(Arena *arena, size_t size);
void arena_drop_table(Arena *arena, void *memory, size_t size);
/* Pointers into the old memory are dead afterwards. */
void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size);

/* Releasing frees all that came after the mark, so nothing older may grow in between. */
static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->top, arena->next, arena->tables ? arena->tables->serial : 0};
}

void arena_release(Arena *arena, ArenaMark mark);
/* Frees everything; the arena stays usable. */
static inline void arena_clear(Arena *arena) { arena_release(arena, (ArenaMark){0}); }
