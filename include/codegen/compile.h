/* Options, reports, and compiling a module to an object or to assembly. For code in memory, see jit.h. */
#ifndef CODEGEN_COMPILE_H
#define CODEGEN_COMPILE_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

/* 0 runs only the required passes, 1 a quick set, and 2, the default, all of them. */
cg_status cg_module_set_level(cg_module *module, uint32_t level);
/* `cpu`, such as "x86-64-v3", or "native" for this machine, replaces the CPU and the features of every function.
 * `features`, such as "+avx2,-fma", apply on top. Either may be null. Where neither this call nor the function names a
 * CPU, objects and assembly are for the target's baseline, and JIT code is for this machine. */
cg_status cg_module_set_cpu(cg_module *module, const char *cpu, const char *features);
/* Compiles the functions of a large module on up to this many threads, from 1, the default, to 256. They give the same
 * bytes as one. The module's allocator may then be called on any of them, but on one at a time. */
cg_status cg_module_set_threads(cg_module *module, uint32_t count);

/* Whether objects, assembly and JIT code get DWARF for the locations of their instructions. Parsing text that has
 * `!dbg` turns it on. Calls that were inlined while it was off have no frame of their own in a backtrace. */
cg_status cg_module_set_debug_lines(cg_module *module, bool on);

/* Verifies the module and optimizes it in place. Unused private symbols may go, and builders, blocks, values and
 * variables from before are no longer valid: using one is an error. Types and signatures stay. */
cg_status cg_module_optimize(cg_module *module);

/* These two optimize first, unless that has been done since the IR or the level last changed. They return null on an
 * error. The result is good until the module is next printed, emitted or freed; the same module and options always
 * give the same bytes. */

/* A relocatable, position-independent ELF object. For PTX it is the text, and for AGX a program; see agx.h. */
const void *cg_module_emit_object(cg_module *module, size_t *size);
/* Text for a GNU-style assembler, PTX, or a listing of AGX code. It ends in a zero byte. `size` may be null. */
const char *cg_module_emit_assembly(cg_module *module, size_t *size);

/* The reference interpreter defines what the IR means. It runs a module for the host as it stands, with fresh globals
 * each time, and finds in the process what the module only declares. Undefined behaviour that it sees is an error; it
 * does not check the bounds of memory accesses. */

/* Each argument points to a value as it lies in memory, and the result is stored likewise unless `result` is null. */
cg_status cg_module_interpret(cg_module *module, const char *function, const void *const *arguments, uint32_t count,
                              void *result);
/* Runs the constructors, `main` and the destructors. A call of `exit` ends only this. */
cg_status cg_module_interpret_main(cg_module *module, int argc, char **argv, int *exit_status);
/* The vscale that it gives scalable vectors, from 1, the default, to 1024. Compiled code takes its machine's. */
cg_status cg_module_set_interpreter_vscale(cg_module *module, uint32_t vscale);

/* Passes. Their names and number may change from one version to the next. */

uint32_t cg_pass_count(void);
/* Null past the last. */
const char *cg_pass_name(uint32_t index);
/* A required pass cannot be skipped. */
bool cg_pass_is_required(uint32_t index);

/* Each call adds one pass, or with "all" every one that it can. An unknown name is an error. */
cg_status cg_module_skip_pass(cg_module *module, const char *pass);
cg_status cg_module_verify_after(cg_module *module, const char *pass);
/* The text goes to the hook of cg_module_on_print. */
cg_status cg_module_print_after(cg_module *module, const char *pass);

/* Finding a fault of the library. */

/* Allows only this many optional rewrites, so that a wrong result can be bisected to one of them. */
cg_status cg_module_set_fuel(cg_module *module, uint64_t rewrites);
/* Leaves the register allocator as few registers as it can work with. */
cg_status cg_module_set_stress_registers(cg_module *module, bool on);
/* Proves each register allocation right; a wrong one is CG_ERROR_INTERNAL. */
cg_status cg_module_set_check_registers(cg_module *module, bool on);

/* Hooks run on the thread that compiles, and their strings are good only during the call. A hook must return, and
 * any call that it makes on the same module is refused, except cg_module_cancel. A null hook turns the report off. */

/* Amounts that have the same name add up. */
typedef void (*cg_stat_fn)(void *user, const char *name, uint64_t amount);
/* A step is a pass, "read", "verify" or "write", and may be reported many times. */
typedef void (*cg_time_fn)(void *user, const char *step, uint64_t nanoseconds);
/* What a pass chose, and why. The line is 0 when the place is not known. */
typedef void (*cg_remark_fn)(void *user, const char *pass, const char *file, uint32_t line, uint32_t column,
                             const char *message);
/* One function, as a pass has left it. */
typedef void (*cg_print_fn)(void *user, const char *pass, const char *text, size_t size);
/* How far a stage has come. They are "tidy", "inline", "optimize" and "generate"; not all of them always run. */
typedef void (*cg_progress_fn)(void *user, const char *stage, uint64_t done, uint64_t total);

cg_status cg_module_on_stat(cg_module *module, cg_stat_fn hook, void *user);
cg_status cg_module_on_time(cg_module *module, cg_time_fn hook, void *user);
cg_status cg_module_on_remark(cg_module *module, cg_remark_fn hook, void *user);
cg_status cg_module_on_print(cg_module *module, cg_print_fn hook, void *user);
cg_status cg_module_on_progress(cg_module *module, cg_progress_fn hook, void *user);

#ifdef __cplusplus
}
#endif

#endif
