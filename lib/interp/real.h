/* IEEE 754 arithmetic in software, for every float type on every host. An operation is exact, or keeps enough bits and
 * a sticky one; `real_pack` then rounds once, to the nearest. Formats are named by their width. */
#pragma once

#include "ir/opcodes.h"

enum { REAL_WORDS = 8 };

typedef enum RealKind { REAL_FINITE, REAL_INFINITE, REAL_NAN } RealKind;

/* significand * 2^exponent */
typedef struct Real {
    RealKind kind;
    bool negative;
    i32 exponent;
    u64 significand[REAL_WORDS];
} Real;

Real real_unpack(const u64 *words, u32 format);
void real_pack(Real x, u64 *words, u32 format);
/* The one bit of LLVM's mask of classes that the value has. */
u32 real_class(const u64 *words, u32 format);

Real real_add(Real x, Real y);
Real real_multiply(Real x, Real y);
Real real_divide(Real x, Real y);
Real real_remainder(Real x, Real y);
Real real_sqrt(Real x);
Real real_round(Real x, Rounding rounding);
/* IF_EQUAL, IF_LESS, IF_GREATER or IF_UNORDERED. */
u32 real_compare(Real x, Real y);

/* Destroys the two's-complement number. */
Real real_from_integer(u32 n, u64 *number);
/* Rounds towards zero; false if that has more than `bits` bits or is no number. `n` words must hold one bit more. */
bool real_to_integer(Real x, u32 n, u64 *number, u32 bits);
