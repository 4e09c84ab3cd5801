/* Integer names, bit arithmetic and compiler hints that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b)                                                                                                     \
    do {                                                                                                               \
        __typeof__(a) swapped_ = (a);                                                                                  \
        (a) = (b);                                                                                                     \
        (b) = swapped_;                                                                                                \
    } while (0)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define OUT_OF_LINE __attribute__((noinline)) /* keeps the fast path that calls it small */
#define FALLTHROUGH __attribute__((fallthrough))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* The low `bits` bits set; any count of 64 or more sets them all. */
static inline u64 low_mask(u32 bits) { return bits >= 64 ? ~(u64)0 : ((u64)1 << bits) - 1; }
static inline i64 sign_extend(u64 value, u32 bits) {
    return bits >= 64 ? (i64)value : (i64)(value << (64 - bits)) >> (64 - bits);
}
static inline bool fits_signed(i64 value, u32 bits) { return sign_extend((u64)value, bits) == value; }
static inline bool fits_unsigned(u64 value, u32 bits) { return value <= low_mask(bits); }
static inline bool is_power_of_two(u64 value) { return value && !(value & (value - 1)); }
static inline u64 align_up(u64 value, u64 alignment) { return (value + alignment - 1) & ~(alignment - 1); }
static inline u32 count_ones(u64 value) { return (u32)__builtin_popcountll(value); }
static inline u32 trailing_zeros(u64 value) { return value ? (u32)__builtin_ctzll(value) : 64; }
static inline u32 log2_floor(u64 value) { return 63 - (u32)__builtin_clzll(value | 1); }
static inline u32 log2_ceil(u64 value) { return value <= 1 ? 0 : log2_floor(value - 1) + 1; }

/* Bytes that may hold anything, a zero included. */
typedef struct Str {
    const char *data;
    size_t length;
} Str;

#define STR(literal) ((Str){literal, sizeof(literal) - 1})
#define STR_ARG(str) (int)(str).length, (str).data /* for "%.*s" */

static inline Str str_from(const char *text) { return (Str){text, strlen(text)}; }
static inline bool str_equal(Str a, Str b) {
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}
static inline bool str_starts_with(Str text, Str prefix) {
    return text.length >= prefix.length && str_equal((Str){text.data, prefix.length}, prefix);
}

/* A size or an offset in bytes: fixed + vscale * scaled. */
typedef struct Size {
    i64 fixed, scaled;
} Size;
