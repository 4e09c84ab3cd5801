/* The command line. */
#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 256, MAX_VSCALE = 1024, MEGABYTE_BITS = 20 };

static const char help[] =
    "Usage: codegen [OPTION]... [INPUT.ll] [-o OUTPUT] [-- ARGUMENT...]\n"
    "Compiles LLVM IR text. With no input, or -, it reads standard input.\n"
    "\n"
    "What to make:\n"
    "  -c                   an ELF object (the default); without -o, INPUT.o\n"
    "  -S                   assembly; without -o, on standard output\n"
    "  --emit-ir            optimized IR; without -o, on standard output\n"
    "  --emit-graph         the same as control-flow graphs, for Graphviz\n"
    "  --run                compile into memory, call main, and exit with its status\n"
    "  --interpret          the same, in the reference interpreter\n"
    "  -o OUTPUT            where to write; - is standard output\n"
    "\n"
    "How:\n"
    "  -O0, -O1, -O2        how much to optimize; -O2 is the default\n"
    "  --target=TRIPLE      instead of the module's triple, or the host\n"
    "  --cpu=NAME           instead of each function's CPU; native is this machine\n"
    "  --features=+A,-B     on top of the CPU's features\n"
    "  -j N                 compile on N threads; the output is the same\n"
    "  --memory-limit=MB    fail rather than use more\n"
    "  --vscale=N           for scalable vectors in the interpreter; 1 by default\n"
    "  --skip=PASS          leave out an optional pass; repeatable\n"
    "\n"
    "Debuggers and profilers:\n"
    "  -g                   line tables even without !dbg, for the lines of the IR\n"
    "  -g0                  no line tables\n"
    "  --perf-map           with --run, name the functions in /tmp/perf-PID.map\n"
    "  --jitdump=DIRECTORY  with --run, write the code there for perf inject --jit\n"
    "\n"
    "For --target=agx:\n"
    "  --cmpsel=STRATEGY    when compares fuse: off, greedy, backward, forward, all-users or pressure\n"
    "  --threadgroup-size=N use few enough registers for N threads in a threadgroup\n"
    "\n"
    "Reports, on standard error:\n"
    "  --stats              counts, as lines of NAME NUMBER\n"
    "  --time               the time of each pass\n"
    "  --remarks            what the optimizer chose, and why\n"
    "  --print-after=PASS   each function after this pass, or all; repeatable\n"
    "\n"
    "Finding a fault of the compiler:\n"
    "  --verify-after=PASS  verify the IR after this pass, or all; repeatable\n"
    "  --fuel=N             make only the first N optional rewrites\n"
    "  --stress-registers   allocate with as few registers as possible\n"
    "  --check-registers    prove each register allocation right\n"
    "\n"
    "  --list-passes, --version, --help\n"
    "\n"
    "The exit status is 1 for an error in the input or the output, and 2 for one in the options.\n";

static _Noreturn void exit_after_printing(void) {
    if (fflush(stdout) || ferror(stdout)) fail(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    exit(EXIT_SUCCESS);
}

static void answer_if_question(const char *word) {
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        printf("%s", help);
    } else if (strcmp(word, "--version") == 0) {
        printf("codegen %s\n", cg_version());
    } else if (strcmp(word, "--list-passes") == 0) {
        for (uint32_t i = 0; i < cg_pass_count(); i++) printf("%s\n", cg_pass_name(i));
    } else {
        return;
    }
    exit_after_printing();
}

/* The words that are left. */
typedef struct Cursor {
    char **next;
    const char *word, *value;
} Cursor;

static bool is(const Cursor *at, const char *option) { return strcmp(at->word, option) == 0; }

/* Takes OPTION=VALUE or OPTION VALUE. */
static bool has_value(Cursor *at, const char *option) {
    size_t length = strlen(option);
    if (strncmp(at->word, option, length) != 0 || (at->word[length] && at->word[length] != '=')) return false;
    at->value = at->word[length] ? at->word + length + 1 : *at->next++;
    if (!at->value || !*at->value) fail(EXIT_USAGE, "%s needs a value", option);
    return true;
}

