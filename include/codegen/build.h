/* Building the bodies of functions.
 *
 * A body is blocks of instructions in SSA form; each block ends in one terminator, and nothing jumps to the first.
 * Values, blocks and variables, constants included, belong to one function. Nothing is folded while building. */
#ifndef CODEGEN_BUILD_H
#define CODEGEN_BUILD_H

#include "op.h"
#include "symbol.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A function's body, and the position in it where the next instruction goes. A function has one. */
typedef struct cg_builder cg_builder;
typedef struct cg_block cg_block;
/* A parameter, a constant, a slot or an instruction. One value is always the same pointer. */
typedef struct cg_value cg_value;
typedef struct cg_variable cg_variable;
/* A type for type-based alias analysis. */
typedef struct cg_tbaa cg_tbaa;

/* Gives a declared function a body, and returns its builder, at the end of the empty first block. */
cg_builder *cg_function_define(cg_symbol *function);
/* Of a function that has a body, as one that was read or optimized has. It starts with no position. */
cg_builder *cg_function_builder(cg_symbol *function);
cg_value *cg_builder_param(cg_builder *builder, uint32_t index);

/* One that stays empty, and that nothing jumps to, is ignored. */
cg_block *cg_block_new(cg_builder *builder);
cg_status cg_builder_move_to(cg_builder *builder, cg_block *block); /* to its end */
cg_status cg_builder_move_before(cg_builder *builder, cg_value *instruction);
/* Where it stands; null if nowhere. */
cg_block *cg_builder_block(cg_builder *builder);
/* The source position of what is built from now on. A null file is the module's name; line 0 means nowhere. */
cg_status cg_builder_set_location(cg_builder *builder, const char *file, uint32_t line, uint32_t column);

/* Constants. For a vector type, each lane gets the value. */

/* Of an integer or a pointer type: cut, or sign-extended, to its width. */
cg_value *cg_const_int(cg_builder *builder, cg_type *type, int64_t value);
/* Rounded to the nearest. */
cg_value *cg_const_float(cg_builder *builder, cg_type *type, double value);
/* The bits of any scalar or vector. A lane takes (bits + 63) / 64 words, the lowest first; give one lane, or all of a
 * fixed vector's. */
cg_value *cg_const_words(cg_builder *builder, cg_type *type, const uint64_t *words, uint32_t count);
/* These three take aggregates too; build other constant aggregates with cg_build_insert. */
cg_value *cg_const_zero(cg_builder *builder, cg_type *type);
cg_value *cg_const_poison(cg_builder *builder, cg_type *type);
/* Any bits, but not poison. */
cg_value *cg_const_undef(cg_builder *builder, cg_type *type);
/* Only for cg_build_indirect_jump in the same function. As an integer, for tables, it is cg_block_number. */
cg_value *cg_const_block_address(cg_builder *builder, cg_block *block);

/* Mutable variables, which the optimizer turns into phis. One is undefined until it is set. */

cg_variable *cg_variable_new(cg_builder *builder, cg_type *type);
cg_value *cg_variable_get(cg_builder *builder, cg_variable *variable);
cg_status cg_variable_set(cg_builder *builder, cg_variable *variable, cg_value *value);

/* Instructions. */

/* Any operation but those that op.h gives calls of their own. `type` is that of the result, and may be null unless op.h
 * says that it is given. `immediate` is 0 unless op.h mentions it. */
cg_value *cg_build(cg_builder *builder, cg_op op, cg_type *type, cg_value *const *operands, uint32_t count,
                   uint64_t immediate);
/* Its short forms. Comparisons are binary operations. */
cg_value *cg_build_unary(cg_builder *builder, cg_op op, cg_value *x);
cg_value *cg_build_binary(cg_builder *builder, cg_op op, cg_value *x, cg_value *y);
cg_value *cg_build_ternary(cg_builder *builder, cg_op op, cg_value *x, cg_value *y, cg_value *z);
cg_value *cg_build_convert(cg_builder *builder, cg_op op, cg_value *x, cg_type *type);
cg_value *cg_build_select(cg_builder *builder, cg_value *condition, cg_value *if_true, cg_value *if_false);
cg_value *cg_build_load(cg_builder *builder, cg_type *type, cg_value *pointer);
cg_value *cg_build_store(cg_builder *builder, cg_value *pointer, cg_value *value);
cg_value *cg_build_extract(cg_builder *builder, cg_value *aggregate, uint32_t index);
cg_value *cg_build_insert(cg_builder *builder, cg_value *aggregate, cg_value *member, uint32_t index);

/* Lane i of the result is lane lanes[i] of x followed by y, or poison for -1. */
cg_value *cg_build_shuffle(cg_builder *builder, cg_value *x, cg_value *y, const int32_t *lanes, uint32_t count);

/* Loops that suit any vector length. `vector` is a vector type, scalable or not. */

/* How many lanes it has, as an i64. */
cg_value *cg_build_lane_count(cg_builder *builder, cg_type *vector);
/* The mask with as many lanes, of which lane i is set if index + i < limit, unsigned and without wrapping. */
cg_value *cg_build_lane_mask(cg_builder *builder, cg_type *vector, cg_value *index, cg_value *limit);
/* Loads consecutive records of 1 to 8 elements, such as RGB pixels, and gives a struct with a `vector` for each field,
 * or for a count of 1 the vector itself. The pointer needs the alignment of an element. Records that the mask leaves
 * out are not touched, and give poison; a null mask leaves none out. */
cg_value *cg_build_load_interleaved(cg_builder *builder, cg_type *vector, uint32_t count, cg_value *pointer,
                                    cg_value *mask);
