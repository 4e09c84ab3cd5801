#include "interp/big.h"

u32 big_length(u32 n, const u64 *x) {
    while (n && !x[n - 1]) n--;
    return n ? 64 * (n - 1) + log2_floor(x[n - 1]) + 1 : 0;
}

int big_compare(u32 n, const u64 *x, const u64 *y) {
    while (n--)
        if (x[n] != y[n]) return x[n] < y[n] ? -1 : 1;
    return 0;
}

/* The bits of word `index` that stand below `position`. */
static u64 mask_below(u32 index, u64 position) {
    u64 first = 64 * (u64)index;
    return position <= first ? 0 : low_mask((u32)MIN(position - first, 64U));
}

void big_extend(u32 n, u64 *r, const u64 *x, u32 bits, bool is_signed) {
    u64 fill = is_signed && big_bit(x, bits - 1) ? ~(u64)0 : 0;
    for (u32 i = 0; i < n; i++) {
        u64 kept = mask_below(i, bits);
        r[i] = kept ? (x[i] & kept) | (fill & ~kept) : fill;
    }
}

bool big_fits(u32 n, const u64 *x, u32 bits, bool is_signed) {
    u64 fill = is_signed && big_is_negative(n, x) ? ~(u64)0 : 0;
    for (u32 i = 0; i < n; i++)
        if ((x[i] ^ fill) & ~mask_below(i, bits - is_signed)) return false;
    return true;
}

bool big_any_below(u32 n, const u64 *x, u64 position) {
    for (u32 i = 0; i < n; i++)
        if (x[i] & mask_below(i, position)) return true;
    return false;
}

void big_add(u32 n, u64 *r, const u64 *x, const u64 *y) {
    bool carry = false;
    for (u32 i = 0; i < n; i++) {
        u64 sum = x[i] + y[i] + carry;
        carry = carry ? sum <= x[i] : sum < x[i];
        r[i] = sum;
    }
}

void big_subtract(u32 n, u64 *r, const u64 *x, const u64 *y) {
    bool borrow = false;
    for (u32 i = 0; i < n; i++) {
        u64 difference = x[i] - y[i] - borrow;
        borrow = borrow ? x[i] <= y[i] : x[i] < y[i];
        r[i] = difference;
    }
}

void big_negate(u32 n, u64 *r, const u64 *x) {
    bool carry = true;
    for (u32 i = 0; i < n; i++) {
        r[i] = ~x[i] + carry;
        carry = carry && !r[i];
    }
}

void big_shift_left(u32 n, u64 *r, const u64 *x, u64 count) {
    u64 words = count / 64, bits = count % 64;
    for (u32 i = n; i--;) {
        u64 high = i >= words ? x[i - words] : 0, low = i > words ? x[i - words - 1] : 0;
        r[i] = bits ? high << bits | low >> (64 - bits) : high;
    }
}

void big_shift_right(u32 n, u64 *r, const u64 *x, u64 count) {
    u64 words = count / 64, bits = count % 64, fill = big_is_negative(n, x) ? ~(u64)0 : 0;
    for (u32 i = 0; i < n; i++) {
        u64 low = i + words < n ? x[i + words] : fill, high = i + words + 1 < n ? x[i + words + 1] : fill;
        r[i] = bits ? low >> bits | high << (64 - bits) : low;
    }
}

static u64 half_word(const u64 *x, u32 index) { return (u32)(x[index / 2] >> index % 2 * 32); }

void big_multiply(u32 n, u64 *r, const u64 *x, const u64 *y) {
    big_set(n, r, n == 1 ? x[0] * y[0] : 0);
    for (u32 i = 0; i < 2 * n && n > 1; i++) {
        u64 carry = 0;
        for (u32 at = i; at < 2 * n && half_word(x, i); at++) {
            u64 old = half_word(r, at), sum = half_word(x, i) * half_word(y, at - i) + old + carry;
            r[at / 2] ^= (old ^ (u32)sum) << at % 2 * 32;
            carry = sum >> 32;
        }
    }
}

void big_divide(u32 n, u64 *quotient, u64 *x, u64 *y) {
    u32 x_length = big_length(n, x), y_length = big_length(n, y);
    big_set(n, quotient, 0);
    if (x_length < y_length || !y_length) return;
    if (x_length <= 64) {
        quotient[0] = x[0] / y[0];
        x[0] %= y[0];
        return;
    }
    big_shift_left(n, y, y, x_length - y_length);
    for (u32 position = x_length - y_length + 1; position--;) {
        if (big_compare(n, x, y) >= 0) {
            big_subtract(n, x, x, y);
            big_set_bit(quotient, position);
        }
        big_shift_right(n, y, y, 1);
    }
}
