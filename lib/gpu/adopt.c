/* Brings a module into the one form that the GPU targets take. Doing it twice changes nothing. Linear. */
#include "gpu/gpu.h"
#include "gpu/library.h"

typedef struct Mention {
    SymbolId by;
    u32 next;
} Mention;

typedef struct Adoption {
    Module *module;
    Arena *arena;
    u32 count;        /* of symbols, at the start */
    u32 *mentions_of; /* by SymbolId: a list of the functions that name it */
    Vec(Mention) mentions;
} Adoption;

static const char register_prefix[] = "__ptx_sreg_";

static const char *find_in_name(const Symbol *symbol, const char *part) {
    return symbol->kind == SYMBOL_VARIABLE ? strstr(symbol->name.data, part) : NULL;
}

bool gpu_names_register(const Symbol *symbol) { return find_in_name(symbol, register_prefix); }

static Space space_by_name(const Symbol *symbol) {
    if (find_in_name(symbol, "__ptx_shared")) return SPACE_SHARED;
    if (find_in_name(symbol, "__ptx_local")) return SPACE_LOCAL;
    return find_in_name(symbol, "__ptx_const") ? SPACE_CONSTANT : SPACE_GENERIC;
}

/* `__ptx_sreg_tid_x` is `tid.x`. */
static Ref read_register(Adoption *a, Builder *b, const Symbol *variable) {
    Buffer name = buffer_make(a->arena);
    buffer_text(&name, "llvm.nvvm.read.ptx.sreg.");
    size_t start = name.size;
    for (const char *at = find_in_name(variable, register_prefix) + strlen(register_prefix); *at; at++)
        buffer_byte(&name, *at == '_' ? '.' : (u8)*at);
    Str full = buffer_as_str(&name);
    for (GpuId id = 0; id < ID_COUNT; id++)
        if (strcmp(full.data + start, gpu_id_name(id)) == 0)
            return ir_insert(b, &(Inst){.op = OP_GPU_ID, .variant = (u8)id, .type = TYPE_I32});
    Type type = variable->type == TYPE_I64 ? TYPE_I64 : TYPE_I32;
    SignatureId signature = ir_intern_signature(a->module, (Signature){.result = {.type = type}});
    return ir_call(b, signature, ir_symbol_address(b->fn, ir_runtime_function(a->module, full, signature)), NULL);
}

static const Symbol *register_at(const Function *fn, Ref ref) {
    const Symbol *symbol = ir_op(fn, ref) == OP_SYMBOL ? ir_symbol(fn->module, ir_inst(fn, ref)->symbol) : NULL;
    return symbol && gpu_names_register(symbol) ? symbol : NULL;
}

static void adopt_register_use(Adoption *a, Function *fn, Ref ref) {
    Inst inst = *ir_inst(fn, ref);
    const Symbol *variable = NULL;
    ir_each_operand (operand, fn, &inst)
        if (register_at(fn, *operand)) variable = register_at(fn, *operand);
    if (!variable) return;
    if ((inst.op != OP_LOAD && inst.op != OP_ORDERED_LOAD) || ir_info(fn, inst.type)->kind != KIND_INT)
        ir_fail(a->module, STATUS_UNSUPPORTED, inst.loc,
                "@%s is a special register, so it can only be read as an integer", variable->name.data);
    Builder b = ir_builder_before(fn, ref);
    ir_replace(fn, ref, ir_resize(&b, OP_ZEXT, read_register(a, &b, variable), inst.type));
}

static void adopt_body(Adoption *a, Function *fn) {
    ir_resolve_forwards(fn);
    for (Ref ref = 1, count = fn->insts.count; ref < count; ref++) {
        Inst inst = *ir_inst(fn, ref);
        if (inst.block) adopt_register_use(a, fn, ref);
        if (inst.op == OP_CALL) gpu_replace_library_call(fn, ref);
    }
    /* A variable that has moved keeps its generic address. */
    for (Ref ref = 1, count = fn->insts.count; ref < count; ref++) {
        Inst inst = *ir_inst(fn, ref);
        if (inst.op != OP_SYMBOL || inst.type != TYPE_PTR || !ir_symbol(a->module, inst.symbol)->address_space)
            continue;
        Builder b = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
        ir_replace(fn, ref, ir_cast(&b, OP_SPACE_CAST, ir_symbol_address(fn, inst.symbol), TYPE_PTR));
    }
    ir_resolve_forwards(fn);
}

static void mention(Adoption *a, SymbolId symbol, SymbolId by) {
    if (symbol >= a->count) return;
    vec_push(a->arena, &a->mentions, (Mention){by, a->mentions_of[symbol]});
    a->mentions_of[symbol] = a->mentions.count - 1;
}

static void find_mentions(Adoption *a) {
    a->mentions_of = arena_zeroed(a->arena, u32, a->count);
    vec_extend_to(a->arena, &a->mentions, 1);
    for (SymbolId id = 1; id < a->count; id++) {
        const Symbol *symbol = ir_symbol(a->module, id);
        vec_each (address, &symbol->initializer.addresses) mention(a, address->target, id);
        if (symbol->kind == SYMBOL_ALIAS) mention(a, symbol->aliasee, id);
        if (!symbol->body) continue;
        vec_each (inst, &symbol->body->insts)
            if (inst->op == OP_SYMBOL) mention(a, inst->symbol, id);
    }
}

