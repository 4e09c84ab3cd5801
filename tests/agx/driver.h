/* Compiles for AGX and launches in the simulator, through the public API alone, as a driver would. */
#pragma once

#include "agx/simulator.h"
#include "gpu/launch.h"

#include <codegen/codegen.h>

typedef struct AgxSettings {
    const char *name;
    u32 level;
    cg_agx_cmpsel cmpsel;
    u32 threadgroup_size;
    bool stresses_registers;
} AgxSettings;

/* The caller frees it. The last IR is verified, and the allocation is checked. */
cg_module *agx_module(const char *ir, AgxSettings settings);
const cg_agx_program *agx_compile(const char *ir, AgxSettings settings);
const char *agx_listing(const char *ir, AgxSettings settings);

/* `data` is the program's, or null for a fresh copy. A kernel with "dynamic" in its name gets more threadgroup memory.
 */
Dispatch agx_dispatch(const cg_agx_program *program, const Launch *launch, u8 *data);
/* A `Runner` for a program. A fault fails the test. */
void agx_run(void *program, const Launch *launch);
/* Compares with the host under each strategy, at each level from the least, and with few registers. */
void agx_check_everywhere(const KernelFile *file, u32 least_level);
