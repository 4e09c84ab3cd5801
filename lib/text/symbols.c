/* Reads variables, aliases and the heads of functions. A symbol exists from its first mention on. */
#include "text/reader.h"

/* A property's word names the field that it sets, and the value. */
typedef enum Property { IGNORED, LINKAGE, VISIBILITY, DSO_LOCAL, UNNAMED, THREAD_LOCAL, DECLARED } Property;
#define SETS(property, value) ((property) << 8 | (value))

static const Keyword properties[] = {
    {"internal", SETS(LINKAGE, LINKAGE_INTERNAL)},
    {"private", SETS(LINKAGE, LINKAGE_PRIVATE)},
    {"unnamed_addr", SETS(UNNAMED, 0)},
    {"dso_local", SETS(DSO_LOCAL, 0)},
    {"local_unnamed_addr", IGNORED},
    {"external", SETS(DECLARED, LINKAGE_EXTERNAL)},
    {"extern_weak", SETS(DECLARED, LINKAGE_WEAK)},
    {"weak", SETS(LINKAGE, LINKAGE_WEAK)},
    {"weak_odr", SETS(LINKAGE, LINKAGE_WEAK_ODR)},
    {"linkonce", SETS(LINKAGE, LINKAGE_LINKONCE)},
    {"linkonce_odr", SETS(LINKAGE, LINKAGE_LINKONCE_ODR)},
    {"common", SETS(LINKAGE, LINKAGE_COMMON)},
    {"available_externally", SETS(LINKAGE, LINKAGE_AVAILABLE_EXTERNALLY)},
    {"hidden", SETS(VISIBILITY, VISIBILITY_HIDDEN)},
    {"protected", SETS(VISIBILITY, VISIBILITY_PROTECTED)},
    {"default", IGNORED},
    {"dso_preemptable", IGNORED},
    {"thread_local", SETS(THREAD_LOCAL, 0)},
};

static TlsModel read_tls_model(Lexer *in) {
    static const Keyword models[] = {
        {"localdynamic", TLS_LOCAL_DYNAMIC}, {"initialexec", TLS_INITIAL_EXEC}, {"localexec", TLS_LOCAL_EXEC}};
    if (!lex_accept(in, '(')) return TLS_GENERAL_DYNAMIC;
    TlsModel model = lex_keyword(in, models, "a model of thread-local storage");
    lex_expect(in, ')');
    return model;
}

/* Clears `defined` if the linkage says so. */
static void read_properties(Reader *r, Symbol *symbol) {
    for (const Keyword *row; (row = lex_peek_keyword(&r->in, properties));) {
        lex_skip_word(&r->in);
        switch ((Property)(row->value >> 8)) {
        case DECLARED: symbol->defined = false; FALLTHROUGH;
        case LINKAGE: symbol->linkage = (u8)row->value; break;
        case VISIBILITY: symbol->visibility = (u8)row->value; break;
        case DSO_LOCAL: symbol->dso_local = true; break;
        case UNNAMED: symbol->unnamed_address = true; break;
        case THREAD_LOCAL: symbol->tls = read_tls_model(&r->in); break;
        case IGNORED: break;
        }
    }
}

Str read_symbol_name(Reader *r) {
    Lexer *in = &r->in;
    if (*in->at != '@') lex_missing(in, '@');
    bool is_numbered = char_is_digit(*++in->at);
    Str name = lex_name(in);
    if (is_numbered) {
        Buffer text = buffer_make(&r->scratch);
        buffer_printf(&text, "__unnamed_%.*s", STR_ARG(name));
        return buffer_as_str(&text);
    }
    /* This byte asks that the name not be mangled, and ELF mangles none. */
    return name.length && name.data[0] == '\1' ? (Str){name.data + 1, name.length - 1} : name;
}

static SymbolId mention(Reader *r, Str name, u32 address_space) {
    SymbolId id = ir_find_symbol(r->module, name);
    if (!id) {
        id = ir_add_symbol(r->module, name, SYMBOL_VARIABLE);
        ir_symbol(r->module, id)->loc = r->b.loc;
        ir_symbol(r->module, id)->address_space = address_space;
    }
    if (ir_symbol(r->module, id)->address_space != address_space)
        reject(r, "@%.*s is used in two address spaces", STR_ARG(name));
    return id;
}

