/* Runs the same passes on every function of a module, on several threads if the options ask for that. */
#pragma once

#include "pass/pass.h"

typedef struct Stage {
    const char *name; /* for progress reports */
    /* The stage is for the functions that get code, and works on a copy of each. Otherwise it changes every body. */
    bool generates;
    /* May run on any thread, where it writes only to its job, its function and that function's call graph node. */
    void (*work)(Job *job);
    /* Follows in the module's order, on the thread that called. It may be null. */
    void (*finish)(Job *job);
} Stage;

void run_stage(Job *job, const Stage *stage);
