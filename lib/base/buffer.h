/* Growing output, as bytes or as text. */
#pragma once

#include "base/arena.h"

typedef struct Buffer {
    Arena *arena;
    u8 *bytes;
    size_t size, capacity;
} Buffer;

static inline Buffer buffer_make(Arena *arena) { return (Buffer){.arena = arena}; }
void buffer_grow(Buffer *buffer, size_t more);

/* Where the next `more` bytes may be written; the caller then adds to `size`. */
static inline u8 *buffer_room(Buffer *buffer, size_t more) {
    if (UNLIKELY(more >= buffer->capacity - buffer->size)) buffer_grow(buffer, more);
    return buffer->bytes + buffer->size;
}

/* Adds `size` bytes for the caller to fill. */
static inline u8 *buffer_extend(Buffer *buffer, size_t size) {
    u8 *room = buffer_room(buffer, size);
    buffer->size += size;
    return room;
}

static inline void buffer_byte(Buffer *buffer, u8 byte) { *buffer_extend(buffer, 1) = byte; }
static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    if (size) memcpy(buffer_extend(buffer, size), bytes, size);
}
static inline void buffer_fill(Buffer *buffer, u8 byte, size_t count) {
    memset(buffer_extend(buffer, count), byte, count);
}
static inline void buffer_str(Buffer *buffer, Str text) { buffer_append(buffer, text.data, text.length); }
static inline void buffer_text(Buffer *buffer, const char *text) { buffer_str(buffer, str_from(text)); }
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* The contents, followed by a zero byte that is not counted. */
Str buffer_as_str(Buffer *buffer);

/* Integers of 1 to 8 bytes in a chosen byte order, whatever the host's. */
static inline void store_integer(u8 *at, u64 value, u32 size, bool big_endian) {
    for (u32 i = 0; i < size; i++) at[big_endian ? size - 1 - i : i] = (u8)(value >> 8 * i);
}

static inline u64 load_integer(const u8 *at, u32 size, bool big_endian) {
    u64 value = 0;
    for (u32 i = 0; i < size; i++) value |= (u64)at[big_endian ? size - 1 - i : i] << 8 * i;
    return value;
}

static inline void buffer_integer(Buffer *buffer, u64 value, u32 size, bool big_endian) {
    store_integer(buffer_extend(buffer, size), value, size, big_endian);
}
