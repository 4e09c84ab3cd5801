/* From optimized IR to an image. */
#include "compile/compile.h"
#include "compile/passes.h"
#include "compile/stage.h"
#include "mir/backend.h"
#include "mir/data.h"

enum { MOST_BYTES_PER_VALUE = 4 }; /* on average, over a large module */

static void select_and_allocate(Job *job) {
    if (ir_own_symbol(job->fn)->personality) run_pass(job, PASS_EXCEPTIONS);
    run_pass(job, PASS_LEGALIZE);
    run_pass(job, PASS_LOWER_SWITCHES);
    run_pass(job, PASS_PREPARE);
    job->machine = arena_new(&job->own, MFunction);
    job->machine->arena = arena_make(job->env);
    run_pass(job, PASS_SELECT);
    run_pass(job, PASS_ALLOCATE);
}

static void emit(Job *job) { run_pass(job, PASS_EMIT); }

static void refuse_gpu_intrinsics(const Job *job) {
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(job->module, id);
        if (is_nvvm_name(symbol->name) && symbol->kind != SYMBOL_REMOVED)
            ir_fail(job->module, STATUS_UNSUPPORTED, symbol->loc, "the intrinsic %s is not supported on %s",
                    symbol->name.data, job->target->name);
    }
}

static Image *generate_image(Job *job, Arena *arena, ImagePurpose purpose, bool is_compact) {
    Image *image = image_new(arena, job->target->backend->machine, purpose);
    SymbolMap symbols = {.module = job->module, .image = image, .is_compact = is_compact};
    job->symbols = &symbols;
    run_stage(job, &(Stage){"generate", .generates = true, .work = select_and_allocate, .finish = emit});
    data_emit(&symbols);
    image_finish(image);
    job->symbols = NULL;
    return image;
}

/* Calls are short if the code looks small enough for that. The rare wrong guess costs a second attempt. */
Image *compile_generate(Job *job, Arena *arena, ImagePurpose purpose) {
    refuse_gpu_intrinsics(job);
    u32 reach = job->target->backend->short_call_reach;
    bool is_compact = reach && MOST_BYTES_PER_VALUE * ir_module_size(job->module) < reach;
    Image *image = generate_image(job, arena, purpose, is_compact);
    const Section *code = image->standard[SECTION_CODE];
    return is_compact && code && code->size >= reach ? generate_image(job, arena, purpose, false) : image;
}
