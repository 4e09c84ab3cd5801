/* How to find the caller's frame from any instruction: DWARF call frame information, as steps in code order. */
#pragma once

#include "base/buffer.h"

/* The CFA is the stack pointer at the call site, as the ABI defines it. Registers have their DWARF numbers. */
typedef enum UnwindOp {
    UNWIND_CFA,          /* the CFA is reg + value */
    UNWIND_CFA_REGISTER, /* the CFA is reg + the offset it had */
    UNWIND_CFA_OFFSET,   /* the CFA is the register it had + value */
    UNWIND_SAVED,        /* the caller's reg is at CFA + value */
    UNWIND_COPIED,       /* the caller's reg is in register number `value` */
    UNWIND_RESTORED,     /* reg has the rule it had on entry */
    UNWIND_REMEMBER,     /* pushes all the rules */
    UNWIND_RECALL,       /* pops them */
    UNWIND_ESCAPE,       /* `value` raw bytes of DWARF, at `escape` */
} UnwindOp;

typedef struct UnwindStep {
    u32 offset; /* from the function's start, just after the instruction that makes it true */
    u8 op;      /* UnwindOp */
    u16 reg;
    i64 value;
    const u8 *escape;
} UnwindStep;

/* What all functions of a machine share: its CIE. */
typedef struct FrameRules {
    u8 code_unit; /* divides every code offset */
    i8 data_unit; /* divides every offset of a saved register */
    u8 return_register;
    u8 entry_step_count;
    UnwindStep entry_steps[2];
} FrameRules;

/* The DWARF register that holds `per_vscale * vscale`: SVE's VG is {46, 2}, and RVV's vlenb {7202, 8}. */
typedef struct ScaleRegister {
    u16 reg;
    u8 per_vscale; /* divides the scaled part of every offset */
} ScaleRegister;

/* UNWIND_CFA and UNWIND_SAVED for an offset that may scale. They are then expressions, kept in `arena`; after such a
 * CFA, only a whole UNWIND_CFA gives a plain one again. */
UnwindStep unwind_scalable_cfa(Arena *arena, ScaleRegister scale, u32 reg, Size offset);
UnwindStep unwind_scalable_saved(Arena *arena, ScaleRegister scale, u32 reg, Size offset);

/* Appends the step to a listing, as one `.cfi_` line. */
void unwind_print_step(Buffer *listing, const UnwindStep *step);

/* For escapes, and other DWARF. */
void buffer_uleb128(Buffer *buffer, u64 value);
void buffer_sleb128(Buffer *buffer, i64 value);
