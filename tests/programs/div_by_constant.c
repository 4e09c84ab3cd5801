/* Checks division and remainder by constants against the run-time divide, at the extremes of each type. */
#include <stdint.h>
#define SIGNED(X, T, MIN, MAX)                                                                                         \
    X(T, 1, MIN)                                                                                                       \
    X(T, 2, MIN + 1)                                                                                                   \
    X(T, 3, MAX)                                                                                                       \
    X(T, 4, 2)                                                                                                         \
    X(T, 5, -2) X(T, 6, 3) X(T, 7, -3) X(T, 8, 7) X(T, 9, -7) X(T, 10, MIN / 2) X(T, 11, MAX / 2 + 1) X(T, 12, 641)
#define UNSIGNED(X, T, MAX)                                                                                            \
    X(T, 1, MAX)                                                                                                       \
    X(T, 2, MAX - 1) X(T, 3, MAX / 2) X(T, 4, MAX / 2 + 1) X(T, 5, MAX / 2 + 2) X(T, 6, 7) X(T, 7, 14) X(T, 8, 10)
#define ALL(X)                                                                                                         \
    SIGNED(X, int16_t, INT16_MIN, INT16_MAX)                                                                           \
    SIGNED(X, int32_t, INT32_MIN, INT32_MAX)                                                                           \
    SIGNED(X, int64_t, INT64_MIN, INT64_MAX) UNSIGNED(X, uint32_t, UINT32_MAX) UNSIGNED(X, uint64_t, UINT64_MAX)

#define DEFINE(T, N, D)                                                                                                \
    __attribute__((noinline)) int wrong_##T##_##N(T x) {                                                               \
        volatile T divisor = (D), copy = x;                                                                            \
        return (T)(x / (D)) != (T)(x / divisor) || (T)(copy % (D)) != (T)(x % divisor);                                \
    }
ALL(DEFINE)

int main(void) {
    for (int bit = 0; bit < 64; bit++)
        for (int delta = -2; delta <= 2; delta++) {
            volatile uint64_t v = ((uint64_t)1 << bit) + (uint64_t)delta;
#define RUN(T, N, D)                                                                                                   \
    if (wrong_##T##_##N((T)v) || wrong_##T##_##N((T) - v)) return (int)sizeof(T) * 10 + N;
            ALL(RUN)
        }
    return 0;
}
