/* Selection for s390x.
 *
 * An integer of any width lives in a whole register. Instructions on 32 bits leave the upper half as it was, so nothing
 * is known of the bits above a value unless extension.c says so. A float is lane 0 of a vector register, so vector
 * instructions may name it; an fp128 is a pair of floating-point registers. */
#pragma once

#include "mir/address.h"
#include "target/s390x/cpu.h"
#include "target/s390x/instructions.h"

/* What the bits above a narrow value are. Both hold of one that is extended and not negative. */
enum { ZERO_EXTENDED = 1, SIGN_EXTENDED = 2 };

typedef struct Extension {
    u8 wanted, promised;
} Extension;

typedef struct S390State {
    Extension *extensions; /* by Ref */
    Ref leader, follower;  /* the instruction selected for the first will give the result of the second too */
    bool has_far_slots;
    bool loads_vector_constants, jumps_through_r1, takes_varargs;
} S390State;

static inline S390State *s390_state(const Selector *s) { return s->state; }
static inline MInst s390(u32 op) { return (MInst){.op = (u16)op}; }
static inline MInst s390_imm(u32 op, i64 immediate) { return (MInst){.op = (u16)op, .immediate = immediate}; }
static inline MInst s390_lanes(u32 op, u32 size, i64 immediate) {
    return (MInst){.op = (u16)op, .size = (u8)size, .immediate = immediate};
}
static inline Reg s390_gpr(Selector *s) { return mir_new_reg(s->machine, CLASS_GPR); }
static inline Reg s390_vector(Selector *s) { return mir_new_reg(s->machine, CLASS_VECTOR); }
static inline bool s390_is_integer(const Selector *s, Type type) {
    u32 kind = ir_info(s->fn, type)->kind;
    return kind == KIND_INT || kind == KIND_POINTER;
}
/* Of a scalar or a lane, in bytes. */
static inline u32 s390_size(const Selector *s, Ref ref) { return (ir_bits(s->fn, ref) + 7) / 8; }

/* extension.c */
void s390_plan_extensions(Selector *s);
u32 s390_extension(const Selector *s, Ref ref);
/* It must be computed in all 64 bits: it has that many, or its users count on its extension. */
static inline bool s390_is_wide(const Selector *s, Ref ref) {
    return ir_bits(s->fn, ref) == 64 || s390_state(s)->extensions[ref].promised;
}
/* All 64 bits of the register that an integer constant gets. */
i64 s390_constant_image(const Selector *s, Ref constant);
/* Whether this cast finds its operand extended already. */
bool s390_extends_for_free(const Selector *s, const Inst *cast);
u32 s390_extending_op(u32 bits, bool is_signed);
void s390_extend(Selector *s, Reg result, Ref ref, bool is_signed);
/* A register with the value extended to 64 bits. */
Reg s390_extended(Selector *s, Ref ref, bool is_signed);

/* constants.c */
MInst s390_integer_constant(const Selector *s, u64 value);
Reg s390_constant(Selector *s, u64 value);
Reg s390_vector_constant(Selector *s, u64 high, u64 low);
bool s390_is_near(const Selector *s, Ref ref);
void s390_materialize(Selector *s, Ref ref, Reg reg);

/* address.c. `op` is the instruction that will have the address, or a row that leads to it. */
Rm s390_address(Selector *s, Ref pointer, u32 op);
/* Whether `op` reaches it without more arithmetic than the best instruction would need. */
bool s390_suits_address(const Selector *s, Ref pointer, u32 op);
/* Whether an access of `size` bytes can be relative to the PC, and then how. */
bool s390_relative_address(const Selector *s, Ref pointer, u32 size, Rm *address);
/* Emits `la` for a sum that needs more than one addition; false if it does not. */
bool s390_select_sum(Selector *s, Ref ref);
/* The last operand of `op`: a folded load if the instruction can read the value whole, or else its register. */
Rm s390_operand(Selector *s, Ref ref, u32 op);
Rm s390_register_operand(Selector *s, Ref ref, u32 op);
/* result = op right, and result = left op right. These go on to the row that suits `right`. */
void s390_unary(Selector *s, MInst inst, Reg result, Rm right);
void s390_binary(Selector *s, MInst inst, Reg result, Reg left, Rm right);
void s390_compare(Selector *s, u32 op, Reg left, Rm right);

