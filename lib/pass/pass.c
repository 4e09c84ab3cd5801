#include "pass/pass.h"

#include "ir/source.h"

#include <stdarg.h>
#include <stdio.h>

CpuName cpu_overridden(Arena *arena, CpuName own, CpuName chosen) {
    if (chosen.cpu.length) return chosen;
    if (!chosen.features.length) return own;
    Buffer features = buffer_make(arena);
    buffer_str(&features, own.features);
    buffer_byte(&features, ',');
    buffer_str(&features, chosen.features);
    return (CpuName){own.cpu, buffer_as_str(&features)};
}

void job_init(Job *job, Module *module, const Target *target, const Options *options) {
    Env *env = module->env;
    *job = (Job){.env = env, .module = module, .target = target, .options = options};
    job->scratch = job->own = job->analyses = job->lasting = arena_make(env);
    job->cpus = arena_array(&job->lasting, Cpu, module->cpus.count);
    for (u32 id = 0; id < module->cpus.count; id++) {
        CpuName name = cpu_overridden(&job->lasting, module->cpus.items[id], options->cpu);
        job->cpus[id] = target->find_cpu(env, ir_place(module, 0), name);
    }
}

Job job_for_one_function(const Job *job, const Options *options) {
    Job part = *job;
    part.options = options;
    part.scratch = part.own = part.analyses = part.lasting = arena_make(job->env);
    return part;
}

void job_free(Job *job) {
    arena_clear(&job->own);
    arena_clear(&job->scratch);
    arena_clear(&job->analyses);
    arena_clear(&job->lasting);
}

void job_enter(Job *job, Function *fn) {
    job->fn = fn;
    job->cpu = job->cpus[ir_own_symbol(fn)->cpu];
    job_forget_cfg(job);
}

void job_forget_cfg(Job *job) {
    arena_clear(&job->analyses);
    job->dominators.nodes = NULL;
    job->loops.of_block = NULL;
    job->frequencies.of_block = NULL;
}

const Dominators *job_dominators(Job *job) {
    if (!job->dominators.nodes) job->dominators = dominators_find(job->fn, &job->analyses);
    return &job->dominators;
}

const Loops *job_loops(Job *job) {
    if (!job->loops.of_block) job->loops = loops_find(job->fn, job_dominators(job), &job->analyses);
    return &job->loops;
}

const Frequencies *job_frequencies(Job *job) {
    if (!job->frequencies.of_block) job->frequencies = frequencies_estimate(job->fn, job_loops(job), &job->analyses);
    return &job->frequencies;
}

void job_remark(const Job *job, const char *pass, Loc loc, const char *format, ...) {
    if (!job_wants_remarks(job)) return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    job->options->on_remark(job->options->user, pass, ir_source_place(job->module, loc), message);
}

void job_refuse(Job *job, const Inst *inst) {
    Refs operands = ir_operands(job->fn, inst);
    Type type =
        inst->type == TYPE_VOID && operands.count ? ir_type(job->fn, operands.items[operands.count - 1]) : inst->type;
    const char *name = op_name(inst->op);
    if (inst->op == OP_ORDERED_LOAD) name = inst->atomic.ordering == NOT_ATOMIC ? "load volatile" : "load atomic";
    if (inst->op == OP_ORDERED_STORE) name = inst->atomic.ordering == NOT_ATOMIC ? "store volatile" : "store atomic";
    ir_fail(job->module, STATUS_UNSUPPORTED, inst->loc ? inst->loc : ir_own_symbol(job->fn)->loc,
            "'%s' of type %s is not supported on %s", name, type_name(&job->module->types, type, &job->scratch),
            job->target->name);
}
