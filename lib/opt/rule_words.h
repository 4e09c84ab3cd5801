/* What the rules' guards and results may say. A rule writes `width(x)` for `rule_width(m, x)`. Only the generated
 * matcher and the folder include this. */
#pragma once

#include "analysis/known_bits.h"
#include "opt/fold.h"

typedef struct Match {
    Builder *b;
    Function *fn;
    Inst *inst;
    u32 width; /* of the result, or of what a test compares */
    Ref result;
    /* Left by guards for the result to use. */
    u64 range_shift, range_size;
    bool decision;
} Match;

/* Generated. Says whether a rule fired: it has then set `result`, or else changed `inst`. */
bool fold_by_rules(Match *m);
/* The same for an `or` that gathers bytes. */
bool fold_bytes(Match *m);

#define W (m->width)
#define ONES low_mask(W)
#define SIGN bit(W - 1)
#define FLAGS (m->inst->flags)
#define RANGE_SHIFT (m->range_shift)
#define RANGE_SIZE (m->range_size)
#define DECISION (m->decision)

static inline u64 bit(u64 position) { return (u64)1 << position; }
/* The highest bit of a mask and all below it: those that a sum needs to get the masked ones right. */
static inline u64 up_to_top(u64 mask) { return low_mask(log2_floor(mask) + 1); }
static inline bool is_unsigned_order(Predicate p) { return !icmp_is_signed(p) && !icmp_is_equality(p); }

/* For two comparisons of the same operands, whose sets of outcomes are joined or intersected. */
static inline bool can_combine(Predicate p, Predicate q) {
    return icmp_is_signed(p) == icmp_is_signed(q) || icmp_is_equality(p) || icmp_is_equality(q);
}
static inline bool is_test(u32 outcomes) {
    outcomes &= ~(u32)IS_SIGNED;
    return outcomes && outcomes != (IF_EQUAL | IF_GREATER | IF_LESS);
}
static inline Predicate combined(Predicate p, Predicate q, u32 outcomes) {
    outcomes &= ~(u32)IS_SIGNED;
    return icmp_is_equality(outcomes) ? outcomes : outcomes | ((p | q) & IS_SIGNED);
}

static inline u32 rule_width(const Match *m, Ref x) { return ir_bits(m->fn, x); }
static inline u32 rule_width_of_operand(const Match *m) { return ir_bits(m->fn, m->inst->args[0]); }
static inline u32 rule_flags(const Match *m, Ref x) { return ir_inst(m->fn, x)->flags; }
static inline bool rule_is_const(const Match *m, Ref x) { return ir_is_const(m->fn, x) || ir_op(m->fn, x) == OP_WIDE; }
static inline bool rule_is_scalar(const Match *m, Ref x) { return ir_info_of(m->fn, x)->kind != KIND_VECTOR; }
static inline bool rule_is_integer(const Match *m, Ref x) { return ir_info_of(m->fn, x)->lane_kind == KIND_INT; }
/* What the folder itself has just built counts as used once. */
bool rule_once(const Match *m, Ref x);

static inline i64 rule_sext(const Match *m, u64 constant) { return sign_extend(constant, W); }
static inline bool rule_holds(const Match *m, Predicate p, u64 x, u64 y) { return fold_compare(p, x, y, W); }
static inline bool rule_overflows(const Match *m, Op test, u64 x, u64 y) { return fold_overflows(test, x, y, W); }
static inline bool rule_is_count_mask(const Match *m, u64 mask) { return is_power_of_two(W) && mask == W - 1; }

/* The promises that survive when the constants of `inner` and of the instruction are merged. */
static inline u32 rule_sum_flags(const Match *m, Ref inner, u64 x, u64 y) {
    return rule_flags(m, inner) & FLAGS & (rule_overflows(m, OP_SADD_OVERFLOWS, x, y) ? FLAG_NUW : FLAG_NUW | FLAG_NSW);
}
static inline u32 rule_product_flags(const Match *m, Ref inner, u64 x, u64 y) {
    return rule_flags(m, inner) & FLAGS & (rule_overflows(m, OP_SMUL_OVERFLOWS, x, y) ? FLAG_NUW : FLAG_NUW | FLAG_NSW);
}

static inline u64 rule_may_be_set(const Match *m, Ref x) {
    return ~known_bits(m->fn, x).zeros & low_mask(rule_width(m, x));
}
static inline u32 rule_sign_bits(const Match *m, Ref x) { return known_sign_bits(m->fn, x); }
static inline bool rule_is_nonnegative(const Match *m, Ref x) { return known_nonnegative(m->fn, x); }
static inline bool rule_is_nonzero(const Match *m, Ref x) { return known_nonzero(m->fn, x); }
static inline bool rule_is_well_defined(const Match *m, Ref x) { return known_well_defined(m->fn, x); }

/* Whether the comparison always comes out the same; it sets DECISION. */
bool rule_is_decided(Match *m, Predicate predicate, Ref x, u64 constant);
/* For two comparisons with constants: whether the values that pass both, or neither, are those for which
 * x + RANGE_SHIFT < RANGE_SIZE, where x is what the first one compares. */
bool rule_in_both(Match *m, Ref first, Ref second);
bool rule_in_neither(Match *m, Ref first, Ref second);

/* The bits of 1 / constant if that is exact, or 0. */
u64 rule_exact_reciprocal(const Match *m, u64 constant);
/* For a constant of the type of `like`: if it is a double that equals a normal float, the bits of that; or 0. */
u64 rule_as_single(const Match *m, Ref like, u64 constant);
/* The bits of a float type's significand. */
u32 rule_precision(const Match *m, Ref x);
/* For a truncation of float arithmetic: the wide type is so wide that rounding twice is rounding once. */
bool rule_rounds_once(const Match *m);

/* The rest is for the generated code, which would be much larger if more of it were inline. */
static inline Ref match_operand(const Match *m, const Inst *inst, u32 index) {
    return ir_resolve(m->fn, inst->args[index]);
}
bool match_is_narrow(const Match *m, Type type);
bool match_is_integer(const Match *m, Type type);
bool match_is_boolean(const Match *m, Type type);
bool match_is_all_ones(const Match *m, const Inst *constant);
bool match_is_float(const Match *m, const Inst *constant, u32 as_float, u64 as_double);
/* A select may choose between vectors by a single condition. */
bool match_is_lanewise(const Match *m, const Inst *select);

Type match_lanes_of(const Match *m, Type element);
Ref match_build(Match *m, Op op, u32 flags_or_predicate, Type type, Ref x, Ref y, Ref z);
/* These return true. */
bool match_become(Match *m, Op op, u32 flags_or_predicate, Ref x, Ref y, Ref z);
static inline bool match_give(Match *m, Ref result) { return m->result = result, true; }
