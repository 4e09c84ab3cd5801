/* What debuggers and profilers are told. */
#include "api/jit.h"

cg_status cg_module_set_debug_lines(cg_module *module, bool on) {
    ENTER_STATUS(module);
    module->ir.source.has_lines = on;
    return CG_OK;
}

cg_status cg_jit_enable_debugger(cg_jit *jit) {
    if (!jit) return CG_ERROR_INVALID;
    jit_show_to_debugger(jit->jit);
    return CG_OK;
}

cg_status cg_jit_enable_perf_map(cg_jit *jit) {
    if (!jit) return CG_ERROR_INVALID;
    return jit_write_perf_map(jit->jit) ? CG_OK : CG_ERROR_SYSTEM;
}

cg_status cg_jit_enable_jitdump(cg_jit *jit, const char *directory) {
    if (!jit || !directory || !*directory) return CG_ERROR_INVALID;
    return jit_write_dump(jit->jit, directory) ? CG_OK : CG_ERROR_SYSTEM;
}
