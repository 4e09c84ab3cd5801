/* A parameter of a private function that every call gives the same constant or symbol becomes it. Linear. */
#include "opt/call_graph.h"
#include "opt/opt.h"

/* What the calls so far passed; it varies once `op` is OP_PHI. */
typedef struct Passed {
    u8 op;
    u64 bits; /* or the symbol */
} Passed;

static void note_call(const Function *fn, Ref call, const Function *callee, Passed *passed) {
    const Signature *signature = ir_signature(fn->module, callee->signature);
    bool matches = call_matches(fn, call, callee);
    for (u32 i = 0; i < signature->count; i++) {
        Passed own = {OP_PHI, 0};
        if (matches && !(signature->params[i].flags & PARAM_BYVAL)) {
            if (fn == callee && ir_arg(fn, call, i + 1) == ir_param(i)) continue;
            const Inst *argument = ir_inst(fn, ir_arg(fn, call, i + 1));
            if (argument->op == OP_CONST) own = (Passed){OP_CONST, inst_const_bits(argument)};
            if (argument->op == OP_SYMBOL) own = (Passed){OP_SYMBOL, argument->symbol};
        }
        if (passed[i].op && (passed[i].op != own.op || passed[i].bits != own.bits)) own.op = OP_PHI;
        passed[i] = own;
    }
}

static void substitute(Job *job, Function *fn, const Passed *passed) {
    u32 count = ir_signature(fn->module, fn->signature)->count;
    Ref *values = NULL;
    for (u32 i = 0; i < count; i++) {
        if ((passed[i].op != OP_CONST && passed[i].op != OP_SYMBOL) || !job_may_rewrite(job)) continue;
        if (!values) values = arena_zeroed(&job->scratch, Ref, ir_param(count));
        values[ir_param(i)] = passed[i].op == OP_CONST ? ir_const(fn, ir_type(fn, ir_param(i)), passed[i].bits)
                                                       : ir_symbol_address(fn, (SymbolId)passed[i].bits);
    }
    if (!values) return;
    ir_substitute_parameters(fn, values);
    job->call_graph->nodes[fn->symbol].is_untidy = true;
}

Changed opt_constant_arguments(Job *job) {
    const CallGraph *graph = job->call_graph;
    Passed **passed = arena_zeroed(&job->scratch, Passed *, job->module->symbols.count);
    vec_each (id, &graph->bottom_up) {
        const Symbol *symbol = ir_symbol(job->module, *id);
        if (symbol_is_private(symbol) && !graph->nodes[*id].address_taken && !(symbol->flags & FN_NO_OPTIMIZE))
            passed[*id] = arena_zeroed(&job->scratch, Passed, ir_signature(job->module, symbol->signature)->count);
    }
    /* Callers go first, so that a constant is handed down a chain of calls. A cycle waits for the end. */
    u32 *noted = arena_zeroed(&job->scratch, u32, job->module->symbols.count);
    for (u32 i = graph->bottom_up.count; i--;) {
        SymbolId id = graph->bottom_up.items[i];
        Function *fn = ir_symbol(job->module, id)->body;
        if (passed[id] && noted[id] == graph->nodes[id].calls) {
            substitute(job, fn, passed[id]);
            passed[id] = NULL;
        }
        for (Ref ref = 1; ref < fn->insts.count; ref++) {
            SymbolId callee = ir_op(fn, ref) == OP_CALL ? ir_callee(fn, ref) : 0;
            if (passed[callee]) note_call(fn, ref, ir_symbol(job->module, callee)->body, passed[callee]);
            noted[callee]++;
        }
    }
    vec_each (id, &graph->bottom_up)
        if (passed[*id]) substitute(job, ir_symbol(job->module, *id)->body, passed[*id]);
    return CHANGED_CODE;
}
