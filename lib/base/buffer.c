#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

enum { LEAST_ROOM = 128 };

void buffer_grow(Buffer *buffer, size_t more) {
    size_t capacity = MAX(2 * buffer->capacity, buffer->size + more + LEAST_ROOM);
    buffer->bytes = arena_grow(buffer->arena, buffer->bytes, buffer->capacity, capacity);
    buffer->capacity = capacity;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    for (size_t room = LEAST_ROOM;;) {
        char *at = (char *)buffer_room(buffer, room);
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(at, room, format, arguments);
        va_end(arguments);
        ENSURE(buffer->arena->env, length >= 0, "text can be formatted");
        if ((size_t)length < room) {
            buffer->size += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

Str buffer_as_str(Buffer *buffer) {
    *buffer_room(buffer, 1) = 0;
    return (Str){(const char *)buffer->bytes, buffer->size};
}
