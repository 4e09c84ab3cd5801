/* Types and function signatures. Both are immutable and interned: in one module, equal ones are the same pointer. */
#ifndef CODEGEN_TYPE_H
#define CODEGEN_TYPE_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cg_type cg_type;
typedef struct cg_signature cg_signature;

cg_type *cg_type_void(cg_module *module);
/* From 1 to 65536 bits. Operations, not types, are signed or unsigned. */
cg_type *cg_type_int(cg_module *module, uint32_t bits);
/* IEEE binary floats of 16, 32, 64 or 128 bits, or x87's of 80. */
cg_type *cg_type_float(cg_module *module, uint32_t bits);
/* 64 bits, pointing to anything. Ordinary memory is address space 0. */
cg_type *cg_type_pointer(cg_module *module, uint32_t address_space);
/* Of integers, floats or pointers. */
cg_type *cg_type_vector(cg_module *module, cg_type *element, uint32_t lanes);
/* Has `lanes` times vscale lanes, where vscale is a constant of the machine that runs the code. */
cg_type *cg_type_scalable_vector(cg_module *module, cg_type *element, uint32_t lanes);
cg_type *cg_type_array(cg_module *module, cg_type *element, uint64_t count);
/* Laid out as in C. */
cg_type *cg_type_struct(cg_module *module, cg_type *const *fields, uint32_t count);
/* With no padding, and an alignment of 1. */
cg_type *cg_type_packed_struct(cg_module *module, cg_type *const *fields, uint32_t count);
/* A C union: a struct in which the address of field i is that of member i. To reach one, put the union in memory. */
cg_type *cg_type_union(cg_module *module, cg_type *const *members, uint32_t count);
/* A struct of `count` fields that are all this scalable vector. Unlike other structs that hold scalable vectors it has
 * a size, so it can be loaded, stored and given a slot. */
cg_type *cg_type_tuple(cg_module *module, cg_type *vector, uint32_t count);
/* Has the size and the alignment of the target's `va_list`. */
cg_type *cg_type_va_list(cg_module *module);

typedef enum cg_type_kind {
    CG_TYPE_KIND_NONE = 0, /* after an error */
    CG_TYPE_KIND_VOID = 1,
    CG_TYPE_KIND_INT = 2,
    CG_TYPE_KIND_FLOAT = 3,
    CG_TYPE_KIND_POINTER = 4,
    CG_TYPE_KIND_VECTOR = 5,
    CG_TYPE_KIND_ARRAY = 6,
    CG_TYPE_KIND_STRUCT = 7
} cg_type_kind;

cg_type_kind cg_type_kind_of(cg_type *type);
/* Of a scalar, or of a vector's element; 0 for the rest. */
uint32_t cg_type_bits(cg_type *type);
uint32_t cg_type_address_space(cg_type *type);
/* Lanes (for a vscale of 1), elements or fields; 1 for a scalar. */
uint64_t cg_type_count(cg_type *type);
/* Of a vector, an array or a tuple; a scalar is its own. */
cg_type *cg_type_element(cg_type *type);
/* Of a struct. */
cg_type *cg_type_field(cg_type *type, uint32_t index);
uint64_t cg_type_field_offset(cg_type *type, uint32_t index);
/* Null, with no error, past the last, and for a type that is not a union. */
cg_type *cg_type_union_member(cg_type *type, uint32_t index);
/* In bytes, with padding. For a scalable type, sizes and offsets are the minimum: multiply them by vscale. */
uint64_t cg_type_size(cg_type *type);
uint64_t cg_type_alignment(cg_type *type);
/* Is or holds a scalable vector. */
bool cg_type_is_scalable(cg_type *type);
bool cg_type_is_tuple(cg_type *type);
bool cg_type_is_packed(cg_type *type);
/* May be loaded, stored and given a slot. */
bool cg_type_is_sized(cg_type *type);
/* As LLVM IR spells it. Good until the next call on the module. */
const char *cg_type_name(cg_type *type);

/* A signature is at the level of LLVM IR. Scalars and pointers are passed as C passes them, once integers narrower than
 * `int` have CG_PARAM_ZEXT or CG_PARAM_SEXT; for C structs, see cg_signature_with_c_types. */
cg_signature *cg_signature_new(cg_module *module, cg_type *result, cg_type *const *params, uint32_t count);

typedef enum cg_convention {
    CG_CONVENTION_C = 0,
    CG_CONVENTION_FAST = 1,
    CG_CONVENTION_COLD = 2,
    /* The callee keeps some vector registers, as in the vector conventions of SVE and RVV; elsewhere it is C's. */
    CG_CONVENTION_VECTOR = 3
} cg_convention;

/* Stands for the result where a parameter's index is expected. */
typedef enum cg_param_index { CG_RESULT = -1 } cg_param_index;

/* These combine with `|`. Each has the meaning of LLVM's attribute. */
typedef enum cg_param_attribute {
    CG_PARAM_ZEXT = 0x1,
    CG_PARAM_SEXT = 0x2,
    CG_PARAM_NO_EXT = 0x4,
    CG_PARAM_BYVAL = 0x8, /* points to the callee's own copy of the pointee */
    CG_PARAM_SRET = 0x10, /* points to where the result goes */
    CG_PARAM_NEST = 0x20,
    CG_PARAM_NO_ALIAS = 0x40,
    CG_PARAM_NO_CAPTURE = 0x80,
    CG_PARAM_READ_ONLY = 0x100,
    CG_PARAM_NONNULL = 0x200,
    CG_PARAM_STACK_ALIGN_16 = 0x400 /* if it is passed on the stack: alignstack(16) */
} cg_param_attribute;

/* Each returns a signature that differs in one respect. */

/* Variadic after the first `fixed` parameters. Only a call's signature lists more than those. */
cg_signature *cg_signature_with_varargs(cg_signature *signature, uint32_t fixed);
cg_signature *cg_signature_with_convention(cg_signature *signature, cg_convention convention);
/* `pointee` goes with CG_PARAM_BYVAL and CG_PARAM_SRET, and is otherwise null. `alignment` is that of what a pointer
 * points to; 0 means the pointee's own, or 1. */
cg_signature *cg_signature_with_attributes(cg_signature *signature, int32_t index, uint32_t attributes,
                                           cg_type *pointee, uint64_t alignment);
/* Its types are C's, and the library passes them as the target's C compiler does. A function made with it has these
 * parameters and this result while it is built, and calls to it take them. Integers are signed unless they have
 * CG_PARAM_ZEXT, and i1 is `bool`. A struct is a value; or it stays in memory, as the pointee of a CG_PARAM_BYVAL
 * pointer or, for the result, of a first CG_PARAM_SRET one. */
cg_signature *cg_signature_with_c_types(cg_signature *signature);

bool cg_signature_has_c_types(cg_signature *signature);
/* What stands for it in the IR: itself, unless it has C types. */
cg_signature *cg_signature_lowered(cg_signature *signature);
uint32_t cg_signature_param_count(cg_signature *signature);
uint32_t cg_signature_fixed_count(cg_signature *signature);
bool cg_signature_is_variadic(cg_signature *signature);
cg_convention cg_signature_convention(cg_signature *signature);
cg_type *cg_signature_type(cg_signature *signature, int32_t index);
uint32_t cg_signature_attributes(cg_signature *signature, int32_t index);
cg_type *cg_signature_pointee(cg_signature *signature, int32_t index);
uint64_t cg_signature_alignment(cg_signature *signature, int32_t index);

#ifdef __cplusplus
}
#endif

#endif
