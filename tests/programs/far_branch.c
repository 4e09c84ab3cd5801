/* Checks forward and backward conditional branches across more than 64 KiB of code (more than 1 MiB with -DHUGE). */
#include <stdint.h>
static volatile uint32_t cell;
#define X4(S) S S S S
#define X4096(S) X4(X4(X4(X4(X4(X4(S))))))
#define STEP                                                                                                           \
    cell = cell * 5 + 1;                                                                                               \
    cell = cell ^ 0x155;
#ifdef HUGE
#define BODY X4(X4(X4096(STEP)))
#define STEPS 65536
#else
#define BODY X4096(STEP)
#define STEPS 4096
#endif

__attribute__((noinline)) void run(uint64_t flags, const volatile uint64_t *limit) {
    uint64_t round = 0;
    do {
        if (flags >> round & 1) continue;
        if (flags & 0x100) break;
        BODY
    } while (++round < *limit);
}

int main(void) {
    static volatile uint64_t limit = 4, flags[] = {0, 5, 15, 0x101};
    static const int passes[] = {4, 2, 0, 0};
    for (int t = 0; t < 4; t++) {
        uint32_t want = 9;
        cell = 9;
        run(flags[t], &limit);
        for (long n = 0; n < (long)passes[t] * STEPS; n++) want = (want * 5 + 1) ^ 0x155;
        if (cell != want) return t + 1;
    }
    return 0;
}
