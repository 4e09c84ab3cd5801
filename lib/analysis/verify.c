/* Structure, dominance and symbols; typecheck.c has the rules for types. */
#include "analysis/verify.h"

#include "analysis/dominators.h"
#include "base/sort.h"

enum { MAX_ALIAS_CHAIN = 64, MAX_ALIGN_LOG2 = 32, MAX_CODE_ALIGN_LOG2 = 30, MAX_VALUE_MEMBERS = 1 << 16 };

/* A value that must be available in a block, or at its end. */
typedef struct FarUse {
    Ref user, value;
    Block block;
} FarUse;

typedef struct Verifier {
    const Function *fn;
    bool is_legalized;
    Arena *scratch;
    Block *home; /* by Ref: the block of a value that has been checked, and the entry for one that floats */
    u32 linked;  /* how many instructions the blocks hold */
    bool has_exceptions;
    Type last_counted;
    Vec(FarUse) far_uses; /* those that only the dominator tree can judge; many functions have none */
} Verifier;

static COLD _Noreturn void fail_at(const Verifier *v, Ref ref, const char *fault) {
    const Symbol *symbol = ir_own_symbol(v->fn);
    Loc loc = ref < v->fn->insts.count ? ir_inst(v->fn, ref)->loc : 0;
    ir_fail(v->fn->module, STATUS_INVALID, loc ? loc : symbol->loc, "%s (in @%s)", fault, symbol->name.data);
}

static inline void require(const Verifier *v, bool holds, Ref ref, const char *fault) {
    if (UNLIKELY(!holds)) fail_at(v, ref, fault);
}

static void check_types(const Verifier *v, Ref ref) {
    const char *fault = inst_type_fault(v->fn, ir_inst(v->fn, ref), v->scratch);
    if (fault) fail_at(v, ref, fault);
}

static Ref existing_value(const Verifier *v, Ref user, Ref value) {
    const Function *fn = v->fn;
    for (u32 steps = 0;; steps++) {
        require(v, value - 1 < fn->insts.count - 1 && steps < fn->insts.count, user, "an operand is missing");
        const Inst *inst = ir_inst(fn, value);
        if (LIKELY(inst->op != OP_FORWARD)) return value;
        require(v, inst->args[0] >= fn->insts.count || ir_type(fn, inst->args[0]) == inst->type, user,
                "an operand was replaced by a value of another type");
        value = inst->args[0];
    }
}

static OUT_OF_LINE void check_any_operand(Verifier *v, Ref user, Ref operand, Block block, bool is_at_end) {
    Ref value = existing_value(v, user, operand);
    const Inst *inst = ir_inst(v->fn, value);
    if (op_has(inst->op, IS_FLOATING)) {
        if (inst->op == OP_SYMBOL) check_types(v, value);
        v->home[value] = ENTRY_BLOCK;
        return;
    }
    require(v, inst->block && inst->op, user, "an operand has been removed, or stands in no block");
    require(v, inst->type != TYPE_VOID, user, "an operand is an instruction with no result");
    if (inst->block == block ? is_at_end || v->home[value] : inst->block == ENTRY_BLOCK) return;
    vec_push(v->scratch, &v->far_uses, (FarUse){user, value, inst->block == block ? 0 : block});
}

static inline void check_operand(Verifier *v, Ref user, Ref operand, Block block, bool is_at_end) {
    Block home = operand < v->fn->insts.count ? v->home[operand] : 0;
    if (home != block && home != ENTRY_BLOCK) check_any_operand(v, user, operand, block, is_at_end);
}

static void check_far_uses(const Verifier *v) {
    if (!v->far_uses.count) return;
    Dominators tree = dominators_find(v->fn, v->scratch);
    vec_each (use, &v->far_uses) {
        /* A block of 0 marks a use that comes before the definition in the same block. */
        Block defining = ir_inst(v->fn, use->value)->block;
        if (!is_reachable(&tree, use->block ? use->block : defining)) continue;
        require(v, use->block, use->user, "a value is used before its definition");
        require(v, dominates(&tree, defining, use->block), use->user,
                "an operand's definition does not dominate this use: some path gets here without it");
    }
}

static void check_switch(const Verifier *v, Ref ref, u32 successors) {
    const Function *fn = v->fn;
    Cases cases = ir_cases(fn, ir_inst(fn, ref));
    u32 bits = ir_bits(fn, ir_arg(fn, ref, 0));
    bool is_sorted = true;
    for (u32 i = 0; i < cases.count; i++) {
        require(v, cases.items[i].succ < successors, ref, "a case of the switch has no edge");
        require(v, fits_unsigned(cases.items[i].value, bits), ref, "a case of the switch is wider than its operand");
        is_sorted &= !i || cases.items[i - 1].value < cases.items[i].value;
    }
    if (is_sorted) return;
    SortItem *values = arena_array(v->scratch, SortItem, cases.count);
    for (u32 i = 0; i < cases.count; i++) values[i] = (SortItem){cases.items[i].value, i};
    sort_items(v->scratch, values, cases.count);
    for (u32 i = 1; i < cases.count; i++)
        require(v, values[i - 1].key != values[i].key, ref, "the switch has two cases for one value");
}

