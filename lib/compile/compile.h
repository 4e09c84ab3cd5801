/* The driver: runs the passes over a module that has been verified. Failures go through the module's Env. */
#pragma once

#include "pass/pass.h"

typedef struct Image Image;

/* Names for `Options.skipped` and its like; a required pass cannot be skipped. */
u32 pass_count(void);
const char *pass_name(u32 pass);
bool pass_is_required(u32 pass);

/* Optimizes in place, leaving valid IR that still can be printed, interpreted and extended. */
void compile_optimize(Job *job);
/* Initializes `image`, in `arena`, with the module's code and data. Each function is legalized as a copy, so the module
 * only gains declarations of runtime routines. */
void compile_generate(Job *job, Image *image, Arena *arena, bool with_listing);
