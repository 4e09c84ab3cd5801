/* Cuts text into names, numbers and signs. */
#include "pebble.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Lexer lexer_start(const char *file, const char *text) {
    Lexer in = {.file = file, .next = text, .line_start = text, .line = 1};
    advance(&in);
    return in;
}

static void skip_blanks_and_comments(Lexer *in) {
    while (isspace((unsigned char)*in->next) || *in->next == '#') {
        if (*in->next == '\n') in->line++, in->line_start = in->next + 1;
        in->next += *in->next == '#' ? strcspn(in->next, "\n") : 1;
    }
}

static size_t token_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
    if (length || !*at) return length;
    return strchr("=!<>", *at) && at[1] == '=' ? 2 : 1;
}

void advance(Lexer *in) {
    skip_blanks_and_comments(in);
    in->column = (uint32_t)(in->next - in->line_start) + 1;
    size_t length = token_length(in->next);
    if (length >= MAX_NAME) {
        fail(in, "the word is too long");
        return;
    }
    memcpy(in->token, in->next, length);
    in->token[length] = 0;
    in->next += length;
}

bool is_at(const Lexer *in, const char *token) { return strcmp(in->token, token) == 0; }

bool accept(Lexer *in, const char *token) {
    if (!is_at(in, token)) return false;
    advance(in);
    return true;
}

void expect(Lexer *in, const char *token) {
    if (!accept(in, token)) fail(in, "expected '%s'", token);
}

void fail(Lexer *in, const char *format, ...) {
    if (in->has_failed) return;
    char cause[128];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s:%u:%u: error: %s\n", in->file, in->line, in->column, cause);
    *in = (Lexer){.next = "", .line_start = "", .has_failed = true};
}
