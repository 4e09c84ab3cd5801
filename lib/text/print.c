/* Prints symbols, attributes and metadata. */
#include "text/printer.h"

typedef struct FlagName {
    u32 flag;
    const char *name;
} FlagName;

static void print_flag_names(Printer *p, u32 flags, const FlagName *names, size_t count) {
    for (size_t i = 0; i < count && flags; i++)
        if (flags & names[i].flag) print(p, " $s", names[i].name);
}

void print_convention(Printer *p, const Signature *signature, u32 function_flags) {
    bool is_riscv = str_starts_with(p->module->triple, STR("riscv"));
    const char *names[] = {"", " fastcc", " coldcc", is_riscv ? " riscv_vector_cc" : " aarch64_sve_vector_pcs"};
    buffer_text(p->out, function_flags & FN_KERNEL ? " ptx_kernel" : names[signature->convention]);
}

void print_param_attributes(Printer *p, Param param, bool is_result) {
    static const FlagName names[] = {
        {PARAM_ZEXT, "zeroext"},     {PARAM_SEXT, "signext"},       {PARAM_NOEXT, "noext"},
        {PARAM_NEST, "nest"},        {PARAM_NOALIAS, "noalias"},    {PARAM_NO_CAPTURE, "captures(none)"},
        {PARAM_NON_NULL, "nonnull"}, {PARAM_READ_ONLY, "readonly"}, {PARAM_STACK_ALIGN_16, "alignstack(16)"},
    };
    u32 flags = param.flags;
    if (type_info(&p->module->types, param.type)->kind != KIND_POINTER) flags &= PARAM_ABI_FLAGS;
    if (is_result) flags &= ~(u32)(PARAM_NO_CAPTURE | PARAM_READ_ONLY);
    print_flag_names(p, flags, names, COUNT_OF(names));
    if (flags & (PARAM_BYVAL | PARAM_SRET))
        print(p, " $s($t) align $i", flags & PARAM_BYVAL ? "byval" : "sret", param.pointee ? param.pointee : TYPE_I8,
              (i64)1 << param.align_log2);
}

void print_function_flags(Printer *p, u32 flags) {
    static const FlagName names[] = {
        {FN_NO_UNWIND, "nounwind"},         {FN_WILL_RETURN, "willreturn"},
        {FN_NO_RETURN, "noreturn"},         {FN_RETURNS_TWICE, "returns_twice"},
        {FN_CONVERGENT, "convergent"},      {FN_COLD, "cold"},
        {FN_NO_INLINE, "noinline"},         {FN_ALWAYS_INLINE, "alwaysinline"},
        {FN_NO_BUILTIN, "nobuiltin"},       {FN_INLINE_HINT, "inlinehint"},
        {FN_NO_OPTIMIZE, "optnone"},        {FN_SMALL, "optsize"},
        {FN_NO_RED_ZONE, "noredzone"},      {FN_FRAME_POINTER, "\"frame-pointer\"=\"all\""},
        {FN_MUST_PROGRESS, "mustprogress"}, {FN_NULL_IS_VALID, "null_pointer_is_valid"},
    };
    /* LLVM refuses the combinations that contradict each other. */
    if (flags & FN_NO_OPTIMIZE) flags = (flags | FN_NO_INLINE) & ~(u32)FN_SMALL;
    if (flags & FN_NO_INLINE) flags &= ~(u32)FN_ALWAYS_INLINE;
    print_flag_names(p, flags, names, COUNT_OF(names));
    if (!(flags & (FN_NO_READ | FN_NO_WRITE | FN_ARGUMENT_MEMORY))) return;
    bool reads = !(flags & FN_NO_READ), writes = !(flags & FN_NO_WRITE);
    print(p, " memory($s$s$s$s)", flags & FN_ARGUMENT_MEMORY ? "argmem: " : "", reads ? "read" : "",
          writes ? "write" : "", reads || writes ? "" : "none");
}