static uint64_t parse_count(const char *option, const char *digits) {
    char *end = NULL;
    errno = 0;
    uint64_t count = strtoull(digits, &end, 10);
    if (*digits < '0' || *digits > '9' || *end || errno)
        fail(EXIT_USAGE, "%s needs a whole number, not '%s'", option, digits);
    return count;
}

static cg_agx_cmpsel parse_strategy(const char *name) {
    static const char *const names[] = {
        [CG_AGX_CMPSEL_OFF] = "off",
        [CG_AGX_CMPSEL_GREEDY] = "greedy",
        [CG_AGX_CMPSEL_BACKWARD] = "backward",
        [CG_AGX_CMPSEL_FORWARD] = "forward",
        [CG_AGX_CMPSEL_ALL_USERS] = "all-users",
        [CG_AGX_CMPSEL_PRESSURE] = "pressure",
    };
    for (cg_agx_cmpsel strategy = CG_AGX_CMPSEL_OFF; strategy <= CG_AGX_CMPSEL_PRESSURE; strategy++)
        if (strcmp(name, names[strategy]) == 0) return strategy;
    fail(EXIT_USAGE, "--cmpsel needs off, greedy, backward, forward, all-users or pressure, not '%s'", name);
}

static uint32_t parse_threads(const char *digits) {
    uint64_t threads = parse_count("--threadgroup-size", digits);
    if (threads > 1024) fail(EXIT_USAGE, "--threadgroup-size is at most 1024, not %s", digits);
    return (uint32_t)threads;
}

static bool take_action(Arguments *arguments, const Cursor *at, const char **chosen) {
    static const char *const options[] = {
        [EMIT_OBJECT] = "-c",          [EMIT_ASSEMBLY] = "-S", [EMIT_IR] = "--emit-ir",
        [EMIT_GRAPH] = "--emit-graph", [RUN] = "--run",        [INTERPRET] = "--interpret",
    };
    for (Action action = EMIT_OBJECT; action <= INTERPRET; action++) {
        if (!is(at, options[action])) continue;
        if (*chosen && !is(at, *chosen)) fail(EXIT_USAGE, "choose one of %s and %s", *chosen, at->word);
        *chosen = at->word;
        arguments->action = action;
        return true;
    }
    return false;
}

static bool take_switch(Arguments *arguments, const Cursor *at) {
    const struct {
        const char *option;
        bool *on;
    } switches[] = {
        {"--perf-map", &arguments->perf_map},
        {"--stats", &arguments->stats},
        {"--time", &arguments->time},
        {"--remarks", &arguments->remarks},
        {"--stress-registers", &arguments->stress_registers},
        {"--check-registers", &arguments->check_registers},
    };
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        if (is(at, switches[i].option)) return *switches[i].on = true;
    return false;
}

static bool take_pass_choice(Arguments *arguments, Cursor *at) {
    PassChoice choice = {0};
    if (has_value(at, "--skip")) choice.apply = cg_module_skip_pass;
    if (has_value(at, "--print-after")) choice.apply = cg_module_print_after;
    if (has_value(at, "--verify-after")) choice.apply = cg_module_verify_after;
    if (!choice.apply) return false;
    choice.pass = at->value;
    arguments->choices[arguments->choice_count++] = choice;
    return true;
}

