/* Looking at the bodies of functions, whether built, read or optimized. All that can be seen here can be built again.
 *
 * What comes back is the IR's own form: an element address is CG_OP_PTRADD, a variable is a slot with loads and stores,
 * and an indirect jump is a switch. A pointer to a further result may be null. */
#ifndef CODEGEN_INSPECT_H
#define CODEGEN_INSPECT_H

#include "build.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A function's blocks, and its values, are numbered from 1 in the order of their making, with gaps. Block 1 is the
 * first to run. The limit is above every number; a number that is not in use gives null, with no error. */
uint32_t cg_function_block_limit(cg_symbol *function);
cg_block *cg_function_block(cg_symbol *function, uint32_t number);
uint32_t cg_function_value_limit(cg_symbol *function);
cg_value *cg_function_value(cg_symbol *function, uint32_t number);
uint32_t cg_block_number(cg_block *block);
uint32_t cg_value_number(cg_value *value);

/* Null when the block is empty, after its last instruction, and when it has not been ended. */
cg_value *cg_block_first(cg_block *block);
cg_value *cg_value_next(cg_value *instruction);
cg_value *cg_block_terminator(cg_block *block);
/* A branch has the true one first, and a switch the default. */
uint32_t cg_block_successor_count(cg_block *block);
cg_block *cg_block_successor(cg_block *block, uint32_t index);
/* A block is listed once for each of its edges. */
uint32_t cg_block_predecessor_count(cg_block *block);
cg_block *cg_block_predecessor(cg_block *block, uint32_t index);

cg_op cg_value_op(cg_value *value);
cg_type *cg_value_type(cg_value *value);
/* Null for parameters, constants, slots and the addresses of symbols that are not thread-local. */
cg_block *cg_value_block(cg_value *value);
/* A call has the callee first. A phi has one for each predecessor, in their order; asking for it is an error while any
 * phi of the function lacks one. */
uint32_t cg_value_operand_count(cg_value *value);
cg_value *cg_value_operand(cg_value *value, uint32_t index);
/* Returns the file. */
const char *cg_value_location(cg_value *value, uint32_t *line, uint32_t *column);

/* These take any value, and give 0 or null where it has no such property. */

/* As cg_build took it; of a parameter, its index. */
uint64_t cg_value_immediate(cg_value *value);
uint32_t cg_value_flags(cg_value *value);
uint64_t cg_value_alignment(cg_value *value);
cg_ordering cg_value_ordering(cg_value *value, cg_scope *scope);
/* Strictly between 0 and 1 when it is known. */
double cg_value_likelihood(cg_value *value);
uint32_t cg_value_loop_hints(cg_value *value);
/* Returns the base. */
cg_tbaa *cg_value_tbaa(cg_value *value, cg_tbaa **access, uint64_t *offset);
/* Of CG_OP_ADDRESS. */
cg_symbol *cg_value_symbol(cg_value *value);

/* These need a value of the right kind. */

/* As cg_const_words takes them, for all lanes of a fixed vector. A constant aggregate is zero and has none. */
uint32_t cg_const_word_count(cg_value *constant);
uint64_t cg_const_word(cg_value *constant, uint32_t index);
/* Returns the fixed part. */
uint64_t cg_slot_size(cg_value *slot, uint64_t *scaled);
int32_t cg_shuffle_lane(cg_value *shuffle, uint32_t index);
cg_signature *cg_call_signature(cg_value *call);
uint32_t cg_call_attributes(cg_value *call);
cg_tail cg_call_tail(cg_value *call);
uint32_t cg_switch_case_count(cg_value *instruction);
/* Returns its target. The value is zero-extended. */
cg_block *cg_switch_case(cg_value *instruction, uint32_t index, uint64_t *value);

const char *cg_tbaa_name(cg_tbaa *type);
/* Null, with no error, past the last. */
cg_tbaa *cg_tbaa_member(cg_tbaa *type, uint32_t index, uint64_t *offset);

#ifdef __cplusplus
}
#endif

#endif