cg_value *cg_build_store_interleaved(cg_builder *builder, cg_value *pointer, cg_value *const *fields, uint32_t count,
                                     cg_value *mask);

/* A pointer to the symbol; for a thread-local one, to this thread's copy. */
cg_value *cg_build_address(cg_builder *builder, cg_symbol *symbol);
/* A pointer to memory that lasts until the function returns. It is usable in every block. */
cg_value *cg_build_slot(cg_builder *builder, cg_type *type);
/* The same, for fixed + vscale * scaled bytes. */
cg_value *cg_build_sized_slot(cg_builder *builder, uint64_t fixed, uint64_t scaled, uint64_t alignment);
/* LLVM's getelementptr: the first index counts whole values of `type`, and each further one goes a level into it.
 * Indices are signed. `flags` may have CG_FLAG_INBOUNDS and CG_FLAG_NUW. The result may be `pointer` itself. */
cg_value *cg_build_element_address(cg_builder *builder, cg_type *type, cg_value *pointer, cg_value *const *indices,
                                   uint32_t count, uint32_t flags);
/* The address of a field of the struct that `pointer` points to. */
cg_value *cg_build_field_address(cg_builder *builder, cg_type *type, cg_value *pointer, uint32_t index);

/* The extra arguments of a variadic call are passed as they are, so promote them as C would. With C types that is done
 * for you, except for i8 and i16, whose sign is not known. */
cg_value *cg_build_call(cg_builder *builder, cg_symbol *function, cg_value *const *arguments, uint32_t count);
/* Through any pointer, or to a symbol's address with a signature of the call's own. */
cg_value *cg_build_indirect_call(cg_builder *builder, cg_signature *signature, cg_value *callee,
                                 cg_value *const *arguments, uint32_t count);
/* C's va_arg, for any C type. `list` points to a cg_type_va_list that CG_OP_VA_START has begun. */
cg_value *cg_build_va_arg(cg_builder *builder, cg_value *list, cg_type *type);

/* It goes after the phis that the builder's block already has. */
cg_value *cg_build_phi(cg_builder *builder, cg_type *type);
/* Once for each predecessor, before or after the jump from it is built. */
cg_status cg_phi_add_incoming(cg_value *phi, cg_value *value, cg_block *from);

/* Terminators. The builder stays at the end of its block, so move it next. */

cg_value *cg_build_jump(cg_builder *builder, cg_block *to);
cg_value *cg_build_branch(cg_builder *builder, cg_value *condition, cg_block *if_true, cg_block *if_false);
/* The cases are distinct constants of the integer's type. */
cg_value *cg_build_switch(cg_builder *builder, cg_value *integer, cg_block *otherwise, cg_value *const *cases,
                          cg_block *const *targets, uint32_t count);
/* The address must be that of one of the targets. */
cg_value *cg_build_indirect_jump(cg_builder *builder, cg_value *address, cg_block *const *targets, uint32_t count);
/* The value is null when the function returns void. */
cg_value *cg_build_return(cg_builder *builder, cg_value *value);
cg_value *cg_build_unreachable(cg_builder *builder);

/* Exceptions, as in the Itanium C++ ABI. The function needs a personality. */

/* Ends the block right after `call`. Only where that returns, to `normal`, may its result be used. If it throws,
 * control goes to `unwind`, which starts with a landing pad and which only invokes lead to. */
cg_value *cg_build_invoke(cg_builder *builder, cg_value *call, cg_block *normal, cg_block *unwind);
/* Goes after its block's phis, and gives the exception. Of the clauses, a symbol's address catches that type and a null
 * pointer any; an i32 constant N starts a filter, which catches all but the next N. A cleanup is entered either way. */
cg_value *cg_build_landing_pad(cg_builder *builder, cg_value *const *clauses, uint32_t count, bool is_cleanup);

/* Changing an instruction. It is an error if it has no such property. */

/* cg_flag values. */
cg_status cg_value_set_flags(cg_value *instruction, uint32_t flags);
/* Of a memory access, an alloca or a slot: a power of two. */
cg_status cg_value_set_alignment(cg_value *value, uint64_t alignment);
/* Of an atomic operation or a fence; it also makes a load or a store atomic. */
cg_status cg_value_set_ordering(cg_value *instruction, cg_ordering ordering, cg_scope scope);
/* Of a branch or a select: how often the condition is true, from 0 to 1. */
cg_status cg_value_set_likelihood(cg_value *instruction, double probability);
/* Of the jump or the branch that closes a loop: cg_loop_hint values. */
cg_status cg_value_set_loop_hints(cg_value *instruction, uint32_t hints);
/* The new operand has the type of the old. So a poison constant can stand in for a value that is built later. */
cg_status cg_value_set_operand(cg_value *instruction, uint32_t index, cg_value *operand);
/* cg_function_attribute values, in addition to the callee's. */
cg_status cg_call_set_attributes(cg_value *call, uint32_t attributes);
cg_status cg_call_set_tail(cg_value *call, cg_tail tail);

/* Type-based alias analysis, as LLVM's struct-path TBAA. A root has no members; a scalar has one, its parent, at offset
 * 0; a struct has its fields, by rising offset. Under one root, two accesses alias only if one's type is reached from
 * the other's. */
cg_tbaa *cg_tbaa_new(cg_module *module, const char *name, cg_tbaa *const *members, const uint64_t *offsets,
                     uint32_t count);
/* The load or store touches an `access` that lies at `offset` in a `base`. For a plain scalar the two are the same. */
cg_status cg_value_set_tbaa(cg_value *instruction, cg_tbaa *base, cg_tbaa *access, uint64_t offset);

#ifdef __cplusplus
}
#endif

#endif