SymbolId use_symbol(Reader *r, Str name, Type pointer) {
    const TypeInfo *info = info_of_type(r, pointer);
    if (info->kind != KIND_POINTER)
        reject(r, "@%.*s is a pointer, but is used as %s", STR_ARG(name), spelled(r, pointer));
    return mention(r, name, info->address_space);
}

SymbolId use_runtime_function(Reader *r, Str name, SignatureId signature) {
    SymbolId id = mention(r, name, 0);
    if (*entry_for(r, &r->is_declared, id)) return id;
    Symbol *symbol = ir_symbol(r->module, id);
    symbol->kind = SYMBOL_FUNCTION;
    symbol->signature = signature;
    symbol->flags = FN_NO_UNWIND | FN_WILL_RETURN;
    return id;
}

static SymbolId declare(Reader *r, Str name, const Symbol *head) {
    u32 known = r->module->symbols.count;
    SymbolId id = mention(r, name, head->address_space);
    bool *is_declared = entry_for(r, &r->is_declared, id);
    if (*is_declared) reject(r, "@%.*s is defined twice", STR_ARG(name));
    *is_declared = true;
    r->has_late_thread_local |= head->tls && id < known;
    Symbol *symbol = ir_symbol(r->module, id);
    Str kept_name = symbol->name;
    bool retained = symbol->retained;
    *symbol = *head;
    symbol->name = kept_name;
    symbol->retained = retained;
    symbol->loc = r->b.loc;
    return id;
}

/* What may follow both variables and functions. */
static bool read_placement(Reader *r, Symbol *symbol) {
    Lexer *in = &r->in;
    if (lex_accept_word(in, "align")) {
        symbol->align_log2 = read_alignment(r);
    } else if (lex_accept_word(in, "section")) {
        symbol->section = arena_copy_str(&r->module->arena, lex_string(in));
    } else if (lex_accept_word(in, "comdat")) {
        symbol->comdat = symbol->name;
        if (!lex_accept(in, '(')) return true;
        lex_expect(in, '$');
        symbol->comdat = arena_copy_str(&r->module->arena, lex_name(in));
        lex_expect(in, ')');
    } else {
        return false;
    }
    return true;
}

static void read_global_tail(Reader *r, Symbol *symbol) {
    Lexer *in = &r->in;
    r->annotated = 0;
    while (lex_accept(in, ',')) {
        if (*in->at == '!') {
            read_attachment(r);
        } else if (lex_accept_word(in, "code_model")) {
            lex_string(in);
        } else if (lex_is_at(in, "no_sanitize_") || lex_is_at(in, "sanitize_address")) {
            lex_skip_word(in);
        } else if (!read_placement(r, symbol)) {
            lex_unexpected(in, "a property of a variable");
        }
    }
    if (*in->at == '#') lex_key(in, '#');
}

static void read_structors(Reader *r, bool are_constructors, Type type, const Initializer *data) {
    const TypeInfo *list = info_of_type(r, type), *entry = info_of_type(r, list->element);
    if (list->kind != KIND_ARRAY || entry->kind != KIND_STRUCT || entry->count < 2 || entry->fields[0].type != TYPE_I32)
        reject(r, "a list of constructors or destructors holds entries of { i32, ptr, ptr }");
    vec_each (address, &data->addresses) {
        u64 within = address->offset % (u64)entry->size.fixed, start = address->offset - within;
        if (within != (u64)entry->fields[1].offset.fixed) continue;
        Structor structor = {address->target, 0};
        if (start + 4 <= data->length)
            structor.priority = (u32)load_integer(data->bytes + start, 4, r->types->layout.big_endian);
        if (are_constructors) {
            vec_push(&r->module->arena, &r->module->constructors, structor);
        } else {
            vec_push(&r->module->arena, &r->module->destructors, structor);
        }
    }
}

