/* Routines that a system linker would supply, and the dynamic loader cannot. */
#pragma once

#include "base/base.h"

typedef struct Routine {
    const char *name;
    void (*function)(void);
    bool needs_module; /* as its fourth argument, for it registers something that must go when the module does */
} Routine;

/* Null if there is none. */
const Routine *runtime_find(Str name);

/* Has `function(module)` run at exit, or earlier by `runtime_finalize`. False without memory. */
bool runtime_at_exit(void (*function)(void *), void *module);
/* Runs and forgets what was registered for the module, the latest first. */
void runtime_finalize(void *module);