static void print_linkage(Printer *p, const Symbol *symbol) {
    static const char *const linkages[] = {"",
                                           " internal",
                                           " private",
                                           " weak",
                                           " weak_odr",
                                           " linkonce",
                                           " linkonce_odr",
                                           " common",
                                           " available_externally"};
    static const char *const visibilities[] = {"", " hidden", " protected"};
    static const char *const models[] = {"", " thread_local", " thread_local(localdynamic)",
                                         " thread_local(initialexec)", " thread_local(localexec)"};
    bool is_defined = symbol->defined || symbol->kind == SYMBOL_ALIAS;
    if (is_defined) {
        buffer_text(p->out, linkages[symbol->linkage]);
    } else if (symbol->linkage == LINKAGE_WEAK || symbol->kind == SYMBOL_VARIABLE) {
        buffer_text(p->out, symbol->linkage == LINKAGE_WEAK ? " extern_weak" : " external");
    }
    if (!symbol_is_private(symbol))
        print(p, "$s$s", symbol->dso_local ? " dso_local" : "", visibilities[symbol->visibility]);
    buffer_text(p->out, models[symbol->tls]);
    if (symbol->unnamed_address && symbol->kind != SYMBOL_FUNCTION) print(p, " unnamed_addr");
}

static bool has_comdat(const Symbol *symbol) {
    return symbol->comdat.length && symbol->defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY &&
           (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_VARIABLE);
}

static void print_placement(Printer *p, const Symbol *symbol, const char *separator) {
    if (symbol->section.length) print(p, "$ssection $q", separator, symbol->section);
    if (has_comdat(symbol)) {
        print(p, "$scomdat(", separator);
        print_name(p, '$', symbol->comdat);
        print(p, ")");
    }
    if (symbol->align_log2 || symbol->kind == SYMBOL_VARIABLE)
        print(p, "$salign $i", separator, (i64)1 << symbol->align_log2);
}

static void print_function(Printer *p, SymbolId id, const Function *body) {
    const Symbol *symbol = ir_symbol(p->module, id);
    const Signature *signature = ir_signature(p->module, body ? body->signature : symbol->signature);
    print(p, body ? "define" : "declare");
    print_linkage(p, symbol);
    print_convention(p, signature, symbol->flags);
    print_param_attributes(p, signature->result, true);
    print(p, " $t $@(", signature->result.type, id);
    for (u32 i = 0; i < signature->count; i++) {
        print(p, i ? ", $t" : "$t", signature->params[i].type);
        print_param_attributes(p, signature->params[i], false);
        if (body) print(p, " %v$u", ir_param(i));
    }
    print(p, !signature->variadic ? ")" : signature->count ? ", ...)" : "...)");
    if (symbol->unnamed_address) print(p, " unnamed_addr");
    print_function_flags(p, symbol->flags);
    if (body && symbol->flags & FN_NO_BUILTIN) print(p, " \"no-builtins\"");
    CpuName cpu = p->module->cpus.items[symbol->cpu];
    if (cpu.cpu.length) print(p, " \"target-cpu\"=$q", cpu.cpu);
    if (cpu.features.length) print(p, " \"target-features\"=$q", cpu.features);
    print_placement(p, symbol, " ");
    if (body && symbol->personality) print(p, " personality ptr $@", symbol->personality);
    print(p, body ? " {\n" : "\n");
    if (!body) return;
    p->fn = body;
    print_body(p);
    print(p, "}\n");
}

static Type pointer_to(Printer *p, SymbolId id) {
    return type_pointer(&p->module->types, ir_symbol(p->module, id)->address_space);
}

static void print_offset_address(Printer *p, SymbolId id, i64 offset) {
    Type type = pointer_to(p, id);
    offset ? print(p, "$t getelementptr (i8, $t $@, i64 $i)", type, type, id, offset) : print(p, "$t $@", type, id);
}

static void print_data_address(Printer *p, const DataAddress *address, bool with_value) {
    u32 bits = 8U * address->size;
    bool is_pointer = bits == POINTER_BITS && !address->minus, truncates = address->minus && bits < POINTER_BITS;
    if (!with_value) {
        is_pointer ? print(p, "$t", pointer_to(p, address->target)) : print(p, "i$u", bits);
        return;
    }
    if (truncates) print(p, "i$u trunc (", bits);
    if (address->minus) print(p, "i64 sub (");
    if (!is_pointer) print(p, "i$u ptrtoint (", address->minus ? POINTER_BITS : bits);
    print_offset_address(p, address->target, address->addend);
    if (!is_pointer) print(p, " to i$u)", address->minus ? POINTER_BITS : bits);
    if (address->minus) print(p, ", i64 ptrtoint ($t $@ to i64))", pointer_to(p, address->minus), address->minus);
    if (truncates) print(p, " to i$u)", bits);
}

