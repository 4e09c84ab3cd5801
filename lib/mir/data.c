#include "mir/data.h"

enum { VERBATIM_MARK = 1 }; /* LLVM starts a name with this byte to say that it takes no platform's prefix */

static Binding binding_of(const Symbol *symbol) {
    switch ((Linkage)symbol->linkage) {
    case LINKAGE_EXTERNAL:
    case LINKAGE_COMMON:
    case LINKAGE_AVAILABLE_EXTERNALLY: return BINDING_GLOBAL;
    case LINKAGE_INTERNAL: return symbol->name.length ? BINDING_LOCAL : BINDING_LABEL;
    case LINKAGE_PRIVATE: return BINDING_LABEL;
    default: return BINDING_WEAK;
    }
}

static Exposure exposure_of(const Symbol *symbol) {
    if (symbol->visibility == VISIBILITY_DEFAULT || symbol_is_private(symbol)) return EXPOSURE_DEFAULT;
    return symbol->visibility == VISIBILITY_HIDDEN ? EXPOSURE_HIDDEN : EXPOSURE_PROTECTED;
}

/* The function or variable at the end of a chain of aliases. Adds their offsets to `*offset`. */
static SymbolId find_base(const Module *module, SymbolId alias, i64 *offset) {
    SymbolId id = alias;
    for (u32 steps = 0; ir_symbol(module, id)->kind == SYMBOL_ALIAS; steps++) {
        const Symbol *link = ir_symbol(module, id);
        if (steps == module->symbols.count || !link->aliasee)
            ir_fail(module, STATUS_INVALID, link->loc, "alias '%s' does not name a definition", link->name.data);
        *offset = (i64)((u64)*offset + (u64)link->aliasee_offset);
        id = link->aliasee;
    }
    return id;
}

static Content content_of(const Module *module, SymbolId id) {
    const Symbol *base = ir_symbol(module, find_base(module, id, &(i64){0}));
    if (base->kind == SYMBOL_FUNCTION) return CONTENT_CODE;
    return base->tls ? CONTENT_THREAD_LOCAL : CONTENT_DATA;
}

/* In the JIT nothing interposes, but a weak definition may yield to one that is far away. */
static bool is_near(const Image *image, const Symbol *symbol) {
    if (image->purpose != IMAGE_FOR_JIT) return symbol_is_near(symbol);
    return symbol_is_emitted(symbol) && binding_of(symbol) != BINDING_WEAK && symbol->linkage != LINKAGE_COMMON;
}

static ImageSymbolId add_symbol(SymbolMap *map, SymbolId id) {
    const Symbol *symbol = ir_symbol(map->module, id);
    Str name = symbol->name;
    if (name.length && name.data[0] == VERBATIM_MARK) name = (Str){name.data + 1, name.length - 1};
    Binding binding = binding_of(symbol);
    if (binding != BINDING_LABEL && (!name.length || memchr(name.data, 0, name.length)))
        ir_fail(map->module, STATUS_INVALID, symbol->loc, "a symbol's name is empty or holds a zero byte");

    ImageSymbolId added =
        binding == BINDING_LABEL ? image_label(map->image, name) : image_symbol_named(map->image, name);
    ImageSymbol *entry = image_symbol(map->image, added);
    /* Two symbols can have one name, with and without the mark. The definition decides. */
    if (entry->content == CONTENT_UNKNOWN || symbol_is_emitted(symbol)) {
        entry->binding = binding;
        entry->exposure = exposure_of(symbol);
        entry->content = content_of(map->module, id);
        entry->is_near = is_near(map->image, symbol);
    }
    vec_extend_to(map->image->arena, &map->ids, map->module->symbols.count);
    return map->ids.items[id] = added;
}

ImageSymbolId symbol_map_get(SymbolMap *map, SymbolId id) {
    return id < map->ids.count && map->ids.items[id] ? map->ids.items[id] : add_symbol(map, id);
}

ImageSymbolId symbol_map_routine(SymbolMap *map, Str name) {
    SymbolId id = ir_find_symbol(map->module, name);
    bool is_known = id && ir_symbol(map->module, id)->kind != SYMBOL_REMOVED;
    return is_known ? symbol_map_get(map, id) : image_symbol_named(map->image, name);
}

Section *symbol_map_code_section(SymbolMap *map, SymbolId function) {
    const Symbol *symbol = ir_symbol(map->module, function);
    return image_grouped_section(map->image, symbol->section, SECTION_CODE, symbol->comdat);
}

static bool is_in_standard_section(const Symbol *function) {
    return !function->section.length && !function->comdat.length;
}

bool symbol_map_is_near(const SymbolMap *map, SymbolId id) { return is_near(map->image, ir_symbol(map->module, id)); }

bool symbol_map_is_close(const SymbolMap *map, SymbolId caller, SymbolId callee) {
    const Symbol *symbol = ir_symbol(map->module, callee);
    return map->is_compact && symbol->body && is_near(map->image, symbol) && binding_of(symbol) != BINDING_WEAK &&
           is_in_standard_section(symbol) && is_in_standard_section(ir_symbol(map->module, caller));
}

TlsModel symbol_map_tls_model(const SymbolMap *map, SymbolId variable) {
    TlsModel model = ir_symbol(map->module, variable)->tls;
    return map->image->purpose != IMAGE_FOR_JIT && model > TLS_LOCAL_DYNAMIC ? model : TLS_GENERAL_DYNAMIC;
}

