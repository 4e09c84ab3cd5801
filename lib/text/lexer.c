#include "text/lexer.h"

enum { LEAST_NUMBER_LIMIT = 1 << 12, GREATEST_NUMBER_LIMIT = 1 << 28, MAX_QUOTED_LENGTH = 40 };

#define TWO(c) [c] = CHAR_NAME, [(c) + 1] = CHAR_NAME
#define TEN(c) TWO(c), TWO((c) + 2), TWO((c) + 4), TWO((c) + 6), TWO((c) + 8)
#define ALPHABET(c) TEN(c), TEN((c) + 10), TWO((c) + 20), TWO((c) + 22), TWO((c) + 24)

const u8 lex_char_classes[256] = {
    [' '] = CHAR_BLANK, ['\t'] = CHAR_BLANK, ['\r'] = CHAR_BLANK, ['\n'] = CHAR_BLANK, [';'] = CHAR_BLANK,
    ['_'] = CHAR_NAME,  ['.'] = CHAR_NAME,   ['$'] = CHAR_NAME,   ['-'] = CHAR_NAME,   TEN('0'),
    ALPHABET('a'),      ALPHABET('A'),
};

u32 char_hex_value(char c) {
    if (char_is_digit(c)) return (u32)(c - '0');
    u8 letter = (u8)((c | 0x20) - 'a');
    return letter < 6 ? letter + 10U : 16;
}

void lex_init(Lexer *in, Arena *arena, const char *file, Str text) {
    if (str_starts_with(text, STR("\xef\xbb\xbf"))) text = (Str){text.data + 3, text.length - 3};
    size_t split = text.length > LOOKAHEAD ? text.length - LOOKAHEAD : 0;
    while (split && text.data[split - 1] != '\n') split--;
    size_t length = text.length - split;
    char *tail = arena_zeroed(arena, char, length + 1 + LOOKAHEAD);
    if (length) memcpy(tail, text.data + split, length);
    if (!length || tail[length - 1] != '\n') tail[length++] = '\n';

    *in = (Lexer){.line = 1, .tail = {tail, length}, .file = file, .arena = arena};
    in->number_limit = (u32)MIN(text.length / 4 + LEAST_NUMBER_LIMIT, (size_t)GREATEST_NUMBER_LIMIT);
    in->at = in->line_start = split ? text.data : tail;
    in->limit = split ? text.data + split : tail + length;
    vec_extend_to(arena, &in->names, 1);
    lex_skip_blanks(in);
}

static const char *line_end(const Lexer *in, const char *at) { return memchr(at, '\n', (size_t)(in->limit - at)); }

static OUT_OF_LINE void skip_any_blanks(Lexer *in) {
    const char *at = in->at;
    while (lex_char_classes[(u8)*at] & CHAR_BLANK) {
        if (*at == '\n') {
            if (UNLIKELY(++at == in->limit)) {
                if (at == in->tail.data + in->tail.length) break;
                at = in->tail.data;
                in->limit = at + in->tail.length;
            }
            in->line++;
            in->line_start = at;
        } else if (*at == ';') {
            at = line_end(in, at);
        } else {
            at++;
            while (memcmp(at, "        ", 8) == 0) at += 8;
            at += memcmp(at, "    ", 4) == 0 ? 4 : 0;
            while (*at == ' ') at++;
        }
    }
    in->at = at;
}

void lex_skip_blanks(Lexer *in) {
    const char *at = in->at;
    bool is_next_instruction = memcmp(at, "\n  ", 3) == 0 && !(lex_char_classes[(u8)at[3]] & CHAR_BLANK);
    if (!is_next_instruction || UNLIKELY(at + 1 == in->limit)) {
        skip_any_blanks(in);
        return;
    }
    in->line++;
    in->line_start = at + 1;
    in->at = at + 3;
}

void lex_skip_line(Lexer *in) {
    if (!lex_is_at_end(in)) lex_move_to(in, line_end(in, in->at));
}

static const char *closing_quote(const Lexer *in) {
    const char *quote = memchr(in->at + 1, '"', (size_t)(in->limit - in->at - 1));
    if (!quote || memchr(in->at, '\n', (size_t)(quote - in->at)))
        lex_fail(in, STATUS_INVALID, "the string does not end on its line; is the file truncated?");
    return quote;
}

