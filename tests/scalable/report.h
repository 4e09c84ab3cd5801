/* For programs that print a hash of what each expression gives, so that two compilers can be compared line by line. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 4096 };
static _Alignas(16) uint8_t noise[BYTES], out[BYTES];
static float floats[BYTES / 4];
static int32_t small[BYTES / 4];

__attribute__((noinline)) static void report(const char *what, size_t size) {
    uint64_t hash = 0;
    for (size_t i = 0; i < size / 8; i++) {
        uint64_t word;
        memcpy(&word, out + 8 * i, 8);
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15u;
    }
    printf("%s: %llx\n", what, (unsigned long long)hash);
    memset(out, 0, size);
}

/* The floats are short, so that sums are exact in any order. */
__attribute__((noinline)) static void fill_inputs(void) {
    uint32_t state = 1;
    for (int i = 0; i < BYTES / 4; i++) {
        state = state * 1664525 + 1013904223;
        uint32_t word = i % 7 == 2 ? 0x80000000 : i % 5 == 1 ? 0xffffffff : state ^ state >> 15;
        memcpy(noise + 4 * i, &word, 4);
        floats[i] = ((int)(state >> 24) - 100.5f) / 2;
        small[i] = i % 3 == 1 ? 0 : i % 11 == 2 ? 40 : state >> 29;
    }
}

#define SCALAR(value)                                                                                                  \
    do {                                                                                                               \
        __auto_type scalar = value;                                                                                    \
        memcpy(out, &scalar, sizeof scalar);                                                                           \
        report(#value, 8);                                                                                             \
    } while (0)
