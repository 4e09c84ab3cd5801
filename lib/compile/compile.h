/* The driver: runs the passes over a module that has been verified. Failures go through the module's Env. */
#pragma once

#include "obj/image.h"
#include "pass/pass.h"

/* Names for `Options.skipped` and its like; a required pass cannot be skipped. */
u32 pass_count(void);
const char *pass_name(u32 pass);
bool pass_is_required(u32 pass);

/* Optimizes in place, leaving valid IR that still can be printed, interpreted and extended. */
void compile_optimize(Job *job);
/* The module's code and data as a finished image in `arena`. Each function is legalized as a copy, so the module only
 * gains declarations of runtime routines. */
Image *compile_generate(Job *job, Arena *arena, ImagePurpose purpose);
/* The same for a GPU: appends its program to `out`. What the target keeps on the way is in `arena`. */
void compile_for_device(Job *job, Arena *arena, bool as_text, Buffer *out);
