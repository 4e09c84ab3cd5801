/* Vector intrinsics as tables. A row gives a name, the form of its arguments, and a formula that builds the result
 * from plain instructions. Masks, lengths and kept lanes become a select around it; see docs/scalable-vectors.md.
 *
 * A form has a letter for each argument:
 *
 *     s u  an operand: a vector or a scalar, extended with or without sign to the widest such vector or the result
 *     k    the same as `s`, and inactive lanes keep it
 *     v e  a vector or a scalar, as it is          i  an integer, as an i64      c  a constant
 *     t    a tuple                                 p  a pointer, or a vector of them
 *     o    what inactive lanes keep                l  the active length          r  RVV's rounding mode
 *     m    the mask                                z  the same, and inactive lanes become zero
 *     y    RVV's policy, which may say that lanes need not be kept
 *
 * A capital stands for an argument that only RVV's `.mask` variant has. */
#pragma once

#include "ir/lanes.h"
#include "text/reader.h"

typedef struct VectorCall VectorCall;
typedef Ref Formula(VectorCall *c);

struct VectorIntrinsic {
    const char *name; /* `#` stands for a digit */
    const char *form;
    Formula *formula;
    u8 op, variant;
};

typedef struct VectorIntrinsics {
    const char *prefix;
    const VectorIntrinsic *rows;
    u32 count;
} VectorIntrinsics;

extern const VectorIntrinsics llvm_vector_intrinsics, rvv_intrinsics, sve_intrinsics;

enum { DYNAMIC_ROUNDING = 7, TAIL_AGNOSTIC = 1, MASK_AGNOSTIC = 2 };

/* A call, taken apart. */
struct VectorCall {
    Reader *r;
    Builder *b;
    Function *fn;
    const VectorIntrinsic *row;
    Str name;
    Type type;
    u32 flags;
    Ref x[MAX_FIELDS]; /* the arguments that have no field below */
    u32 count;
    Ref old;          /* 0 if inactive lanes do not matter, or once the formula has seen to them */
    Ref mask, length; /* 0 where they do not restrict */
    Ref pointer;
    u32 align_log2; /* 0 if the call does not say */
    u32 rounding, policy;
};

/* calls.c */
void require_types(const VectorCall *c, bool holds);
/* What a vector type is; any other is an error. */
TypeInfo vector_info(const VectorCall *c, Type type);
static inline Type type_of_value(const VectorCall *c, Ref value) { return ir_type(c->fn, value); }
static inline Type with_lane_bits(const VectorCall *c, Type shape, u32 bits) {
    return type_with_element(c->r->types, shape, type_int(c->r->types, bits));
}
static inline Ref number(const VectorCall *c, i64 value) { return ir_const(c->fn, TYPE_I64, (u64)value); }
static inline u64 constant_of(const VectorCall *c, u32 index) { return ir_const_bits(c->fn, c->x[index]); }
Ref active_lanes(const VectorCall *c, Type shape);
/* Gives the inactive lanes what `old` has there. */
Ref keep_inactive(const VectorCall *c, Ref result, Ref old);

/* formulas.c: those that several tables use. */
Formula first_operand, apply, apply_reversed, compare, choose_by_mask, multiply_add, divide_totally, mask_logic,
    reduce_active, load_lanes, store_lanes, load_indexed, store_indexed, permute, slide_one_up, count_set,
    lanes_before_first;

/* The variants of `multiply_add`, which is x[0] + x[1] * x[2] or with ADDEND_LAST x[0] * x[1] + x[2]. */
enum { MINUS_PRODUCT = 1, MINUS_ADDEND = 2, ADDEND_LAST = 4 };
/* Those of `mask_logic`, `divide_totally` and `lanes_before_first`. */
enum { NOT_SECOND = 1, NOT_RESULT = 2 };
enum { BY_ZERO_GIVES_ZERO = 1, DIVISOR_FIRST = 2 };
enum { BEFORE_FIRST = 1, AT_FIRST = 2 };
/* Those of accesses: the pointer has only the alignment that the call gives it; offsets count elements. */
enum { AS_ALIGNED = 1, IN_ELEMENTS };

Ref apply_to(const VectorCall *c, Op op, const Ref *operands);
/* The row's combiner over `start`, unless that is 0, and the active lanes. */
Ref reduce_from(const VectorCall *c, Ref start, Ref vector);
/* The lanes of a mask that are both set and active. */
Ref set_active_lanes(const VectorCall *c, Ref mask);
Ref splice_at(const VectorCall *c, Ref x, Ref y, Ref offset);
/* The records at the call's pointer whose fields are of type `field`. */
Records active_records(const VectorCall *c, Type field, Ref stride);
/* A stack slot that holds the vector. */
Ref spill_vector(const VectorCall *c, Ref vector);
