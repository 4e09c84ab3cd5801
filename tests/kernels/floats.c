/* The exactly specified operations on half, float and double. */
#include "gpu.h"

#pragma clang fp contract(off)

#define ARITHMETIC(name, T, In)                                                                                        \
    KERNEL name(const In *xs, const In *ys, In *out, long *whole) {                                                    \
        T x = (T)xs[thread_x()], y = (T)ys[thread_x()];                                                                \
        out += 16 * thread_x(), whole += 4 * thread_x();                                                               \
        out[0] = (T)(x + y), out[1] = (T)(x - y), out[2] = (T)(x * y), out[3] = (T)(x / y), out[4] = (T)(1 / x);       \
        out[5] = __builtin_elementwise_sqrt(x), out[6] = -__builtin_elementwise_abs(y);                                \
        out[7] = y == y ? __builtin_elementwise_copysign(x, y) : (T)3;                                                 \
        out[8] = __builtin_elementwise_floor(x), out[9] = __builtin_elementwise_ceil(x);                               \
        out[10] = __builtin_elementwise_trunc(x), out[11] = __builtin_elementwise_roundeven(x);                        \
        out[12] = __builtin_elementwise_round(x);                                                                      \
        if (x != y)                                                                                                    \
            out[13] = __builtin_elementwise_minnum(x, (T)(y + 0)), out[14] = __builtin_elementwise_maximum(x, y);      \
        out[15] = __builtin_elementwise_fma(x, y, (T)0.75);                                                            \
        whole[0] = (x < y) + 2 * (x >= y) + 4 * (x != y) + 8 * !(x <= y) + 16 * __builtin_isunordered(x, y) +          \
                   32 * __builtin_islessgreater(x, y) + 64 * __builtin_isnormal(x) + 128 * __builtin_isinf(y);         \
        if (x > -100 && x < 100) whole[1] = (int)x + (long)x + (signed char)x;                                         \
        if (x > 0 && x < 200) whole[2] = (u32)x + (unsigned long)x + (u8)x;                                            \
    }

// launch: halves 1 128 f32[128]=-300..300 f32[128]=-2..2 f32[2048] i64[512]
ARITHMETIC(halves, _Float16, float)
// launch: singles 1 128 f32[128]=any f32[128]=any f32[2048] i64[512]
// launch: singles 1 64 f32[64]=-9..9 f32[64]=-9..9 f32[1024] i64[256]
ARITHMETIC(singles, float, float)
// launch: doubles 1 128 f64[128]=any f64[128]=any f64[2048] i64[512]
// launch: doubles 1 64 f64[64]=-9..9 f64[64]=-9..9 f64[1024] i64[256]
ARITHMETIC(doubles, double, double)

// launch: conversions 1 96 i64[96]=any f64[96]=any f64[1152] i16[192]
KERNEL conversions(const long *integers, const double *reals, double *out, _Float16 *halves) {
    long n = integers[thread_x()];
    double x = reals[thread_x()];
    out += 12 * thread_x(), halves += 2 * thread_x();
    out[0] = (float)n, out[1] = (float)(unsigned long)n, out[2] = (double)n, out[3] = (double)(unsigned long)n;
    out[4] = (float)(int)n, out[5] = (float)(u32)n, out[6] = (float)(short)n + (float)(u8)n, out[7] = (float)(n > 5);
    out[8] = (float)x, out[9] = (_Float16)x, out[10] = __builtin_bit_cast(_Float16, (short)n);
    halves[0] = (_Float16)(short)n, halves[1] = n & 1 ? (_Float16)(u32)n : (_Float16)1.5;
}