/* bit_field.c */
/* Whether the ones are a run, which may wrap around within `bits`, and the numbers of its ends as an immediate. */
bool s390_find_run(u64 mask, u32 bits, i64 *ends);
/* Rotates and masks in one instruction, if that stands for at least so many. */
bool s390_select_field(Selector *s, Ref ref, u32 least_folded);
bool s390_select_field_merge(Selector *s, Ref ref);
Reg s390_times_four(Selector *s, Ref ref);

/* integer.c and pairs.c */
Rm s390_shift_count(Selector *s, Ref count, u32 read_bits);
bool s390_select_integer(Selector *s, Ref ref);
Reg s390_pair(Selector *s, u32 class, Reg first, Reg second);
void s390_split(Selector *s, Reg pair, Reg first, Reg second);
void s390_count_leading_zeros(Selector *s, Reg result, Reg source);
bool s390_select_with_pair(Selector *s, Ref ref);

/* logic.c */
bool s390_select_complement(Selector *s, Ref ref);

/* condition.c */
void s390_select_branch(Selector *s, Ref ref);
/* Defines `result` as `if_true` or 0. */
void s390_select_flag(Selector *s, Reg result, Ref flag, i64 if_true);
bool s390_is_test(const Selector *s, Ref ref);
void s390_select_choice(Selector *s, Ref ref);
bool s390_select_with_carry(Selector *s, Ref ref);
bool s390_select_with_borrow(Selector *s, Ref ref);

/* float.c */
/* The two fields of an instruction that rounds to a whole number: the mode, and then whether it is quiet. */
u32 s390_rounding_fields(Rounding rounding);
enum { ROUND_TO_ZERO = 5 };
/* The field of a minimum or a maximum that says what to do about NaNs. */
static inline u32 s390_extremum_field(Op op) { return op == OP_MINNUM || op == OP_MAXNUM ? 4 : 1; }
/* No instruction subtracts a product. */
static inline int s390_fused_side(const Selector *s, const Inst *sum) {
    int side = select_fusable_product(s, sum);
    return side == 1 && sum->op == OP_FSUB ? -1 : side;
}
bool s390_select_float(Selector *s, Ref ref);

/* vector.c, lanes.c and shuffle.c */
bool s390_select_vector(Selector *s, Ref ref);
Reg s390_vector_op(Selector *s, MInst inst, Reg x, Reg y);
/* The scalar that this extraction would find, or 0. */
Ref s390_inserted_element(const Selector *s, const Inst *extract);
Reg s390_select_splat(Selector *s, const Inst *inst);
Reg s390_select_insert(Selector *s, Ref ref);
void s390_select_extract(Selector *s, Ref ref);
bool s390_store_lane(Selector *s, Ref pointer, Ref value);
enum { ANY_BYTE = -1 };
/* Each pick numbers a byte of `x` and then `y`. */
Reg s390_shuffle_bytes(Selector *s, Reg x, Reg y, const i8 *picks);
Reg s390_select_shuffle(Selector *s, const Inst *inst);

/* memory.c */
u32 s390_load_op(const Selector *s, Type type);
u32 s390_store_op(const Selector *s, Type type);
void s390_load(Selector *s, Reg result, Type type, Rm address);
bool s390_select_memory(Selector *s, Ref ref);

/* call.c */
void s390_place_arguments(const Selector *s, const Signature *signature, Placement *placement);
void s390_place_results(const Selector *s, const Signature *signature, Placement *placement);
Reg s390_pass_value(Selector *s, Ref value, const Param *param);
void s390_store_argument(Selector *s, Ref value, const Param *param, i32 offset);
void s390_load_argument(Selector *s, Reg reg, const Param *param, i32 offset);
void s390_select_entry(Selector *s);
void s390_select_call(Selector *s, Ref ref);
void s390_select_va_start(Selector *s, Ref ref);

/* select.c */
void s390_begin(Selector *s);
u32 s390_class_of(const Selector *s, Type type);
Ref s390_same_register(const Selector *s, Ref ref);
void s390_select(Selector *s, Ref ref);