static void check_terminator(const Verifier *v, const BlockInfo *block) {
    Ref ref = block->last;
    Op op = ir_op(v->fn, ref);
    u32 count = block->succs.count;
    require(v, op_has(op, IS_TERMINATOR), ref, "a block has no terminator");
    bool fits = op == OP_SWITCH ? count >= 1 : count == (op == OP_BRANCH || op == OP_INVOKE ? 2U : op == OP_JUMP);
    require(v, fits, ref, "a terminator has the wrong number of successors");
    if (op == OP_SWITCH) check_switch(v, ref, count);
    if (op == OP_BRANCH) require(v, ir_inst(v->fn, ref)->likelihood < CERTAIN, ref, "a likelihood is out of range");
}

static inline void check_edges(const Verifier *v, Block block, bool outgoing) {
    const Function *fn = v->fn;
    const BlockInfo *info = ir_block(fn, block);
    const Edges *edges = outgoing ? &info->succs : &info->preds;
    for (u32 i = 0; i < edges->count; i++) {
        Edge edge = edges->items[i];
        require(v, edge.block - 1 < fn->blocks.count - 1, info->last, "an edge leads to no block");
        const BlockInfo *other = ir_block(fn, edge.block);
        const Edges *opposite = outgoing ? &other->preds : &other->succs;
        require(v, other->first, info->last, "an edge joins a block that is empty or has been removed");
        require(v,
                edge.index < opposite->count && opposite->items[edge.index].block == block &&
                    opposite->items[edge.index].index == i,
                info->last, "the two ends of an edge disagree");
        require(v, !outgoing || edge.block != ENTRY_BLOCK, info->last, "a branch cannot lead to the entry block");
    }
}

/* Two thirds of a front end's instructions are jumps, and loads and stores of the fixed types. */
static inline bool has_plain_types(const Function *fn, const Inst *inst) {
    if (inst->op == OP_JUMP) return inst->type == TYPE_VOID;
    bool stores = inst->op == OP_STORE && inst->type == TYPE_VOID;
    if (inst->op != OP_LOAD && !stores) return false;
    Type type = stores ? ir_type(fn, inst->args[1]) : inst->type;
    return type > TYPE_VOID && type < FIXED_TYPE_COUNT && ir_type(fn, inst->args[0]) == TYPE_PTR &&
           inst->align_log2 <= MAX_ALIGN_LOG2 && inst->alias_tag < fn->module->alias_tags.count;
}

static void check_tail_call(const Verifier *v, Ref call) {
    const Function *fn = v->fn;
    Ref next = ir_inst(fn, call)->next;
    bool returns = next && next < fn->insts.count && ir_op(fn, next) == OP_RETURN;
    Refs results = returns ? ir_operands(fn, ir_inst(fn, next)) : (Refs){0};
    require(v,
            returns &&
                (results.count ? existing_value(v, next, results.items[0]) == call : ir_type(fn, call) == TYPE_VOID),
            call, "this must be a tail call, but its result is not returned at once");
}

static void check_inst(Verifier *v, Ref ref, Block block) {
    const Function *fn = v->fn;
    const Inst *inst = ir_inst(fn, ref);
    require(v, inst->op >= OP_PHI && inst->op < OP_COUNT, ref, "a block holds a constant or a removed instruction");
    require(v, inst->type - 1 < fn->module->types.infos.count - 1, ref, "an instruction has no type");
    require(v, !inst->next || !op_has(inst->op, IS_TERMINATOR), ref, "a terminator is not the last of its block");
    Refs operands = ir_operands(fn, inst);
    if (inst->op == OP_PHI) {
        require(v, !inst->previous || ir_op(fn, inst->previous) == OP_PHI, ref,
                "a phi must come before the other instructions of its block");
        require(v, block != ENTRY_BLOCK, ref, "the entry block cannot have a phi");
        require(v, operands.count == ir_block(fn, block)->preds.count, ref, "a phi needs one value per predecessor");
        for (u32 i = 0; i < operands.count; i++) check_operand(v, ref, operands.items[i], ir_pred(fn, block, i), true);
    } else if (inst->op == OP_INVOKE) {
        existing_value(v, ref, inst->args[0]);
    } else {
        for (u32 i = 0; i < operands.count; i++) check_operand(v, ref, operands.items[i], block, false);
    }
    v->has_exceptions |= op_is_for_exceptions(inst->op);
    if (!has_plain_types(fn, inst) && (inst->op != OP_RETURN || !v->is_legalized)) check_types(v, ref);
    if (UNLIKELY(inst->op >= OP_MASKED_LOAD && inst->op <= OP_SCATTER) && !v->is_legalized)
        require(v, ir_bits(fn, inst->args[op_has(inst->op, WRITES) ? 2 : 1]) == 1, ref, "a mask has lanes of i1");
    if (inst->op == OP_CALL) {
        if (inst->tail == TAIL_REQUIRED && !v->is_legalized) check_tail_call(v, ref);
        const char *fault = signature_fault(fn->module, ir_signature(fn->module, inst->signature));
        if (fault) fail_at(v, ref, fault);
    }
}

