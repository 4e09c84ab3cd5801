#include "opt/call_graph.h"

void visit_module_roots(const Module *module, SymbolVisitor *visit, void *user) {
    vec_each (structor, &module->constructors) visit(user, structor->function);
    vec_each (structor, &module->destructors) visit(user, structor->function);
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (ir_symbol(module, id)->retained) visit(user, id);
}

void visit_data_references(const Symbol *symbol, SymbolVisitor *visit, void *user) {
    if (symbol->kind == SYMBOL_ALIAS) visit(user, symbol->aliasee);
    if (symbol->personality) visit(user, symbol->personality);
    if (symbol->kind != SYMBOL_VARIABLE) return;
    vec_each (address, &symbol->initializer.addresses) {
        visit(user, address->target);
        if (address->minus) visit(user, address->minus);
    }
}

bool call_matches(const Function *fn, Ref call, const Function *callee) {
    const Signature *passed = ir_signature(fn->module, ir_inst(fn, call)->signature);
    const Signature *expected = ir_signature(fn->module, callee->signature);
    if (passed->result.type != expected->result.type || passed->count < expected->count) return false;
    for (u32 i = 0; i < expected->count; i++) {
        const Param *a = &passed->params[i], *b = &expected->params[i];
        if (a->type != b->type || (a->flags ^ b->flags) & PARAM_BYVAL) return false;
        if (a->flags & PARAM_BYVAL && a->pointee != b->pointee) return false;
    }
    return true;
}

static void take_address(void *graph, SymbolId symbol) { ((CallGraph *)graph)->nodes[symbol].address_taken = true; }

typedef struct Callees {
    u32 next, end; /* in the list of all edges */
    bool is_seen;
} Callees;

/* A function that never returns is not worth inlining, and its edges would tie most of a program into one cycle. */
static void add_references(CallGraph *graph, const Function *fn, U32Vec *edges, Arena *scratch) {
    vec_each (inst, &fn->insts) {
        if (!inst->block) continue;
        Refs operands = ir_operands(fn, inst);
        for (u32 i = 0; i < operands.count; i++) {
            const Inst *operand = ir_inst(fn, operands.items[i]);
            if (operand->op != OP_SYMBOL) continue;
            if (inst->op == OP_CALL && !i)
                graph->nodes[operand->symbol].calls++;
            else
                graph->nodes[operand->symbol].address_taken = true;
            const Symbol *target = ir_symbol(fn->module, operand->symbol);
            if (target->body && !(target->flags & FN_NO_RETURN)) vec_push(scratch, edges, operand->symbol);
        }
        graph->budget++;
    }
}

static void add_in_postorder(CallGraph *graph, SymbolId root, Callees *callees, const U32Vec *edges, SymbolId *path) {
    u32 depth = 0;
    path[depth++] = root;
    callees[root].is_seen = true;
    while (depth) {
        Callees *top = &callees[path[depth - 1]];
        if (top->next == top->end) {
            graph->bottom_up.items[graph->bottom_up.count++] = path[--depth];
            continue;
        }
        SymbolId callee = edges->items[top->next++];
        if (!callees[callee].is_seen) path[depth++] = callee;
        callees[callee].is_seen = true;
    }
}

CallGraph *call_graph_build(const Module *module, Arena *arena, Arena *scratch) {
    enum { GROWTH_FACTOR = 3, LEAST_BUDGET = 50000 };
    ArenaMark mark = arena_mark(scratch);
    CallGraph *graph = arena_new(arena, CallGraph);
    u32 count = graph->node_count = module->symbols.count;
    graph->nodes = arena_zeroed(arena, CallNode, count);
    vec_reserve(arena, &graph->bottom_up, count);
    Callees *callees = arena_zeroed(scratch, Callees, count);
    U32Vec edges = {0};
    visit_module_roots(module, take_address, graph);
    for (SymbolId id = 1; id < count; id++) {
        const Symbol *symbol = ir_symbol(module, id);
        visit_data_references(symbol, take_address, graph);
        callees[id].next = edges.count;
        if (symbol->body) add_references(graph, symbol->body, &edges, scratch);
        callees[id].end = edges.count;
    }
    graph->budget = graph->budget * GROWTH_FACTOR + LEAST_BUDGET;
    SymbolId *path = arena_array(scratch, SymbolId, count);
    for (SymbolId id = 1; id < count; id++)
        if (ir_symbol(module, id)->body && !callees[id].is_seen) add_in_postorder(graph, id, callees, &edges, path);
    arena_release(scratch, mark);
    return graph;
}
