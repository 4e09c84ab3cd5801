#include "ptx/compile.h"

#include "ptx/device.h"
#include "ptx/simulator.h"

#include <stdlib.h>

void ptx_assemble(const char *ptx) {
    const char *target = strstr(ptx, ".target ") + strlen(".target ");
    write_temp("code.ptx", str_from(ptx));
    run_ok("ptxas --warning-as-error --suppress-stack-size-warning -arch=%.*s code.ptx -o code.cubin",
           (int)strcspn(target, "\n"), target);
}

const char *ptx_of_file(const char *path, const char *options) {
    const char *ptx = run_ok("'%s/tools/codegen' --verify-after=all -S %s '%s' -o -", BUILD_DIR, options, path);
    ptx_assemble(ptx);
    return ptx;
}

const char *ptx_of(const char *ir, const char *options) {
    return ptx_of_file(write_temp("module.ll", str_from(ir)), test_format("--target=ptx %s", options));
}

bool ptx_uses_gpu(void) { return getenv("CODEGEN_GPU"); }
void *ptx_load(const char *ptx) { return ptx_uses_gpu() ? device_load(ptx) : simulator_load(ptx); }
void ptx_run(void *program, const Launch *launch) { (ptx_uses_gpu() ? device_run : simulator_run)(program, launch); }
