#pragma once

#include "target/agx/instructions.h"

/* Returns the instruction's size, or 0 if these bytes start with none. */
u32 agx_decode(const u8 *bytes, size_t available, AgxInst *inst);
