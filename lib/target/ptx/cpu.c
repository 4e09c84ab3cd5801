#include "target/ptx/ptx.h"

/* The first is the default. Older ones lack the memory model that atomics are written in. */
static const Architecture architectures[] = {
    {"sm_75", 75, 63},    {"sm_70", 70, 60},    {"sm_72", 72, 61},    {"sm_80", 80, 70},    {"sm_86", 86, 71},
    {"sm_87", 87, 74},    {"sm_89", 89, 78},    {"sm_90", 90, 78},    {"sm_90a", 90, 80},   {"sm_100", 100, 86},
    {"sm_100a", 100, 86}, {"sm_103", 103, 88},  {"sm_103a", 103, 88}, {"sm_110", 110, 90},  {"sm_110a", 110, 90},
    {"sm_120", 120, 87},  {"sm_120a", 120, 87}, {"sm_121", 121, 88},  {"sm_121a", 121, 88},
};

/* `Cpu.features` is 0 if no architecture was named, and otherwise its row plus one. */
const Architecture *ptx_architecture(Cpu cpu) { return &architectures[cpu.features ? cpu.features - 1 : 0]; }

/* LLVM's features only name a version of PTX, which here follows from the code. */
Cpu ptx_find_cpu(Env *env, Place place, CpuName name) {
    if (!name.cpu.length) return (Cpu){0};
    for (u32 i = 0; i < COUNT_OF(architectures); i++)
        if (str_equal(name.cpu, str_from(architectures[i].name))) return (Cpu){i + 1};
    env_fail(env, STATUS_UNSUPPORTED, place, "'%.*s' is not a supported GPU architecture; use sm_70 or a later one",
             STR_ARG(name.cpu));
}
