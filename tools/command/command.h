/* The parts of the `codegen` command. It uses the public API alone. */
#pragma once

#include <codegen/codegen.h>

enum { EXIT_USAGE = 2 };

/* arguments.c */

typedef enum Action { EMIT_OBJECT, EMIT_ASSEMBLY, EMIT_IR, EMIT_GRAPH, RUN, INTERPRET } Action;

/* An option that names a pass, and the call that it stands for. */
typedef struct PassChoice {
    cg_status (*apply)(cg_module *module, const char *pass);
    const char *pass;
} PassChoice;

typedef struct Arguments {
    Action action;
    char *input;        /* "-" for standard input */
    const char *output; /* "-" for standard output */
    const char *target, *cpu, *features;
    uint32_t level, threads, vscale, threadgroup_size;
    uint64_t memory_limit;
    bool adds_lines, drops_lines, perf_map;
    const char *jitdump;
    cg_agx_cmpsel cmpsel;
    bool has_fuel;
    uint64_t fuel;
    bool stats, time, remarks, stress_registers, check_registers;
    PassChoice *choices;
    int choice_count;
    char **program_arguments; /* for `main`: the input's name, what follows "--", and a null */
    int program_argument_count;
} Arguments;

/* Exits on a mistake, and after an option such as --help. */
Arguments parse_arguments(int count, char **words);

/* files.c; each exits on an error. */

typedef struct Text {
    const char *bytes;
    size_t size;
    bool is_mapped;
} Text;

Text read_input(const char *path);
/* Frees the pages of a mapped input; they come back from the file if an error shows a line. */
void set_input_aside(Text input);
/* A regular file gets all of it or stays as it was. */
void write_output(const char *path, Text contents);
bool are_one_file(const char *path, const char *other);

/* memory.c */

/* An allocator for the library. A zeroed one is ready. */
typedef struct HugePages {
    char *next, *end;
} HugePages;

void *allocate_in_huge_pages(void *pages, size_t size);
void release_in_huge_pages(void *pages, void *memory, size_t size);

/* progress.c */

/* A zeroed one is ready. */
typedef struct Progress {
    uint64_t next_showing; /* in milliseconds */
    bool is_shown;
} Progress;

/* Once a compile has taken a while, keeps one line of the terminal up to date. */
void start_progress(Progress *progress, cg_module *module);
void clear_progress(Progress *progress);

/* report.c */

_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Shows the module's error, with the line of `source` if it is about the file `name`. */
_Noreturn void fail_with_module(const cg_module *module, const char *name, Text source);
/* Exits when `memory` is null. */
void *checked(void *memory);

/* Amounts by name, in the order of their first report. */
typedef struct Totals {
    struct Total {
        char *name;
        uint64_t amount;
    } *items;
    size_t count;
} Totals;

void add_to_totals(void *totals, const char *name, uint64_t amount);
void show_stats(const Totals *stats);
void show_times(const Totals *times);
void show_remark(void *user, const char *pass, const char *file, uint32_t line, uint32_t column, const char *message);
void show_function(void *user, const char *pass, const char *text, size_t size);