static void check_block(Verifier *v, Block block) {
    const Function *fn = v->fn;
    const BlockInfo *info = ir_block(fn, block);
    check_edges(v, block, false);
    check_edges(v, block, true);
    Ref previous = 0;
    for (Ref ref = info->first; ref; previous = ref, ref = ir_inst(fn, ref)->next) {
        require(v, ref < fn->insts.count && ir_inst(fn, ref)->block == block && ir_inst(fn, ref)->previous == previous,
                previous, "a block's list of instructions is broken");
        check_inst(v, ref, block);
        if (ir_type(fn, ref) != TYPE_VOID) v->home[ref] = block;
        v->linked++;
    }
    require(v, info->last == previous, previous, "a block's list of instructions is broken");
    check_terminator(v, info);
}

/* Through all levels, where an empty aggregate counts as one. It stops once it has passed `most`. */
static u64 count_members(const Types *types, Type type, u64 most) {
    const TypeInfo *info = type_info(types, type);
    if (!type_is_aggregate(info) || !info->count) return 1;
    if (info->kind == KIND_ARRAY)
        return info->count > most ? most + 1 : info->count * count_members(types, info->element, most / info->count);
    u64 count = 0;
    for (u64 i = 0; i < info->count && count <= most; i++)
        count += count_members(types, info->fields[i].type, most - count);
    return count;
}

static OUT_OF_LINE void check_value_size(Verifier *v, const Inst *inst) {
    const Module *module = v->fn->module;
    if (inst->op <= OP_FORWARD || inst->type == v->last_counted) return;
    v->last_counted = inst->type;
    if (count_members(&module->types, inst->type, MAX_VALUE_MEMBERS) > MAX_VALUE_MEMBERS)
        ir_fail(module, STATUS_UNSUPPORTED, inst->loc ? inst->loc : ir_own_symbol(v->fn)->loc,
                "%s is too large for a value: it has more than 65536 members; keep it in memory, and use memcpy",
                type_name(&module->types, inst->type, v->scratch));
}

static void check_floating_values(Verifier *v) {
    const Function *fn = v->fn;
    const Signature *signature = ir_signature(fn->module, fn->signature);
    for (u32 i = 0; i < signature->count; i++) {
        const Inst *param = ir_inst(fn, ir_param(i));
        require(v, param->op <= OP_FORWARD || (param->op == OP_PARAM && param->type == signature->params[i].type), 0,
                "a parameter differs from the signature");
    }
    u32 placed = 0, slots = 0;
    vec_each (inst, &fn->insts) {
        placed += inst->block != 0;
        slots += inst->op == OP_SLOT;
        if (UNLIKELY(inst->type >= FIXED_TYPE_COUNT)) check_value_size(v, inst);
    }
    require(v, placed == v->linked, 0, "an instruction names a block that does not list it");
    vec_each (slot, &fn->slots) slots -= ir_op(fn, *slot) == OP_SLOT;
    require(v, !slots, 0, "the list of stack slots is incomplete");
}

void verify_function(const Function *fn, bool is_legalized, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Verifier v = {fn, is_legalized, scratch, .home = arena_zeroed(scratch, Block, fn->insts.count)};
    require(&v, ir_block(fn, ENTRY_BLOCK)->first, 0, "the entry block is empty");
    ir_each_block (block, fn) check_block(&v, block);
    check_floating_values(&v);
    check_far_uses(&v);
    if (v.has_exceptions && !is_legalized) verify_exceptions(fn, scratch);
    arena_release(scratch, mark);
}

static bool exists(const Module *module, SymbolId id) {
    return id && id < module->symbols.count && ir_symbol(module, id)->kind != SYMBOL_REMOVED;
}

