/* Checks a 128-bit integer argument that meets an odd register, the last free register, or a misaligned stack slot. */
#include <stdint.h>
typedef unsigned __int128 u128;
#define P1(X) X(a, 1)
#define P5(X) P1(X) X(b, 2) X(c, 3) X(d, 4) X(e, 5)
#define P7(X) P5(X) X(f, 6) X(g, 7)
#define P9(X) P7(X) X(h, 8) X(i, 9)
#define ALL(X) X(P1, 1) X(P5, 2) X(P7, 3) X(P9, 4)
#define PARAM(NAME, V) uint64_t NAME,
#define HEAD(P) u128 after_##P(P(PARAM) u128 wide, uint64_t last)
#define DECLARE(P, N) HEAD(P);
ALL(DECLARE)

#ifndef CALLER_ONLY
#define MATCH(NAME, V) NAME == V &&
#define DEFINE(P, N)                                                                                                   \
    __attribute__((noinline)) HEAD(P) { return P(MATCH) last == 99 ? wide + last : 0; }
ALL(DEFINE)
#endif

#ifndef CALLEE_ONLY
static volatile uint64_t zero, high = 0x0123456789abcdef, low = UINT64_MAX - 8;
int main(void) {
#define ARG(NAME, V) V + zero,
#define RUN(P, N)                                                                                                      \
    {                                                                                                                  \
        u128 r = after_##P(P(ARG)(u128) high << 64 | low, 99 + zero);                                                  \
        if ((uint64_t)(r >> 64) != high + 1 || (uint64_t)r != 90) return N;                                            \
    }
    ALL(RUN)
    return 0;
}
#endif
