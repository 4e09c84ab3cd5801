/* Checks that narrow arguments and results cut from dirty 64-bit values arrive intact, in registers and on the stack.
 */
#include <stdint.h>
#define NOINLINE __attribute__((noinline))
#define PARAMS                                                                                                         \
    int8_t a, uint8_t b, int16_t c, uint16_t d, _Bool e, uint32_t f, int32_t g, int8_t h, uint8_t i, int16_t j,        \
        uint32_t k
int take(PARAMS);
int8_t cut_s8(uint64_t);
uint16_t cut_u16(uint64_t);
uint32_t cut_u32(uint64_t);

#ifndef CALLER_ONLY
volatile int64_t seen[11];
NOINLINE int take(PARAMS) {
    static const int64_t want[11] = {-125,        0x83, -32125, 0x8283, 1,         0x80818283,
                                     -2138996093, -125, 0x83,   -32125, 0x80818283};
    seen[0] = a;
    seen[1] = b;
    seen[2] = c;
    seen[3] = d;
    seen[4] = e;
    seen[5] = f;
    seen[6] = g;
    seen[7] = h;
    seen[8] = i;
    seen[9] = j;
    seen[10] = k;
    for (int n = 0; n < 11; n++)
        if (seen[n] != want[n]) return n + 1;
    return f == 0x80818283u ? 0 : 12;
}
NOINLINE int8_t cut_s8(uint64_t v) { return (int8_t)v; }
NOINLINE uint16_t cut_u16(uint64_t v) { return (uint16_t)v; }
NOINLINE uint32_t cut_u32(uint64_t v) { return (uint32_t)v; }
#endif

#ifndef CALLEE_ONLY
static volatile uint64_t dirty = 0x5a5a5a5a80818283;
int main(void) {
    int r = take((int8_t)dirty, (uint8_t)dirty, (int16_t)dirty, (uint16_t)dirty, dirty > 9, (uint32_t)dirty,
                 (int32_t)dirty, (int8_t)dirty, (uint8_t)dirty, (int16_t)dirty, (uint32_t)dirty);
    if (r) return r;
    volatile int64_t wide = cut_s8(dirty);
    if (wide != -125) return 20;
    wide = cut_u16(dirty);
    if (wide != 0x8283) return 21;
    wide = cut_u32(dirty);
    return wide == 0x80818283 ? 0 : 22;
}
#endif