static const char *initializer_fault(const Module *module, const Initializer *data, u64 size) {
    if (data->length > size) return "its initializer is larger than its type";
    u64 end = 0;
    vec_each (address, &data->addresses) {
        if (address->offset < end || address->offset > size || address->size > size - address->offset)
            return "an address in its initializer overlaps another, or lies outside";
        if (!exists(module, address->target) || (address->minus && !exists(module, address->minus)))
            return "its initializer names a symbol that does not exist";
        if (ir_symbol(module, address->target)->tls || (address->minus && ir_symbol(module, address->minus)->tls))
            return "its initializer holds the address of a thread-local, which is no constant";
        end = address->offset + address->size;
    }
    return NULL;
}

static const char *variable_fault(const Module *module, const Symbol *symbol) {
    const TypeInfo *info = type_info(&module->types, symbol->type);
    if (info->scalable) return "a global variable cannot have a scalable type";
    if (!symbol->defined) return NULL;
    if (!info->sized) return "a global variable needs a type with a size";
    if (symbol->linkage == LINKAGE_COMMON) {
        bool is_zero = !symbol->initializer.addresses.count;
        for (u64 i = 0; i < symbol->initializer.length; i++) is_zero &= !symbol->initializer.bytes[i];
        if (!is_zero || symbol->constant) return "a common variable must start as zero, and cannot be constant";
    }
    return initializer_fault(module, &symbol->initializer, (u64)info->size.fixed);
}

static const char *alias_fault(const Module *module, const Symbol *alias) {
    const Symbol *target = alias;
    for (u32 steps = 0; target->kind == SYMBOL_ALIAS; steps++) {
        if (steps == MAX_ALIAS_CHAIN) return "the alias leads back to itself, or through more than 64 others";
        if (!exists(module, target->aliasee)) return "the alias names a symbol that does not exist";
        target = ir_symbol(module, target->aliasee);
    }
    if (!target->defined || target->linkage == LINKAGE_AVAILABLE_EXTERNALLY) return "an alias must name a definition";
    return !alias->tls == !target->tls ? NULL : "an alias is thread-local exactly when what it names is";
}

static const char *function_fault(const Module *module, const Symbol *symbol) {
    if (!symbol->signature || symbol->signature >= module->signatures.count) return "a function needs a signature";
    if (symbol->align_log2 > MAX_CODE_ALIGN_LOG2) return "a function's alignment is at most 2^30";
    if (symbol->tls) return "a function cannot be thread-local";
    if (symbol->personality && (!exists(module, symbol->personality) || ir_symbol(module, symbol->personality)->tls))
        return "its personality must be a function";
    if (symbol->linkage == LINKAGE_COMMON) return "a function cannot have common linkage";
    if (symbol->defined != (symbol->body != NULL)) return "a function is defined exactly when it has a body";
    return signature_fault(module, ir_signature(module, symbol->signature));
}

static const char *symbol_fault(const Module *module, const Symbol *symbol) {
    if (!symbol->name.length || strlen(symbol->name.data) != symbol->name.length)
        return "a name cannot be empty or hold a zero byte";
    if (symbol->align_log2 > MAX_ALIGN_LOG2) return "an alignment is at most 2^32";
    if (symbol->kind == SYMBOL_ALIAS) return alias_fault(module, symbol);
    if (!symbol->defined && symbol->linkage != LINKAGE_EXTERNAL && symbol->linkage != LINKAGE_WEAK)
        return "it has no definition, so its linkage must be external or weak";
    return symbol->kind == SYMBOL_FUNCTION ? function_fault(module, symbol) : variable_fault(module, symbol);
}

void verify_symbol(const Module *module, SymbolId id) {
    const Symbol *symbol = ir_symbol(module, id);
    const char *fault = symbol->kind == SYMBOL_REMOVED ? NULL : symbol_fault(module, symbol);
    if (fault) ir_fail(module, STATUS_INVALID, symbol->loc, "@%s: %s", symbol->name.data, fault);
}

static void check_structor(const Module *module, Structor structor) {
    bool is_there = exists(module, structor.function);
    if (is_there && ir_symbol(module, structor.function)->kind != SYMBOL_VARIABLE) return;
    ir_fail(module, STATUS_INVALID, is_there ? ir_symbol(module, structor.function)->loc : 0,
            "a constructor or a destructor must be a function");
}

void verify_module(const Module *module, Arena *scratch) {
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(module, id);
        verify_symbol(module, id);
        if (symbol->kind == SYMBOL_FUNCTION && symbol->body) verify_function(symbol->body, false, scratch);
    }
    vec_each (structor, &module->constructors) check_structor(module, *structor);
    vec_each (structor, &module->destructors) check_structor(module, *structor);
}
