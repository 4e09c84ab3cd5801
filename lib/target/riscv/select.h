/* Selection for RISC-V.
 *
 * An integer of any width lives in a whole register, whose upper bits are as its `Extension` says. Arithmetic on i32
 * uses the `w` instructions. Helpers that compute a value return its register, where 0 stands for x0. */
#pragma once

#include "mir/address.h"
#include "target/riscv/cpu.h"
#include "target/riscv/instructions.h"

/* What is certain of a register, even if its value is poison. 64 says nothing. */
typedef struct Extension {
    u8 zeros; /* it is zero from this bit up */
    u8 sign;  /* it is the sign extension of this many bits */
} Extension;

typedef struct RvState {
    Extension *extensions; /* by Ref */
    const Ref *lengths;    /* by Ref, or null: see analysis/lengths.h */
    bool starts_va_list;
} RvState;

static inline RvState *rv_state(const Selector *s) { return s->state; }
static inline MInst rv(u32 op, i64 immediate) { return (MInst){.op = (u16)op, .immediate = immediate}; }
static inline Reg rv_gpr(Selector *s) { return mir_new_reg(s->machine, CLASS_GPR); }
static inline Reg rv_fpr(Selector *s) { return mir_new_reg(s->machine, CLASS_FPR); }
static inline bool rv_is_integer(const Selector *s, Type type) {
    u32 kind = ir_info(s->fn, type)->kind;
    return kind == KIND_INT || kind == KIND_POINTER;
}
/* As its register holds it. */
static inline i64 rv_constant_value(const Selector *s, Ref ref) {
    return ir_type(s->fn, ref) == TYPE_I1 ? (i64)ir_const_bits(s->fn, ref) : ir_const_value(s->fn, ref);
}
static inline bool rv_is_immediate(const Selector *s, Ref ref) {
    return ir_is_const(s->fn, ref) && rv_fits(rv_constant_value(s, ref));
}

/* extension.c */
void rv_find_extensions(Selector *s);
static inline Extension rv_extension(const Selector *s, Ref ref) { return rv_state(s)->extensions[ref]; }
static inline bool rv_is_extended(const Selector *s, Ref ref, bool is_signed) {
    return (is_signed ? rv_extension(s, ref).sign : rv_extension(s, ref).zeros) <= ir_bits(s->fn, ref);
}
/* Whether to extend the sign for this OP_SEXT or OP_ZEXT. */
bool rv_extends_sign(const Selector *s, const Inst *cast);
/* The same for two integers that are compared with this predicate. */
bool rv_compares_signed(const Selector *s, Predicate predicate, Ref x, Ref y);
Reg rv_extended(Selector *s, Ref ref, bool is_signed);
/* An input of a phi or a select, extended as its `result` has promised. */
Reg rv_conforming(Selector *s, Ref input, Ref result);
bool rv_conforms(const Selector *s, Ref input, Ref result);
Reg rv_phi_input(Selector *s, Ref phi, Ref input);

/* integer.c */
Reg rv_r(Selector *s, u32 op, Reg x, Reg y);
Reg rv_i(Selector *s, u32 op, Reg x, i64 immediate);
Reg rv_constant(Selector *s, i64 value);
/* Like `select_use`, but 0 for zero. */
Reg rv_use(Selector *s, Ref ref);
/* A real register, for where x0 will not do. */
Reg rv_held(Selector *s, Reg reg);
Reg rv_add_constant(Selector *s, Reg x, i64 amount, bool is_word);
static inline bool rv_is_arithmetic(Op op) { return (op >= OP_ADD && op <= OP_SMULH) || op == OP_PTRADD; }
Reg rv_arithmetic(Selector *s, Ref ref);

Reg rv_widened(Selector *s, Ref ref);

/* condition.c */
typedef struct Comparison {
    Condition condition;
    Reg left, right;
} Comparison;

Comparison rv_condition(Selector *s, Ref ref);
/* An OP_ICMP or an OP_FCMP as 0 or 1. */
Reg rv_flag(Selector *s, Ref ref);
Reg rv_choice(Selector *s, Ref ref);
Reg rv_extreme(Selector *s, Ref ref);

/* float.c */
/* 1 if the OP_FCMP holds, or if it does not when that is shorter and `*is_inverted` gets set. */
Reg rv_float_test(Selector *s, Ref ref, bool *is_inverted);
static inline RoundingMode rv_rounding_mode(Rounding rounding) {
    static const u8 modes[] = {RM_DOWN, RM_UP, RM_ZERO, RM_DYNAMIC, RM_DYNAMIC, RM_AWAY, RM_EVEN};
    return modes[rounding];
}
Reg rv_float_constant(Selector *s, i64 bits, u32 size);
/* From this magnitude on, every float is a whole number. */
Reg rv_least_whole_float(Selector *s, u32 size);
Reg rv_float_bits(Selector *s, Reg value, Type type);
Reg rv_float_of_bits(Selector *s, Reg bits, Type type);
/* 0 if it is no instruction on floats. */
Reg rv_float(Selector *s, Ref ref);

/* memory.c */
Rm rv_address(Selector *s, Ref pointer);
/* Of a slot or a symbol, with any offset. */
bool rv_constant_address(Selector *s, Ref pointer, Rm *address);
Reg rv_load(Selector *s, Type type, bool is_signed, Rm address);
void rv_store(Selector *s, Reg value, Type type, Rm address);
bool rv_select_memory(Selector *s, Ref ref);

/* call.c */
void rv_place_arguments(const Selector *s, const Signature *signature, Placement *placement);
void rv_place_results(const Selector *s, const Signature *signature, Placement *placement);
Reg rv_pass_value(Selector *s, Ref value, const Param *param);
void rv_store_argument(Selector *s, Ref value, const Param *param, i32 offset);
void rv_load_argument(Selector *s, Reg reg, const Param *param, i32 offset);
void rv_select_entry(Selector *s);
void rv_select_call(Selector *s, Ref ref);
void rv_select_va_start(Selector *s, Ref ref);

/* select.c */
void rv_begin(Selector *s);
u32 rv_class_of(const Selector *s, Type type);
Ref rv_same_register(const Selector *s, Ref ref);
void rv_materialize(Selector *s, Ref ref, Reg reg);
void rv_select(Selector *s, Ref ref);
