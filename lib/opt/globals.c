/* A private variable that is never written becomes constant, and one that is never read loses its stores. Linear. */
#include "analysis/alias.h"
#include "opt/call_graph.h"
#include "opt/opt.h"

enum { IS_READ = 1, IS_WRITTEN = 2, ESCAPES = IS_READ | IS_WRITTEN };

static void note_escape(void *usage, SymbolId symbol) { ((u8 *)usage)[symbol] = ESCAPES; }

/* The symbol that an address is at most this many additions from, or 0. */
enum { MAX_ADDS = 8 };
static SymbolId symbol_under(const Function *fn, Ref address, u32 adds) {
    for (; adds && ir_op(fn, address) == OP_PTRADD; adds--) address = ir_inst(fn, address)->args[0];
    return ir_op(fn, address) == OP_SYMBOL ? ir_inst(fn, address)->symbol : 0;
}

static u8 usage_by(const Function *fn, Ref user, u32 operand) {
    const Inst *inst = ir_inst(fn, user);
    if (inst->op == OP_ICMP || (inst->op == OP_PTRADD && symbol_under(fn, user, MAX_ADDS))) return 0;
    if (inst->op == OP_CALL && operand) {
        const u32 harmless = PARAM_NO_CAPTURE | PARAM_READ_ONLY;
        return (argument_flags(fn, user, operand - 1) & harmless) == harmless ? IS_READ : ESCAPES;
    }
    if (!is_plain_access(inst)) return ESCAPES;
    if (!operand) return inst->type == TYPE_VOID ? IS_WRITTEN : IS_READ;
    return inst->op == OP_MEMCPY || inst->op == OP_MEMMOVE ? IS_READ : ESCAPES;
}

static void note_usage(const Function *fn, u8 *usage) {
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        if (!ir_inst(fn, ref)->block) continue;
        Refs operands = ir_operands(fn, ir_inst(fn, ref));
        for (u32 i = 0; i < operands.count; i++) {
            SymbolId symbol = symbol_under(fn, operands.items[i], MAX_ADDS);
            if (symbol && usage[symbol] != ESCAPES) usage[symbol] |= usage_by(fn, ref, i);
        }
    }
}

static void use_findings(Job *job, Function *fn, const u8 *usage) {
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        const Inst *inst = ir_inst(fn, ref);
        if (inst->op == OP_SYMBOL && usage[inst->symbol] == IS_READ)
            job->call_graph->nodes[fn->symbol].is_untidy = true;
        if (is_plain_access(inst) && usage[symbol_under(fn, inst->args[0], MAX_ADDS)] == IS_WRITTEN &&
            job_may_rewrite(job))
            ir_remove(fn, ref);
    }
}

Changed opt_globals(Job *job) {
    Module *module = job->module;
    u8 *usage = arena_zeroed(&job->scratch, u8, module->symbols.count);
    visit_module_roots(module, note_escape, usage);
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(module, id);
        visit_data_references(symbol, note_escape, usage);
        if (symbol->kind != SYMBOL_VARIABLE || !symbol_is_private(symbol) || symbol->constant || symbol->tls ||
            symbol->section.length || symbol->address_space)
            usage[id] = ESCAPES;
    }
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (ir_symbol(module, id)->body) note_usage(ir_symbol(module, id)->body, usage);

    bool found = false;
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        Symbol *symbol = ir_symbol(module, id);
        found |= usage[id] == IS_WRITTEN || usage[id] == IS_READ;
        if (usage[id] == IS_READ && job_may_rewrite(job)) symbol->constant = true;
    }
    for (SymbolId id = 1; id < module->symbols.count && found; id++)
        if (ir_symbol(module, id)->body) use_findings(job, ir_symbol(module, id)->body, usage);
    return CHANGED_CODE;
}
