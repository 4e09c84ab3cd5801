/* Checks small structs passed by value as the integer and float argument registers run out, and returned by value. */
#include <stdint.h>
#define NOINLINE __attribute__((noinline))
typedef struct {
    int64_t x;
    double y;
} IntFloat;
typedef struct {
    float x;
    int32_t y;
} Packed8;
typedef struct {
    int64_t x, y;
} TwoInts;
typedef struct {
    double x, y;
} TwoFloats;

#define I4(X) X(int64_t, i1, 1) X(int64_t, i2, 2) X(int64_t, i3, 3) X(int64_t, i4, 4)
#define I5(X) I4(X) X(int64_t, i5, 5)
#define I6(X) I5(X) X(int64_t, i6, 6)
#define I7(X) I6(X) X(int64_t, i7, 7)
#define I8(X) I7(X) X(int64_t, i8, 8)
#define F3(X) X(double, f1, 11) X(double, f2, 12) X(double, f3, 13)
#define F7(X) F3(X) X(double, f4, 14) X(double, f5, 15) X(double, f6, 16) X(double, f7, 17)
#define F8(X) F7(X) X(double, f8, 18)
#define SHAPES(X, T) X(T, I4, F3) X(T, I5, F7) X(T, I5, F8) X(T, I6, F7) X(T, I7, F7) X(T, I7, F8) X(T, I8, F7)
#define ALL(X) SHAPES(X, IntFloat) SHAPES(X, Packed8) SHAPES(X, TwoInts) SHAPES(X, TwoFloats)
#define PARAM(T, NAME, V) T NAME,
#define HEAD(T, I, F) T T##I##F(I(PARAM) F(PARAM) T s, int64_t last_int, double last_float)
#define DECLARE(T, I, F) HEAD(T, I, F);
ALL(DECLARE)

#ifndef CALLER_ONLY
#define MATCH(T, NAME, V) NAME == V &&
#define DEFINE(T, I, F)                                                                                                \
    NOINLINE HEAD(T, I, F) {                                                                                           \
        int ok = I(MATCH) F(MATCH) last_int == 41 && last_float == 42;                                                 \
        return (T){s.x + ok, s.y * 2};                                                                                 \
    }
ALL(DEFINE)
#endif

#ifndef CALLEE_ONLY
static volatile int zero;
int main(void) {
    int n = 0;
#define ARG(T, NAME, V) V + zero,
#define RUN(T, I, F)                                                                                                   \
    {                                                                                                                  \
        T r = T##I##F(I(ARG) F(ARG)(T){-31 + zero, -32 + zero}, 41 + zero, 42 + zero);                                 \
        n++;                                                                                                           \
        if (r.x != -30 || r.y != -64) return n;                                                                        \
    }
    ALL(RUN)
    return 0;
}
#endif
