/* What one thread computes. Where nobody has established a result, it gives an unhelpful one. */
#pragma once

#include "target/agx/instructions.h"

/* `sources` has the raw bits of each operand, by its position. */
bool agx_condition_holds(const AgxInst *inst, const u64 *sources);
/* For the instructions from AGX_IADD to AGX_FCMPSEL. The caller cuts the result to its width. */
u64 agx_compute(const AgxInst *inst, const u64 *sources);
