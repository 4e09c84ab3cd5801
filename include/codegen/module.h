/* Modules, their errors, and LLVM IR text.
 *
 * A module holds types, symbols, the options for compiling them, and at most one error. It owns every handle that is
 * made from it, and frees them with itself. It belongs to one thread at a time; different modules share nothing.
 *
 * Every call checks its arguments. The first one that fails leaves its error in the module; from then on, calls on that
 * module do nothing and return null, zero or that status. So it is enough to test the last call. */
#ifndef CODEGEN_MODULE_H
#define CODEGEN_MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cg_module cg_module;

typedef enum cg_status {
    CG_OK = 0,
    CG_ERROR_INVALID = 1,     /* the call or the IR is wrong */
    CG_ERROR_UNSUPPORTED = 2, /* right, but beyond this library, this target or a stated limit */
    CG_ERROR_UNRESOLVED = 3,  /* a symbol has no definition; see cg_jit_add */
    CG_ERROR_NO_MEMORY = 4,
    CG_ERROR_SYSTEM = 5,   /* the operating system refused something */
    CG_ERROR_INTERNAL = 6, /* a fault of the library; please report it */
    CG_ERROR_CANCELLED = 7
} cg_status;

/* Of the library that is running, as "MAJOR.MINOR.PATCH". */
const char *cg_version(void);

/* Returns memory aligned to 16 bytes, or null if there is none. */
typedef void *(*cg_allocate_fn)(void *user, size_t size);
/* `size` is what was asked for. */
typedef void (*cg_release_fn)(void *user, void *memory, size_t size);

/* An empty module for the host, at level 2. Errors give `name` as its file. Null when there is no memory. */
cg_module *cg_module_new(const char *name);
/* The same, with all of its memory, and all that compiling it takes, from these two functions. */
cg_module *cg_module_new_with_allocator(const char *name, cg_allocate_fn allocate, cg_release_fn release, void *user);
/* Code that a JIT has loaded from the module lives on. Null is allowed. */
void cg_module_free(cg_module *module);

/* Past this many bytes, for the module and all that compiling it takes, a call fails with CG_ERROR_NO_MEMORY.
 * 0, the default, is no limit. Code that a JIT has loaded does not count. */
cg_status cg_module_set_memory_limit(cg_module *module, size_t bytes);
/* The call that is reading or compiling the module, or the next one that does, soon fails with CG_ERROR_CANCELLED.
 * Any thread, hook or signal handler may call this, as long as the module is not freed. */
void cg_module_cancel(cg_module *module);

/* Errors. The strings live as long as the module. A null module counts as having an error. */

cg_status cg_module_status(const cg_module *module);
/* All that is known, as "FILE:LINE:COLUMN: CALL: CAUSE"; null when there is no error. */
const char *cg_module_error(const cg_module *module);
/* The parts of it. Each is null or 0 when it is not known. Lines and columns count from 1, columns in bytes. */
const char *cg_module_error_call(const cg_module *module);
const char *cg_module_error_cause(const cg_module *module);
const char *cg_module_error_file(const cg_module *module);
uint32_t cg_module_error_line(const cg_module *module);
uint32_t cg_module_error_column(const cg_module *module);

/* Chooses the target by a triple such as "x86_64-linux-gnu", or by "ptx" or "agx". It decides sizes and byte order, so
 * it comes before any symbol is added and before cg_module_parse, where it overrides the triple in the text. */
cg_status cg_module_set_target(cg_module *module, const char *triple);
/* The triple that the module will be compiled for. */
const char *cg_module_target(cg_module *module);
const char *cg_module_name(cg_module *module);

/* Reads LLVM IR text into a module that has no symbols yet; more may be built afterwards. The text needs no zero byte
 * at its end and is not kept. Text with no triple is for the host. */
cg_status cg_module_parse(cg_module *module, const char *text, size_t size);
/* Checks types, terminators, phis and dominance. Every call that compiles does this first. */
cg_status cg_module_verify(cg_module *module);
/* The module as it stands, verified, as LLVM IR text that ends in a zero byte. `size` may be null.
 * The text is good until the module is next printed, emitted or freed. */
const char *cg_module_print(cg_module *module, size_t *size);
/* Likewise the control-flow graph of one function, or with null of all, in Graphviz's DOT language. */
const char *cg_module_print_graph(cg_module *module, const char *function, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