/* LLVM keeps some facts about a module in arrays with appending linkage. */
static void read_module_list(Reader *r, Str name) {
    Lexer *in = &r->in;
    bool is_used = str_equal(name, STR("llvm.used")) || str_equal(name, STR("llvm.compiler.used"));
    bool is_constructors = str_equal(name, STR("llvm.global_ctors"));
    if (str_equal(name, STR("llvm.global.annotations"))) {
        lex_skip_statement(in);
        return;
    }
    if (!is_used && !is_constructors && !str_equal(name, STR("llvm.global_dtors")))
        refuse(r, "appending linkage is not supported for @%.*s", STR_ARG(name));
    Symbol ignored = {0};
    read_properties(r, &ignored);
    if (!lex_accept_word(in, "constant")) lex_expect_word(in, "global");
    Type type = read_type(r);
    Initializer data = read_initializer(r, type);
    read_global_tail(r, &ignored);
    if (is_used) {
        vec_each (address, &data.addresses) ir_symbol(r->module, address->target)->retained = true;
    } else {
        read_structors(r, is_constructors, type, &data);
    }
}

static void read_alias(Reader *r, Str name, Symbol *head) {
    Lexer *in = &r->in;
    head->kind = SYMBOL_ALIAS;
    head->defined = true;
    head->type = read_type(r);
    if (*in->at == '(') {
        lex_skip_brackets(in);
        head->type = TYPE_NONE;
    }
    lex_expect(in, ',');
    Type pointer = is_at_type(r) ? read_type(r) : TYPE_PTR;
    head->address_space = info_of_type(r, pointer)->address_space;
    Symbol *symbol = ir_symbol(r->module, declare(r, name, head));
    Address address = read_address(r, pointer);
    if (!address.target || address.minus) refuse(r, "an alias must name a symbol, or an offset from one");
    symbol->aliasee = address.target;
    symbol->aliasee_offset = (i64)address.addend;
    read_global_tail(r, symbol);
}

void read_global(Reader *r) {
    Lexer *in = &r->in;
    Str name = read_symbol_name(r);
    lex_expect(in, '=');
    if (lex_accept_word(in, "appending")) {
        read_module_list(r, name);
        return;
    }
    Symbol head = {.kind = SYMBOL_VARIABLE, .defined = true};
    read_properties(r, &head);
    head.address_space = read_address_space(r);
    if (lex_accept_word(in, "alias")) {
        read_alias(r, name, &head);
        return;
    }
    if (lex_is_at_word(in, "ifunc")) refuse(r, "indirect functions (ifunc) are not supported");
    bool may_start_otherwise = lex_accept_word(in, "externally_initialized");
    if (lex_accept_word(in, "constant")) {
        head.constant = !may_start_otherwise;
    } else if (!lex_accept_word(in, "global")) {
        lex_unexpected(in, "'global', 'constant' or 'alias'");
    }
    head.type = read_type(r);
    const TypeInfo *info = info_of_type(r, head.type);
    if (info->scalable) reject(r, "a global variable cannot have a scalable type");
    if (!info->sized) reject(r, "a global variable cannot have the type %s", spelled(r, head.type));
    head.align_log2 = (u8)log2_floor(info->align);
    Symbol *symbol = ir_symbol(r->module, declare(r, name, &head));
    symbol->retained |= may_start_otherwise;
    if (symbol->defined) symbol->initializer = read_initializer(r, symbol->type);
    read_global_tail(r, symbol);
}

/* Pushes the parameters, and the Key of each one's name. */
static void read_params(Reader *r, Signature *signature) {
    Lexer *in = &r->in;
    u32 number = 0;
    lex_expect(in, '(');
    while (*in->at != ')') {
        if (r->params.count) lex_expect(in, ',');
        if (lex_accept_word(in, "...")) {
            signature->variadic = true;
            break;
        }
        Param param = {.type = read_type(r)};
        if (param.type == TYPE_VOID) reject(r, "a parameter cannot have the type void");
        read_param_attributes(r, &param);
        settle_param(&param);
        Key key = *in->at == '%' ? lex_key(in, '%') : key_of_number(number);
        if (key % 2 == 0) number = key / 2 + 1;
        vec_push(&r->scratch, &r->params, param);
        vec_push(&r->scratch, &r->ids, key);
    }
    lex_expect(in, ')');
    signature->params = r->params.items;
    signature->count = signature->fixed = r->params.count;
}

