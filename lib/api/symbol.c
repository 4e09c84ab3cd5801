/* Making symbols, and the properties of all but initializers and bodies. */
#include "api/c_signature.h"
#include "ir/source.h"

static const Mapping linkages =
    MAPPING("cg_linkage", LINKAGE_EXTERNAL, LINKAGE_INTERNAL, LINKAGE_PRIVATE, LINKAGE_WEAK, LINKAGE_WEAK_ODR,
            LINKAGE_LINKONCE, LINKAGE_LINKONCE_ODR, LINKAGE_COMMON, LINKAGE_AVAILABLE_EXTERNALLY);
static const Mapping visibilities =
    MAPPING("cg_visibility", VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED);
static const Mapping tls_models =
    MAPPING("cg_tls_model", NOT_TLS, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC);
static const Mapping symbol_kinds =
    MAPPING("cg_symbol_kind", SYMBOL_REMOVED, SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_ALIAS);
const Mapping function_attributes = MAPPING(
    "cg_function_attribute", FN_NO_READ, FN_NO_WRITE, FN_ARGUMENT_MEMORY, FN_NO_UNWIND, FN_WILL_RETURN, FN_NO_RETURN,
    FN_RETURNS_TWICE, FN_CONVERGENT, FN_COLD, FN_NO_INLINE, FN_ALWAYS_INLINE, FN_NO_BUILTIN, [16] = FN_INLINE_HINT,
    FN_NO_OPTIMIZE, FN_SMALL, FN_FRAME_POINTER, FN_NO_RED_ZONE, FN_MUST_PROGRESS, FN_NULL_IS_VALID, FN_KERNEL);

SymbolDraft *api_draft(cg_module *module, SymbolId id) {
    vec_extend_to(&module->ir.arena, &module->drafts, module->ir.symbols.count);
    return &module->drafts.items[id];
}

SymbolDraft *api_edit(cg_module *module, SymbolId id) {
    SymbolDraft *draft = api_draft(module, id);
    module->stage = STAGE_EDITED;
    draft->is_open = true;
    return draft;
}

void api_finish_draft(cg_module *module, SymbolId id) {
    SymbolDraft *draft = api_draft(module, id);
    if (!draft->is_open) return;
    if (ir_symbol(&module->ir, id)->kind == SYMBOL_VARIABLE) {
        api_finish_initializer(module, id);
    } else {
        draft_finish(&draft->builder->draft);
        if (draft->builder->last_c_call) api_finish_c_invokes(draft->builder->at.fn);
    }
    draft->is_open = false;
}

static const char *intern_file(cg_module *module, Str file) {
    u32 hash = hash_str(file);
    index_each_match (known, &module->file_index, hash)
        if (str_equal(module->files.items[known - 1], file)) return module->files.items[known - 1].data;
    vec_push(&module->ir.arena, &module->files, arena_copy_str(&module->ir.arena, file));
    index_add(&module->ir.arena, &module->file_index, hash, module->files.count);
    return vec_last(&module->files).data;
}

Loc api_location(cg_module *module, const char *file, u32 line, u32 column) {
    if (!line) return 0;
    bool is_own = !file || str_equal(str_from(file), module->ir.name);
    if (is_own && !module->ir.source.is_named_by_text) return ir_text_loc(&module->ir, line, column);
    file = is_own ? module->ir.name.data : intern_file(module, str_from(file));
    return ir_add_position(&module->ir, (SourcePosition){.place = {file, line, column}});
}

const char *api_split_location(const cg_module *module, Loc loc, u32 *line, u32 *column) {
    Place place = ir_source_place(&module->ir, loc);
    GIVE(line, place.line);
    GIVE(column, place.column);
    return place.file;
}

static SymbolId add_symbol(cg_module *module, const char *name, SymbolKind kind) {
    REQUIRE(module, name && *name, "the name is null or empty");
    REQUIRE(module, !ir_find_symbol(&module->ir, str_from(name)), "the module already has a symbol named '%s'", name);
    REQUIRE(module, !str_starts_with(str_from(name), STR("llvm.")) || is_nvvm_name(str_from(name)),
            "names that start with 'llvm.' are reserved; op.h has the intrinsics");
    api_target(module);
    module->stage = STAGE_EDITED;
    return ir_add_symbol(&module->ir, str_from(name), kind);
}

