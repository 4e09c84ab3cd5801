/* Integer arithmetic at every width, on random bits and edge cases. */
#include "gpu.h"

#define ARITHMETIC(name, U, S, bits)                                                                                   \
    KERNEL name(const U *xs, const U *ys, U *out) {                                                                    \
        U x = xs[thread_x()], y = ys[thread_x()], n = y % (bits), sum;                                                 \
        S a = (S)x, b = (S)y, difference;                                                                              \
        out += 24 * thread_x();                                                                                        \
        out[0] = x + y, out[1] = x - y, out[2] = 1U * x * y, out[3] = (x & y) ^ (x | 5);                               \
        if (y) out[4] = x / y, out[5] = x % y;                                                                         \
        if (b && b != -1) out[6] = a / b, out[7] = a % b;                                                              \
        out[8] = (1U * x) << n, out[9] = x >> n, out[10] = a >> n;                                                     \
        out[11] = x / 7 + a / 10 + a % 4;                                                                              \
        out[12] = (x < y) + 2 * (a < b) + 4 * (x == y) + 8 * (a >= -3) - 16 * (x > 100 ? a < b : b < 9);               \
        out[13] = __builtin_elementwise_min(x, y) ^ __builtin_elementwise_max(a, b);                                   \
        out[14] = __builtin_elementwise_abs(a);                                                                        \
        out[15] = __builtin_popcountg(x) + 2 * __builtin_clzg(x, bits) + 3 * __builtin_ctzg(y, bits);                  \
        out[16] = __builtin_elementwise_bitreverse(x);                                                                 \
        out[17] = __builtin_elementwise_fshl(x, y, n), out[18] = __builtin_elementwise_fshr(x, y, y);                  \
        out[19] = __builtin_elementwise_add_sat(x, y), out[20] = __builtin_elementwise_sub_sat(a, b);                  \
        out[21] = __builtin_add_overflow(x, y, &sum) + 2 * __builtin_sub_overflow(a, b, &difference);                  \
        out[22] = __builtin_mul_overflow(x, y, &sum), out[23] = sum;                                                   \
    }

// launch: bytes 1 96 u8[96]=any u8[96]=any u8[2304]
ARITHMETIC(bytes, u8, signed char, 8)
// launch: shorts 1 96 i16[96]=any i16[96]=any i16[2304]
ARITHMETIC(shorts, unsigned short, short, 16)
// launch: words 1 96 i32[96]=any i32[96]=any i32[2304]
ARITHMETIC(words, u32, int, 32)
// launch: longs 1 96 i64[96]=any i64[96]=any i64[2304]
ARITHMETIC(longs, unsigned long, long, 64)

// launch: widths 1 64 i64[64]=any i32[64]=any i64[768]
KERNEL widths(const unsigned long *xs, const u32 *ys, unsigned long *out) {
    unsigned long x = xs[thread_x()];
    u32 y = ys[thread_x()];
    unsigned __int128 wide = (unsigned __int128)x * y + ((unsigned __int128)x << y % 128);
    out += 12 * thread_x();
    out[0] = (long)(int)x * (int)y, out[1] = (unsigned long)(u32)x * y, out[2] = (long)(int)y * -3;
    out[3] = (unsigned long)y << 31, out[4] = (long)(int)y * 16;
    out[5] = (signed char)x + (long)(short)y + (u8)y;
    out[6] = __builtin_bswap64(x), out[7] = __builtin_bswap32(y) + __builtin_bswap16(y);
    out[8] = wide >> 64, out[9] = wide / (x | 1);
    out[10] = (_BitInt(13))x / 3 + (unsigned _BitInt(41))x / 5;
    out[11] = (unsigned long)((__int128)(long)x * (long)~x >> 64);
}

// launch: branches 1 64 i32[64]=0..12 i32[64]
KERNEL branches(const int *in, int *out) {
    int a = 1, b = 2, n = in[thread_x()];
    for (int i = 0; i < n; i++) {
        int old = a;
        a = b, b = old;
        switch ((i + n) % 9) {
        case 0: a += 3; break;
        case 1: b *= 3; break;
        case 2: continue;
        case 3: a ^= i; /* fall through */
        case 4: b -= a; break;
        case 7: out[thread_x()] += old; break;
        default: a++;
        }
    }
    out[thread_x()] += 1000 * a + b;
}
