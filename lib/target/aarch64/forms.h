/* The shapes of instructions: how the operands are written, and where they go in the word.
 *
 * In a syntax, `%` with a letter and a digit is a register operand, and `$` with a letter is anything else:
 *
 *     r w x   an integer register of `size` bytes, of 4, of 8;  R X  the same where 31 is the stack pointer
 *     u e     one of `variant` bytes; the source of an extension
 *     f F d   a scalar float of `size` bytes, of `variant` bytes, of 8
 *     v b l   NEON lanes of `size` bytes, of one, of twice `size`; `variant` says whether all 16 bytes take part
 *     W V L   lanes that always fill the register; one lane; a list
 *     z Z y D SVE lanes of `size` bytes, of `variant` bytes, of half `size`, of 8;  n  no lanes;  T  a list
 *     p q o g a predicate for lanes of `size` bytes, of one, of two; a governing one
 *
 * listing.c has the letters that follow `$`. */
#pragma once

#include "base/base.h"

/* How `size`, and for some `variant`, is encoded. */
typedef enum Sizing {
    UNSIZED,
    BY_SF,
    BY_SF_AND_N,
    BY_ACCESS,
    BY_FLOAT_ACCESS,
    BY_TYPE,
    BY_TYPE_AND_SF, /* with an integer of `variant` bytes */
    BY_TWO_TYPES,   /* from a float of `variant` bytes */
    BY_Q,
    BY_LANES,
    BY_FLOAT_LANES,
    BY_HALF_LANES,
    BY_LIST_LANES,
    BY_SVE_LANES,
    BY_SVE_AND_SF,
    BY_SVE_ACCESS, /* in lanes of `variant` bytes */
    BY_SVE_SIGNED, /* the same, extended by the sign */
    BY_SVE_ELEMENT,
    BY_SVE_CONVERSION, /* between a float of `size` and an integer of `variant` bytes */
    BY_SVE_TWO_TYPES,
} Sizing;

/* What else there is: mostly how `immediate` and `variant` are encoded. */
typedef enum Detail {
    PLAIN,
    ADDEND, /* 12 bits, perhaps shifted by 12, or the low bits of a symbol */
    BITMASK,
    HALFWORD, /* shifted by `variant` */
    SHIFTED,  /* a Shift, and its amount */
    EXTENDED, /* an Extension, and a shift */
    SHIFT_LEFT,
    SHIFT_RIGHT,
    FROM_FIELD, /* the lowest bit, and in `variant` the width */
    TO_FIELD,
    BIT_NUMBER,
    IF, /* a Condition */
    UNLESS,
    ELSE_FLAGS, /* a Condition; four flags, and above them any immediate */
    FLOAT8,
    MEMORY,
    MEMORY_PAIR,
    MEMORY_BASE,
    MEMORY_LIST,
    HINT,
    NEAR_TARGET,
    CONDITION_TARGET,
    BIT_TARGET, /* `variant` is the bit */
    FAR_TARGET,
    SYMBOL_ONLY,
    LANES_LEFT,
    LANES_RIGHT,
    LANE,
    LANE_OUT,
    LANE_TO_LANE, /* `variant` is that of the source */
    BYTE_OFFSET,
    LANE_BYTE, /* shifted by `variant` */
    BYTE_MASK,
    LANE_FLOAT8,
    SVE_BYTE,
    SVE_SIGNED_BYTE,
    SVE_SMALL,
    SVE_BITMASK,
    SVE_LEFT,
    SVE_RIGHT,
    SVE_FIRST_LANE,
    SVE_MULTIPLIER,
    SVE_LENGTHS,
    SVE_MEMORY,
    SVE_FILL,
    SVE_GATHER,
} Detail;

enum { NO = 32 }; /* the place of an operand that a form lacks */

