/* A module's kernels and variables, and what a driver must know of them. */
#pragma once

#include "obj/agx_program.h"
#include "pass/pass.h"
#include "target/agx/instructions.h"

enum { AGX_MANY_CLUSTERS = 1 }; /* a feature of the larger chips */

typedef struct Kernel {
    SymbolId symbol;
    Buffer code, listing;
    Buffer uniforms;
    U32Vec arguments; /* for each its offset in the uniforms, then its size */
    U32Vec pointers;  /* offsets of the uniforms that point into the program's data */
    u32 grid_offset;
    u32 register_halves, threadgroup_bytes, stack_bytes;
    u32 instructions, spills;
} Kernel;

typedef struct Program {
    Arena *arena;
    bool as_text;
    Vec(Kernel *) kernels;
    U32Vec variables; /* those in device memory, which lie together in the data */
    Map offsets;      /* by SymbolId: 1 + that in the data */
    u32 data_size, data_alignment;
} Program;

void *agx_begin_program(Job *job, Arena *arena, bool as_text);
/* For the function in hand. */
Kernel *agx_add_kernel(Job *job);
/* Where a variable in device memory lies in the data; `loc` is that of a use. */
u32 agx_data_offset(Job *job, SymbolId variable, Loc loc);
void agx_write_program(Job *job, Buffer *out);

/* The offset of new, zeroed uniforms, or AGX_NO_OFFSET if they are all taken. */
u32 agx_add_uniforms(Kernel *kernel, u64 bytes, u64 alignment);

/* A core holds fewer threads of a kernel that has more registers. */
typedef struct Occupancy {
    u16 halves, threads;
} Occupancy;

/* The best that allows so many halves, or the last. */
Occupancy agx_occupancy(u32 halves);
/* The most halves with which a threadgroup of this size fits. */
u32 agx_halves_for_threads(u32 threads);
