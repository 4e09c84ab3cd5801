/* Compiling modules into this process.
 *
 * A JIT may be used from many threads at once. No page of it is writable and executable through one mapping.
 * A name that a module needs is looked up among the bindings and the loaded code, the newest first, then by the
 * resolver, then in the process, and last in the system's C, math and compiler runtime libraries. */
#ifndef CODEGEN_JIT_H
#define CODEGEN_JIT_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cg_jit cg_jit;
/* The code and data of one module, loaded. */
typedef struct cg_code cg_code;

/* Null when there is no memory, or no target for this machine. */
cg_jit *cg_jit_new(void);
/* The two functions may be called on any thread that uses the JIT. Code and data are mapped, not allocated. */
cg_jit *cg_jit_new_with_allocator(cg_allocate_fn allocate, cg_release_fn release, void *user);
/* Frees all of its code, the newest first. Null is allowed. */
void cg_jit_free(cg_jit *jit);

/* Gives modules that are added later this address, of a function or of data, for the name. */
cg_status cg_jit_bind(cg_jit *jit, const char *name, void *address);
/* Returns the address for a name, or null. It may add other modules to the JIT. */
typedef void *(*cg_resolve_fn)(void *user, const char *name);
cg_status cg_jit_set_resolver(cg_jit *jit, cg_resolve_fn resolve, void *user);

/* Optimizes the module as cg_module_emit_object does, compiles and links it, and runs its constructors. The module may
 * then be freed. On an error, which is left in the module, it returns null and the JIT is as it was.
 * CG_ERROR_UNRESOLVED names the missing symbol, and is the one error that is not final: supply it and call again. */
cg_code *cg_jit_add(cg_jit *jit, cg_module *module);
/* The address of a binding or of an external definition, or null. Of a thread-local variable, this thread's copy. */
void *cg_jit_find(cg_jit *jit, const char *name);

/* The same, for the definitions of one module. Null code gives null. */
void *cg_code_find(cg_code *code, const char *name);
/* Its names vanish at once. Its destructors run, and its memory is freed, when no other loaded code uses it; no thread
 * may be running it then. Null is allowed. */
void cg_code_free(cg_code *code);

#ifdef __cplusplus
}
#endif

#endif
