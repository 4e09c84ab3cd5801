/* The reference interpreter. */
#include "api/api.h"

#include "interp/interp.h"
#include "jit/jit.h"

typedef struct Run {
    Interp *interp;
    SymbolId function; /* 0 for the whole program */
    const void *const *arguments;
    void *result;
    int argc, status;
    char **argv;
} Run;

static void perform(void *data) {
    Run *run = data;
    run->status = run->function ? !interp_call(run->interp, run->function, run->arguments, run->result)
                                : interp_run_main(run->interp, run->argc, run->argv);
}

/* The interpreter holds more than arena memory, so it is freed on failure too. */
static int interpret(cg_module *module, Run run) {
    REQUIRE(module, api_target(module) == target_of_host(), "only a module for this machine can be interpreted");
    api_verify(module);
    api_begin_work(module);
    InterpOptions options = {.find_native = jit_find_in_process, .vscale = module->interpreter_vscale};
    run.interp = interp_new(&module->scratch, &module->ir, &options);
    bool has_succeeded = env_protect(&module->env, perform, &run);
    interp_free(run.interp);
    if (!has_succeeded) env_fail_again(&module->env);
    api_end_work(module, NULL, 0);
    return run.status;
}

cg_status cg_module_interpret(cg_module *module, const char *function, const void *const *arguments, uint32_t count,
                              void *result) {
    ENTER_STATUS(module);
    REQUIRE(module, function, "the name of the function is null");
    SymbolId id = ir_find_symbol(&module->ir, str_from(function));
    REQUIRE(module, id && ir_symbol(&module->ir, id)->body, "the module defines no function named '%s'", function);
    u32 wanted = ir_signature(&module->ir, ir_symbol(&module->ir, id)->signature)->count;
    REQUIRE(module, count == wanted, "'%s' takes %u arguments, not %u", function, wanted, count);
    for (u32 i = 0; i < count; i++) REQUIRE(module, arguments && arguments[i], "argument %u is null", i);
    bool is_poison = interpret(module, (Run){.function = id, .arguments = arguments, .result = result});
    REQUIRE(module, !is_poison, "'%s' returned poison", function);
    return CG_OK;
}

cg_status cg_module_set_interpreter_vscale(cg_module *module, uint32_t vscale) {
    ENTER_STATUS(module);
    REQUIRE(module, vscale && vscale <= MAX_VSCALE, "vscale is from 1 to %d", MAX_VSCALE);
    module->interpreter_vscale = vscale;
    return CG_OK;
}

cg_status cg_module_interpret_main(cg_module *module, int argc, char **argv, int *exit_status) {
    ENTER_STATUS(module);
    REQUIRE(module, argc >= 0 && argv && exit_status, "the arguments or the pointer to the status are null");
    *exit_status = interpret(module, (Run){.argc = argc, .argv = argv});
    return CG_OK;
}
