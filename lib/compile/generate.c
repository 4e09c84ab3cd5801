/* From optimized IR to an image, one function at a time. */
#include "compile/compile.h"
#include "compile/passes.h"
#include "ir/clone.h"
#include "mir/backend.h"
#include "mir/data.h"

static void generate_function(Job *job, const Function *original) {
    Function copy;
    ir_function_copy(&copy, original, &job->scratch);
    job_enter(job, &copy);
    if (ir_own_symbol(&copy)->personality) run_pass(job, PASS_EXCEPTIONS);
    run_pass(job, PASS_LEGALIZE);
    run_pass(job, PASS_LOWER_SWITCHES);
    run_pass(job, PASS_PREPARE);

    MFunction machine = {.arena = arena_make(job->env)};
    job->machine = &machine;
    run_pass(job, PASS_SELECT);
    run_pass(job, PASS_ALLOCATE);
    run_pass(job, PASS_EMIT);
    arena_clear(&machine.arena);
    ir_function_free(job->fn);
    job->machine = NULL;
    job->fn = NULL;
}

static Image *generate_image(Job *job, Arena *arena, ImagePurpose purpose, bool is_compact) {
    Image *image = image_new(arena, job->target->backend->machine, purpose);
    SymbolMap symbols = {.module = job->module, .image = image, .is_compact = is_compact};
    job->symbols = &symbols;
    for (SymbolId id = 1; id < job->module->symbols.count; id++) {
        const Symbol *symbol = ir_symbol(job->module, id);
        if (is_nvvm_name(symbol->name) && symbol->kind != SYMBOL_REMOVED)
            ir_fail(job->module, STATUS_UNSUPPORTED, symbol->loc, "the intrinsic %s is not supported on %s",
                    symbol->name.data, job->target->name);
        if (symbol->body && symbol_is_emitted(symbol)) generate_function(job, symbol->body);
    }
    data_emit(&symbols);
    image_finish(image);
    job->symbols = NULL;
    return image;
}

/* Errs on the large side. */
static u64 guess_code_size(const Module *module) {
    enum { BYTES_PER_VALUE = 4 };
    u64 size = 0;
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (ir_symbol(module, id)->body) size += (u64)BYTES_PER_VALUE * ir_symbol(module, id)->body->insts.count;
    return size;
}

/* Calls are short if the code looks small enough for that. The rare wrong guess costs a second attempt. */
Image *compile_generate(Job *job, Arena *arena, ImagePurpose purpose) {
    u32 reach = job->target->backend->short_call_reach;
    bool is_compact = reach && guess_code_size(job->module) < reach;
    Image *image = generate_image(job, arena, purpose, is_compact);
    const Section *code = image->standard[SECTION_CODE];
    return is_compact && code && code->size >= reach ? generate_image(job, arena, purpose, false) : image;
}