/* clang-format off */
#define A64_FORMS(X) \
    X(BARE,          "",                                NO, NO, NO, NO, UNSIZED,           PLAIN) \
    X(X_OUT,         "%x0, tpidr_el0",                   0, NO, NO, NO, UNSIZED,           PLAIN) \
    X(X_IN,          "%x0",                              5, NO, NO, NO, UNSIZED,           PLAIN) \
    X(RR,            "%r0, %r1",                         0,  5, NO, NO, BY_SF,             PLAIN) \
    X(RRR,           "%r0, %r1, %r2",                    0,  5, 16, NO, BY_SF,             PLAIN) \
    X(RRRR,          "%r0, %r1, %r2, %r3",               0,  5, 16, 10, BY_SF,             PLAIN) \
    X(XWW,           "%x0, %w1, %w2",                    0,  5, 16, NO, UNSIZED,           PLAIN) \
    X(XWWX,          "%x0, %w1, %w2, %x3",               0,  5, 16, 10, UNSIZED,           PLAIN) \
    X(MOVE,          "%r0, %r1",                         0, 16, NO, NO, BY_SF,             PLAIN) \
    X(SHIFTED,       "%r0, %r1, %r2$s",                  0,  5, 16, NO, BY_SF,             SHIFTED) \
    X(SHIFTED_ONE,   "%r0, %r1$s",                       0, 16, NO, NO, BY_SF,             SHIFTED) \
    X(SHIFTED_TEST,  "%r0, %r1$s",                       5, 16, NO, NO, BY_SF,             SHIFTED) \
    X(EXTENDED,      "%R0, %R1, %e2$e",                  0,  5, 16, NO, BY_SF,             EXTENDED) \
    X(EXTENDED_TEST, "%R0, %e1$e",                       5, 16, NO, NO, BY_SF,             EXTENDED) \
    X(ADDEND,        "%R0, %R1, $i",                     0,  5, NO, NO, BY_SF,             ADDEND) \
    X(ADDEND_TEST,   "%R0, $i",                          5, NO, NO, NO, BY_SF,             ADDEND) \
    X(BITMASK,       "%R0, %r1, $x",                     0,  5, NO, NO, BY_SF,             BITMASK) \
    X(BITMASK_TEST,  "%r0, $x",                          5, NO, NO, NO, BY_SF,             BITMASK) \
    X(HALFWORD,      "%r0, $i$w",                        0, NO, NO, NO, BY_SF,             HALFWORD) \
    X(LEFT,          "%r0, %r1, $i",                     0,  5, NO, NO, BY_SF_AND_N,       SHIFT_LEFT) \
    X(RIGHT,         "%r0, %r1, $i",                     0,  5, NO, NO, BY_SF_AND_N,       SHIFT_RIGHT) \
    X(FROM_FIELD,    "%r0, %r1, $i, #$v",                0,  5, NO, NO, BY_SF_AND_N,       FROM_FIELD) \
    X(TO_FIELD,      "%r0, %r1, $i, #$v",                0,  5, NO, NO, BY_SF_AND_N,       TO_FIELD) \
    X(FUNNEL,        "%r0, %r1, %r2, $i",                0,  5, 16, NO, BY_SF_AND_N,       BIT_NUMBER) \
    X(CHOICE,        "%r0, %r1, %r2, $c",                0,  5, 16, NO, BY_SF,             IF) \
    X(FLAG,          "%r0, $c",                          0, NO, NO, NO, BY_SF,             UNLESS) \
    X(CHAIN,         "%r0, %r1, $n, $c",                 5, 16, NO, NO, BY_SF,             ELSE_FLAGS) \
    X(CHAIN_IMM,     "%r0, $5, $n, $c",                  5, NO, NO, NO, BY_SF,             ELSE_FLAGS) \
    X(FF,            "%f0, %f1",                         0,  5, NO, NO, BY_TYPE,           PLAIN) \
    X(FFF,           "%f0, %f1, %f2",                    0,  5, 16, NO, BY_TYPE,           PLAIN) \
    X(FFFF,          "%f0, %f1, %f2, %f3",               0,  5, 16, 10, BY_TYPE,           PLAIN) \
    X(F_RESIZE,      "%f0, %F1",                         0,  5, NO, NO, BY_TWO_TYPES,      PLAIN) \
    X(F_TEST,        "%f0, %f1",                         5, 16, NO, NO, BY_TYPE,           PLAIN) \
    X(F_ZERO_TEST,   "%f0, #0.0",                        5, NO, NO, NO, BY_TYPE,           PLAIN) \
    X(F_CHOICE,      "%f0, %f1, %f2, $c",                0,  5, 16, NO, BY_TYPE,           IF) \
    X(F_CHAIN,       "%f0, %f1, $n, $c",                 5, 16, NO, NO, BY_TYPE,           ELSE_FLAGS) \
    X(F_IMM,         "%f0, $f",                          0, NO, NO, NO, BY_TYPE,           FLOAT8) \
    X(F_IN,          "%f0, %u1",                         0,  5, NO, NO, BY_TYPE_AND_SF,    PLAIN) \
    X(F_OUT,         "%u0, %f1",                         0,  5, NO, NO, BY_TYPE_AND_SF,    PLAIN) \
    X(ACCESS,        "%r0, $m",                          0, NO, NO, NO, BY_ACCESS,         MEMORY) \
    X(ACCESS_W,      "%w0, $m",                          0, NO, NO, NO, BY_ACCESS,         MEMORY) \
    X(ACCESS_X,      "%x0, $m",                          0, NO, NO, NO, BY_ACCESS,         MEMORY) \
    X(F_ACCESS,      "%f0, $m",                          0, NO, NO, NO, BY_FLOAT_ACCESS,   MEMORY) \
    X(PAIR,          "%r0, %r1, $m",                     0, 10, NO, NO, BY_SF,             MEMORY_PAIR) \
    X(F_PAIR,        "%f0, %f1, $m",                     0, 10, NO, NO, UNSIZED,           MEMORY_PAIR) \
    X(ORDERED,       "%r0, $m",                          0, NO, NO, NO, BY_ACCESS,         MEMORY_BASE) \
    X(EXCLUSIVE,     "%w0, %r1, $m",                    16,  0, NO, NO, BY_ACCESS,         MEMORY_BASE) \
    X(UPDATE,        "%r1, %r0, $m",                     0, 16, NO, NO, BY_ACCESS,         MEMORY_BASE) \
    X(SWAP_IF,       "%r0, %r1, $m",                    16,  0, NO, NO, BY_ACCESS,         MEMORY_BASE) \
    X(HINT,          "#$v, $m",                         NO, NO, NO, NO, UNSIZED,           HINT) \
    X(TARGET,        "$l",                              NO, NO, NO, NO, UNSIZED,           FAR_TARGET) \
    X(IF_TARGET,     "$l",                              NO, NO, NO, NO, UNSIZED,           CONDITION_TARGET) \
    X(ZERO_TARGET,   "%r0, $l",                          0, NO, NO, NO, BY_SF,             NEAR_TARGET) \
    X(BIT_TARGET,    "%r0, #$v, $l",                     0, NO, NO, NO, BY_SF,             BIT_TARGET) \
    X(PLACE,         "%x0, $l",                          0, NO, NO, NO, UNSIZED,           SYMBOL_ONLY) \
    X(VV,            "%v0, %v1",                         0,  5, NO, NO, BY_LANES,          PLAIN) \
    X(VVV,           "%v0, %v1, %v2",                    0,  5, 16, NO, BY_LANES,          PLAIN) \
    X(V_ZERO,        "%v0, %v1, #0",                     0,  5, NO, NO, BY_LANES,          PLAIN) \
    X(BB,            "%b0, %b1",                         0,  5, NO, NO, BY_Q,              PLAIN) \
    X(BBB,           "%b0, %b1, %b2",                    0,  5, 16, NO, BY_Q,              PLAIN) \
    X(VF_ONE,        "%v0, %v1",                         0,  5, NO, NO, BY_FLOAT_LANES,    PLAIN) \
    X(VF_TWO,        "%v0, %v1, %v2",                    0,  5, 16, NO, BY_FLOAT_LANES,    PLAIN) \
    X(VF_LONG,       "%l0, %v1",                         0,  5, NO, NO, BY_HALF_LANES,     PLAIN) \
    X(VF_NARROW,     "%v0, %l1",                         0,  5, NO, NO, BY_HALF_LANES,     PLAIN) \
    X(ACROSS,        "%f0, %v1",                         0,  5, NO, NO, BY_LANES,          PLAIN) \
    X(NARROW,        "%v0, %l1",                         0,  5, NO, NO, BY_LANES,          PLAIN) \
    X(LONG,          "%l0, %v1, %v2",                    0,  5, 16, NO, BY_LANES,          PLAIN) \
    X(WIDE,          "%l0, %l1, %v2",                    0,  5, 16, NO, BY_LANES,          PLAIN) \
    X(V_LEFT,        "%v0, %v1, $i",                     0,  5, NO, NO, BY_Q,              LANES_LEFT) \
    X(V_RIGHT,       "%v0, %v1, $i",                     0,  5, NO, NO, BY_Q,              LANES_RIGHT) \
    X(LONG_LEFT,     "%l0, %v1, $i",                     0,  5, NO, NO, BY_Q,              LANES_LEFT) \
    X(NARROW_RIGHT,  "%v0, %l1, $i",                     0,  5, NO, NO, BY_Q,              LANES_RIGHT) \
    X(WINDOW,        "%b0, %b1, %b2, $i",                0,  5, 16, NO, BY_Q,              BYTE_OFFSET) \
    X(TABLE,         "%b0, {%W1}, %b2",                  0,  5, 16, NO, BY_Q,              PLAIN) \
    X(SPREAD_LANE,   "%v0, %V1[$d]",                     0,  5, NO, NO, BY_Q,              LANE) \
    X(SPREAD_R,      "%v0, %r1",                         0,  5, NO, NO, BY_Q,              LANE) \
    X(LANE_FROM_R,   "%V0[$d], %r1",                     0,  5, NO, NO, UNSIZED,           LANE) \
    X(LANE_TO_LANE,  "%V0[$d], %V1[$v]",                 0,  5, NO, NO, UNSIZED,           LANE_TO_LANE) \
    X(LANE_TO_R,     "%r0, %V1[$d]",                     0,  5, NO, NO, UNSIZED,           LANE_OUT) \
    X(LANE_TO_F,     "%f0, %V1[$d]",                     0,  5, NO, NO, UNSIZED,           LANE) \
    X(V_BYTE,        "%W0, $i$w",                        0, NO, NO, NO, UNSIZED,           LANE_BYTE) \
    X(V_MASK,        "%W0, $x",                          0, NO, NO, NO, UNSIZED,           BYTE_MASK) \
    X(V_FLOAT,       "%W0, $f",                          0, NO, NO, NO, UNSIZED,           LANE_FLOAT8) \
    X(LIST,          "%L0, $m",                          0, NO, NO, NO, BY_LIST_LANES,     MEMORY_LIST) \
    X(ZZ,            "%z0, %z1",                         0,  5, NO, NO, BY_SVE_LANES,      PLAIN) \
    X(ZZZ,           "%z0, %z1, %z2",                    0,  5, 16, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_LOGIC,       "%D0, %D1, %D2",                    0,  5, 16, NO, UNSIZED,           PLAIN) \
    X(Z_MERGE,       "%z0, %g1/m, %z0, %z2",             0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_SPLICE,      "%z0, %g1, %z0, %z2",               0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_TERNARY,     "%z0, %g1/m, %z2, %z3",             0, 10,  5, 16, BY_SVE_LANES,      PLAIN) \
    X(Z_UNARY,       "%z0, %g1/m, %z2",                  0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_TO_FLOAT,    "%z0, %g1/m, %Z2",                  0, 10,  5, NO, BY_SVE_CONVERSION, PLAIN) \
    X(Z_FROM_FLOAT,  "%Z0, %g1/m, %z2",                  0, 10,  5, NO, BY_SVE_CONVERSION, PLAIN) \
    X(Z_RESIZE,      "%z0, %g1/m, %Z2",                  0, 10,  5, NO, BY_SVE_TWO_TYPES,  PLAIN) \
    X(Z_BYTE,        "%z0, %z0, $i",                     0, NO, NO, NO, BY_SVE_LANES,      SVE_BYTE) \
    X(Z_SIGNED_BYTE, "%z0, %z0, $i",                     0, NO, NO, NO, BY_SVE_LANES,      SVE_SIGNED_BYTE) \
    X(Z_BITMASK,     "%D0, %D0, $x",                     0, NO, NO, NO, UNSIZED,           SVE_BITMASK) \
    X(Z_LEFT,        "%z0, %z1, $i",                     0,  5, NO, NO, UNSIZED,           SVE_LEFT) \
    X(Z_RIGHT,       "%z0, %z1, $i",                     0,  5, NO, NO, UNSIZED,           SVE_RIGHT) \
    X(Z_IMM,         "%z0, $i",                          0, NO, NO, NO, BY_SVE_LANES,      SVE_SIGNED_BYTE) \
    X(Z_MASK,        "%D0, $x",                          0, NO, NO, NO, UNSIZED,           SVE_BITMASK) \
    X(Z_STEPS,       "%z0, #0, #1",                      0, NO, NO, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_FROM_R,      "%z0, %R1",                         0,  5, NO, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_FROM_LANE,   "%z0, %z1[0]",                      0,  5, NO, NO, UNSIZED,           SVE_FIRST_LANE) \
    X(Z_CHOICE,      "%z0, %g1, %z2, %z3",               0, 10,  5, 16, BY_SVE_LANES,      PLAIN) \
    X(Z_IMM_IF,      "%z0, %g1/z, $i",                   0, 16, NO, NO, BY_SVE_LANES,      SVE_SIGNED_BYTE) \
    X(Z_R_IF,        "%z0, %g1/m, %R2",                  0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_F_IF,        "%z0, %g1/m, %f2",                  0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_UNPACK,      "%z0, %y1",                         0,  5, NO, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_TO_R,        "%r0, %g1, %z2",                    0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_TO_F,        "%f0, %g1, %z2",                    0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_TO_D,        "%d0, %g1, %z2",                    0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_ONTO_F,      "%f0, %g1, %f0, %z2",               0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(Z_TEST,        "%p0, %g1/z, %z2, %z3",             0, 10,  5, 16, BY_SVE_LANES,      PLAIN) \
    X(Z_IMM_TEST,    "%p0, %g1/z, %z2, $i",              0, 10,  5, NO, BY_SVE_LANES,      SVE_SMALL) \
    X(P,             "%p0",                              0, NO, NO, NO, BY_SVE_LANES,      PLAIN) \
    X(PP,            "%p0, %p1",                         0,  5, NO, NO, BY_SVE_LANES,      PLAIN) \
    X(PPP,           "%p0, %p1, %p2",                    0,  5, 16, NO, BY_SVE_LANES,      PLAIN) \
    X(P_LOGIC,       "%q0, %g1/z, %q2, %q3",             0, 10,  5, 16, UNSIZED,           PLAIN) \
    X(P_CHOICE,      "%q0, %g1, %q2, %q3",               0, 10,  5, 16, UNSIZED,           PLAIN) \
    X(P_TEST,        "%g0, %q1",                        10,  5, NO, NO, UNSIZED,           PLAIN) \
    X(P_UNPACK,      "%o0, %q1",                         0,  5, NO, NO, UNSIZED,           PLAIN) \
    X(P_WHILE,       "%p0, %u1, %u2",                    0,  5, 16, NO, BY_SVE_AND_SF,     PLAIN) \
    X(P_COUNT,       "%x0, %g1, %p2",                    0, 10,  5, NO, BY_SVE_LANES,      PLAIN) \
    X(ELEMENTS,      "%x0, all, mul $i",                 0, NO, NO, NO, BY_SVE_LANES,      SVE_MULTIPLIER) \
    X(LENGTHS,       "%x0, $i",                          0, NO, NO, NO, UNSIZED,           SVE_LENGTHS) \
    X(ADD_LENGTHS,   "%X0, %X1, $i",                     0, 16, NO, NO, UNSIZED,           SVE_LENGTHS) \
    X(Z_LOAD,        "{%Z0}, %g1/z, $m",                 0, 10, NO, NO, BY_SVE_ACCESS,     SVE_MEMORY) \
    X(Z_LOAD_SIGNED, "{%Z0}, %g1/z, $m",                 0, 10, NO, NO, BY_SVE_SIGNED,     SVE_MEMORY) \
    X(Z_STORE,       "{%Z0}, %g1, $m",                   0, 10, NO, NO, BY_SVE_ACCESS,     SVE_MEMORY) \
    X(Z_LOAD_LIST,   "%T0, %g1/z, $m",                   0, 10, NO, NO, BY_SVE_ELEMENT,    SVE_MEMORY) \
    X(Z_STORE_LIST,  "%T0, %g1, $m",                     0, 10, NO, NO, BY_SVE_ELEMENT,    SVE_MEMORY) \
    X(Z_GATHER,      "{%D0}, %g1/z, $m",                 0, 10, NO, NO, BY_SVE_ELEMENT,    SVE_GATHER) \
    X(Z_SCATTER,     "{%D0}, %g1, $m",                   0, 10, NO, NO, BY_SVE_ELEMENT,    SVE_GATHER) \
    X(Z_FILL,        "%n0, $m",                          0, NO, NO, NO, UNSIZED,           SVE_FILL) \
    X(P_FILL,        "%g0, $m",                          0, NO, NO, NO, UNSIZED,           SVE_FILL)

typedef enum FormId {
#define X(id, ...) FORM_##id,
    A64_FORMS(X)
#undef X
} FormId;
/* clang-format on */

typedef struct A64Form {
    u8 places[4]; /* the lowest bit of each register operand */
    u8 sizing, detail;
} A64Form;

extern const A64Form a64_forms[];
const char *a64_syntax(FormId form);