static void read_function_tail(Reader *r, SymbolId id) {
    Lexer *in = &r->in;
    Symbol *symbol = ir_symbol(r->module, id);
    Attributes attributes = {0};
    for (;;) {
        if (read_placement(r, symbol) || read_function_attribute(r, &attributes, (Waiting){.id = id})) continue;
        if (lex_accept_word(in, "unnamed_addr")) {
            symbol->unnamed_address = true;
        } else if (symbol->defined && *in->at == '!') {
            read_attachment(r);
        } else if (lex_accept_word(in, "personality")) {
            Address routine = read_address(r, read_type(r));
            if (routine.minus || routine.addend) refuse(r, "a personality must be a symbol");
            symbol->personality = routine.target;
        } else if (lex_is_at_word(in, "prefix") || lex_is_at_word(in, "prologue") || lex_is_at_word(in, "gc")) {
            lex_fail(in, STATUS_UNSUPPORTED, "'%.*s' is not supported", STR_ARG(lex_peek_word(in)));
        } else if (read_address_space(r)) {
            refuse(r, "a function must be in address space 0");
        } else if (!lex_accept_word(in, "local_unnamed_addr")) {
            break;
        }
    }
    apply_attributes(r, symbol, &attributes);
}

/* An intrinsic becomes instructions where it is called, and may be declared with types that are refused. */
static bool declares_intrinsic(const Lexer *in) {
    const char *at = in->at;
    while (!lex_is_at_end(in) && *at != '@' && *at != '\n') at++;
    return memcmp(at, "@llvm.", 6) == 0;
}

void read_function(Reader *r, bool is_definition) {
    Lexer *in = &r->in;
    if (!is_definition && declares_intrinsic(in)) {
        lex_skip_statement(in);
        return;
    }
    r->annotated = 0;
    while (*in->at == '!') read_attachment(r);
    Symbol head = {.kind = SYMBOL_FUNCTION};
    read_properties(r, &head);
    head.defined = is_definition;
    Signature signature = {.convention = read_convention(r, &head.flags)};
    read_param_attributes(r, &signature.result);
    settle_param(&signature.result);
    signature.result.type = read_type(r);
    Str name = read_symbol_name(r);
    if (str_starts_with(name, STR("llvm."))) reject(r, "names that start with 'llvm.' are kept for intrinsics");
    read_params(r, &signature);
    head.signature = ir_intern_signature(r->module, signature);
    r->params.count = 0;
    SymbolId id = declare(r, name, &head);
    if (is_definition) r->function = id;
    read_function_tail(r, id);
    if (is_definition) read_body(r, id, r->ids.items);
    r->ids.count = 0;
}

/* A variable that turned out to be thread-local after a function had used it. */
static void mend_thread_local_uses(Function *fn) {
    for (Ref ref = 1, count = fn->insts.count; ref < count; ref++) {
        Inst use = *ir_inst(fn, ref);
        if (use.op != OP_SYMBOL || !ir_symbol(fn->module, use.symbol)->tls) continue;
        Builder b = ir_builder_before(fn, ir_block(fn, ENTRY_BLOCK)->first);
        use.op = OP_TLS_ADDRESS;
        ir_replace(fn, ref, ir_insert(&b, &use));
    }
    ir_resolve_forwards(fn);
}

void finish_symbols(Reader *r) {
    for (SymbolId id = 1; id < r->module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(r->module, id);
        r->b.loc = symbol->loc;
        if (!*entry_for(r, &r->is_declared, id) && symbol->kind != SYMBOL_FUNCTION)
            reject(r, "@%s is used, but is neither defined nor declared", symbol->name.data);
        if (r->has_late_thread_local && symbol->body) mend_thread_local_uses(symbol->body);
    }
}
