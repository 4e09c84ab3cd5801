/* Growable arrays in an arena. A zeroed one is empty; growing one moves its items.
 *
 *     Vec(u32) stack = {0};
 *     vec_push(arena, &stack, 7);
 *     vec_each (item, &stack) sum += *item;
 */
#pragma once

#include "base/arena.h"

#define Vec(T)                                                                                                         \
    struct {                                                                                                           \
        T *items; /* NOLINT(bugprone-macro-parentheses) */                                                             \
        u32 count, capacity;                                                                                           \
    }

typedef Vec(u32) U32Vec;

void *vec_grow(Arena *arena, void *items, u32 *capacity, size_t least, size_t item_size);

/* Makes room for `more` items beyond the count. */
#define vec_reserve(arena, vec, more)                                                                                  \
    (UNLIKELY((size_t)(vec)->count + (more) > (vec)->capacity)                                                         \
         ? (void)((vec)->items = vec_grow(arena, (void *)(vec)->items, &(vec)->capacity,                               \
                                          (size_t)(vec)->count + (more), sizeof *(vec)->items))                        \
         : (void)0)

/* The item is evaluated before the vector grows. */
#define vec_push(arena, vec, ...)                                                                                      \
    do {                                                                                                               \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                                             \
        vec_reserve(arena, vec, 1);                                                                                    \
        (vec)->items[(vec)->count++] = pushed_;                                                                        \
    } while (0)

/* Adds zeroed items until there are at least `length`. */
#define vec_extend_to(arena, vec, length)                                                                              \
    do {                                                                                                               \
        size_t length_ = (length);                                                                                     \
        if (length_ > (vec)->count) {                                                                                  \
            vec_reserve(arena, vec, length_ - (vec)->count);                                                           \
            memset((void *)((vec)->items + (vec)->count), 0, (length_ - (vec)->count) * sizeof *(vec)->items);         \
            (vec)->count = (u32)length_;                                                                               \
        }                                                                                                              \
    } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define vec_each(item, vec)                                                                                            \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */
