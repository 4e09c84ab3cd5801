/* Saving compiled code, and loading it on a CPU that can run it. */
#include "api/handle.h"
#include "api/jit.h"
#include "mir/backend.h"
#include "obj/saved.h"

static SavedCpus cpus_in_use(cg_module *module) {
    Arena *scratch = scratch_of(module);
    bool *is_listed = arena_zeroed(scratch, bool, module->ir.cpus.count);
    SavedCpus cpus = {0};
    for (SymbolId id = 1; id < module->ir.symbols.count; id++) {
        const Symbol *symbol = ir_symbol(&module->ir, id);
        if (!symbol->body || is_listed[symbol->cpu]) continue;
        is_listed[symbol->cpu] = true;
        CpuName name = cpu_overridden(scratch, module->ir.cpus.items[symbol->cpu], api_chosen_cpu(module));
        Cpu cpu = module->target->find_cpu(&module->env, NOWHERE, name);
        vec_push(scratch, &cpus, (SavedCpu){name.cpu, name.features, count_ones(cpu.features)});
    }
    return cpus;
}

const void *cg_module_emit_saved_code(cg_module *module, size_t *size) {
    if (size) *size = 0;
    ENTER(module, NULL);
    REQUIRE(module, size, "the pointer to the size is null");
    const Target *target = api_target(module);
    if (!target->backend || !target->backend->machine)
        env_fail(&module->env, STATUS_UNSUPPORTED, NOWHERE, "no JIT loads code for %s", target->name);
    arena_clear(&module->output);
    if (target == target_of_host()) module->ir.cpus.items[0] = target->host_cpu(&module->output);
    const Image *image = api_generate(module, IMAGE_FOR_JIT);
    SavedCpus cpus = cpus_in_use(module);
    module->ir.cpus.items[0] = (CpuName){0};
    Buffer out = buffer_make(&module->output);
    saved_write(image, &cpus, &out);
    *size = out.size;
    return out.bytes;
}

static void require_cpu(cg_module *module, const cg_jit *jit, const SavedCpu *saved) {
    Cpu cpu = module->target->find_cpu(&module->env, NOWHERE, (CpuName){saved->name, saved->features});
    /* With fewer than were saved, a name is one that this version does not know. */
    bool are_known = count_ones(cpu.features) >= saved->feature_count;
    if (!are_known || !cpu_has(jit->host_features, cpu.features & ~module->target->unused_features))
        env_fail(&module->env, STATUS_UNSUPPORTED, NOWHERE,
                 "the saved code needs CPU features that this machine lacks: it is for '%.40s' with '%.200s', and here "
                 "are '%.*s'",
                 saved->name.data, saved->features.data, STR_ARG(jit->host_cpu.features));
}

cg_code *cg_jit_add_saved_code(cg_jit *jit, cg_module *errors, const void *bytes, size_t size) {
    api_forgive_unresolved(errors, __func__);
    ENTER(errors, NULL);
    api_require_jit(errors, jit);
    REQUIRE(errors, bytes, "the bytes are null");
    SavedCpus cpus = {0};
    const Image *image = saved_read(scratch_of(errors), errors->target->backend->machine, (Str){bytes, size}, &cpus);
    vec_each (cpu, &cpus) require_cpu(errors, jit, cpu);
    return api_load(errors, jit, image);
}
