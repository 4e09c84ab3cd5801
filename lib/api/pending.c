/* Parts that the library does not have yet. Each is an error until a real definition takes its place. */
#include "api/api.h"

#include "analysis/verify.h"
#include "interp/interp.h"
#include "text/print.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define MISSING(module) env_fail((module)->env, STATUS_UNSUPPORTED, NOWHERE, "%s is not built yet", __func__)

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
