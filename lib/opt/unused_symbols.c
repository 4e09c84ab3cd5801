/* Removes the functions and variables that nothing outside the module can reach. Linear. */
#include "opt/call_graph.h"
#include "opt/opt.h"

typedef struct Marker {
    bool *is_used; /* by SymbolId */
    SymbolId *pending;
    u32 count;
} Marker;

static void mark(void *user, SymbolId symbol) {
    Marker *marker = user;
    if (!marker->is_used[symbol]) marker->pending[marker->count++] = symbol;
    marker->is_used[symbol] = true;
}

static void mark_body(Marker *marker, const Function *fn) {
    vec_each (inst, &fn->insts) {
        if (!inst->block) continue;
        if (inst->op == OP_TLS_ADDRESS) mark(marker, inst->symbol);
        ir_each_operand (operand, fn, inst)
            if (ir_op(fn, *operand) == OP_SYMBOL) mark(marker, ir_inst(fn, *operand)->symbol);
    }
}

/* The members of a comdat stand or fall together, which is left to the linker. */
static bool is_discardable(const Symbol *symbol) {
    if (!symbol->defined || (symbol->comdat.length && !str_equal(symbol->comdat, symbol->name))) return false;
    if (symbol->linkage == LINKAGE_LINKONCE || symbol->linkage == LINKAGE_LINKONCE_ODR) return true;
    return symbol_is_private(symbol) || symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

Changed opt_remove_unused_symbols(Job *job) {
    Module *module = job->module;
    u32 count = module->symbols.count;
    Marker marker = {arena_zeroed(&job->scratch, bool, count), arena_array(&job->scratch, SymbolId, count), 0};
    visit_module_roots(module, mark, &marker);
    for (SymbolId id = 1; id < count; id++) {
        const Symbol *symbol = ir_symbol(module, id);
        if (symbol->kind == SYMBOL_REMOVED || is_discardable(symbol)) continue;
        mark(&marker, id);
        SymbolId leader = symbol->comdat.length ? ir_find_symbol(module, symbol->comdat) : 0;
        if (leader) mark(&marker, leader);
    }
    while (marker.count) {
        const Symbol *symbol = ir_symbol(module, marker.pending[--marker.count]);
        visit_data_references(symbol, mark, &marker);
        if (symbol->body) mark_body(&marker, symbol->body);
    }
    Changed changed = CHANGED_NOTHING;
    for (SymbolId id = 1; id < count; id++) {
        Symbol *symbol = ir_symbol(module, id);
        if (marker.is_used[id] || symbol->kind == SYMBOL_REMOVED) continue;
        if (symbol->body) ir_function_free(symbol->body);
        *symbol = (Symbol){.name = symbol->name, .kind = SYMBOL_REMOVED};
        changed = CHANGED_CODE;
    }
    return changed;
}
