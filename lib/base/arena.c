#include "base/arena.h"

enum { FIRST_CHUNK = 1 << 10, LARGEST_ORDINARY_CHUNK = 1 << 18 };

static void use_chunk(Arena *arena, Chunk *chunk, char *next) {
    arena->top = chunk;
    arena->next = next;
    arena->end = chunk ? (char *)chunk + chunk->size : NULL;
}

static size_t chunk_size_for(size_t size) { return size < SIZE_MAX / 2 ? size + sizeof(Chunk) + 1 : SIZE_MAX; }

static void return_first_chunk(Env *env, Chunk **list) {
    Chunk *chunk = *list;
    *list = chunk->below;
    env_return_chunk(env, chunk);
}

void arena_extend(Arena *arena, size_t size) {
    size_t ordinary = arena->top ? MIN(2 * arena->top->size, (size_t)LARGEST_ORDINARY_CHUNK) : FIRST_CHUNK;
    Chunk *chunk = env_take_chunk(arena->env, MAX(ordinary, chunk_size_for(size)));
    chunk->below = arena->top;
    use_chunk(arena, chunk, (char *)(chunk + 1));
}

void arena_release(Arena *arena, ArenaMark mark) {
    while (arena->top != mark.top) return_first_chunk(arena->env, &arena->top);
    while (arena->tables && arena->tables->serial > mark.last_table) return_first_chunk(arena->env, &arena->tables);
    use_chunk(arena, mark.top, mark.next);
    memory_poison(arena->next, (size_t)(arena->end - arena->next));
}

void *arena_copy(Arena *arena, const void *memory, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, memory, size) : copy;
}

Str arena_copy_str(Arena *arena, Str text) {
    char *copy = arena_alloc(arena, text.length + 1);
    if (text.length) memcpy(copy, text.data, text.length);
    copy[text.length] = 0;
    return (Str){copy, text.length};
}

void *arena_alloc_table(Arena *arena, size_t size) {
    if (size < ARENA_LARGE_TABLE) return arena_alloc(arena, size);
    Chunk *chunk = env_take_chunk(arena->env, chunk_size_for(size));
    chunk->serial = arena_mark(arena).last_table + 1;
    chunk->below = arena->tables;
    arena->tables = chunk;
    memory_unpoison(chunk + 1, size);
    return chunk + 1;
}

void arena_drop_table(Arena *arena, void *memory, size_t size) {
    memory_poison(memory, size);
    if (size < ARENA_LARGE_TABLE) return;
    Chunk **link = &arena->tables;
    while (*link && *link + 1 != memory) link = &(*link)->below;
    if (*link) return_first_chunk(arena->env, link);
}

void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size) {
    /* Under the sanitizer the gap hides that it is last, so it always moves and stale pointers show. */
    bool is_last = memory && (char *)memory + align_up(old_size, 8) == arena->next;
    if (is_last && align_up(new_size, 8) < (size_t)(arena->end - (char *)memory)) {
        arena->next = (char *)memory + align_up(new_size, 8);
        return memory;
    }
    void *grown = arena_alloc_table(arena, new_size);
    if (memory) memcpy(grown, memory, old_size);
    arena_drop_table(arena, memory, old_size);
    return grown;
}
