/* Inlining through an invoke: what unwinds out of the inlined code must reach the invoke's landing pad. */
#pragma once

#include "ir/function.h"

/* A zeroed one with `arena` set is ready. It serves one function, while only the inliner changes that. */
typedef struct Handlers {
    Arena *arena;
    Map bodies; /* from the block of a pad to the block that took all that followed it */
} Handlers;

/* Whether the two can share a personality. */
bool personalities_agree(const Symbol *caller, const Symbol *callee);

/* The instructions from `first` on are the callee's. Leaves a jump in place of the invoke. */
void inline_unwinding(Handlers *handlers, Function *fn, Ref invoke, Ref first);
