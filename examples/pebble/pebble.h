/* Pebble, the small language of docs/tutorial.md. */
#pragma once

#include <codegen/codegen.h>

enum { MAX_NAME = 32, MAX_NAMES = 1024, MAX_PARAMS = 8 };

/* lexer.c */

typedef struct Lexer {
    const char *file, *next, *line_start;
    uint32_t line, column; /* of the token */
    char token[MAX_NAME];  /* empty at the end, and after an error */
    bool has_failed;
} Lexer;

Lexer lexer_start(const char *file, const char *text);
void advance(Lexer *in);
bool is_at(const Lexer *in, const char *token);
bool accept(Lexer *in, const char *token);
void expect(Lexer *in, const char *token);
/* Prints the first error, and skips the rest of the text. */
void fail(Lexer *in, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* compile.c */

typedef struct Name {
    char text[MAX_NAME];
    enum { LOCAL, GLOBAL, FUNCTION } kind;
    uint32_t param_count;
    cg_variable *variable; /* of a local */
} Name;

/* Innermost last. Those of the top level last from one module to the next. */
typedef struct Scope {
    Name names[MAX_NAMES];
    uint32_t count;
} Scope;

/* Builds the text into the module, with its top-level statements as `int entry(void)`. False after an error. */
bool compile(cg_module *module, Scope *scope, const char *text, const char *entry);