/* `separator` is what goes before the next piece. */
static void print_bytes(Printer *p, const Initializer *data, u64 start, u64 end, bool with_value,
                        const char **separator) {
    u64 stored = MAX(start, MIN(end, data->length));
    while (stored > start && !data->bytes[stored - 1]) stored--;
    if (stored > start) {
        print(p, "$s[$i x i8]", *separator, (i64)(stored - start));
        if (with_value) print(p, " c$q", (Str){(const char *)data->bytes + start, stored - start});
        *separator = ", ";
    }
    if (end > stored) {
        print(p, "$s[$i x i8]$s", *separator, (i64)(end - stored), with_value ? " zeroinitializer" : "");
        *separator = ", ";
    }
}

/* An initializer is flat, so it prints as a packed struct of bytes and addresses: its type, or its value. */
static void print_pieces(Printer *p, const Initializer *data, u64 size, bool with_value) {
    const char *separator = " ";
    u64 done = 0;
    print(p, " <{");
    vec_each (address, &data->addresses) {
        print_bytes(p, data, done, address->offset, with_value, &separator);
        buffer_text(p->out, separator);
        print_data_address(p, address, with_value);
        separator = ", ";
        done = address->offset + address->size;
    }
    print_bytes(p, data, done, size, with_value, &separator);
    print(p, " }>");
}

static void print_contents(Printer *p, const Symbol *symbol) {
    const Initializer *data = &symbol->initializer;
    Type type = symbol->type > TYPE_VOID ? symbol->type : TYPE_I8;
    const TypeInfo *info = type_info(&p->module->types, type);
    u64 size = (u64)info->size.fixed;
    if (!symbol->defined || (!data->length && !data->addresses.count)) {
        print(p, symbol->defined ? " $t zeroinitializer" : " $t", type);
    } else if (info->kind < KIND_VECTOR && size <= 8 && info->bits == 8 * size && data->length == size &&
               !data->addresses.count) {
        u64 bits = load_integer(data->bytes, (u32)size, p->module->types.layout.big_endian);
        print(p, " $t ", type);
        print_scalar(p, type, &bits);
    } else {
        print_pieces(p, data, size, false);
        print_pieces(p, data, size, true);
    }
}

static void print_variable(Printer *p, SymbolId id) {
    const Symbol *symbol = ir_symbol(p->module, id);
    print(p, "$@ =", id);
    print_linkage(p, symbol);
    if (symbol->address_space) print(p, " addrspace($u)", symbol->address_space);
    print(p, symbol->constant ? " constant" : " global");
    print_contents(p, symbol);
    print_placement(p, symbol, ", ");
    print(p, "\n");
}

static void print_alias(Printer *p, SymbolId id) {
    const Symbol *symbol = ir_symbol(p->module, id);
    print(p, "$@ =", id);
    print_linkage(p, symbol);
    bool is_data = symbol->type > TYPE_VOID && ir_symbol(p->module, symbol->aliasee)->kind != SYMBOL_FUNCTION;
    bool is_code = !is_data && ir_symbol(p->module, symbol->aliasee)->kind != SYMBOL_VARIABLE;
    is_code ? print(p, " alias void (), ") : print(p, " alias $t, ", is_data ? symbol->type : TYPE_I8);
    if (symbol->aliasee_offset) {
        print(p, "getelementptr (i8, $t $@, i64 $i)\n", pointer_to(p, symbol->aliasee), symbol->aliasee,
              symbol->aliasee_offset);
    } else {
        print(p, "$t $@\n", pointer_to(p, symbol->aliasee), symbol->aliasee);
    }
}

static void print_comdats(Printer *p) {
    const Module *module = p->module;
    Index seen = {0};
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(module, id);
        if (!has_comdat(symbol)) continue;
        u32 hash = hash_str(symbol->comdat);
        bool is_new = true;
        index_each_match (other, &seen, hash) is_new &= !str_equal(ir_symbol(module, other)->comdat, symbol->comdat);
        if (!is_new) continue;
        index_add(&p->scratch, &seen, hash, id);
        print_name(p, '$', symbol->comdat);
        print(p, " = comdat any\n");
    }
}

