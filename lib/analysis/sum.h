/* Symbolic integers: a constant plus a few multiples of atoms, modulo 2^64.
 *
 * Atoms are interned and terms are sorted, so equal sums compare equal, and nothing is built until a pass expands one.
 * A sum that outgrows its room is unknown, and so is all that is computed from it. */
#pragma once

#include "ir/function.h"

enum { MAX_TERMS = 4, MAX_ATOMS = 128 };

typedef u8 AtomId; /* 0 means none */

typedef struct Sum {
    i64 constant;
    i64 factors[MAX_TERMS];
    AtomId atoms[MAX_TERMS];
    u32 count; /* above MAX_TERMS when unknown */
} Sum;

#define UNKNOWN_SUM ((Sum){.count = MAX_TERMS + 1})

/* OP_NONE is `value` itself, with any bits above its width. OP_SEXT and OP_ZEXT extend the low `bits` of x. OP_VSCALE
 * stands alone, and any other opcode applies to x and y. */
typedef struct Atom {
    u8 op, bits;
    bool is_exact; /* a division with no remainder */
    Ref value;     /* with an opcode: 0, or an instruction that already computes the atom */
    Sum x, y;
} Atom;

typedef struct Atoms {
    const Function *fn;
    Arena *arena;
    Vec(Atom *) all;
} Atoms;

static inline Atom *atom_at(const Atoms *atoms, AtomId id) { return atoms->all.items[id - 1]; }

static inline Sum sum_constant(i64 value) { return (Sum){.constant = value}; }
static inline Sum sum_of_atom(AtomId id) { return id ? (Sum){.factors = {1}, .atoms = {id}, .count = 1} : UNKNOWN_SUM; }
static inline bool sum_is_known(const Sum *sum) { return sum->count <= MAX_TERMS; }
static inline bool sum_is(const Sum *sum, i64 value) { return !sum->count && sum->constant == value; }
static inline AtomId sum_lone_atom(const Sum *sum) {
    return sum->count == 1 && !sum->constant && sum->factors[0] == 1 ? sum->atoms[0] : 0;
}
static inline Sum sum_plus(Sum sum, i64 value) {
    sum.constant = (i64)((u64)sum.constant + (u64)value);
    return sum;
}

Sum sum_of_value(Atoms *atoms, Ref value);
Sum sum_of_size(Atoms *atoms, Size size);
bool sum_equal(const Sum *a, const Sum *b);
u32 sum_hash(const Sum *sum);

/* a + factor * b. Most often b is a constant, which needs no merging. */
Sum sum_merge_terms(const Sum *a, const Sum *b, i64 factor);
static inline Sum sum_add_scaled(const Sum *a, const Sum *b, i64 factor) {
    return b->count ? sum_merge_terms(a, b, factor) : sum_plus(*a, (i64)((u64)b->constant * (u64)factor));
}
static inline Sum sum_add(Sum a, Sum b) { return sum_add_scaled(&a, &b, 1); }
static inline Sum sum_subtract(Sum a, Sum b) { return sum_add_scaled(&a, &b, -1); }
static inline Sum sum_scale(Sum sum, i64 factor) { return sum_add_scaled(&(Sum){0}, &sum, factor); }
Sum sum_multiply(Atoms *atoms, Sum a, Sum b);
/* Unsigned; the divisor is not zero. */
Sum sum_divide(Atoms *atoms, Sum a, Sum divisor, bool is_exact);
/* `op` is OP_SMAX or its like. */
Sum sum_extreme(Atoms *atoms, Op op, Sum a, Sum b);
/* The canonical sum with the same low bits. The first is for fewer than 64. */
Sum sum_narrow(const Atoms *atoms, Sum sum, u32 bits);
static inline Sum sum_truncate(const Atoms *atoms, Sum sum, u32 bits) {
    return bits == 64 ? sum : sum_narrow(atoms, sum, bits);
}
Sum sum_extend(Atoms *atoms, Op extension, Sum sum, u32 bits);

/* Whether a = ratio * b for a constant other than zero. */
bool sum_ratio(const Sum *a, const Sum *b, i64 *ratio);
/* Takes the constant and the multiple of vscale out of the sum. */
Size sum_take_size(const Atoms *atoms, Sum *sum);

/* Signed and inclusive. A bounded one is small enough that adding two cannot overflow. */
typedef struct Range {
    bool is_bounded;
    i64 low, high;
} Range;

Range sum_range(const Atoms *atoms, const Sum *sum);
static inline bool range_is_within(Range range, i64 low, i64 high) {
    return range.is_bounded && range.low >= low && range.high <= high;
}
/* The values of a type of fewer than 64 bits after OP_SEXT or OP_ZEXT. */
Range range_of_width(Op extension, u32 bits);
