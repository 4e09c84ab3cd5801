/* The top level of a file. */
#include "text/reader.h"

typedef struct Request {
    Reader reader;
    Str text;
} Request;

void *extend_table(Reader *r, void *items, u32 *count, u32 key, size_t item_size) {
    size_t old = *count, grown = MAX((size_t)key + 16, 2 * old);
    char *table = arena_grow(&r->scratch, items, old * item_size, grown * item_size);
    memset(table + old * item_size, 0, (grown - old) * item_size);
    *count = (u32)grown;
    return table;
}

static void check_kind_of_file(const Module *module, Str text) {
    const char *fault = NULL;
    if (str_starts_with(text, STR("BC\xc0\xde")) || str_starts_with(text, STR("\xde\xc0\x17\x0b")))
        fault = "this is LLVM bitcode, not text; convert it with llvm-dis, or pass -S -emit-llvm to Clang";
    if (str_starts_with(text, STR("\177ELF")))
        fault = "this is an object file, not LLVM IR text; pass -S -emit-llvm to Clang";
    if (str_starts_with(text, STR("\xff\xfe")) || str_starts_with(text, STR("\xfe\xff")))
        fault = "the text is in UTF-16; save it as UTF-8";
    if (fault) env_fail(module->env, STATUS_UNSUPPORTED, (Place){module->name.data, 1, 1}, "%s", fault);
}

static _Noreturn void reject_top_level(Reader *r) {
    static const Keyword c_words[] = {
        {"int", 0},    {"void", 0},   {"char", 0},     {"long", 0},    {"short", 0},  {"double", 0},
        {"float", 0},  {"const", 0},  {"unsigned", 0}, {"typedef", 0}, {"struct", 0}, {"union", 0},
        {"static", 0}, {"extern", 0}, {"enum", 0},     {"inline", 0},  {"class", 0},  {"namespace", 0},
    };
    Lexer *in = &r->in;
    if (*in->at == '#' || lex_is_at(in, "//") || lex_is_at(in, "/*") || lex_peek_keyword(in, c_words))
        reject(r, "this looks like C, not LLVM IR; translate it with 'clang -S -emit-llvm'");
    if (*in->at == '.' && char_is_lower(in->at[1]))
        reject(r, "this looks like assembly, not LLVM IR; pass -emit-llvm to Clang as well as -S");
    lex_unexpected(in, "a function, a variable, a type, attributes or metadata");
}

static void choose_layout(Reader *r, Str triple) {
    Layout layout = r->choose_layout(r->user, triple, ir_place(r->module, r->b.loc)), *old = &r->types->layout;
    bool is_same = layout.big_endian == old->big_endian && layout.max_scalar_align == old->max_scalar_align &&
                   layout.max_vector_align == old->max_vector_align && layout.va_list_size == old->va_list_size;
    if (r->has_layout && !is_same) reject(r, "the target triple must come before all functions and variables");
    if (!is_same) types_set_layout(r->types, layout);
    r->has_layout = true;
}

static void need_layout(Reader *r) {
    if (!r->has_layout) choose_layout(r, STR(""));
}

/* The data layout follows from the triple. */
static void read_target(Reader *r) {
    Lexer *in = &r->in;
    bool is_triple = lex_accept_word(in, "triple");
    if (!is_triple) lex_expect_word(in, "datalayout");
    lex_expect(in, '=');
    Str text = lex_string(in);
    if (!is_triple) return;
    text = arena_copy_str(&r->module->arena, text);
    choose_layout(r, text);
    if (!r->module->triple.length) r->module->triple = text;
}

static void read_comdat(Reader *r) {
    Lexer *in = &r->in;
    lex_name(in);
    lex_expect(in, '=');
    lex_expect_word(in, "comdat");
    if (lex_accept_word(in, "any")) return;
    if (!char_is_lower(*in->at)) lex_unexpected(in, "'any'");
    lex_fail(in, STATUS_UNSUPPORTED, "a comdat of the kind '%.*s' is not supported", STR_ARG(lex_peek_word(in)));
}

static void read_top_level(Reader *r) {
    Lexer *in = &r->in;
    r->b.loc = loc_here(r);
    env_check_cancelled(r->module->env);
    if (*in->at == '!') {
        read_metadata_definition(r);
    } else if (*in->at == '@') {
        need_layout(r);
        read_global(r);
    } else if (lex_is_at_word(in, "define") || lex_is_at_word(in, "declare")) {
        bool is_definition = in->at[2] == 'f';
        need_layout(r);
        lex_skip_word(in);
        read_function(r, is_definition);
    } else if (*in->at == '%') {
        Key key = lex_key(in, '%');
        lex_expect(in, '=');
        lex_expect_word(in, "type");
        note_named_type(r, key);
    } else if (lex_accept_word(in, "attributes")) {
        read_attribute_group(r);
    } else if (lex_accept(in, '$')) {
        read_comdat(r);
    } else if (lex_accept_word(in, "target")) {
        read_target(r);
    } else if (lex_accept_word(in, "source_filename")) {
        lex_expect(in, '=');
        lex_string(in);
    } else if (lex_accept_word(in, "module")) {
        lex_expect_word(in, "asm");
        if (lex_string(in).length) refuse(r, "assembly text at the top level of a module is not supported");
    } else if (*in->at == '^' || lex_is_at(in, "uselistorder")) {
        lex_skip_statement(in);
    } else {
        reject_top_level(r);
    }
}

static void read_all(void *data) {
    Request *request = data;
    Reader *r = &request->reader;
    check_kind_of_file(r->module, request->text);
    lex_init(&r->in, &r->scratch, r->module->name.data, request->text);
    while (!lex_is_at_end(&r->in)) read_top_level(r);
    need_layout(r);
    finish_named_types(r);
    finish_symbols(r);
    finish_attributes(r);
    finish_calls(r);
    finish_metadata(r);
    finish_positions(r);
}

void text_read_module(Module *module, Str text, LayoutChooser *choose, void *user) {
    Env *env = module->env;
    Request request = {.text = text};
    Reader *r = &request.reader;
    *r = (Reader){.module = module, .types = &module->types, .choose_layout = choose, .user = user};
    r->scratch = r->work.arena = arena_make(env);
    r->data = buffer_make(&r->scratch);
    r->b.fn = &r->work;
    r->draft = (Draft){.fn = &r->work, .arena = &r->scratch};
    bool succeeded = env_protect(env, read_all, &request);
    /* A type that cannot exist fails with no place. */
    if (!succeeded && !env->failure.place.file && r->in.at) env->failure.place = lex_place(&r->in);
    ir_function_free(&r->work);
    arena_clear(&r->scratch);
    if (!succeeded) env_fail_again(env);
}
