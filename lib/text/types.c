/* Reads types. A named one may use others that are defined later, so its body is read when it is first needed. */
#include "text/reader.h"

enum { MAX_ADDRESS_SPACE = (1 << 24) - 1, MAX_TUPLE_FIELDS = 8 };

/* TYPE_NONE marks those that are refused. */
static const Keyword type_words[] = {
    {"void", TYPE_VOID},     {"double", TYPE_F64},   {"float", TYPE_F32},   {"half", TYPE_F16},
    {"x86_fp80", TYPE_F80},  {"fp128", TYPE_F128},   {"bfloat", TYPE_NONE}, {"ppc_fp128", TYPE_NONE},
    {"x86_amx", TYPE_NONE},  {"x86_mmx", TYPE_NONE}, {"token", TYPE_NONE},  {"label", TYPE_NONE},
    {"metadata", TYPE_NONE},
};

bool is_at_type(const Reader *r) {
    const Lexer *in = &r->in;
    if (!char_is_lower(*in->at)) return true;
    return (*in->at == 'i' && char_is_digit(in->at[1])) || lex_is_at_word(in, "ptr") || lex_is_at_word(in, "void") ||
           lex_is_at_word(in, "target") || lex_peek_keyword(in, type_words);
}

u32 read_address_space(Reader *r) {
    Lexer *in = &r->in;
    if (!lex_accept_word(in, "addrspace")) return 0;
    lex_expect(in, '(');
    u64 space = lex_unsigned(in);
    if (space > MAX_ADDRESS_SPACE) lex_fail(in, STATUS_INVALID, "an address space must fit in 24 bits");
    lex_expect(in, ')');
    return (u32)space;
}

static Type read_struct(Reader *r, bool packed) {
    Lexer *in = &r->in;
    u32 base = r->ids.count;
    vec_reserve(&r->scratch, &r->ids, 1);
    lex_expect(in, '{');
    if (*in->at != '}') {
        do vec_push(&r->scratch, &r->ids, read_any_type(r));
        while (lex_accept(in, ','));
    }
    Type type = type_struct(r->types, r->ids.items + base, r->ids.count - base, packed);
    r->ids.count = base;
    lex_expect(in, '}');
    if (packed) lex_expect(in, '>');
    return type;
}

static Type read_bracketed(Reader *r) {
    Lexer *in = &r->in;
    if (*in->at == '{') return read_struct(r, false);
    bool is_array = *in->at == '[';
    lex_skip(in, 1);
    if (!is_array && *in->at == '{') return read_struct(r, true);
    bool scalable = !is_array && lex_accept_word(in, "vscale");
    if (scalable) lex_expect_word(in, "x");
    u64 count = lex_unsigned(in);
    lex_expect_word(in, "x");
    Type element = read_any_type(r);
    Type type = is_array ? type_array(r->types, element, count) : type_vector(r->types, element, count, scalable);
    lex_expect(in, is_array ? ']' : '>');
    return type;
}

/* After `target`. RVV's tuple is a struct of its fields. */
static Type read_target_type(Reader *r) {
    Lexer *in = &r->in;
    lex_expect(in, '(');
    Str name = lex_string(in);
    if (!str_equal(name, STR("riscv.vector.tuple")))
        lex_fail(in, STATUS_UNSUPPORTED, "the target type \"%.*s\" is not supported", STR_ARG(name));
    lex_expect(in, ',');
    Type field = read_any_type(r), fields[MAX_TUPLE_FIELDS];
    lex_expect(in, ',');
    u64 count = lex_unsigned(in);
    if (count < 2 || count > MAX_TUPLE_FIELDS || !info_of_type(r, field)->scalable)
        lex_fail(in, STATUS_INVALID, "a RISC-V vector tuple holds 2 to 8 scalable vectors");
    for (u32 i = 0; i < count; i++) fields[i] = field;
    lex_expect(in, ')');
    return type_struct(r->types, fields, (u32)count, false);
}

void note_named_type(Reader *r, Key key) {
    Lexer *in = &r->in;
    NamedType *named = entry_for(r, &r->named_types, key);
    if (named->body.at && named->body.at != in->at)
        reject(r, "the type %%%.*s is defined twice", STR_ARG(lex_key_text(in, key)));
    named->body = lex_save(in);
    lex_skip_statement(in);
}

/* LLVM writes types first, so this look ahead is only for text written in another order. */
static void find_later_types(Reader *r) {
    Lexer *in = &r->in;
    Cursor resume = lex_save(in);
    r->has_found_all_types = true;
    lex_skip_line(in);
    while (!lex_is_at_end(in)) {
        u32 line = in->line;
        if (*in->at == '%') {
            Key key = lex_key(in, '%');
            if (lex_accept(in, '=') && lex_accept_word(in, "type")) note_named_type(r, key);
        }
        if (in->line == line) lex_skip_line(in);
    }
    lex_restore(in, resume);
}

static Type read_named_body(Reader *r, Key key) {
    Lexer *in = &r->in;
    Cursor resume = lex_save(in);
    r->named_types.items[key].is_being_read = true;
    lex_restore(in, r->named_types.items[key].body);
    bool is_alias = *in->at == '%';
    if (is_alias) lex_enter(in);
    Type type = lex_accept_word(in, "opaque") ? type_struct(r->types, NULL, 0, false) : read_any_type(r);
    if (is_alias) lex_leave(in);
    lex_restore(in, resume);
    return r->named_types.items[key].type = type;
}

static Type read_named(Reader *r) {
    Lexer *in = &r->in;
    Cursor start = lex_save(in);
    Key key = lex_key(in, '%');
    NamedType *named = entry_for(r, &r->named_types, key);
    if (LIKELY(named->type)) return named->type;
    if (*in->at == '*') lex_unexpected(in, "no typed pointer");
    if (!named->body.at && !r->has_found_all_types) find_later_types(r);
    named = &r->named_types.items[key];
    if (named->body.at && !named->is_being_read) return read_named_body(r, key);
    lex_restore(in, start);
    lex_fail(in, STATUS_INVALID, "the type %%%.*s %s", STR_ARG(lex_key_text(in, key)),
             named->body.at ? "contains itself" : "is not defined");
}

void finish_named_types(Reader *r) {
    r->has_found_all_types = true;
    for (Key key = 0; key < r->named_types.count; key++)
        if (r->named_types.items[key].body.at && !r->named_types.items[key].type) read_named_body(r, key);
}

Type read_any_type(Reader *r) {
    Lexer *in = &r->in;
    char first = *in->at;
    if (first == 'i' && char_is_digit(in->at[1])) {
        in->at++;
        u64 bits = lex_unsigned(in);
        return type_int(r->types, (u32)MIN(bits, (u64)UINT32_MAX));
    }
    if (lex_accept_word(in, "ptr")) return type_pointer(r->types, read_address_space(r));
    if (first == '%') return read_named(r);
    if (lex_accept_word(in, "void")) return TYPE_VOID;
    bool is_bracketed = first == '{' || first == '[' || first == '<';
    if (is_bracketed || lex_accept_word(in, "target")) {
        lex_enter(in);
        Type type = is_bracketed ? read_bracketed(r) : read_target_type(r);
        lex_leave(in);
        return type;
    }
    const Keyword *word = lex_peek_keyword(in, type_words);
    if (!word) lex_unexpected(in, "a type");
    if (!word->value) lex_fail(in, STATUS_UNSUPPORTED, "the type %s is not supported", word->name);
    lex_skip_word(in);
    return word->value;
}
