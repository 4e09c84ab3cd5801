/* What a function, or one call of it, costs to inline, in about machine instructions. */
#pragma once

#include "opt/call_graph.h"

enum { MAX_SHRINKAGE = 4 }; /* that is expected of constant arguments */

const Summary *summary_of(Job *job, const Function *fn);
/* What is left of the callee once the call's constants and slots have been folded in; stops counting past `limit`. */
u32 inlined_size(Job *job, Ref call, Function *callee, u32 limit);
