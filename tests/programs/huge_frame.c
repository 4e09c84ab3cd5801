/* Checks slots and stack arguments in a frame over 1 MiB, at offsets around each target's displacement limits. */
#include <stdint.h>
#include <string.h>
#define NOINLINE __attribute__((noinline))
#define SIZE 1100003
#define OFFSETS(X) X(0) X(255) X(2047) X(4095) X(16381) X(32767) X(65535) X(524287) X(1048575) X(SIZE - 4)
static volatile uint64_t seed = 1000;

NOINLINE void fill(unsigned char *p) { memset(p, 0xee, SIZE); }
NOINLINE uint32_t peek(const volatile unsigned char *p, long at) {
    unsigned char b[4] = {p[at], p[at + 1], p[at + 2], p[at + 3]};
    uint32_t v;
    memcpy(&v, b, 4);
    return v;
}

NOINLINE int frame(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h,
                   uint64_t i, uint64_t j) {
    volatile double before = (double)a;
    unsigned char big[SIZE];
    volatile uint16_t after = (uint16_t)j;
    fill(big);
#define PUT(AT)                                                                                                        \
    {                                                                                                                  \
        uint32_t v = (uint32_t)(i + (AT));                                                                             \
        memcpy(big + (AT), &v, 4);                                                                                     \
    }
    OFFSETS(PUT)
#define GET(AT)                                                                                                        \
    if (peek(big, AT) != 1008u + (AT)) return 1;
    OFFSETS(GET)
    if (peek(big, 4091) != 0xeeeeeeee || peek(big, 4099) != 0xeeeeeeee) return 2;
    if (before != 1000.0 || after != 1009) return 3;
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j == 55330 ? 0 : 4;
}

int main(void) {
    return frame(seed, seed + 1, seed + 2, seed + 3, seed + 4, seed + 5, seed + 6, seed + 7, seed + 8, seed + 9);
}
