/* Selection for x86-64.
 *
 * An integer of any width lives in a whole register, whose upper bits are unspecified unless `x86_clean_bits` says
 * otherwise; narrow arithmetic is done in 32 bits. Every float lives in an XMM register, x86_fp80 too. */
#pragma once

#include "mir/address.h"
#include "target/x86_64/cpu.h"
#include "target/x86_64/instructions.h"

typedef struct X86State {
    u32 x87_slot, register_save_slot; /* 1 + the number, or 0 until needed */
} X86State;

/* address.c */
Rm x86_address(Selector *s, Ref pointer);
/* Emits `lea` for a sum that needs more than one addition; false if it does not. */
bool x86_select_lea(Selector *s, Ref ref);
/* The value as an r/m operand that reads its own size: a folded load, a float constant, or its register. */
Rm x86_rm(Selector *s, Ref ref);
/* result = left op right, for an instruction of FORM_RVM; tied unless it has VEX. */
void x86_binary(Selector *s, MInst inst, Reg result, Reg left, Rm right);

static inline MInst x86(u32 op, u32 size) { return (MInst){.op = (u16)op, .size = (u8)size}; }
static inline MInst x86_imm(u32 op, u32 size, i64 immediate) {
    return (MInst){.op = (u16)op, .size = (u8)size, .immediate = immediate};
}

static inline u32 x86_size_of(const Selector *s, Type type) { return (u32)type_store_size(ir_info(s->fn, type)).fixed; }
static inline u32 x86_size(const Selector *s, Ref ref) { return (ir_bits(s->fn, ref) + 7) / 8; }
/* The size in which arithmetic on it is done. */
static inline u32 x86_alu_size(const Selector *s, Ref ref) { return ir_bits(s->fn, ref) > 32 ? 8 : 4; }
static inline bool x86_is_integer(const Selector *s, Type type) {
    u32 kind = ir_info(s->fn, type)->kind;
    return kind == KIND_INT || kind == KIND_POINTER;
}
static inline bool x86_is_immediate(const Selector *s, Ref ref) {
    return ir_is_const(s->fn, ref) && fits_signed(ir_const_value(s->fn, ref), 32);
}
static inline Reg x86_gpr(Selector *s) { return mir_new_reg(s->machine, CLASS_GPR); }

/* integer.c */
Reg x86_constant(Selector *s, u64 value);
/* The value's register is zero from this bit up. */
u32 x86_clean_bits(const Selector *s, Ref ref);
/* A register with the value extended to at least `size` bytes. */
Reg x86_extended(Selector *s, Ref ref, bool is_signed, u32 size);
bool x86_select_integer(Selector *s, Ref ref);

/* condition.c */
/* Sets the flags from an i1. What reads them must come next, so have its registers ready. */
Condition x86_condition(Selector *s, Ref ref);
void x86_select_flag(Selector *s, Ref ref);
void x86_select_choice(Selector *s, Ref ref);

/* float.c */
Reg x86_zero_vector(Selector *s);
/* The immediates of CMPSS, or -1 where the CPU has none, and of ROUNDSS. */
i32 x86_mask_predicate(Cpu cpu, Predicate predicate);
u32 x86_rounding_mode(Rounding rounding);
bool x86_select_float_choice(Selector *s, Ref ref);
/* An fma, or a sum or a difference that may become one; of scalars or vectors. */
bool x86_select_fused(Selector *s, Ref ref);
bool x86_select_float(Selector *s, Ref ref);

/* vector.c and lanes.c */
bool x86_select_vector(Selector *s, Ref ref);
bool x86_store_first_lane(Selector *s, Ref value, Rm address);

/* x87.c */
void x87_push(Selector *s, Ref ref);
void x87_pop(Selector *s, Reg result);
bool x87_select(Selector *s, Ref ref);

/* memory.c */
void x86_load(Selector *s, Reg result, Type type, Rm address);
void x86_store(Selector *s, Ref value, Rm address);
bool x86_select_memory(Selector *s, Ref ref);

/* call.c */
void x86_place_arguments(const Selector *s, const Signature *signature, Placement *placement);
void x86_place_results(const Selector *s, const Signature *signature, Placement *placement);
Reg x86_pass_value(Selector *s, Ref value, const Param *param);
void x86_store_argument(Selector *s, Ref value, const Param *param, i32 offset);
void x86_load_argument(Selector *s, Reg reg, const Param *param, i32 offset);
void x86_select_entry(Selector *s);
void x86_select_call(Selector *s, Ref ref);
void x86_select_return(Selector *s, Ref ref);
void x86_select_va_start(Selector *s, Ref ref);

/* select.c */
void x86_begin(Selector *s);
u32 x86_class_of(const Selector *s, Type type);
Ref x86_same_register(const Selector *s, Ref ref);
void x86_materialize(Selector *s, Ref ref, Reg reg);
void x86_select(Selector *s, Ref ref);
