/* 64-bit lanes multiply right when a factor is a constant, or has no high half. */
#include <stdint.h>

typedef uint64_t Wide __attribute__((vector_size(32)));
typedef uint32_t Narrow __attribute__((vector_size(16)));

static volatile Wide some_wide = {0xfedcba9876543210U, 0x1ffffffffU, UINT64_MAX, 7};
static volatile Narrow some_narrow = {0xffffffffU, 0x80000001U, 3, 0x12345678U};

int main(void) {
    const uint64_t small = 0xfffffffbU, large = 0x9e3779b97f4a7c15U;
    Wide x = some_wide, y = __builtin_convertvector(some_narrow, Wide);
    volatile Wide products[] = {x * small, x * large, x * y, y * x, y * large, (x >> 32) * x};
    for (int lane = 0; lane < 4; lane++) {
        uint64_t a = some_wide[lane], b = some_narrow[lane];
        uint64_t expected[] = {a * small, a * large, a * b, b * a, b * large, (a >> 32) * a};
        for (int i = 0; i < 6; i++)
            if (products[i][lane] != expected[i]) return 1 + i;
    }
    return 0;
}
