/* How a GPU target plugs into the driver, lib/compile/device.c. Its output is no ELF image: the target collects its own
 * program in `Job.program`, and writes that out at the end. */
#pragma once

#include "pass/pass.h"

struct Device {
    /* How many 16-bit halves of registers a thread can use before fewer threads run at once. */
    u32 roomy_halves;
    bool compiles_only_kernels; /* into which `adopt` has all else inlined */
    /* Optional. Sees the whole module before it is optimized, and again each time that is repeated. */
    void (*adopt)(Job *job);
    /* Returns the empty program, which lives in `arena`. */
    void *(*begin)(Job *job, Arena *arena, bool as_text);
    /* Each function with a body is copied, and then meets these, of which the first two are optional. */
    Pass *lower;   /* before legalization */
    Pass *arrange; /* last, on legal IR */
    Pass *emit;
    /* Appends the bytes, or the text, of the whole program. */
    void (*write)(Job *job, Buffer *out);
};
