/* A memcpy and a memset that are written with the builtins that promise to call neither. */
#include <stddef.h>

enum { BLOCK = 2051 };

__attribute__((no_builtin)) void *memcpy(void *to, const void *from, size_t size) {
    size_t done = 0;
    for (; size - done >= BLOCK; done += BLOCK)
        __builtin_memcpy_inline((char *)to + done, (const char *)from + done, BLOCK);
    for (; done < size; done++) ((char *)to)[done] = ((const char *)from)[done];
    return to;
}

__attribute__((no_builtin)) void *memset(void *to, int byte, size_t size) {
    size_t done = 0;
    for (; size - done >= BLOCK; done += BLOCK) __builtin_memset_inline((char *)to + done, byte, BLOCK);
    for (; done < size; done++) ((char *)to)[done] = (char)byte;
    return to;
}

static unsigned char first[5000], second[5000];
static volatile size_t length = 4500;

int main(void) {
    for (size_t i = 0; i < sizeof first; i++) first[i] = (unsigned char)(i * 7);
    memset(second, 0xa5, length + 2);
    memcpy(second + 1, first, length);
    for (size_t i = 0; i < length; i++)
        if (second[i + 1] != first[i]) return 1;
    if (second[0] != 0xa5 || second[length + 1] != 0xa5 || second[length + 2]) return 2;
    memset(first, 0x81, length);
    for (size_t i = 0; i < length; i++)
        if (first[i] != 0x81) return 3;
    return 0;
}
