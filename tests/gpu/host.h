/* The oracle for GPU code: the kernel's IR, compiled for this machine by LLVM, with a coroutine for each thread. */
#pragma once

#include "gpu/launch.h"

typedef struct HostProgram HostProgram;

/* Takes LLVM IR for nvptx64, in which lines that start with `;host` count too.
 * Any function that returns nothing and is not internal can be launched. */
HostProgram *host_load(const char *ir);
/* A `Runner`. Blocks run one after another, and share the variables of shared memory. */
void host_run(void *program, const Launch *launch);

/* A test's texture is a buffer of 4 x 4 x 4 texels of four words, read at the nearest texel and clamped to the edge. */
static inline const u32 *texel_at(u64 texture, double x, double y, double z) {
    u32 index = 0;
    for (const double *at = (double[]){z, y, x}, *end = at + 3; at < end; at++)
        index = 4 * index + (*at >= 3 ? 3 : *at >= 0 ? (u32)*at : 0);
    return (const u32 *)(uintptr_t)texture + 4 * index;
}
