/* Parts that the library does not have yet. Each is an error until a real definition takes its place. */
#include "api/api.h"

#include "analysis/verify.h"
#include "interp/interp.h"
#include "target/costs.h"
#include "text/print.h"
#include "text/read.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define MISSING(module) env_fail((module)->env, STATUS_UNSUPPORTED, NOWHERE, "%s is not built yet", __func__)

static Cpu any_cpu(Env *env, Place place, CpuName name) { return (Cpu){0}; }
static CpuName no_cpu(Arena *arena) { return (CpuName){0}; }
extern const Costs x86_64_costs;
WEAK const Target x86_64_target = {.name = "x86_64",
                                   .triple = "x86_64-unknown-linux-gnu",
                                   .layout = {false, 16, 32768, 24},
                                   .find_cpu = any_cpu,
                                   .host_cpu = no_cpu,
                                   .costs = &x86_64_costs};

WEAK Image *compile_generate(Job *job, Arena *arena, ImagePurpose purpose) { MISSING(job); }
WEAK void text_read_module(Module *module, Str text, LayoutChooser *choose_layout, void *user) { MISSING(module); }
WEAK void text_print_module(Module *module, const char *data_layout, Buffer *out) { MISSING(module); }
WEAK void verify_module(const Module *module, Arena *scratch) {}
WEAK void verify_function(const Function *fn, bool is_legalized, Arena *scratch) {}
WEAK void text_print_function(const Function *fn, Buffer *out) { MISSING(fn->module); }
WEAK const char *inst_type_fault(const Function *fn, const Inst *inst, Arena *arena) { return NULL; }
WEAK const char *signature_fault(const Module *module, const Signature *signature) { return NULL; }
WEAK Interp *interp_new(Arena *arena, Module *module, const InterpOptions *options) { MISSING(module); }
WEAK void interp_free(Interp *interp) {}
WEAK bool interp_call(Interp *interp, SymbolId function, const void *const *arguments, void *result) { return false; }
WEAK int interp_run_main(Interp *interp, int argc, char **argv) { return 1; }
