/* Checks vectors as arguments and results: in registers, on the stack once those run out, and unnamed. */
#include <stdarg.h>
#include <stdint.h>
#define NOINLINE __attribute__((noinline))

/* Elsewhere, compilers disagree about the shortest and the longest. */
#ifdef __s390x__
#define ODD_SIZES(X) X(Two, int8_t, 2) X(Four, int16_t, 4) X(Single, float, 4) X(Long, int32_t, 32)
#else
#define ODD_SIZES(X)
#endif
#define ALL(X) X(Bytes, int8_t, 16) X(Reals, double, 16) X(Halves, int16_t, 8) ODD_SIZES(X)

#define NAMED(T) T named##T(T a, T b, T c, T d, T e, T f, T g, T h, T i, int between, T j, T k)
#define UNNAMED(T) T unnamed##T(T first, int count, ...)
#define DECLARE(T, E, SIZE)                                                                                            \
    typedef E T __attribute__((vector_size(SIZE)));                                                                    \
    NAMED(T);                                                                                                          \
    UNNAMED(T);
ALL(DECLARE)

#ifndef CALLER_ONLY
#define DEFINE(T, E, SIZE)                                                                                             \
    NOINLINE NAMED(T) { return between == 7 ? a - b + c - d + e - f + g - h + i + j + j - k : a; }                     \
    NOINLINE UNNAMED(T) {                                                                                              \
        va_list list;                                                                                                  \
        va_start(list, count);                                                                                         \
        while (count--) first = first + first + va_arg(list, T);                                                       \
        va_end(list);                                                                                                  \
        return first;                                                                                                  \
    }
ALL(DEFINE)
#endif

#ifndef CALLEE_ONLY
#define CHECK(T, E, SIZE)                                                                                              \
    {                                                                                                                  \
        T v[11];                                                                                                       \
        for (int n = 0; n < 11; n++)                                                                                   \
            for (int lane = 0; lane < (int)(SIZE / sizeof(E)); lane++) v[n][lane] = (E)(n + lane % 3);                 \
        T x = named##T(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], 7, v[9], v[10]);                          \
        T y = unnamed##T(v[1], 2, v[2], v[5]);                                                                         \
        for (int lane = 0; lane < (int)(SIZE / sizeof(E)); lane++)                                                     \
            if (x[lane] != 12 + 2 * (lane % 3) || y[lane] != 13 + 7 * (lane % 3)) return SIZE;                         \
    }

int main(void) {
    ALL(CHECK)
    return 0;
}
#endif
