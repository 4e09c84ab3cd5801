/* Parts that the library does not have yet. Each is an error until a real definition takes its place. */
#include "api/api.h"

#include "text/print.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define MISSING(module) env_fail((module)->env, STATUS_UNSUPPORTED, NOWHERE, "%s is not built yet", __func__)

WEAK void text_print_module(Module *module, const char *data_layout, Buffer *out) { MISSING(module); }
WEAK void text_print_function(const Function *fn, Buffer *out) { MISSING(fn->module); }
