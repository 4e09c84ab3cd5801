/* Runs AGX machine code from its bytes, in SIMD groups of 32 threads under the execution mask. Registers and on-chip
 * memory start as garbage. It faults on what hardware would get wrong without a word: a missing wait, a register beyond
 * those declared, a misaligned or stray access, a shuffle whose lanes disagree. */
#pragma once

#include "base/base.h"

/* Device addresses are those of this process. */
typedef struct Region {
    u8 *bytes;
    size_t size;
} Region;

typedef struct Dispatch {
    Region code, uniforms;
    const Region *buffers;
    u32 buffer_count;
    u32 register_halves, threadgroup_bytes, stack_bytes;
    u32 grid[3], block[3];
} Dispatch;

/* Returns null, or what the fault was. */
const char *agx_simulate(const Dispatch *dispatch);
