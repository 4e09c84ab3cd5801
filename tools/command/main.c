/* The `codegen` command: LLVM IR text in; an object, assembly, optimized IR or a running program out.
 * It frees nothing, since the process ends sooner than that would. */
#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From this many bytes of text on, clearing a huge page costs less than the faults that it saves. */
enum { LARGE_INPUT = 1 << 14 };

typedef struct Compilation {
    Arguments arguments;
    const char *name;
    Text source;
    cg_module *module;
    HugePages pages;
    Totals stats, times;
    Progress progress;
} Compilation;

static void configure(Compilation *c) {
    const Arguments *arguments = &c->arguments;
    cg_module *module = c->module;
    cg_module_set_level(module, arguments->level);
    cg_module_set_threads(module, arguments->threads);
    cg_module_set_memory_limit(module, arguments->memory_limit);
    cg_module_set_cpu(module, arguments->cpu, arguments->features);
    cg_module_set_agx_cmpsel(module, arguments->cmpsel);
    cg_module_set_agx_threadgroup_size(module, arguments->threadgroup_size);
    cg_module_set_stress_registers(module, arguments->stress_registers);
    cg_module_set_check_registers(module, arguments->check_registers);
    cg_module_on_print(module, show_function, NULL);
    if (arguments->has_fuel) cg_module_set_fuel(module, arguments->fuel);
    if (arguments->stats) cg_module_on_stat(module, add_to_totals, &c->stats);
    if (arguments->time) cg_module_on_time(module, add_to_totals, &c->times);
    if (arguments->remarks) cg_module_on_remark(module, show_remark, NULL);
    for (int i = 0; i < arguments->choice_count; i++) arguments->choices[i].apply(module, arguments->choices[i].pass);
    if (cg_module_status(module)) fail(EXIT_USAGE, "%s; see --list-passes", cg_module_error_cause(module));
    if (arguments->target && cg_module_set_target(module, arguments->target))
        fail(EXIT_FAILURE, "%s", cg_module_error_cause(module));
    if (!arguments->remarks && !arguments->choice_count) start_progress(&c->progress, module);
}

static void report(Compilation *c) {
    clear_progress(&c->progress);
    if (cg_module_status(c->module)) fail_with_module(c->module, c->name, c->source);
    show_stats(&c->stats);
    show_times(&c->times);
}

static int emit(Compilation *c) {
    Text output = {0};
    if (c->arguments.action == EMIT_OBJECT) {
        output.bytes = cg_module_emit_object(c->module, &output.size);
    } else if (c->arguments.action == EMIT_ASSEMBLY) {
        output.bytes = cg_module_emit_assembly(c->module, &output.size);
    } else {
        cg_module_optimize(c->module);
        output.bytes = c->arguments.action == EMIT_IR ? cg_module_print(c->module, &output.size)
                                                      : cg_module_print_graph(c->module, NULL, &output.size);
    }
    report(c);
    write_output(c->arguments.output, output);
    return EXIT_SUCCESS;
}

static int run(Compilation *c) {
    /* Never freed, as exit handlers and other threads may still run its code. Volatile keeps it in a leak checker's
     * sight. */
    static cg_jit *volatile jit;
    jit = cg_jit_new();
    if (!jit) fail(EXIT_FAILURE, "cannot make a JIT on this machine");
    if (c->arguments.perf_map && cg_jit_enable_perf_map(jit))
        fail(EXIT_FAILURE, "cannot write /tmp/perf-%d.map: %s", (int)getpid(), strerror(errno));
    if (c->arguments.jitdump && cg_jit_enable_jitdump(jit, c->arguments.jitdump))
        fail(EXIT_FAILURE, "cannot write a jitdump in '%s': %s", c->arguments.jitdump, strerror(errno));
    cg_code *code = cg_jit_add(jit, c->module);
    report(c);
    int (*program)(int, char **, char **) = (int (*)(int, char **, char **))cg_code_find(code, "main");
    if (!program) fail(EXIT_FAILURE, "'%s' defines no external function 'main'", c->name);
    return program(c->arguments.program_argument_count, c->arguments.program_arguments, environ);
}

static int interpret(Compilation *c) {
    int status = 0;
    if (c->arguments.vscale) cg_module_set_interpreter_vscale(c->module, c->arguments.vscale);
    cg_module_optimize(c->module);
    clear_progress(&c->progress);
    cg_module_interpret_main(c->module, c->arguments.program_argument_count, c->arguments.program_arguments, &status);
    report(c);
    return status;
}

int main(int argc, char **argv) {
    Compilation c = {.arguments = parse_arguments(argc, argv)};
    c.name = strcmp(c.arguments.input, "-") == 0 ? "<stdin>" : c.arguments.input;
    c.source = read_input(c.arguments.input);
    c.module = checked(c.source.size < LARGE_INPUT ? cg_module_new(c.name)
                                                   : cg_module_new_with_allocator(c.name, allocate_in_huge_pages,
                                                                                  release_in_huge_pages, &c.pages));
    configure(&c);
    cg_module_parse(c.module, c.source.bytes, c.source.size);
    if (c.source.size >= LARGE_INPUT) set_input_aside(c.source);
    if (c.arguments.adds_lines || c.arguments.drops_lines) cg_module_set_debug_lines(c.module, c.arguments.adds_lines);
    /* Unlike a return, this keeps `c` in sight of a leak checker. */
    if (c.arguments.action == RUN) exit(run(&c));
    exit(c.arguments.action == INTERPRET ? interpret(&c) : emit(&c));
}
