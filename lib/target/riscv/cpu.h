/* What a RISC-V CPU may have beyond RV64GC, and what it can select. */
#pragma once

#include "target/costs.h"

enum { HAS_V = 1 << 0, HAS_FAST_UNALIGNED = 1 << 1, HAS_FAST_UNALIGNED_VECTORS = 1 << 2 };

Cpu rv_find_cpu(Env *env, Place place, CpuName name);
CpuName rv_host_cpu(Arena *arena);
Action rv_action(Cpu cpu, const Function *fn, const Inst *inst);
extern const Costs riscv_costs;

static inline Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }
