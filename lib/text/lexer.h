/* A cursor over LLVM IR text that always rests on the first byte of a token.
 *
 * No scan but `lex_skip_blanks` passes a newline, and at least LOOKAHEAD bytes follow each one, because the last lines
 * are read from a padded copy. So nothing else checks for the end, and a keyword is compared as a machine word. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "base/vec.h"

enum { LOOKAHEAD = 32, MAX_NESTING = 300 };

/* A small number for a name that follows a sigil: even for `%7`, odd for `%name`. */
typedef u32 Key;
static inline Key key_of_number(u32 number) { return 2 * number; }

typedef struct Cursor {
    const char *at, *line_start, *limit;
    u32 line;
} Cursor;

typedef struct Lexer {
    const char *at, *line_start, *limit;
    u32 line, depth;
    u32 number_limit; /* greater numbers are keyed as names, so that tables stay in proportion to the text */
    Str tail;
    const char *file;
    Arena *arena;
    Vec(Str) names;
    Index name_index;
} Lexer;

typedef struct Keyword {
    char name[28];
    u32 value;
} Keyword;

enum { CHAR_BLANK = 1, CHAR_NAME = 2 };
extern const u8 lex_char_classes[256];
static inline bool char_is_name(char c) { return lex_char_classes[(u8)c] & CHAR_NAME; }
static inline bool char_is_digit(char c) { return (u8)(c - '0') < 10; }
static inline bool char_is_lower(char c) { return (u8)(c - 'a') < 26; }
/* 16 if it is no such digit. */
u32 char_hex_value(char c);

void lex_init(Lexer *in, Arena *arena, const char *file, Str text);
/* Passes white space and comments. */
void lex_skip_blanks(Lexer *in);
void lex_skip_line(Lexer *in);
/* From an opening bracket to the one that closes it. */
void lex_skip_brackets(Lexer *in);
/* The rest of the line, and further lines while a bracket is open. */
void lex_skip_statement(Lexer *in);

static inline bool lex_is_at_end(const Lexer *in) { return in->at == in->limit; }
static inline u32 lex_column(const Lexer *in) { return (u32)(in->at - in->line_start) + 1; }
static inline Place lex_place(const Lexer *in) { return (Place){in->file, in->line, lex_column(in)}; }
static inline Cursor lex_save(const Lexer *in) { return (Cursor){in->at, in->line_start, in->limit, in->line}; }
static inline void lex_restore(Lexer *in, Cursor cursor) {
    in->at = cursor.at, in->line_start = cursor.line_start, in->limit = cursor.limit, in->line = cursor.line;
}

#define lex_fail(in, status, ...) env_fail((in)->arena->env, status, lex_place(in), __VA_ARGS__)
/* Fails with "expected `wanted`", and what stands there instead. */
_Noreturn void lex_unexpected(const Lexer *in, const char *wanted) COLD;
_Noreturn void lex_missing(const Lexer *in, char wanted) COLD;

/* Around whatever recurses. */
void lex_enter(Lexer *in);
static inline void lex_leave(Lexer *in) { in->depth--; }

/* Ends a token at `end`. */
static inline void lex_move_to(Lexer *in, const char *end) {
    in->at = end += *end == ' ';
    if (lex_char_classes[(u8)*end] & CHAR_BLANK) lex_skip_blanks(in);
}

static inline void lex_skip(Lexer *in, size_t length) { lex_move_to(in, in->at + length); }

static inline bool lex_accept(Lexer *in, char c) {
    if (*in->at != c) return false;
    lex_skip(in, 1);
    return true;
}

static inline void lex_expect(Lexer *in, char c) {
    if (UNLIKELY(!lex_accept(in, c))) lex_missing(in, c);
}

/* These take a string literal. */
#define lex_is_at(in, text) (memcmp((in)->at, text, sizeof(text) - 1) == 0)
#define lex_is_at_word(in, word) (lex_is_at(in, word) && !char_is_name((in)->at[sizeof(word) - 1]))
#define lex_accept_word(in, word) (lex_is_at_word(in, word) && (lex_skip(in, sizeof(word) - 1), true))
#define lex_expect_word(in, word) (lex_accept_word(in, word) ? (void)0 : lex_unexpected(in, "'" word "'"))

/* The name characters at the cursor, which stays. */
static inline Str lex_peek_word(const Lexer *in) {
    const char *end = in->at;
    while (char_is_name(*end)) end++;
    return (Str){in->at, (size_t)(end - in->at)};
}

/* The row that names the word at the cursor, which stays; or null. Frequent words should come first. */
const Keyword *lex_find_keyword(const Lexer *in, const Keyword *table, size_t count);
#define lex_peek_keyword(in, table) lex_find_keyword(in, table, COUNT_OF(table))
static inline void lex_skip_word(Lexer *in) { lex_skip(in, lex_peek_word(in).length); }
/* Reads one of the table's words and returns its value. */
u32 lex_choose(Lexer *in, const Keyword *table, size_t count, const char *wanted);
#define lex_keyword(in, table, wanted) lex_choose(in, table, COUNT_OF(table), wanted)

u64 lex_unsigned(Lexer *in);
/* These undo escapes. The result lives as long as the text and the arena. */
Str lex_string(Lexer *in);
Str lex_name(Lexer *in);

Key lex_key_of_name(Lexer *in, Str name);
Key lex_named_key(Lexer *in);
/* For messages. */
Str lex_key_text(const Lexer *in, Key key);

/* A name or a number with no sigil before it. */
static inline Key lex_bare_key(Lexer *in) {
    const char *start = in->at, *end = start;
    u32 number = 0;
    for (; char_is_digit(*end); end++) number = 10 * number + (u32)(*end - '0');
    if ((size_t)(end - start) - 1 >= 9 || number >= in->number_limit || char_is_name(*end)) return lex_named_key(in);
    lex_move_to(in, end);
    return key_of_number(number);
}

static inline Key lex_key(Lexer *in, char sigil) {
    if (UNLIKELY(*in->at != sigil)) lex_missing(in, sigil);
    in->at++;
    return lex_bare_key(in);
}