/* Passes a string, a word or a sign, and returns how that changes the number of open brackets. */
static int skip_token(Lexer *in) {
    if (lex_is_at_end(in)) lex_unexpected(in, "a closing bracket");
    char c = *in->at;
    if (c == '"') {
        lex_move_to(in, closing_quote(in) + 1);
    } else {
        size_t length = lex_peek_word(in).length;
        lex_skip(in, MAX(length, 1U));
    }
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

void lex_skip_brackets(Lexer *in) {
    i64 open = 0;
    do open += skip_token(in);
    while (open > 0);
}

void lex_skip_statement(Lexer *in) {
    i64 open = 0;
    for (u32 line = in->line; open > 0 || (in->line == line && !lex_is_at_end(in));) open += skip_token(in);
}

void lex_unexpected(const Lexer *in, const char *wanted) {
    if (lex_is_at_end(in)) lex_fail(in, STATUS_INVALID, "expected %s, but the text ends; is it truncated?", wanted);
    u8 first = (u8)*in->at;
    if (first == '*')
        lex_fail(in, STATUS_UNSUPPORTED,
                 "typed pointers are not supported; write 'ptr', or regenerate the file with Clang 15 or later");
    if (first < ' ' || first > '~')
        lex_fail(in, STATUS_INVALID, "expected %s, but found the byte 0x%02x", wanted, first);
    int length = 1;
    while (length < MAX_QUOTED_LENGTH && char_is_name(in->at[length])) length++;
    bool is_last = in->at + length + 1 == in->tail.data + in->tail.length;
    lex_fail(in, STATUS_INVALID, "expected %s, but found '%.*s'%s", wanted, length, in->at,
             is_last && first != '}' ? " at the end of the text; is it truncated?" : "");
}

void lex_missing(const Lexer *in, char wanted) { lex_unexpected(in, (char[]){'\'', wanted, '\'', 0}); }

void lex_enter(Lexer *in) {
    if (++in->depth > MAX_NESTING) lex_fail(in, STATUS_UNSUPPORTED, "this is nested more than %d deep", MAX_NESTING);
}

const Keyword *lex_find_keyword(const Lexer *in, const Keyword *table, size_t count) {
    Str word = lex_peek_word(in);
    if (!word.length || word.length >= sizeof table->name) return NULL;
    for (const Keyword *row = table; row < table + count; row++) {
        if (row->name[0] != word.data[0] || row->name[word.length]) continue;
        size_t same = 1;
        while (same < word.length && row->name[same] == word.data[same]) same++;
        if (same == word.length) return row;
    }
    return NULL;
}

u32 lex_choose(Lexer *in, const Keyword *table, size_t count, const char *wanted) {
    const Keyword *row = lex_find_keyword(in, table, count);
    if (!row) lex_unexpected(in, wanted);
    lex_skip_word(in);
    return row->value;
}

u64 lex_unsigned(Lexer *in) {
    const char *end = in->at;
    if (!char_is_digit(*end)) lex_unexpected(in, "a number");
    u64 number = 0;
    for (; char_is_digit(*end); end++)
        if (__builtin_mul_overflow(number, 10, &number) || __builtin_add_overflow(number, *end - '0', &number))
            lex_fail(in, STATUS_INVALID, "the number does not fit in 64 bits");
    lex_move_to(in, end);
    return number;
}

static Str unescape(Arena *arena, Str text) {
    char *bytes = arena_alloc(arena, text.length);
    size_t length = 0;
    for (const char *at = text.data; at < text.data + text.length; at++) {
        char c = *at;
        if (c == '\\' && at[1] == '\\') {
            at++;
        } else if (c == '\\' && char_hex_value(at[1]) < 16 && char_hex_value(at[2]) < 16) {
            c = (char)(char_hex_value(at[1]) << 4 | char_hex_value(at[2]));
            at += 2;
        }
        bytes[length++] = c;
    }
    return (Str){bytes, length};
}

Str lex_string(Lexer *in) {
    if (*in->at != '"') lex_unexpected(in, "a string");
    const char *quote = closing_quote(in);
    Str text = {in->at + 1, (size_t)(quote - in->at - 1)};
    lex_move_to(in, quote + 1);
    return memchr(text.data, '\\', text.length) ? unescape(in->arena, text) : text;
}

Str lex_name(Lexer *in) {
    if (*in->at == '"') return lex_string(in);
    Str name = lex_peek_word(in);
    if (!name.length) lex_unexpected(in, "a name");
    lex_skip(in, name.length);
    return name;
}

Key lex_key_of_name(Lexer *in, Str name) {
    /* Names such as x10 to x19 tend to come together, and so share cache lines. */
    u32 hash = name.length ? hash_bytes(name.data, name.length - 1) + (u8)name.data[name.length - 1] : 0;
    index_each_match (known, &in->name_index, hash)
        if (str_equal(in->names.items[known], name)) return 2 * known + 1;
    index_add(in->arena, &in->name_index, hash, in->names.count);
    vec_push(in->arena, &in->names, name);
    return 2 * in->names.count - 1;
}

Key lex_named_key(Lexer *in) { return lex_key_of_name(in, lex_name(in)); }

Str lex_key_text(const Lexer *in, Key key) {
    if (key % 2) return in->names.items[key / 2];
    Buffer text = buffer_make(in->arena);
    buffer_printf(&text, "%u", key / 2);
    return buffer_as_str(&text);
}
