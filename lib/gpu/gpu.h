/* What every GPU target needs. The driver, lib/compile/device.c, runs all of it. */
#pragma once

#include "pass/device.h"

/* Before optimization: applies the naming conventions, turns calls of the math library into instructions, and leaves
 * FN_CONVERGENT on exactly the functions in which threads may meet. */
void gpu_adopt_module(Job *job);
/* The variable stands for a special register, and has no storage. */
bool gpu_names_register(const Symbol *symbol);

/* Gives a kernel a slot for each variable of SPACE_LOCAL that it uses. */
Pass gpu_place_local_variables;

/* Gives each access a pointer of the space that it is known to be in. Such a pointer starts as an OP_SPACE_CAST of a
 * slot, an alloca, a variable or a kernel's parameter. One that may be in several spaces stays generic. */
Pass gpu_infer_spaces;

/* Expands OP_FREM, OP_MATH1 and OP_MATH2 on `float` and `double`, leaving only MATH_SIN, MATH_COS, MATH_EXP2 and
 * MATH_LOG2 of `float` with FLAG_APPROXIMATE. What it builds must be legalized. */
Pass gpu_expand_math;

/* Shortens lives by sinking, and above `Device.roomy_halves` by computing cheap values again. Takes legal code. */
Pass gpu_relieve_pressure;

/* Where a variable lives. */
static inline Space gpu_home_of(const Symbol *variable) {
    return variable->address_space ? variable->address_space : SPACE_GLOBAL;
}

/* For an instruction that takes the address as its first operand. */
static inline Space gpu_accessed_space(const Function *fn, const Inst *access) {
    return ir_info_of(fn, access->args[0])->address_space;
}

/* What a division divides by if it is `1 / x` on `float` and may be approximate; or 0. */
static inline Ref gpu_reciprocal_of(const Function *fn, const Inst *inst) {
    bool matches = inst->op == OP_FDIV && inst->flags & FLAG_APPROXIMATE && inst->type == TYPE_F32 &&
                   ir_is_const_bits(fn, inst->args[0], 0x3f800000);
    return matches ? inst->args[1] : 0;
}
