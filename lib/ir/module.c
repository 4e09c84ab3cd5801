#include "ir/module.h"

void ir_module_init(Module *module, Env *env, Str name, Layout layout) {
    *module = (Module){.env = env, .arena = arena_make(env)};
    Arena *arena = &module->arena;
    module->name = arena_copy_str(arena, name);
    types_init(&module->types, arena, layout);
    vec_extend_to(arena, &module->signatures, 1);
    vec_extend_to(arena, &module->symbols, 1);
    vec_extend_to(arena, &module->cpus, 1);
    vec_extend_to(arena, &module->alias_types, 1);
    vec_extend_to(arena, &module->alias_tags, 1);
}

_Static_assert(sizeof(Param) == 12, "a Param has no padding, so it can be hashed and compared as bytes");

static bool signatures_equal(const Signature *a, const Signature *b) {
    return a->count == b->count && a->fixed == b->fixed && a->variadic == b->variadic &&
           a->convention == b->convention && a->has_c_types == b->has_c_types &&
           memcmp(&a->result, &b->result, sizeof(Param)) == 0 &&
           (!a->count || memcmp(a->params, b->params, a->count * sizeof(Param)) == 0);
}

SignatureId ir_intern_signature(Module *module, Signature signature) {
    if (!signature.variadic) signature.fixed = signature.count;
    size_t size = signature.count * sizeof(Param);
    u32 hash = (u32)hash_mix(hash_bytes(signature.params, size), map_pair(signature.result.type, signature.fixed));
    index_each_match (known, &module->signature_index, hash)
        if (signatures_equal(ir_signature(module, known), &signature)) return known;
    ENSURE_NOT_BORROWING(module->env);
    signature.params = arena_copy(&module->arena, signature.params, size);
    SignatureId id = module->signatures.count;
    vec_push(&module->arena, &module->signatures, signature);
    index_add(&module->arena, &module->signature_index, hash, id);
    return id;
}

SymbolId ir_find_symbol(const Module *module, Str name) {
    u32 hash = hash_str(name);
    index_each_match (id, &module->symbol_index, hash) {
        const Symbol *symbol = ir_symbol(module, id);
        if (symbol->kind != SYMBOL_REMOVED && str_equal(symbol->name, name)) return id;
    }
    return 0;
}

SymbolId ir_add_symbol(Module *module, Str name, SymbolKind kind) {
    ENSURE_NOT_BORROWING(module->env);
    Symbol *symbol = arena_new(&module->arena, Symbol);
    symbol->name = arena_copy_str(&module->arena, name);
    symbol->kind = kind;
    SymbolId id = module->symbols.count;
    vec_push(&module->arena, &module->symbols, symbol);
    index_add(&module->arena, &module->symbol_index, hash_str(name), id);
    return id;
}

SymbolId ir_runtime_function(Module *module, Str name, SignatureId signature) {
    SymbolId id = ir_find_symbol(module, name);
    if (id) return id;
    id = ir_add_symbol(module, name, SYMBOL_FUNCTION);
    ir_symbol(module, id)->signature = signature;
    ir_symbol(module, id)->flags = FN_NO_UNWIND | FN_WILL_RETURN;
    return id;
}

u32 ir_intern_cpu(Module *module, CpuName name) {
    enum { RECENT_CPUS = 16 }; /* an older one is simply listed again */
    if (!name.cpu.length && !name.features.length) return 0;
    for (u32 id = module->cpus.count - 1; id && module->cpus.count - id <= RECENT_CPUS; id--) {
        const CpuName *known = &module->cpus.items[id];
        if (str_equal(known->cpu, name.cpu) && str_equal(known->features, name.features)) return id;
    }
    name.cpu = arena_copy_str(&module->arena, name.cpu);
    name.features = arena_copy_str(&module->arena, name.features);
    vec_push(&module->arena, &module->cpus, name);
    return module->cpus.count - 1;
}
