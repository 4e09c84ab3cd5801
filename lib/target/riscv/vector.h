/* Selection for RVV.
 *
 * A fixed vector lives in the first lanes of a scalable one with half as many per vscale, since a register has at
 * least 128 bits. Each instruction runs for only as many lanes as its users look at, and the rest hold anything. */
#pragma once

#include "ir/lanes.h"
#include "target/riscv/select.h"
#include "target/riscv/vector_instructions.h"

/* That of a vector of i1 has bytes. */
static inline Shape shape_of_info(const TypeInfo *info) {
    return (Shape){(u8)log2_floor(info->bits / 8),
                   (u8)log2_floor(info->scalable ? info->count : info->count / MIN_VSCALE)};
}

static inline bool rvv_is_mask(const TypeInfo *info) { return info->kind == KIND_VECTOR && info->bits == 1; }
static inline u32 rvv_registers(const TypeInfo *info) {
    return info->bits == 1 ? 1 : shape_registers(shape_of_info(info));
}
/* Halves have no arithmetic, and are moved as integers. */
static inline bool rvv_has_floats(const TypeInfo *info) { return info->lane_kind == KIND_FLOAT && info->bits > 16; }

static inline u32 rvv_tuple_class(u32 registers_each, u32 fields) {
    static const u8 firsts[] = {CLASS_VECTOR, CLASS_M2, CLASS_M4, CLASS_M8};
    return firsts[log2_floor(registers_each)] + fields - 1;
}

static inline u32 rvv_class_of(const TypeInfo *info) {
    return info->bits == 1 ? CLASS_MASK : rvv_tuple_class(rvv_registers(info), 1);
}

typedef struct Length {
    Reg reg;
    u32 constant; /* if there is no register; may be WHOLE_LENGTH */
    bool is_invariant;
} Length;

/* The operand y. */
typedef struct Input {
    Reg reg;
    u8 kind; /* V_IMMEDIATE, V_SCALAR, or 0 for a vector */
    i64 immediate;
} Input;

/* The vector being made: how its instructions are configured, and the class of their results. */
typedef struct Lanes {
    Shape shape;
    Length length;
    u8 class;
} Lanes;

typedef struct Operation {
    u32 op;
    Reg x;
    Input y;
    Reg old, mask;
    u8 flags;
} Operation;

static inline Input vector_input(Reg reg) { return (Input){reg, 0, 0}; }
static inline Input scalar_input(Reg reg) { return (Input){reg, V_SCALAR, 0}; }
static inline Input immediate_input(i64 value) { return (Input){0, V_IMMEDIATE, value}; }

static inline Lanes with_class(Lanes lanes, u32 class) { return (Lanes){lanes.shape, lanes.length, (u8) class}; }
static inline Lanes with_length(Lanes lanes, u32 constant) {
    return (Lanes){lanes.shape, {0, constant, false}, lanes.class};
}
/* The same number of other elements. */
static inline Lanes with_size(Lanes lanes, u32 size_log2) {
    lanes.shape.size_log2 = (u8)size_log2;
    return with_class(lanes, rvv_tuple_class(shape_registers(lanes.shape), 1));
}

/* prepare.c */
void rvv_before_selection(Job *job);

/* lengths.c */
void rvv_find_lengths(Selector *s);
/* `length` is an integer, or 0 for all. */
Lanes rvv_lanes(Selector *s, Type type, Ref length);
static inline Ref rvv_demanded(const Selector *s, Ref ref) {
    return rv_state(s)->lengths ? rv_state(s)->lengths[ref] : 0;
}
Reg rvv_lane_mask(Selector *s, Ref ref, Lanes lanes);

/* vector_operands.c */
Reg rvv_emit_operation(Selector *s, Lanes lanes, Operation operation);
static inline Reg rvv_unary(Selector *s, Lanes lanes, u32 op, Reg x) {
    return rvv_emit_operation(s, lanes, (Operation){.op = op, .x = x});
}
static inline Reg rvv_binary(Selector *s, Lanes lanes, u32 op, Reg x, Input y) {
    return rvv_emit_operation(s, lanes, (Operation){.op = op, .x = x, .y = y});
}
/* Has the instruction emitted last, which gave `result`, keep lanes of `old`. False if it cannot. */
bool rvv_merge_into_last(Selector *s, Reg result, Operation merge);
/* All its lanes are one scalar. */
bool rvv_is_uniform(const Selector *s, Ref ref);
static inline bool rvv_is_undefined(const Selector *s, Ref ref) {
    return ir_op(s->fn, ref) == OP_UNDEF || ir_op(s->fn, ref) == OP_POISON;
}
/* A scalar, ready to be a lane. */
Reg rvv_element(Selector *s, Ref scalar);
Input rvv_number(Selector *s, u32 op, i64 value);
/* The vector in the cheapest form that `op` takes as y. */
Input rvv_input(Selector *s, u32 op, Ref ref);

/* A fixed vector, from a word for each lane. */
Reg rvv_pooled(Selector *s, Lanes lanes, const u64 *words);
void rvv_materialize(Selector *s, Ref ref, Reg reg);
/* A fixed vector from memory that does not change. */
void rvv_load_anchored(Selector *s, Reg reg, Type type, Rm place);
void rvv_make_zero(Selector *s, Type type, Reg reg);

/* vector.c */
/* 0 if it does not work lane by lane. */
Reg rvv_lanewise(Selector *s, Ref ref, Lanes lanes);
void rvv_select(Selector *s, Ref ref);

/* vector_arithmetic.c; 0 if it is none. */
Reg rvv_arithmetic(Selector *s, const Inst *inst, Lanes lanes);

/* vector_cast.c */
Reg rvv_cast(Selector *s, const Inst *inst, Lanes lanes);
Reg rvv_round(Selector *s, const Inst *inst, Lanes lanes);

/* vector_mask.c */
Reg rvv_compare(Selector *s, const Inst *inst, Lanes lanes);
Reg rvv_mask_logic(Selector *s, const Inst *inst, Lanes lanes);
Reg rvv_choice(Selector *s, Ref ref);
Reg rvv_reduce(Selector *s, const Inst *inst);
Reg rvv_mask_bits(Selector *s, const Inst *inst);

/* vector_lanes.c */
Ref rvv_same_register(const Selector *s, const Inst *inst);
Reg rvv_first_element(Selector *s, Reg vector, Type element);
Reg rvv_with_first(Selector *s, Lanes lanes, Reg element, Reg old);
/* 0 if it does not move values between lanes. */
Reg rvv_rearrange(Selector *s, Ref ref);

/* vector_memory.c */

void rvv_store(Selector *s, Ref value, Reg address, u32 align_log2);
bool rvv_select_memory(Selector *s, Ref ref);

/* vector_call.c */
/* Sets the locations of the vectors among these. */
void rvv_place(const Selector *s, const Param *params, u32 count, Location *locations);
/* Whether such a function must keep v1 to v7 and v24 to v31, and whether a caller may count on that. */
bool rv_keeps_vectors(const Function *fn, SignatureId id);
bool rv_call_keeps_vectors(const Function *fn, Ref call);
void rvv_after_allocation(Job *job);

/* vector_legality.c */
/* It takes consecutive lanes from this one on, where it takes any; or -1. */
i64 rvv_run_start(const Function *fn, const Inst *shuffle);
u32 rvv_reduction_op(Op combiner);
