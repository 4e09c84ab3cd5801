/* Calls whose signature is known only at run time: from the host to any function, and back.
 *
 * Each argument points to a value as it lies in memory, aligned for its type, and the result is stored likewise. The
 * value of a CG_PARAM_BYVAL or CG_PARAM_SRET parameter is the pointer. The signature may have C types. Its module takes
 * any error, and may be freed afterwards. Callers and callbacks may be used on many threads at once, and must be freed
 * before their JIT. */
#ifndef CODEGEN_CALL_H
#define CODEGEN_CALL_H

#include "jit.h"
#include "type.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cg_caller cg_caller;
typedef struct cg_callback cg_callback;

/* For a variadic function, the signature lists the extra arguments too. */
cg_caller *cg_caller_new(cg_jit *jit, cg_signature *signature);
/* CG_ERROR_INVALID, and no call, if the count is wrong or a pointer is null. Only a void result needs no place. */
cg_status cg_caller_call(cg_caller *caller, void *function, const void *const *arguments, uint32_t count, void *result);
/* Null is allowed. */
void cg_caller_free(cg_caller *caller);

typedef void (*cg_callback_fn)(void *user, const void *const *arguments, void *result);
/* A function of this signature, which may not be variadic, that calls `handler`. */
cg_callback *cg_callback_new(cg_jit *jit, cg_signature *signature, cg_callback_fn handler, void *user);
/* For cg_jit_bind, or to pass as a pointer. */
void *cg_callback_address(cg_callback *callback);
/* No thread may be in it. Null is allowed. */
void cg_callback_free(cg_callback *callback);

#ifdef __cplusplus
}
#endif

#endif
