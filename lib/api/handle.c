#include "api/handle.h"

#include <inttypes.h>

enum { MAX_ALIGN_LOG2 = 32 };

void handle_refuse(const void *owner, const void *handle, HandleKind kind, const char *what) {
    static const char *const kinds[] = {
        [HANDLE_TYPE] = "type",   [HANDLE_SIGNATURE] = "signature", [HANDLE_SYMBOL] = "symbol",
        [HANDLE_TBAA] = "tbaa",   [HANDLE_MODULE] = "module",       [HANDLE_BUILDER] = "builder",
        [HANDLE_BLOCK] = "block", [HANDLE_VALUE] = "value",         [HANDLE_VARIABLE] = "variable",
    };
    const Handle *own = owner, *given = handle;
    if (!given) api_refuse(owner, "%s is null", what);
    if (given->kind != kind) api_refuse(owner, "%s is not a cg_%s", what, kinds[kind]);
    if (given->module != own->module) api_refuse(owner, "%s belongs to another module", what);
    if (given->builder->generation != own->module->generation)
        api_refuse(owner, "%s is from before the module was optimized", what);
    api_refuse(owner, "%s belongs to another function, '%s'", what,
               ir_symbol(&own->module->ir, given->builder->handle.id)->name.data);
}

void *handle_for(const void *owner, HandleKind kind, u32 id) {
    if (!id) return NULL;
    cg_module *module = module_of(owner);
    cg_builder *builder = kind > HANDLE_BUILDER ? ((const Handle *)owner)->builder : NULL;
    Handles *table = !builder ? &module->handles[kind] : kind == HANDLE_BLOCK ? &builder->blocks : &builder->values;
    vec_extend_to(&module->ir.arena, table, (size_t)id + 1);
    if (!table->items[id])
        table->items[id] = arena_copy(&module->ir.arena, &(Handle){kind, id, module, builder}, sizeof(Handle));
    return table->items[id];
}

void require_array(const void *owner, const void *array, size_t count, const char *what) {
    REQUIRE(owner, array || !count, "the array of %s is null", what);
}

SymbolId symbol_in(const void *owner, const cg_symbol *symbol, SymbolKind kind, const char *what) {
    static const char *const kinds[] = {
        [SYMBOL_FUNCTION] = "a function", [SYMBOL_VARIABLE] = "a global", [SYMBOL_ALIAS] = "an alias"};
    SymbolId id = handle_id(owner, symbol, HANDLE_SYMBOL, what);
    const Symbol *found = ir_symbol(ir_of(owner), id);
    REQUIRE(owner, found->kind != SYMBOL_REMOVED, "%s was unused, and the optimizer has removed it", what);
    REQUIRE(owner, !kind || found->kind == kind, "'%s' is %s, not %s", found->name.data, kinds[found->kind],
            kinds[kind]);
    return id;
}

u8 alignment_in(const void *owner, u64 alignment) {
    REQUIRE(owner, is_power_of_two(alignment) && log2_floor(alignment) <= MAX_ALIGN_LOG2,
            "the alignment is %" PRIu64 ", not a power of two up to 2^32", alignment);
    return (u8)log2_floor(alignment);
}

u32 enum_in(const void *owner, const Mapping *mapping, u32 outer) {
    REQUIRE(owner, outer < mapping->count, "%d is not a %s", (int)outer, mapping->name);
    return mapping->inner[outer];
}

u32 enum_out(const Mapping *mapping, u32 inner) {
    for (u32 outer = 0; outer < mapping->count; outer++)
        if (mapping->inner[outer] == inner) return outer;
    return 0;
}

u32 bits_in(const void *owner, const Mapping *mapping, u32 outer) {
    u32 inner = 0;
    for (; outer; outer &= outer - 1) {
        u32 position = trailing_zeros(outer);
        REQUIRE(owner, position < mapping->count && mapping->inner[position], "0x%x is not a %s", outer & -outer,
                mapping->name);
        inner |= mapping->inner[position];
    }
    return inner;
}

u32 bits_out(const Mapping *mapping, u32 inner) {
    u32 outer = 0;
    for (u32 position = 0; position < mapping->count; position++)
        if (inner & mapping->inner[position]) outer |= 1U << position;
    return outer;
}