cg_symbol *cg_function_new(cg_module *module, const char *name, cg_signature *signature) {
    ENTER(module, NULL);
    SignatureId shape = signature_in(module, signature);
    REQUIRE(module, ir_signature(&module->ir, shape)->fixed == ir_signature(&module->ir, shape)->count,
            "only a call's signature may list variadic arguments");
    SymbolId id = add_symbol(module, name, SYMBOL_FUNCTION);
    if (has_c_types(module, shape)) {
        CLowering lowering = api_lower(module, &module->scratch, shape);
        *api_draft(module, id) = (SymbolDraft){.c_signature = shape, .passes_in_memory = lowering.uses_memory};
        shape = lowering.lowered;
    }
    ir_symbol(&module->ir, id)->signature = shape;
    return symbol_handle(module, id);
}

cg_symbol *cg_global_new(cg_module *module, const char *name, cg_type *type) {
    ENTER(module, NULL);
    Type held = type_in(module, type, "the type");
    const TypeInfo *info = type_info(types_of(module), held);
    REQUIRE(module, info->sized && !info->scalable, "a global cannot be of type %s, which has no fixed size",
            name_of_type(module, held));
    SymbolId id = add_symbol(module, name, SYMBOL_VARIABLE);
    ir_symbol(&module->ir, id)->type = held;
    ir_symbol(&module->ir, id)->align_log2 = (u8)log2_floor(info->align);
    return symbol_handle(module, id);
}

cg_symbol *cg_alias_new(cg_module *module, const char *name) {
    ENTER(module, NULL);
    return symbol_handle(module, add_symbol(module, name, SYMBOL_ALIAS));
}

cg_symbol *cg_module_find_symbol(cg_module *module, const char *name) {
    ENTER(module, NULL);
    REQUIRE(module, name, "the name is null");
    return symbol_handle(module, ir_find_symbol(&module->ir, str_from(name)));
}

cg_symbol *cg_module_next_symbol(cg_module *module, cg_symbol *previous) {
    ENTER(module, NULL);
    SymbolId after = previous ? handle_id(module, previous, HANDLE_SYMBOL, "the previous symbol") : 0;
    for (SymbolId id = after + 1; id < module->ir.symbols.count; id++)
        if (ir_symbol(&module->ir, id)->kind != SYMBOL_REMOVED) return symbol_handle(module, id);
    return NULL;
}

static const Symbol *to_read(const cg_symbol *symbol, SymbolKind kind) {
    return ir_symbol(ir_of(symbol), symbol_in(symbol, symbol, kind, "the symbol"));
}

static Symbol *to_change(const cg_symbol *symbol, SymbolKind kind) {
    module_of(symbol)->stage = STAGE_EDITED;
    return ir_symbol(ir_of(symbol), symbol_in(symbol, symbol, kind, "the symbol"));
}

static Str keep_text(const void *owner, const char *text) {
    return text && *text ? arena_copy_str(&ir_of(owner)->arena, str_from(text)) : (Str){0};
}

static const char *text_out(Str text) { return text.length ? text.data : ""; }

cg_status cg_alias_define(cg_symbol *alias, cg_symbol *target, int64_t offset) {
    ENTER_STATUS(alias);
    Symbol *symbol = to_change(alias, SYMBOL_ALIAS);
    symbol->aliasee = symbol_in(alias, target, ANY_SYMBOL, "the target");
    REQUIRE(alias, to_read(target, ANY_SYMBOL)->kind != SYMBOL_ALIAS, "the target is itself an alias");
    symbol->aliasee_offset = offset;
    symbol->defined = true;
    return CG_OK;
}

cg_status cg_symbol_set_linkage(cg_symbol *symbol, cg_linkage linkage) {
    ENTER_STATUS(symbol);
    u32 inner = enum_in(symbol, &linkages, linkage);
    to_change(symbol, ANY_SYMBOL)->linkage = (u8)inner;
    return CG_OK;
}

cg_status cg_symbol_set_visibility(cg_symbol *symbol, cg_visibility visibility) {
    ENTER_STATUS(symbol);
    u32 inner = enum_in(symbol, &visibilities, visibility);
    to_change(symbol, ANY_SYMBOL)->visibility = (u8)inner;
    return CG_OK;
}

