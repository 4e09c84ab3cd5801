/* What is behind `cg_jit`. */
#pragma once

#include "api/api.h"
#include "jit/jit.h"

struct cg_jit {
    Env env; /* used only while it is made and freed */
    Jit *jit;
    CpuName host_cpu;
    Cpu host_features;
};

/* Comes before ENTER in a call that may be tried again after CG_ERROR_UNRESOLVED. */
static inline void api_forgive_unresolved(cg_module *module, const char *call) {
    if (cg_module_status(module) == CG_ERROR_UNRESOLVED && module->call == call) module->has_failed = false;
}

/* Fails unless there is a JIT, and the module is for its machine. */
void api_require_jit(cg_module *module, const cg_jit *jit);
cg_code *api_load(cg_module *module, cg_jit *jit, const Image *image);