static bool is_all_zeros(const Initializer *initializer) {
    for (u64 i = 0; i < initializer->length; i++)
        if (initializer->bytes[i]) return false;
    return !initializer->addresses.count;
}

static SectionKind section_kind_of(const Symbol *variable, bool is_zero) {
    if (variable->tls) return is_zero ? SECTION_THREAD_ZERO : SECTION_THREAD_DATA;
    if (!variable->constant) return is_zero ? SECTION_ZERO : SECTION_DATA;
    vec_each (address, &variable->initializer.addresses)
        if (!address->minus) return SECTION_RELRO;
    return SECTION_READ_ONLY;
}

static void emit_address(SymbolMap *map, Section *section, u64 start, const DataAddress *address) {
    Image *image = map->image;
    bool has_relocation = address->size == sizeof(u64) || address->size == sizeof(u32);
    bool fits = address->minus ? is_power_of_two(address->size) && address->size <= sizeof(u64) : has_relocation;
    if (!address->target || !fits)
        env_fail(map->module->env, STATUS_UNSUPPORTED, NOWHERE, "no relocation can give this %u-byte value",
                 address->size);
    ImageSymbolId target = symbol_map_get(map, address->target);
    if (image_symbol(image, target)->content == CONTENT_THREAD_LOCAL)
        env_fail(map->module->env, STATUS_INVALID, NOWHERE, "the address of thread-local '%s' is not a constant",
                 ir_symbol(map->module, address->target)->name.data);
    u64 offset = start + address->offset;
    if (address->minus) {
        ImageSymbolId minus = symbol_map_get(map, address->minus);
        image_add_difference(image, section, (Difference){offset, target, minus, address->addend, address->size});
    } else {
        u32 type = address->size == sizeof(u64) ? image->machine->absolute64 : image->machine->absolute32;
        image_relocate(image, section, (Relocation){offset, type, target, address->addend});
    }
}

static void emit_variable(SymbolMap *map, SymbolId id) {
    Image *image = map->image;
    const Symbol *variable = ir_symbol(map->module, id);
    const Initializer *initializer = &variable->initializer;
    ImageSymbolId symbol = symbol_map_get(map, id);
    u64 size = (u64)type_info(&map->module->types, variable->type)->size.fixed;
    u64 alignment = (u64)1 << MAX(variable->align_log2, image->machine->variable_align_log2);
    bool is_placed = variable->section.length > 0, is_zero = is_all_zeros(initializer);
    ENSURE(map->module->env, initializer->length <= size, "an initializer fits its variable");
    if (!is_placed) size = MAX(size, 1); /* so that it has an address of its own */
    if (variable->linkage == LINKAGE_COMMON && is_zero && !variable->tls && !is_placed) {
        image_define_common(image, symbol, size, alignment);
        return;
    }

    SectionKind kind = section_kind_of(variable, is_zero);
    /* Inlined code may refer to a private member from outside, so that must outlive its comdat. */
    Str group = symbol_is_private(variable) && !is_placed ? (Str){0} : variable->comdat;
    Section *section = image_grouped_section(image, variable->section, kind, group);
    if ((section_is_zero(section) && !is_zero) || section_is_thread_local(section) != (variable->tls != NOT_TLS))
        env_fail(map->module->env, STATUS_INVALID, NOWHERE, "section '%.*s' cannot hold variable '%s'",
                 STR_ARG(section->name), variable->name.data);
    u64 start = section_reserve(image, section, size, alignment);
    image_define(image, symbol, section, start, size);
    if (!is_zero && initializer->length)
        memcpy(section->contents.bytes + start, initializer->bytes, initializer->length);
    vec_each (address, &initializer->addresses) emit_address(map, section, start, address);
}

static void emit_alias(SymbolMap *map, SymbolId id) {
    i64 offset = 0;
    SymbolId base = find_base(map->module, id, &offset);
    if (!symbol_is_emitted(ir_symbol(map->module, base)) || ir_symbol(map->module, base)->linkage == LINKAGE_COMMON)
        env_fail(map->module->env, STATUS_INVALID, NOWHERE, "alias '%s' does not name a definition",
                 ir_symbol(map->module, id)->name.data);
    ImageSymbolId alias = symbol_map_get(map, id);
    image_define_alias(map->image, alias, symbol_map_get(map, base), offset);
}

typedef struct Progress {
    SymbolMap *map;
    SymbolId id;
} Progress;

static void emit_definitions(void *data) {
    Progress *progress = data;
    const Module *module = progress->map->module;
    for (progress->id = 1; progress->id < module->symbols.count; progress->id++) {
        const Symbol *symbol = ir_symbol(module, progress->id);
        if (!symbol_is_emitted(symbol)) continue;
        if (symbol->kind == SYMBOL_VARIABLE) emit_variable(progress->map, progress->id);
        if (symbol->kind == SYMBOL_ALIAS) emit_alias(progress->map, progress->id);
    }
}

void data_emit(SymbolMap *map) {
    const Module *module = map->module;
    Progress progress = {map, 0};
    /* An image knows no places, so an error gets that of the symbol in hand. */
    if (!env_protect(module->env, emit_definitions, &progress)) {
        module->env->failure.place = ir_place(module, ir_symbol(module, progress.id)->loc);
        env_fail_again(module->env);
    }
    vec_each (entry, &module->constructors)
        image_add_initializer(map->image, SECTION_CONSTRUCTORS, entry->priority, symbol_map_get(map, entry->function));
    vec_each (entry, &module->destructors)
        image_add_initializer(map->image, SECTION_DESTRUCTORS, entry->priority, symbol_map_get(map, entry->function));
}