cg_status cg_symbol_set_flags(cg_symbol *symbol, uint32_t flags) {
    const u32 known = CG_SYMBOL_CONSTANT | CG_SYMBOL_DSO_LOCAL | CG_SYMBOL_UNNAMED_ADDRESS | CG_SYMBOL_RETAINED;
    ENTER_STATUS(symbol);
    REQUIRE(symbol, !(flags & ~known), "0x%x is not a cg_symbol_flag", flags & ~known);
    Symbol *changed = to_change(symbol, flags & CG_SYMBOL_CONSTANT ? SYMBOL_VARIABLE : ANY_SYMBOL);
    changed->constant = flags & CG_SYMBOL_CONSTANT;
    changed->dso_local = flags & CG_SYMBOL_DSO_LOCAL;
    changed->unnamed_address = flags & CG_SYMBOL_UNNAMED_ADDRESS;
    changed->retained = flags & CG_SYMBOL_RETAINED;
    return CG_OK;
}

cg_status cg_symbol_set_alignment(cg_symbol *symbol, uint64_t alignment) {
    ENTER_STATUS(symbol);
    u8 align_log2 = alignment_in(symbol, alignment);
    to_change(symbol, ANY_SYMBOL)->align_log2 = align_log2;
    return CG_OK;
}

cg_status cg_symbol_set_tls_model(cg_symbol *symbol, cg_tls_model model) {
    ENTER_STATUS(symbol);
    Symbol *changed = to_change(symbol, ANY_SYMBOL);
    changed->tls = (u8)enum_in(symbol, &tls_models, model);
    REQUIRE(symbol, !changed->tls || changed->kind != SYMBOL_FUNCTION, "a function cannot be thread-local");
    return CG_OK;
}

cg_status cg_symbol_set_address_space(cg_symbol *symbol, uint32_t address_space) {
    ENTER_STATUS(symbol);
    REQUIRE(symbol, fits_unsigned(address_space, 24), "the address space does not fit in 24 bits");
    to_change(symbol, ANY_SYMBOL)->address_space = address_space;
    return CG_OK;
}

cg_status cg_symbol_set_section(cg_symbol *symbol, const char *section) {
    ENTER_STATUS(symbol);
    to_change(symbol, ANY_SYMBOL)->section = keep_text(symbol, section);
    return CG_OK;
}

cg_status cg_symbol_set_comdat(cg_symbol *symbol, const char *comdat) {
    ENTER_STATUS(symbol);
    to_change(symbol, ANY_SYMBOL)->comdat = keep_text(symbol, comdat);
    return CG_OK;
}

cg_status cg_symbol_set_location(cg_symbol *symbol, const char *file, uint32_t line, uint32_t column) {
    ENTER_STATUS(symbol);
    to_change(symbol, ANY_SYMBOL)->loc = api_location(module_of(symbol), file, line, column);
    return CG_OK;
}

const char *cg_symbol_name(cg_symbol *symbol) {
    ENTER(symbol, NULL);
    return to_read(symbol, ANY_SYMBOL)->name.data;
}

cg_symbol_kind cg_symbol_kind_of(cg_symbol *symbol) {
    ENTER(symbol, CG_SYMBOL_KIND_NONE);
    return enum_out(&symbol_kinds, to_read(symbol, ANY_SYMBOL)->kind);
}

bool cg_symbol_is_defined(cg_symbol *symbol) {
    ENTER(symbol, false);
    return to_read(symbol, ANY_SYMBOL)->defined;
}

cg_linkage cg_symbol_linkage(cg_symbol *symbol) {
    ENTER(symbol, CG_LINKAGE_EXTERNAL);
    return enum_out(&linkages, to_read(symbol, ANY_SYMBOL)->linkage);
}

cg_visibility cg_symbol_visibility(cg_symbol *symbol) {
    ENTER(symbol, CG_VISIBILITY_DEFAULT);
    return enum_out(&visibilities, to_read(symbol, ANY_SYMBOL)->visibility);
}

uint32_t cg_symbol_flags(cg_symbol *symbol) {
    ENTER(symbol, 0);
    const Symbol *found = to_read(symbol, ANY_SYMBOL);
    return (found->constant ? CG_SYMBOL_CONSTANT : 0) | (found->dso_local ? CG_SYMBOL_DSO_LOCAL : 0) |
           (found->unnamed_address ? CG_SYMBOL_UNNAMED_ADDRESS : 0) | (found->retained ? CG_SYMBOL_RETAINED : 0);
}

uint64_t cg_symbol_alignment(cg_symbol *symbol) {
    ENTER(symbol, 0);
    return (u64)1 << to_read(symbol, ANY_SYMBOL)->align_log2;
}

cg_tls_model cg_symbol_tls_model(cg_symbol *symbol) {
    ENTER(symbol, CG_TLS_NONE);
    return enum_out(&tls_models, to_read(symbol, ANY_SYMBOL)->tls);
}