/* By SymbolId: those of which `is_seed` holds, and all that name one of them, directly or not. */
static bool *find_dependents(Adoption *a, bool (*is_seed)(const Symbol *symbol)) {
    bool *found = arena_zeroed(a->arena, bool, a->count);
    U32Vec pending = {0};
    for (SymbolId id = 1; id < a->count; id++)
        if ((found[id] = is_seed(ir_symbol(a->module, id)))) vec_push(a->arena, &pending, id);
    while (pending.count) {
        for (u32 at = a->mentions_of[vec_pop(&pending)]; at; at = a->mentions.items[at].next) {
            SymbolId user = a->mentions.items[at].by;
            if (!found[user]) vec_push(a->arena, &pending, user);
            found[user] = true;
        }
    }
    return found;
}

static void choose_kernels(Adoption *a) {
    for (SymbolId id = 1; id < a->count; id++)
        if (ir_symbol(a->module, id)->flags & FN_KERNEL) return;
    for (SymbolId id = 1; id < a->count; id++) {
        Symbol *symbol = ir_symbol(a->module, id);
        if (symbol->body && symbol->linkage == LINKAGE_EXTERNAL && !a->mentions_of[id] &&
            ir_signature(a->module, symbol->signature)->result.type == TYPE_VOID)
            symbol->flags |= FN_KERNEL;
    }
}

static bool is_local_variable(const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && symbol->address_space == SPACE_LOCAL;
}

static void require_direct_call(Adoption *a, const bool *uses_local, SymbolId id, Loc loc) {
    const Symbol *symbol = ir_symbol(a->module, id);
    if (id < a->count && uses_local[id] && symbol->body && !(symbol->flags & FN_KERNEL))
        ir_fail(a->module, STATUS_UNSUPPORTED, loc,
                "@%s uses a variable in local memory, so its address cannot be taken", symbol->name.data);
}

static void require_direct_calls(Adoption *a, const bool *uses_local, const Symbol *user) {
    const Function *fn = user->body;
    vec_each (address, &user->initializer.addresses) require_direct_call(a, uses_local, address->target, user->loc);
    for (Ref ref = 1; fn && ref < fn->insts.count; ref++) {
        Refs operands = ir_operands(fn, ir_inst(fn, ref));
        for (u32 i = ir_op(fn, ref) == OP_CALL; i < operands.count; i++)
            if (ir_op(fn, operands.items[i]) == OP_SYMBOL)
                require_direct_call(a, uses_local, ir_inst(fn, operands.items[i])->symbol, ir_inst(fn, ref)->loc);
    }
}

/* Local memory is a kernel's frame, so whatever uses such a variable must become part of the kernel. */
static void inline_users_of_locals(Adoption *a) {
    const bool *uses_local = find_dependents(a, is_local_variable);
    for (SymbolId id = 1; id < a->count; id++) {
        Symbol *symbol = ir_symbol(a->module, id);
        if (uses_local[id]) require_direct_calls(a, uses_local, symbol);
        if (!uses_local[id] || !symbol->body || symbol->flags & FN_KERNEL) continue;
        symbol->flags = (symbol->flags | FN_ALWAYS_INLINE) & ~(u32)(FN_NO_INLINE | FN_NO_OPTIMIZE);
        symbol->linkage = LINKAGE_AVAILABLE_EXTERNALLY;
    }
}

static bool can_see_into(const Module *module, SymbolId callee) {
    return callee && ir_symbol(module, callee)->body && symbol_is_definitive(ir_symbol(module, callee));
}

/* Atomics count too, since they are where another thread's writes can appear. */
static bool meets_other_threads(const Symbol *symbol) {
    const Function *fn = symbol->body;
    if (!fn) return false;
    for (Ref ref = 1; ref < fn->insts.count; ref++) {
        Op op = ir_op(fn, ref);
        if (op >= OP_ORDERED_LOAD && op <= OP_FENCE) return true;
        if (op == OP_CALL && can_see_into(fn->module, ir_callee(fn, ref))) continue;
        if (op == OP_CALL && !ir_callee(fn, ref)) return true;
        if (ir_traits(fn, ref) & IS_CONVERGENT) return true;
    }
    return false;
}

/* Clang calls everything convergent, and a front end may forget to. */
static void settle_convergence(Adoption *a) {
    const bool *meets = find_dependents(a, meets_other_threads);
    for (SymbolId id = 1; id < a->count; id++) {
        Symbol *symbol = ir_symbol(a->module, id);
        if (!symbol->body) continue;
        if (can_see_into(a->module, id)) symbol->flags &= ~(u32)FN_CONVERGENT;
        if (meets[id]) symbol->flags |= FN_CONVERGENT;
        for (Ref ref = 1; ref < symbol->body->insts.count; ref++) {
            Inst *inst = ir_inst(symbol->body, ref);
            if (inst->op != OP_CALL) continue;
            SymbolId callee = ir_callee(symbol->body, ref);
            if (can_see_into(a->module, callee)) inst->flags &= (u16)~FN_CONVERGENT;
            if (!callee) inst->flags |= FN_CONVERGENT;
        }
    }
}

void gpu_adopt_module(Job *job) {
    Adoption a = {job->module, &job->scratch, .count = job->module->symbols.count};
    for (SymbolId id = 1; id < a.count; id++) {
        Symbol *symbol = ir_symbol(a.module, id);
        if (!symbol->address_space) symbol->address_space = space_by_name(symbol);
        if (str_starts_with(symbol->name, STR("llvm.nvvm.bar"))) symbol->flags |= FN_CONVERGENT;
    }
    for (SymbolId id = 1; id < a.count; id++)
        if (ir_symbol(a.module, id)->body) adopt_body(&a, ir_symbol(a.module, id)->body);
    find_mentions(&a);
    choose_kernels(&a);
    inline_users_of_locals(&a);
    settle_convergence(&a);
    arena_clear(&job->scratch);
}
