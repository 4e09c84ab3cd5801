/* Runs the stages of shader.h on a kernel, and writes its bytes and its listing. */
#include "target/agx/hooks.h"
#include "target/agx/shader.h"

enum { PADDING_TRAPS = 8 }; /* that Mesa puts after a program, since the GPU fetches ahead */

static bool is_jump(const AgxInst *inst) { return inst->op == AGX_JMP_EXEC_ANY || inst->op == AGX_JMP_EXEC_NONE; }

static void resolve_jumps(Shader *shader) {
    u32 *places = arena_array(shader->arena, u32, shader->label_count), at = 0;
    u8 bytes[AGX_MAX_BYTES];
    vec_each (inst, &shader->code) {
        if (inst->op == AGX_LABEL) places[inst->operands[AT_A].value] = at;
        if (is_jump(inst)) inst->operands[AT_B].value = at;
        if (inst->op != AGX_LABEL) at += agx_encode(inst, bytes);
    }
    vec_each (inst, &shader->code)
        if (is_jump(inst)) inst->operands[AT_A].value = places[inst->operands[AT_A].value] - inst->operands[AT_B].value;
}

static void list(Kernel *kernel, const AgxInst *inst, const u8 *bytes, u32 size) {
    Buffer *out = &kernel->listing;
    buffer_printf(out, "%6zu: ", kernel->code.size);
    for (u32 i = 0; i < size; i++) buffer_printf(out, "%02x", bytes[i]);
    buffer_fill(out, ' ', 2 * (size_t)(AGX_MAX_BYTES + 1 - size));
    agx_print(inst, out);
    buffer_byte(out, '\n');
}

static void write_code(Shader *shader) {
    const Program *program = shader->job->program;
    Kernel *kernel = shader->kernel;
    u8 bytes[AGX_MAX_BYTES];
    vec_each (inst, &shader->code) {
        if (inst->op == AGX_LABEL) continue;
        u32 size = agx_encode(inst, bytes);
        if (program->as_text) list(kernel, inst, bytes, size);
        buffer_append(&kernel->code, bytes, size);
        kernel->instructions++;
    }
    for (u32 i = 0; i < PADDING_TRAPS; i++)
        buffer_append(&kernel->code, bytes, agx_encode(&(AgxInst){.op = AGX_TRAP}, bytes));
}

static Cmpsel strategy_of(const Options *options) {
    if (options->cmpsel != CMPSEL_DEFAULT) return options->cmpsel;
    return options->level ? CMPSEL_PRESSURE : CMPSEL_OFF;
}

static Shader copy_of(const Shader *original) {
    Shader copy = *original;
    Arena *arena = copy.arena;
    copy.code.items = arena_copy(arena, copy.code.items, copy.code.count * sizeof(AgxInst));
    copy.code.capacity = copy.code.count;
    copy.widths.items = arena_copy(arena, copy.widths.items, copy.widths.count);
    copy.widths.capacity = copy.widths.count;
    copy.starts = arena_copy(arena, copy.starts, (shader_blocks(original) + 1) * sizeof(u32));
    copy.kernel = arena_copy(arena, copy.kernel, sizeof(Kernel));
    const Buffer *uniforms = &original->kernel->uniforms;
    copy.kernel->uniforms = buffer_make(uniforms->arena);
    buffer_append(&copy.kernel->uniforms, uniforms->bytes, uniforms->size);
    return copy;
}

static Shader attempt(const Shader *unfused, Cmpsel strategy, u32 slack) {
    Shader shader = copy_of(unfused);
    agx_fuse_compares(&shader, strategy, slack);
    if (shader.job->options->level) agx_schedule(&shader);
    agx_place_operands(&shader);
    agx_allocate(&shader);
    return shader;
}

static bool costs_no_more(const Kernel *kernel, const Kernel *other) {
    return agx_occupancy(kernel->register_halves).threads >= agx_occupancy(other->register_halves).threads &&
           kernel->spills <= other->spills;
}

/* Liveness only predicts what the allocator will need. So where CMPSEL_PRESSURE leaves less than full occupancy, it is
 * held against the unfused code, and fuses less until it is no worse. */
static Shader fuse_and_allocate(const Shader *unfused, Cmpsel strategy) {
    static const u16 wider_slacks[] = {2 * AGX_SLACK, AGX_REGISTER_HALVES};
    Shader fused = attempt(unfused, strategy, AGX_SLACK);
    if (strategy != CMPSEL_PRESSURE || costs_no_more(fused.kernel, &(Kernel){0})) return fused;
    Shader plain = attempt(unfused, CMPSEL_OFF, 0);
    for (u32 i = 0; !costs_no_more(fused.kernel, plain.kernel); i++)
        fused = i < COUNT_OF(wider_slacks) ? attempt(unfused, strategy, wider_slacks[i]) : plain;
    return fused;
}

Changed agx_emit(Job *job) {
    const Program *program = job->program;
    Shader shader = {
        .job = job, .arena = &job->scratch, .kernel = vec_last(&program->kernels), .loops = job_loops(job)};
    Kernel *kernel = shader.kernel;
    agx_select(&shader);
    agx_clean_up(&shader);
    if (job->options->level) agx_schedule(&shader);
    shader = fuse_and_allocate(&shader, strategy_of(job->options));
    *kernel = *shader.kernel;
    shader.kernel = kernel;
    if (kernel->stack_bytes > AGX_STACK_BYTES)
        ir_fail(job->module, STATUS_UNSUPPORTED, ir_own_symbol(job->fn)->loc,
                "'%s' needs more than the %u bytes of stack that a thread can have on agx",
                ir_own_symbol(job->fn)->name.data, AGX_STACK_BYTES);
    agx_structure(&shader);
    agx_insert_waits(&shader);
    resolve_jumps(&shader);
    write_code(&shader);
    job_count(job, "instructions", kernel->instructions);
    job_count(job, "register-halves", kernel->register_halves);
    job_count(job, "code-bytes", kernel->code.size);
    job_count(job, "fused-compares", shader.fused);
    job_count(job, "spills", kernel->spills);
    return CHANGED_NOTHING;
}
