/* The reference interpreter, which defines what the IR means. It shares no arithmetic with the folder or a back end.
 *
 * Memory is the process's own, so pointers are real and native code can be called; accesses are not bounds-checked.
 * Poison is tracked per lane, and per byte through memory. Undefined behaviour that it sees, the step limit and what it
 * cannot do fail through the module's Env, with the instruction's place. One thread at a time may use it.
 *
 *     Interp *interp = interp_new(&arena, module, &(InterpOptions){.find_native = jit_find_in_process});
 *     i32 x = 6, result;
 *     interp_call(interp, ir_find_symbol(module, STR("f")), (const void *[]){&x}, &result);
 *     interp_free(interp);
 */
#pragma once

#include "ir/function.h"

typedef struct Interp Interp;

typedef struct InterpOptions {
    /* Optional. The address of what the module declares but does not define, or null. */
    void *(*find_native)(const char *name);
    u64 step_limit; /* instructions per `interp_call`; 0 for no limit */
    u32 vscale;     /* 0 means 1 */
} InterpOptions;

/* The module must be valid, and must not change while the interpreter lives. */
Interp *interp_new(Arena *arena, Module *module, const InterpOptions *options);
void interp_free(Interp *interp);

/* Each argument points to a value laid out as in memory, and the result is stored likewise unless `result` is null.
 * Returns false if any of the result is poison. */
bool interp_call(Interp *interp, SymbolId function, const void *const *arguments, void *result);
/* Bit i of `poison` makes all of argument i poison. */
bool interp_call_with_poison(Interp *interp, SymbolId function, const void *const *arguments, u64 poison, void *result);
/* Runs the constructors, `main` and the destructors, and returns the exit status. A call of `exit` ends only this. */
int interp_run_main(Interp *interp, int argc, char **argv);
/* Where a variable is, or an address through which native code can call a function. */
void *interp_address(Interp *interp, SymbolId symbol);
