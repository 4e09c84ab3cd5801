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

/* Debuggers and profilers. Each call holds for code that is added later. */

/* Lets gdb name the functions and unwind through them. Code that has debug lines is shown to it in any case. */
cg_status cg_jit_enable_debugger(cg_jit *jit);
/* These two give CG_ERROR_SYSTEM, with the cause in errno, if the file cannot be made. The first appends each function
 * to /tmp/perf-PID.map. The second writes names, code and lines for `perf inject --jit`, in a new folder in
 * `directory`. */
cg_status cg_jit_enable_perf_map(cg_jit *jit);
cg_status cg_jit_enable_jitdump(cg_jit *jit, const char *directory);

/* The code cache. */

/* Compiles the module as cg_jit_add would, and returns bytes that any later process can load. They are good until the
 * module is next printed, emitted or freed. For another machine's target, name the CPU or get the baseline. */
const void *cg_module_emit_saved_code(cg_module *module, size_t *size);
/* As cg_jit_add, but from such bytes, which are not kept. `errors` is any module for this machine, such as a new one:
 * it lends its memory and takes the error. Damaged bytes are CG_ERROR_INVALID; those for another machine, for CPU
 * features that this one lacks or in a later format are CG_ERROR_UNSUPPORTED. Being code, they must be trusted. */
cg_code *cg_jit_add_saved_code(cg_jit *jit, cg_module *errors, const void *bytes, size_t size);

/* An entry is a function whose address stays while its code changes. It passes any call on to its target.
 *
 * Modules that are added later get the entry for its name, even when other modules define that name; a module that
 * defines it uses its own definition. The name may be null. An entry does not keep its target's code loaded. */
typedef struct cg_entry cg_entry;

/* Both return null if a function is null, or there is no memory. */
cg_entry *cg_entry_new(cg_jit *jit, const char *name, void *target);
/* On the first call, `compile` runs on the calling thread and returns the target, while other callers wait. It may use
 * the JIT, and must return. If it returns null, that call goes to `fallback`, as does one that `compile` itself makes,
 * and the next call tries again. */
cg_entry *cg_entry_new_lazy(cg_jit *jit, const char *name, cg_resolve_fn compile, void *user, void *fallback);
void *cg_entry_address(cg_entry *entry);
/* Null while a lazy entry has none. */
void *cg_entry_target(cg_entry *entry);
/* Atomically sends new calls to `target`, and gives the one before unless `old` is null. Calls that have begun finish
 * in the old code: free that only once they have. */
cg_status cg_entry_replace(cg_entry *entry, void *target, void **old);
/* As cg_code_free. cg_jit_free frees the entries that are left. */
void cg_entry_free(cg_entry *entry);

#ifdef __cplusplus
}
#endif

#endif
