#include "target/aarch64/instructions.h"

u64 a64_repeat(u64 lane, u32 size) { return (lane & low_mask(8 * size)) * (UINT64_MAX / low_mask(8 * size)); }

static u64 rotate_right(u64 value, u32 count) { return value >> count % 64 | value << -count % 64; }

/* A bitmask repeats an element of 2 to 64 bits that holds one rotated run of ones. */
i32 a64_bitmask(u64 value, u32 size) {
    value = a64_repeat(value, size);
    if (!value || value == UINT64_MAX) return -1;
    u32 start = trailing_zeros(value & (value + 1)) % 64; /* of a run that does not wrap */
    u64 runs = rotate_right(value, start);
    u32 ones = trailing_zeros(~runs), element = ones + 63 - log2_floor(runs);
    if (rotate_right(value, element) != value) return -1;
    return (i32)((element == 64) << 12 | (-start & (element - 1)) << 6 | ((-(2 * element) | (ones - 1)) & 63));
}

/* A sign, an exponent from -3 to 4, and four bits of fraction. */
i32 a64_float8(u64 bits, u32 size) {
    u32 fraction_bits = size == 8 ? 52 : 23, exponent_bits = 8 * size - 1 - fraction_bits;
    i32 exponent = (i32)(bits >> fraction_bits & low_mask(exponent_bits)) - (i32)low_mask(exponent_bits - 1);
    if (bits & low_mask(fraction_bits - 4) || exponent < -3 || exponent > 4) return -1;
    return (i32)((bits >> (8 * size - 1) & 1) << 7 | (u32)((exponent - 1) & 7) << 4 |
                 (bits >> (fraction_bits - 4) & 15));
}
