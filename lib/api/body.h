/* What the calls that build and inspect a function's body share. */
#pragma once

#include "api/handle.h"

/* Of a builder, a block, a value or a variable that has been checked. */
static inline cg_builder *builder_of(const void *handle) { return ((const Handle *)handle)->builder; }
static inline Function *body_of(const void *handle) { return builder_of(handle)->at.fn; }

static inline Ref value_in(const void *owner, const cg_value *value, const char *what) {
    return handle_id(owner, value, HANDLE_VALUE, what);
}

static inline Block block_in(const void *owner, const cg_block *block, const char *what) {
    return handle_id(owner, block, HANDLE_BLOCK, what);
}

static inline cg_value *value_handle(const void *owner, Ref ref) { return handle_for(owner, HANDLE_VALUE, ref); }
static inline cg_block *block_handle(const void *owner, Block block) { return handle_for(owner, HANDLE_BLOCK, block); }

static inline Inst *inst_of(const cg_value *value) {
    Ref ref = value_in(value, value, "the value");
    return ir_inst(body_of(value), ref);
}

/* builder.c */

/* That of a function with a body, made if need be. */
cg_builder *builder_for(const cg_symbol *function);
/* That of its parameters and returns, which may have C types. */
const Signature *builder_signature(const cg_builder *builder);
/* Checks the builder, and notes that its function changes. */
Function *builder_edit(cg_builder *builder);
/* The same, and checks that an instruction, or a terminator, may go at its position. */
Builder *builder_position(cg_builder *builder);
Builder *builder_end_position(cg_builder *builder);
void require_type(const void *owner, Ref value, Type type, const char *what);
/* Fails the call unless the verifier's rules for one instruction hold. */
void require_well_typed(const void *owner, const Inst *inst);
/* Checks the instruction, puts it at the position, and returns its handle. */
cg_value *builder_insert(cg_builder *builder, const Inst *inst);
/* In the scratch arena. */
Ref *values_in(const void *owner, cg_value *const *values, u32 count, const char *what);

/* exceptions.c */

/* Moves what unpacks the result of an invoked call with C types to where that has returned. The phis must be done. */
void api_finish_c_invokes(Function *fn);

/* vector.c */

/* For `cg_build`. */
cg_value *api_build_store_fields(cg_builder *builder, cg_value *const *operands, u32 count);

/* operations.c */

/* Where an operation's result gets its type. */
typedef enum ResultRule {
    RESULT_OWN_CALL, /* `cg_build` does not make it */
    RESULT_FIRST,    /* that of an operand */
    RESULT_SECOND,
    RESULT_THIRD,
    RESULT_TEST, /* i1 for each lane of the first */
    RESULT_ELEMENT,
    RESULT_MEMBER,
    RESULT_GIVEN,
    RESULT_POINTER,
    RESULT_I32,
    RESULT_VOID,
} ResultRule;

typedef struct Operation {
    u8 op, result;
    u8 variant; /* or the update of an atomic */
} Operation;

/* Null for a number that is none. */
const Operation *operation_find(cg_op op);
cg_op operation_of(const Inst *inst);

/* Which fields of an `Inst` an opcode uses. */

static inline bool op_has_immediate(Op op) {
    return op == OP_EXTRACT || op == OP_INSERT || op == OP_IS_CLASS || op == OP_PREFETCH || op == OP_FRAME_ADDRESS ||
           op == OP_RETURN_ADDRESS || op == OP_SUBVECTOR || op == OP_LANDING_PAD;
}

static inline bool op_has_alias_tag(Op op) { return op >= OP_LOAD && op <= OP_SCATTER; }
static inline bool op_has_ordering(Op op) { return op >= OP_ORDERED_LOAD && op <= OP_FENCE; }
static inline bool op_has_alignment(Op op) {
    return (op >= OP_LOAD && op <= OP_CMPXCHG) || op == OP_ALLOCA || op == OP_SLOT;
}
