/* Multiples of vscale. */
#include "target/aarch64/vector.h"

enum { MAX_FACTORS = 4, LENGTH_BITS = 20, VECTOR_BYTES = 16, PREDICATE_BYTES = 2 };

i64 sve_length_of(const Selector *s, Ref ref) {
    i64 length = 1;
    for (u32 depth = 0; depth <= MAX_FACTORS && ir_bits(s->fn, ref) >= 32; depth++) {
        const Inst *inst = select_inst(s, ref);
        if (inst->op == OP_VSCALE) return length;
        if (inst->op == OP_MUL || inst->op == OP_SHL) {
            if (!ir_is_const(s->fn, inst->args[1])) return 0;
            i64 factor = ir_const_value(s->fn, inst->args[1]);
            if (inst->op == OP_SHL) factor = factor >= 0 && factor < LENGTH_BITS ? (i64)1 << factor : 0;
            if (!fits_signed(factor, LENGTH_BITS) || (factor < 0 && (depth || ir_bits(s->fn, ref) < 64))) return 0;
            length *= factor;
        } else if (inst->op != OP_TRUNC && inst->op != OP_ZEXT && inst->op != OP_SEXT) {
            return 0;
        }
        if (!fits_signed(length, LENGTH_BITS)) return 0;
        ref = inst->args[0];
    }
    return 0;
}

bool sve_select_length(Selector *s, Ref ref) {
    i64 length = ir_op(s->fn, ref) == OP_VSCALE ? 1 : sve_length_of(s, ref);
    if (length)
        EMIT(s, ((MInst){.op = A64_LENGTH, .flags = MI_REPEATABLE, .immediate = length}), def(select_def(s, ref)));
    return length;
}

bool sve_add_length(Selector *s, Ref ref, Ref x, Ref y, bool subtracts) {
    if (!subtracts && sve_length_of(s, x)) SWAP(x, y);
    i64 length = subtracts ? -sve_length_of(s, y) : sve_length_of(s, y);
    i64 unit = length % VECTOR_BYTES ? PREDICATE_BYTES : VECTOR_BYTES;
    return length && ir_bits(s->fn, ref) == 64 && length % unit == 0 && fits_signed(length / unit, 6) &&
           a64_apply(s, a64_imm(unit == VECTOR_BYTES ? A64_ADDVL : A64_ADDPL, 8, length / unit), select_def(s, ref), x,
                     0, 0);
}
