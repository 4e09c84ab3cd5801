/* All that goes to standard error. */
#include "command.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How much of a long line is shown, in bytes before and after the caret. */
enum { SHOWN_BEFORE = 100, SHOWN_AFTER = 60 };

static __attribute__((format(printf, 1, 2))) void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
}

void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("codegen: error: ");
    (void)vfprintf(stderr, format, arguments);
    say("\n");
    va_end(arguments);
    exit(status);
}

void *checked(void *memory) {
    if (!memory) fail(EXIT_FAILURE, "out of memory");
    return memory;
}

static void say_place(const char *file, uint32_t line, uint32_t column) {
    say("%s", file ? file : "codegen");
    if (line) say(":%" PRIu32 ":%" PRIu32, line, column);
    say(": ");
}

/* Without its line ending; null bytes if there is no such line. */
static Text find_line(Text source, uint32_t number) {
    const char *start = source.bytes, *end = source.bytes + source.size;
    for (; number > 1; number--) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        if (!newline) return (Text){0};
        start = newline + 1;
    }
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    if (newline) end = newline;
    if (end > start && end[-1] == '\r') end--;
    return (Text){.bytes = start, .size = (size_t)(end - start)};
}

/* Columns count from after it. */
static void skip_byte_order_mark(Text *line) {
    static const char mark[] = {'\xef', '\xbb', '\xbf'};
    if (line->size < sizeof mark || memcmp(line->bytes, mark, sizeof mark) != 0) return;
    line->bytes += sizeof mark;
    line->size -= sizeof mark;
}

static bool continues_character(char byte) { return ((unsigned char)byte & 0xc0) == 0x80; }
static bool is_control(char byte) { return ((unsigned char)byte < ' ' && byte != '\t') || byte == 0x7f; }

static void show_caret(Text line, size_t at) {
    char shown[SHOWN_BEFORE + SHOWN_AFTER], indent[SHOWN_BEFORE];
    int shown_size = 0, indent_size = 0;
    if (at > line.size) at = line.size;
    size_t start = at > SHOWN_BEFORE ? at - SHOWN_BEFORE : 0;
    size_t end = line.size - at > SHOWN_AFTER ? at + SHOWN_AFTER : line.size;
    while (start < at && continues_character(line.bytes[start])) start++;
    while (end > at && end < line.size && continues_character(line.bytes[end])) end--;
    for (size_t i = start; i < end; i++) {
        char byte = line.bytes[i];
        shown[shown_size++] = (char)(is_control(byte) ? '?' : byte);
        if (i < at && !continues_character(byte)) indent[indent_size++] = byte == '\t' ? '\t' : ' ';
    }
    say("%s%.*s%s\n", start ? "..." : "", shown_size, shown, end < line.size ? "..." : "");
    say("%s%.*s^\n", start ? "   " : "", indent_size, indent);
}

void fail_with_module(const cg_module *module, const char *name, Text source) {
    const char *file = cg_module_error_file(module);
    uint32_t line = cg_module_error_line(module), column = cg_module_error_column(module);
    say_place(file ? file : name, line, column);
    say("error: %s\n", cg_module_error_cause(module));
    Text shown = line && file && strcmp(file, name) == 0 ? find_line(source, line) : (Text){0};
    if (line == 1) skip_byte_order_mark(&shown);
    if (shown.size) show_caret(shown, column ? column - 1 : 0);
    exit(EXIT_FAILURE);
}

void add_to_totals(void *totals, const char *name, uint64_t amount) {
    Totals *list = totals;
    size_t i = 0;
    while (i < list->count && strcmp(list->items[i].name, name) != 0) i++;
    if (i == list->count) {
        list->items = checked(realloc(list->items, ++list->count * sizeof *list->items));
        list->items[i] = (struct Total){checked(strdup(name)), 0};
    }
    list->items[i].amount += amount;
}

void show_stats(const Totals *stats) {
    for (size_t i = 0; i < stats->count; i++) say("%s %" PRIu64 "\n", stats->items[i].name, stats->items[i].amount);
}

static void show_time(const char *step, uint64_t nanoseconds, uint64_t total) {
    say("%-20s %10.3f ms %5.1f%%\n", step, (double)nanoseconds / 1e6, 100.0 * (double)nanoseconds / (double)total);
}

void show_times(const Totals *times) {
    uint64_t total = 0;
    for (size_t i = 0; i < times->count; i++) total += times->items[i].amount;
    if (!total) return;
    for (size_t i = 0; i < times->count; i++) show_time(times->items[i].name, times->items[i].amount, total);
    show_time("total", total, total);
}

void show_remark(void *user, const char *pass, const char *file, uint32_t line, uint32_t column, const char *message) {
    (void)user;
    say_place(file, line, column);
    say("remark: %s: %s\n", pass, message);
}

void show_function(void *user, const char *pass, const char *text, size_t size) {
    (void)user;
    say("; after %s\n", pass);
    (void)fwrite(text, 1, size, stderr);
}
