/* The order of the optimizing passes. */
#include "compile/compile.h"
#include "compile/passes.h"

void compile_optimize(Job *job) {
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        Function *fn = ir_symbol(job->module, id)->body;
        if (!fn) continue;
        job_enter(job, fn);
        run_pass(job, PASS_DCE);
    }
}
