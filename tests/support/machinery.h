/* Every target, with the CPUs that take other paths through its back end. */
#pragma once

#include <codegen/codegen.h>

typedef struct Machinery {
    const char *triple, *cpu;
    bool is_gpu, has_scalable_vectors;
} Machinery;

/* The first TARGET_COUNT are one of each target, the CPUs first. */
enum { CPU_TARGET_COUNT = 4, TARGET_COUNT = 6, MACHINERY_COUNT = 12 };

static inline Machinery machinery(unsigned index) {
    static const Machinery all[MACHINERY_COUNT] = {
        {"x86_64-linux-gnu", "x86-64-v3", false, false},     {"aarch64-linux-gnu", "neoverse-v1", false, true},
        {"riscv64-linux-gnu", "rv64gcv", false, true},       {"s390x-linux-gnu", "z15", false, false},
        {"nvptx64-nvidia-cuda", "sm_80", true, false},       {"agx-apple-unknown", "g13g", true, false},
        {"x86_64-linux-gnu", "x86-64", false, false},        {"aarch64-linux-gnu", "generic", false, false},
        {"riscv64-linux-gnu", "generic-rv64", false, false}, {"s390x-linux-gnu", "z13", false, false},
        {"aarch64-linux-gnu", "neoverse-v2", false, true},   {"x86_64-linux-gnu", "x86-64-v2", false, false},
    };
    return all[index % MACHINERY_COUNT];
}

static inline cg_module *aimed_at(cg_module *module, Machinery machine) {
    cg_module_set_target(module, machine.triple);
    cg_module_set_cpu(module, machine.cpu, NULL);
    return module;
}
