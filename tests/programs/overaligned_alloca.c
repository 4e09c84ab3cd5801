/* Checks over-aligned locals next to a variable-length array and stack arguments, at varying stack depths. */
#include <stdint.h>
#include <string.h>
#define NOINLINE __attribute__((noinline))
static volatile uintptr_t address;
static volatile long one = 1;

NOINLINE int paint(void *p, unsigned size, unsigned align, int byte) {
    address = (uintptr_t)p;
    memset(p, byte, size);
    return address % align != 0;
}
NOINLINE int differs(const volatile unsigned char *p, unsigned size, int byte) {
    while (size--)
        if (p[size] != byte) return 1;
    return 0;
}

NOINLINE int nest(long depth, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    _Alignas(16) unsigned char s16[5];
    _Alignas(64) unsigned char s64[65];
    _Alignas(4096) unsigned char page[24];
    unsigned length = (unsigned)depth * 24 + 1;
    unsigned char dynamic[length];
    if (paint(s16, 5, 16, 1) || paint(s64, 65, 64, 2) || paint(page, 24, 4096, 3)) return 1;
    paint(dynamic, length, 1, 4);
    int r = depth ? nest(depth - 1, i, a, b, c, d, e, f, g, h) : 0;
    if (r) return r;
    if (differs(s16, 5, 1) || differs(s64, 65, 2) || differs(page, 24, 3) || differs(dynamic, length, 4)) return 2;
    return a + b + c + d + e + f + g + h + i == 511 ? 0 : 3;
}

int main(void) {
    return nest(9 * one, one, 2 * one, 4 * one, 8 * one, 16 * one, 32 * one, 64 * one, 128 * one, 256 * one);
}
