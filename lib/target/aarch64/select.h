/* Selection for AArch64.
 *
 * An integer of any width lives in a whole register, whose upper bits are unspecified unless `a64_clean_bits` says
 * otherwise; narrow arithmetic is done in 32 bits. */
#pragma once

#include "mir/address.h"
#include "target/aarch64/cpu.h"
#include "target/aarch64/instructions.h"

/* In `A64State.notes`. A load's size to extend by the sign comes first, or is 0. */
enum { SIGNED_TO = 4 | 8, WANTED_UNSIGNED = 1 << 4 };

typedef struct A64State {
    u8 *notes;              /* by Ref */
    u32 register_save_slot; /* 1 + the number, or 0 until needed */
} A64State;

#define ZERO UINT32_MAX /* in place of a Reg: the zero register */

typedef struct Address {
    Rm rm;
    Addressing mode;
} Address;

static inline MInst a64_with(u32 op, u32 size, u32 variant, i64 immediate) {
    return (MInst){.op = (u16)op, .size = (u8)size, .variant = (u8)variant, .immediate = immediate};
}
static inline MInst a64(u32 op, u32 size) { return a64_with(op, size, 0, 0); }
static inline MInst a64_imm(u32 op, u32 size, i64 immediate) { return a64_with(op, size, 0, immediate); }

static inline u8 *a64_notes(const Selector *s, Ref ref) { return &((A64State *)s->state)->notes[ref]; }
static inline Reg a64_gpr(Selector *s) { return mir_new_reg(s->machine, CLASS_GPR); }
static inline Ref a64_arg(const Selector *s, Ref ref, u32 index) { return select_inst(s, ref)->args[index]; }
/* Of a scalar or a lane. */
static inline u32 a64_size(const Selector *s, Ref ref) { return (ir_bits(s->fn, ref) + 7) / 8; }
/* The size in which arithmetic on it is done. */
static inline u32 a64_alu_size(const Selector *s, Ref ref) { return ir_bits(s->fn, ref) > 32 ? 8 : 4; }
static inline bool a64_is_integer(const Selector *s, Type type) {
    u32 kind = ir_info(s->fn, type)->kind;
    return kind == KIND_INT || kind == KIND_POINTER;
}
static inline bool a64_is_value(const Selector *s, Ref ref, i64 value) {
    return ir_is_const(s->fn, ref) && ir_const_value(s->fn, ref) == value;
}
/* Its user can do it for nothing, and no other has yet asked for the result. */
static inline bool a64_may_absorb(const Selector *s, Ref ref) {
    return select_is_near(s, ref) && !select_is_wanted(s, ref) && !s->values[ref].feeds_phi;
}
/* The operand of a private `not`, or 0. */
static inline Ref a64_inverted(const Selector *s, Ref ref) {
    return select_is_private(s, ref, OP_XOR) && a64_is_value(s, a64_arg(s, ref, 1), -1) ? a64_arg(s, ref, 0) : 0;
}
/* The operand of a private negation, or 0. */
static inline Ref a64_negated(const Selector *s, Ref ref) {
    return select_is_private(s, ref, OP_SUB) && a64_is_value(s, a64_arg(s, ref, 0), 0) ? a64_arg(s, ref, 1) : 0;
}

/* select.c */
/* These emit an instruction and return its result. Any of the operands may be 0 for none. */
Reg a64_compute(Selector *s, MInst inst, Reg result, Reg x, Reg y, Reg z);
Reg a64_apply(Selector *s, MInst inst, Reg result, Ref x, Ref y, Ref z);
/* The same where the result overwrites `old`. */
Reg a64_update(Selector *s, MInst inst, Reg result, Reg old, Reg x, Reg y, Reg z);
Reg a64_use_or_zero(Selector *s, Ref ref);
Reg a64_constant(Selector *s, u64 value);
void a64_prepare(Job *job);
void a64_finish(Job *job);
void a64_begin(Selector *s);
u32 a64_class_of(const Selector *s, Type type);
Ref a64_same_register(const Selector *s, Ref ref);
void a64_materialize(Selector *s, Ref ref, Reg reg);
void a64_select(Selector *s, Ref ref);

/* extension.c */
void a64_choose_signed_loads(Selector *s);
/* The value's register is zero from this bit up. */
u32 a64_clean_bits(const Selector *s, Ref ref);
bool a64_is_extended(const Selector *s, Ref ref, bool is_signed, u32 size);
/* A register with the value extended to at least `size` bytes. */
Reg a64_extended(Selector *s, Ref ref, bool is_signed, u32 size);

/* bit_field.c. False if no bit-field instruction does it. */
bool a64_select_field(Selector *s, Ref ref);
bool a64_select_insertion(Selector *s, Ref ref, Ref kept, Ref inserted);

/* integer.c */
/* A last operand, with the Shift or the Extension that the instruction applies to it. */
typedef struct Modified {
    Ref ref;
    bool extends;
    u8 kind, amount;
} Modified;

Modified a64_modified(const Selector *s, Ref ref, bool may_extend);
bool a64_select_integer(Selector *s, Ref ref);

/* condition.c */
/* Sets the flags from an i1. Only moves and constants may come between this and what reads them. */
Condition a64_condition(Selector *s, Ref ref);
bool a64_is_in_flags(const Selector *s, Ref ref);
bool a64_select_conditional(Selector *s, Ref ref);

/* float.c */
bool a64_select_float(Selector *s, Ref ref);

/* address.c */
Address a64_address(Selector *s, Ref pointer, u32 size);
Address a64_indexed(Selector *s, Ref base, Reg index, Addressing mode, u32 scale_log2);
bool a64_select_anchored(Selector *s, Ref sum);
void a64_masked_access(Selector *s, MInst inst, MOperand value, Reg mask, Address address);
static inline void a64_access(Selector *s, MInst inst, MOperand value, Address address) {
    a64_masked_access(s, inst, value, 0, address);
}

/* memory.c */
void a64_load(Selector *s, Reg result, Type type, Rm place);
void a64_store(Selector *s, Ref value, Rm place);
bool a64_select_memory(Selector *s, Ref ref);

/* pairs.c and steps.c */
void a64_gather_pairs(Job *job);
void a64_fold_steps(Job *job);

/* call.c */
void a64_forbid_tail_calls(Function *fn);
void a64_place_arguments(const Selector *s, const Signature *signature, Placement *placement);
void a64_place_results(const Selector *s, const Signature *signature, Placement *placement);
Reg a64_pass_value(Selector *s, Ref value, const Param *param);
void a64_store_argument(Selector *s, Ref value, const Param *param, i32 offset);
void a64_load_argument(Selector *s, Reg reg, const Param *param, i32 offset);
void a64_select_entry(Selector *s);
void a64_select_call(Selector *s, Ref ref);
void a64_select_va_start(Selector *s, Ref ref);
