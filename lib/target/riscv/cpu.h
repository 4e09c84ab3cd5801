/* What a RISC-V CPU may have beyond RV64GC, and what it can select. */
#pragma once

#include "target/costs.h"

enum {
    HAS_V = 1 << 0,
    HAS_FAST_UNALIGNED = 1 << 1,
    HAS_FAST_UNALIGNED_VECTORS = 1 << 2,
    AVOIDS_RTZ = 1 << 3, /* QEMU 7.2 aborts on the vector conversions that always round towards zero */
};

Cpu rv_find_cpu(Env *env, Place place, CpuName name);
CpuName rv_host_cpu(Arena *arena);
Action rv_action(Cpu cpu, const Function *fn, const Inst *inst);
Action rvv_action(Cpu cpu, const Function *fn, const Inst *inst);
u32 rvv_vector_sizes(Cpu cpu, Type element);
bool rvv_keeps_scalable(Cpu cpu, const TypeInfo *vector);
bool rvv_takes_scalable(u64 *taken, const TypeInfo *vector, u32 fields);
extern const Costs riscv_costs;

static inline bool rv_is_for_vectors(Cpu cpu, const Function *fn, const Inst *inst) {
    if (!cpu_has(cpu, HAS_V) || inst->op >= OP_CALL) return false;
    return inst->op == OP_LOAD_FIELDS || inst->op == OP_STORE_FIELDS || ir_involves_vectors(fn, inst);
}

static inline Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }
