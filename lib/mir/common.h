/* What every CPU selects in the same way. */
#pragma once

#include "mir/address.h"

/* Emits an instruction that the allocator may do again rather than spill its result. */
static inline void select_repeatable(Selector *s, MInst inst, Reg result, Rm source) {
    inst.flags = MI_REPEATABLE;
    EMIT_RM(s, inst, source, def(result));
}

/* The operand of an instruction that changes no bit of its register on any CPU, or else 0. */
static inline Ref select_retyped_source(const Selector *s, const Inst *inst) {
    Ref source = inst->args[0];
    switch (inst->op) {
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_SPACE_CAST: return source;
    case OP_FREEZE: return ir_op(s->fn, source) == OP_POISON || ir_op(s->fn, source) == OP_UNDEF ? 0 : source;
    default: return 0;
    }
}

void select_opaque(Selector *s, Ref ref);
/* Emits `inst` with the variable as its anchor and the model as its variant. Returns whether the model makes it a call,
 * which has these clobbers and leaves the address in `result`. */
bool select_tls_address(Selector *s, Ref ref, MInst inst, Unit result, u8 clobbers);
