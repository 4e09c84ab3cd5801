/* The folder: constant evaluation, canonical forms and the peephole rules of the `.rules` files (see docs/rules.md).
 *
 *     Builder b = ir_builder_before(fn, ref);
 *     b.fold = fold_inst;
 *     Inst copy = *ir_inst(fn, ref);
 *     Ref better = fold_inst(&b, &copy);
 */
#pragma once

#include "ir/builder.h"

/* Takes a copy of a pure instruction, whose operands may forward. Returns a value to use instead, or 0 to keep the
 * instruction, whose opcode, operands, flags and variant it may have changed, though never its type. New instructions
 * go through `ir_emit` at the builder's position. It changes no existing instruction.
 *
 * Rules that pay only if an operand dies consult `Builder.uses`; without it they do not fire. */
Ref fold_inst(Builder *b, Inst *inst);

/* The constant that a pure instruction gives if its operands are all constants, or 0. */
Ref fold_constants(Function *fn, const Inst *inst);
/* These two take zero-extended operands of at most 64 bits. `test` is OP_UADD_OVERFLOWS or its like. */
bool fold_compare(Predicate predicate, u64 x, u64 y, u32 bits);
bool fold_overflows(Op test, u64 x, u64 y, u32 bits);