static void print_structors(Printer *p, const char *name, const Structor *items, u32 count) {
    if (!count) return;
    print(p, "@llvm.$s = appending global [$u x { i32, ptr, ptr }] [", name, count);
    for (u32 i = 0; i < count; i++)
        print(p, "$s{ i32, ptr, ptr } { i32 $u, ptr $@, ptr null }", i ? ", " : "", items[i].priority,
              items[i].function);
    print(p, "]\n");
}

static void print_retained(Printer *p) {
    U32Vec retained = {0};
    for (SymbolId id = 1; id < p->module->symbols.count; id++)
        if (ir_symbol(p->module, id)->retained && ir_symbol(p->module, id)->kind != SYMBOL_REMOVED)
            vec_push(&p->scratch, &retained, id);
    if (!retained.count) return;
    print(p, "@llvm.used = appending global [$u x ptr] [", retained.count);
    vec_each (id, &retained) {
        Type type = pointer_to(p, *id);
        if (id != retained.items) print(p, ", ");
        type == TYPE_PTR ? print(p, "ptr $@", *id) : print(p, "ptr addrspacecast ($t $@ to ptr)", type, *id);
    }
    print(p, "], section \"llvm.metadata\"\n");
}

static void print_hint(Printer *p, u32 node, u32 hint) {
    if (hint < CERTAIN) {
        print(p, "!$u = !{!\"branch_weights\", i32 $u, i32 $u}\n", node, hint, CERTAIN - hint);
        return;
    }
    print(p, "!$u = distinct !{!$u", node, node);
    if (hint & (HINT_VECTORIZE | HINT_NO_VECTORIZE))
        print(p, ", !{!\"llvm.loop.vectorize.enable\", i1 $s}", hint & HINT_NO_VECTORIZE ? "false" : "true");
    print(p, hint & HINT_NO_UNROLL ? ", !{!\"llvm.loop.unroll.disable\"}}\n" : "}\n");
}

static void print_metadata(Printer *p) {
    const Module *module = p->module;
    if (module->alias_types.count > 1 || p->hints.count) print(p, "\n");
    for (u32 id = 1; id < module->alias_types.count; id++) {
        const AliasType *type = &module->alias_types.items[id];
        print(p, "!$u = !{!$q", id, type->name);
        for (u32 i = 0; i < type->count; i++)
            print(p, ", !$u, i64 $i", type->members[i].type, (i64)type->members[i].offset);
        print(p, "}\n");
    }
    for (u32 id = 1; id < module->alias_tags.count; id++) {
        AliasTag tag = module->alias_tags.items[id];
        if (tag.base)
            print(p, "!$u = !{!$u, !$u, i64 $i}\n", alias_tag_node(module, id), tag.base, tag.access, (i64)tag.offset);
    }
    for (u32 i = 0; i < p->hints.count; i++) print_hint(p, hint_node(module, i), p->hints.items[i]);
}

void text_print_module(Module *module, const char *data_layout, Buffer *out) {
    Printer printer = {module, out, arena_make(module->env), .has_metadata = true}, *p = &printer;
    if (data_layout) print(p, "target datalayout = $q\n", str_from(data_layout));
    if (module->triple.length) print(p, "target triple = $q\n\n", module->triple);
    print_comdats(p);
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        if (ir_symbol(module, id)->kind == SYMBOL_VARIABLE) print_variable(p, id);
        if (ir_symbol(module, id)->kind == SYMBOL_ALIAS) print_alias(p, id);
    }
    print_structors(p, "global_ctors", module->constructors.items, module->constructors.count);
    print_structors(p, "global_dtors", module->destructors.items, module->destructors.count);
    print_retained(p);
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        if (ir_symbol(module, id)->kind != SYMBOL_FUNCTION) continue;
        print(p, "\n");
        print_function(p, id, ir_symbol(module, id)->body);
    }
    print_metadata(p);
    arena_clear(&p->scratch);
}

void text_print_function(const Function *fn, Buffer *out) {
    Printer printer = {fn->module, out, .scratch = arena_make(fn->module->env)};
    print_function(&printer, fn->symbol, fn);
    arena_clear(&printer.scratch);
}