static bool take_setting(Arguments *arguments, Cursor *at) {
    if (is(at, "-O0") || is(at, "-O1") || is(at, "-O2")) {
        arguments->level = (uint32_t)(at->word[2] - '0');
    } else if (is(at, "-g") || is(at, "-g0")) {
        arguments->adds_lines = is(at, "-g");
        arguments->drops_lines = !arguments->adds_lines;
    } else if (has_value(at, "--jitdump")) {
        arguments->jitdump = at->value;
    } else if (has_value(at, "-o")) {
        arguments->output = at->value;
    } else if (has_value(at, "--target")) {
        arguments->target = at->value;
    } else if (has_value(at, "--cpu")) {
        arguments->cpu = at->value;
    } else if (has_value(at, "--features")) {
        arguments->features = at->value;
    } else if (strncmp(at->word, "-j", 2) == 0) {
        uint64_t threads = parse_count("-j", has_value(at, "-j") ? at->value : at->word + 2);
        if (!threads || threads > MAX_THREADS) fail(EXIT_USAGE, "-j needs a number from 1 to %d", MAX_THREADS);
        arguments->threads = (uint32_t)threads;
    } else if (has_value(at, "--memory-limit")) {
        uint64_t megabytes = parse_count("--memory-limit", at->value);
        arguments->memory_limit = megabytes > SIZE_MAX >> MEGABYTE_BITS ? SIZE_MAX : megabytes << MEGABYTE_BITS;
    } else if (has_value(at, "--vscale")) {
        uint64_t vscale = parse_count("--vscale", at->value);
        if (!vscale || vscale > MAX_VSCALE) fail(EXIT_USAGE, "--vscale is from 1 to %d", MAX_VSCALE);
        arguments->vscale = (uint32_t)vscale;
    } else if (has_value(at, "--cmpsel")) {
        arguments->cmpsel = parse_strategy(at->value);
    } else if (has_value(at, "--threadgroup-size")) {
        arguments->threadgroup_size = parse_threads(at->value);
    } else if (has_value(at, "--fuel")) {
        arguments->fuel = parse_count("--fuel", at->value);
        arguments->has_fuel = true;
    } else {
        return false;
    }
    return true;
}

/* As a C compiler names it: in the current directory, with .o for the extension. */
static const char *object_name(const char *input) {
    if (strcmp(input, "-") == 0) fail(EXIT_USAGE, "give an input file, or -o to compile standard input; see --help");
    const char *slash = strrchr(input, '/'), *name = slash ? slash + 1 : input, *dot = strrchr(name, '.');
    char *path = NULL;
    int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
    return checked(asprintf(&path, "%.*s.o", stem, name) < 0 ? NULL : path);
}

/* `rest` is what follows the options; the word before it is free to hold the program's name. */
static void finish(Arguments *arguments, char **rest) {
    static char standard_input[] = "-";
    bool runs = arguments->action == RUN || arguments->action == INTERPRET;
    if (!arguments->input) arguments->input = standard_input;
    if (runs && arguments->output) fail(EXIT_USAGE, "-o does not go with --run or --interpret");
    if (arguments->action != RUN && (arguments->perf_map || arguments->jitdump))
        fail(EXIT_USAGE, "--perf-map and --jitdump are for --run");
    if (!runs && *rest) fail(EXIT_USAGE, "arguments after -- are for --run or --interpret");
    if (!arguments->output) arguments->output = arguments->action == EMIT_OBJECT ? object_name(arguments->input) : "-";
    if (!runs && arguments->action != EMIT_IR && are_one_file(arguments->input, arguments->output))
        fail(EXIT_USAGE, "the output would replace the input, '%s'", arguments->input);
    arguments->program_arguments = rest - 1;
    arguments->program_arguments[0] = arguments->input;
    while (arguments->program_arguments[arguments->program_argument_count]) arguments->program_argument_count++;
}

Arguments parse_arguments(int count, char **words) {
    Arguments arguments = {.level = 2, .threads = 1, .choices = checked(calloc((size_t)count, sizeof(PassChoice)))};
    Cursor at = {.next = words + 1};
    const char *action = NULL;
    while (*at.next) {
        char *word = *at.next++;
        at.word = word;
        if (is(&at, "--")) break;
        if (word[0] != '-' || !word[1]) {
            if (arguments.input) fail(EXIT_USAGE, "there are two inputs, '%s' and '%s'", arguments.input, word);
            arguments.input = word;
        } else if (!take_action(&arguments, &at, &action) && !take_switch(&arguments, &at) &&
                   !take_setting(&arguments, &at) && !take_pass_choice(&arguments, &at)) {
            answer_if_question(word);
            fail(EXIT_USAGE, "unknown option '%s'; see --help", word);
        }
    }
    finish(&arguments, at.next);
    return arguments;
}
