/* Plain arithmetic on two's-complement numbers of `n` words, low word first. A result may be one of the operands unless
 * a comment says otherwise. */
#pragma once

#include "base/base.h"

static inline bool big_bit(const u64 *x, u64 position) { return x[position / 64] >> position % 64 & 1; }
static inline void big_set_bit(u64 *x, u64 position) { x[position / 64] |= (u64)1 << position % 64; }
static inline bool big_is_negative(u32 n, const u64 *x) { return x[n - 1] >> 63; }

static inline void big_set(u32 n, u64 *r, u64 value) {
    for (u32 i = 0; i < n; i++) r[i] = i ? 0 : value;
}

static inline void big_copy(u32 n, u64 *r, const u64 *x) {
    for (u32 i = 0; i < n; i++) r[i] = x[i];
}

/* One more than the position of the highest set bit. */
u32 big_length(u32 n, const u64 *x);
/* Unsigned: negative, zero or positive. */
int big_compare(u32 n, const u64 *x, const u64 *y);
/* Extends the low `bits` bits of x, which has no more words than they need. */
void big_extend(u32 n, u64 *r, const u64 *x, u32 bits, bool is_signed);
/* Whether the number is in the range of an integer of `bits` bits. */
bool big_fits(u32 n, const u64 *x, u32 bits, bool is_signed);
bool big_any_below(u32 n, const u64 *x, u64 position);

void big_add(u32 n, u64 *r, const u64 *x, const u64 *y);
void big_subtract(u32 n, u64 *r, const u64 *x, const u64 *y);
void big_negate(u32 n, u64 *r, const u64 *x);
void big_shift_left(u32 n, u64 *r, const u64 *x, u64 count);
/* Arithmetic. */
void big_shift_right(u32 n, u64 *r, const u64 *x, u64 count);
/* The result is neither operand. */
void big_multiply(u32 n, u64 *r, const u64 *x, const u64 *y);
/* Of numbers that are not negative. Leaves the remainder in x, and destroys y. */
void big_divide(u32 n, u64 *quotient, u64 *x, u64 *y);
