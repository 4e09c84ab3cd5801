/* The AArch64 features that change what we emit, and what the selector takes with them. */
#pragma once

#include "target/target.h"

enum { HAS_LSE = 1 << 0, HAS_SVE = 1 << 1, HAS_SVE2 = 1 << 2 /* only implies SVE */, NEEDS_ALIGNMENT = 1 << 3 };

Cpu a64_find_cpu(Env *env, Place place, CpuName name);
CpuName a64_host_cpu(Arena *arena);

static inline Action legal_if(bool condition) { return condition ? ACTION_LEGAL : ACTION_EXPAND; }
static inline bool a64_involves_vectors(const Function *fn, const Inst *inst) {
    return inst->op == OP_STORE_FIELDS || ir_involves_vectors(fn, inst) || inst->op == OP_LOAD_FIELDS;
}
bool a64_is_scalable(const Function *fn, const Inst *inst);
Action a64_action(Cpu cpu, const Function *fn, const Inst *inst);
Action neon_action(const Function *fn, const Inst *inst);
Action sve_action(const Function *fn, const Inst *inst);
u32 neon_vector_sizes(Cpu cpu, Type element);
bool sve_keeps(Cpu cpu, const TypeInfo *vector);
bool sve_takes_argument(u64 *taken, const TypeInfo *type, u32 fields);
