/* What front ends say and the IR does not: element addresses, switches with a block per case, block addresses, and phis
 * that name their predecessors. The reader and the public builder share it, so both make the same IR.
 * It checks its input, and fails with STATUS_INVALID at the builder's position. */
#pragma once

#include "ir/builder.h"

/* `value`, of any integer type or a vector of one; or `constant` when that is 0. */
typedef struct Subscript {
    Ref value;
    i64 constant;
} Subscript;

/* LLVM's getelementptr, as at most one OP_PTRADD per variable subscript and one per run of constant ones. The result
 * may be `pointer` itself. `flags` are FLAG_INBOUNDS and FLAG_NUW. */
Ref ir_element_address(Builder *b, Type type, Ref pointer, const Subscript *subscripts, u32 count, u32 flags);
/* The offset that constant subscripts give. */
Size ir_element_offset(Module *module, Loc loc, Type type, const Subscript *subscripts, u32 count);

typedef struct Incoming {
    Ref phi, value;
    Block from;
} Incoming;

/* A function under construction. A zeroed one with `fn` and `arena` set is ready. */
typedef struct Draft {
    Function *fn;
    Arena *arena; /* must not be released before `draft_finish` */
    Vec(Incoming) incoming;
    U32Vec marks; /* by Block; zero between calls */
} Draft;

/* After the phis that the builder's block already has. It has no operands until `draft_finish`. */
Ref draft_phi(Builder *b, Type type);
/* In any order, before or after the edge exists. A repeated pair is fine. */
static inline void draft_incoming(Draft *draft, Ref phi, Ref value, Block from) {
    vec_push(draft->arena, &draft->incoming, (Incoming){phi, value, from});
}

typedef struct Choice {
    Ref value; /* a constant of the type that is tested */
    Block target;
} Choice;

/* Ends the builder's block, with one edge per distinct target. Past 64 bits, compares pick the case. */
void draft_switch(Draft *draft, Builder *b, Ref value, Block otherwise, const Choice *choices, u32 count);

/* A block's address is a pointer constant: any number from 1 on that no other block of its function has. */
static inline Ref ir_block_address(Function *fn, u32 number) { return ir_const(fn, TYPE_PTR, number); }
/* The values of the choices are block addresses; a repeated one is fine. */
void draft_indirect_branch(Draft *draft, Builder *b, Ref address, const Choice *choices, u32 count);

/* Gives the phis their operands and resolves forwards. Fails if one lacks a predecessor, has two values for it, or
 * names a block that is none. */
void draft_finish(Draft *draft);
