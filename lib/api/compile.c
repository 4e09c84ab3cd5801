/* Optimizing, and generating objects and assembly. */
#include "api/api.h"

#include "elf/elf.h"
#include "obj/assembly.h"

CpuName api_chosen_cpu(cg_module *module) {
    CpuName chosen = module->options.cpu;
    if (!str_equal(chosen.cpu, STR("native"))) return chosen;
    REQUIRE(module, api_target(module) == target_of_host(), "the CPU 'native' needs the target of this machine");
    CpuName host = module->target->host_cpu(&module->scratch);
    Buffer features = buffer_make(&module->scratch);
    buffer_str(&features, host.features);
    if (host.features.length && chosen.features.length) buffer_byte(&features, ',');
    buffer_str(&features, chosen.features);
    return (CpuName){host.cpu, buffer_as_str(&features)};
}

/* `options` must live as long as the job. */
static void start_job(cg_module *module, Job *job, Options *options) {
    *options = module->options;
    options->cpu = api_chosen_cpu(module);
    job_init(job, &module->ir, api_target(module), options);
    job->fuel_used = module->fuel_used;
    api_begin_work(module);
}

static void end_job(cg_module *module, Job *job) {
    job_free(job);
    api_end_work(module, NULL, 0);
}

void api_optimize(cg_module *module) {
    api_verify(module);
    Job job;
    Options options;
    start_job(module, &job, &options);
    module->generation++;
    compile_optimize(&job);
    module->fuel_used = job.fuel_used;
    module->stage = STAGE_OPTIMIZED;
    end_job(module, &job);
}

cg_status cg_module_optimize(cg_module *module) {
    ENTER_STATUS(module);
    api_optimize(module);
    return CG_OK;
}

Image *api_generate(cg_module *module, ImagePurpose purpose) {
    if (module->stage != STAGE_OPTIMIZED) api_optimize(module);
    Job job;
    Options options;
    start_job(module, &job, &options);
    Image *image = compile_generate(&job, &module->scratch, purpose);
    end_job(module, &job);
    return image;
}

static Str emit_for_device(cg_module *module, bool as_text) {
    if (module->stage != STAGE_OPTIMIZED) api_optimize(module);
    Job job;
    Options options;
    start_job(module, &job, &options);
    Buffer out = buffer_make(&module->output);
    compile_for_device(&job, &module->scratch, as_text, &out);
    Str bytes = buffer_as_str(&out);
    end_job(module, &job);
    return bytes;
}

static Str emit(cg_module *module, ImagePurpose purpose, void (*write)(const Image *image, Buffer *out)) {
    arena_clear(&module->output);
    if (api_target(module)->device) return emit_for_device(module, purpose == IMAGE_FOR_ASSEMBLY);
    const Image *image = api_generate(module, purpose);
    u64 start = api_begin_work(module);
    Buffer out = buffer_make(&module->output);
    write(image, &out);
    Str bytes = buffer_as_str(&out);
    api_end_work(module, "write", start);
    return bytes;
}

const void *cg_module_emit_object(cg_module *module, size_t *size) {
    if (size) *size = 0;
    ENTER(module, NULL);
    REQUIRE(module, size, "the pointer to the size is null");
    Str object = emit(module, IMAGE_FOR_OBJECT, elf_write);
    *size = object.length;
    return object.data;
}

const char *cg_module_emit_assembly(cg_module *module, size_t *size) {
    if (size) *size = 0;
    ENTER(module, NULL);
    Str text = emit(module, IMAGE_FOR_ASSEMBLY, image_write_assembly);
    if (size) *size = text.length;
    return text.data;
}
