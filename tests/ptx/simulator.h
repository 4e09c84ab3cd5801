/* Runs PTX without a GPU. It knows the instructions that we and LLVM write, shares no code with the target, and fails
 * the test on anything else: an unknown word, an access that is out of bounds or unaligned, or a deadlock. Registers
 * and memory start as junk, and threads take turns every few instructions. */
#pragma once

#include "gpu/launch.h"

typedef struct Simulated Simulated;

Simulated *simulator_load(const char *ptx);
/* A `Runner`. Global variables keep their values from one launch to the next. */
void simulator_run(void *program, const Launch *launch);
/* All that vprintf has written. */
const char *simulator_output(Simulated *program);