uint32_t cg_symbol_address_space(cg_symbol *symbol) {
    ENTER(symbol, 0);
    return to_read(symbol, ANY_SYMBOL)->address_space;
}

const char *cg_symbol_section(cg_symbol *symbol) {
    ENTER(symbol, NULL);
    return text_out(to_read(symbol, ANY_SYMBOL)->section);
}

const char *cg_symbol_comdat(cg_symbol *symbol) {
    ENTER(symbol, NULL);
    return text_out(to_read(symbol, ANY_SYMBOL)->comdat);
}

const char *cg_symbol_location(cg_symbol *symbol, uint32_t *line, uint32_t *column) {
    ENTER(symbol, NULL);
    return api_split_location(module_of(symbol), to_read(symbol, ANY_SYMBOL)->loc, line, column);
}

cg_symbol *cg_alias_target(cg_symbol *alias, int64_t *offset) {
    ENTER(alias, NULL);
    const Symbol *found = to_read(alias, SYMBOL_ALIAS);
    GIVE(offset, found->aliasee_offset);
    return symbol_handle(alias, found->aliasee);
}

cg_status cg_function_set_attributes(cg_symbol *function, uint32_t attributes) {
    ENTER_STATUS(function);
    u32 flags = bits_in(function, &function_attributes, attributes);
    Symbol *symbol = to_change(function, SYMBOL_FUNCTION);
    const SymbolDraft *draft =
        api_draft(module_of(function), symbol_in(function, function, ANY_SYMBOL, "the function"));
    symbol->flags = draft->passes_in_memory ? flags_with_memory_arguments(flags) : flags;
    return CG_OK;
}

cg_status cg_function_set_cpu(cg_symbol *function, const char *cpu, const char *features) {
    ENTER_STATUS(function);
    CpuName name = {str_from(cpu ? cpu : ""), str_from(features ? features : "")};
    to_change(function, SYMBOL_FUNCTION)->cpu = ir_intern_cpu(ir_of(function), name);
    return CG_OK;
}

cg_signature *cg_function_signature(cg_symbol *function) {
    ENTER(function, NULL);
    return handle_for(function, HANDLE_SIGNATURE, to_read(function, SYMBOL_FUNCTION)->signature);
}

uint32_t cg_function_attributes(cg_symbol *function) {
    ENTER(function, 0);
    return bits_out(&function_attributes, to_read(function, SYMBOL_FUNCTION)->flags);
}

const char *cg_function_cpu(cg_symbol *function) {
    ENTER(function, NULL);
    return text_out(ir_of(function)->cpus.items[to_read(function, SYMBOL_FUNCTION)->cpu].cpu);
}

const char *cg_function_features(cg_symbol *function) {
    ENTER(function, NULL);
    return text_out(ir_of(function)->cpus.items[to_read(function, SYMBOL_FUNCTION)->cpu].features);
}

static Structor structor_in(cg_module *module, const cg_symbol *function, u32 priority) {
    REQUIRE(module, priority <= DEFAULT_PRIORITY, "the priority is %u, which is more than 65535", priority);
    module->stage = STAGE_EDITED;
    return (Structor){symbol_in(module, function, SYMBOL_FUNCTION, "the function"), priority};
}

cg_status cg_module_add_constructor(cg_module *module, cg_symbol *function, uint32_t priority) {
    ENTER_STATUS(module);
    vec_push(&module->ir.arena, &module->ir.constructors, structor_in(module, function, priority));
    return CG_OK;
}

cg_status cg_module_add_destructor(cg_module *module, cg_symbol *function, uint32_t priority) {
    ENTER_STATUS(module);
    vec_push(&module->ir.arena, &module->ir.destructors, structor_in(module, function, priority));
    return CG_OK;
}

static cg_symbol *structor_out(cg_module *module, Structor structor, u32 *priority) {
    GIVE(priority, structor.priority);
    return symbol_handle(module, structor.function);
}

cg_symbol *cg_module_constructor(cg_module *module, uint32_t index, uint32_t *priority) {
    ENTER(module, NULL);
    if (index >= module->ir.constructors.count) return NULL;
    return structor_out(module, module->ir.constructors.items[index], priority);
}

cg_symbol *cg_module_destructor(cg_module *module, uint32_t index, uint32_t *priority) {
    ENTER(module, NULL);
    if (index >= module->ir.destructors.count) return NULL;
    return structor_out(module, module->ir.destructors.items[index], priority);
}
