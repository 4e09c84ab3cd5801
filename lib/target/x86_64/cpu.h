/* The x86-64 features that change what we emit. */
#pragma once

#include "target/target.h"

enum {
    HAS_SSE3 = 1 << 0,
    HAS_SSSE3 = 1 << 1,
    HAS_SSE41 = 1 << 2,
    HAS_SSE42 = 1 << 3,
    HAS_AVX = 1 << 4,
    HAS_AVX2 = 1 << 5,
    HAS_AVX512 = 1 << 6, /* never used, but it changes how 512-bit vectors are passed */
    HAS_FMA = 1 << 7,
    HAS_F16C = 1 << 8,
    HAS_POPCNT = 1 << 9,
    HAS_LZCNT = 1 << 10,
    HAS_BMI = 1 << 11,
    HAS_BMI2 = 1 << 12,
    HAS_MOVBE = 1 << 13,
};

Cpu x86_find_cpu(Env *env, Place place, CpuName name);
CpuName x86_host_cpu(Arena *arena);
Action x86_action(Cpu cpu, const Function *fn, const Inst *inst);
Action x86_vector_action(Cpu cpu, const Function *fn, const Inst *inst);
u32 x86_vector_sizes(Cpu cpu, Type element);
u32 x86_widest_passed_vector(Cpu cpu);
