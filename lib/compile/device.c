/* From optimized IR to a GPU's program, one function at a time. */
#include "pass/device.h"

#include "compile/compile.h"
#include "compile/passes.h"
#include "ir/clone.h"

static Changed run_hook(Job *job, Pass *hook) { return hook ? hook(job) : CHANGED_NOTHING; }
Changed device_lower(Job *job) { return run_hook(job, job->target->device->lower); }
Changed device_arrange(Job *job) { return run_hook(job, job->target->device->arrange); }
Changed device_emit(Job *job) { return job->target->device->emit(job); }

static void generate_function(Job *job, const Function *original) {
    Function copy;
    ir_function_copy(&copy, original, &job->scratch);
    job_enter(job, &copy);
    run_pass(job, PASS_GPU_LOCALS);
    run_pass(job, PASS_GPU_SPACES);
    run_pass(job, PASS_GPU_LOWER);
    bool is_rewritten = run_pass(job, PASS_LEGALIZE);
    if (run_pass(job, PASS_GPU_MATH)) run_pass(job, PASS_LEGALIZE);
    if (is_rewritten) run_pass(job, PASS_GPU_SPACES); /* for new slots, and pointers that were parts of something */
    run_pass(job, PASS_LOWER_SWITCHES);
    run_pass(job, PASS_DCE);
    if (run_pass(job, PASS_GPU_PRESSURE)) run_pass(job, PASS_DCE);
    run_pass(job, PASS_GPU_ARRANGE);
    run_pass(job, PASS_GPU_EMIT);
    ir_function_free(job->fn);
    job->fn = NULL;
}

static void check_kernels(const Module *module) {
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(module, id);
        if (symbol->kind != SYMBOL_FUNCTION || !(symbol->flags & FN_KERNEL)) continue;
        const Signature *signature = ir_signature(module, symbol->signature);
        if (signature->result.type != TYPE_VOID || signature->variadic)
            ir_fail(module, STATUS_INVALID, symbol->loc,
                    "@%s is a kernel, so it can neither return a value nor be variadic", symbol->name.data);
    }
}

void compile_for_device(Job *job, Arena *arena, bool as_text, Buffer *out) {
    const Device *device = job->target->device;
    check_kernels(job->module);
    job->program = device->begin(job, arena, as_text);
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(job->module, id);
        job_report_progress(job, "generate", id - 1, job->module->symbols.count - 1);
        if (device->compiles_only_kernels && !(symbol->flags & FN_KERNEL)) continue;
        if (symbol->body && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY) generate_function(job, symbol->body);
    }
    job_report_progress(job, "generate", job->module->symbols.count - 1, job->module->symbols.count - 1);
    device->write(job, out);
    job->program = NULL;
}
