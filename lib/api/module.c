/* Making and freeing modules, their errors, and IR text. */
#include "api/api.h"

#include "analysis/verify.h"
#include "text/print.h"
#include "text/read.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

const char *cg_version(void) { return CG_VERSION; }

static void start_module(void *data) {
    cg_module *module = data;
    /* Without a target no symbol can be added, so the layout only has to be usable. */
    Layout layout = module->target ? module->target->layout : (Layout){.max_scalar_align = 16, .max_vector_align = 16};
    ir_module_init(&module->ir, &module->env, module->ir.name, layout);
}

static cg_module *new_module(const char *name, const Allocator *allocator) {
    cg_module *module = allocator ? allocator->allocate(allocator->user, sizeof *module) : malloc(sizeof *module);
    if (!module) return NULL;
    *module = (cg_module){.handle = {.kind = HANDLE_MODULE, .module = module},
                          .ir.name = str_from(name ? name : "<module>"),
                          .target = target_of_host(),
                          .options = {.level = 2, .user = &module->hooks}};
    env_init(&module->env, allocator);
    module->scratch = module->output = arena_make(&module->env);
    module->env.recovery = &module->recovery;
    if (env_protect(&module->env, start_module, module)) return module;
    cg_module_free(module);
    return NULL;
}

cg_module *cg_module_new(const char *name) { return new_module(name, NULL); }

cg_module *cg_module_new_with_allocator(const char *name, cg_allocate_fn allocate, cg_release_fn release, void *user) {
    return allocate && release ? new_module(name, &(Allocator){allocate, release, user}) : NULL;
}

void cg_module_free(cg_module *module) {
    if (!module || module->handle.kind != HANDLE_MODULE || module->is_busy) return;
    Allocator allocator = module->env.allocator;
    env_destroy(&module->env);
    allocator.release(allocator.user, module, sizeof *module);
}

cg_status cg_module_set_memory_limit(cg_module *module, size_t bytes) {
    ENTER_STATUS(module);
    module->env.limit = bytes;
    return CG_OK;
}

void cg_module_cancel(cg_module *module) {
    if (module) atomic_store_explicit(&module_of(module)->env.is_cancelled, true, memory_order_relaxed);
}

cg_status api_status(Status status) {
    static const cg_status statuses[] = {
        [STATUS_OK] = CG_OK,
        [STATUS_INVALID] = CG_ERROR_INVALID,
        [STATUS_UNSUPPORTED] = CG_ERROR_UNSUPPORTED,
        [STATUS_UNRESOLVED] = CG_ERROR_UNRESOLVED,
        [STATUS_NO_MEMORY] = CG_ERROR_NO_MEMORY,
        [STATUS_SYSTEM] = CG_ERROR_SYSTEM,
        [STATUS_INTERNAL] = CG_ERROR_INTERNAL,
        [STATUS_CANCELLED] = CG_ERROR_CANCELLED,
    };
    return statuses[status];
}

void api_record_failure(cg_module *module) {
    Failure *failure = &module->env.failure;
    Place place = failure->place;
    module->has_failed = true;
    module->is_busy = false;
    if (place.file && place.line)
        (void)snprintf(module->error, sizeof module->error, "%.400s:%u:%u: %s: %s", place.file, place.line,
                       place.column, module->call, failure->message);
    else
        (void)snprintf(module->error, sizeof module->error, "%s: %s", module->call, failure->message);
}

static bool has_failed(const void *handle) { return handle && module_of(handle)->has_failed; }

cg_status api_failure_status(const void *handle) {
    return has_failed(handle) ? cg_module_status(module_of(handle)) : CG_ERROR_INVALID;
}

void api_refuse(const void *handle, const char *format, ...) {
    char cause[sizeof(((Failure *)NULL)->message)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    cg_module *module = module_of(handle);
    const cg_builder *builder = ((const Handle *)handle)->builder;
    Place place = builder && builder->at.loc ? ir_place(&module->ir, builder->at.loc) : NOWHERE;
    env_fail(&module->env, STATUS_INVALID, place, "%s", cause);
}

static const Failure *failure_of(const cg_module *module) {
    static const Failure none = {.status = STATUS_OK};
    static const Failure null_module = {.status = STATUS_INVALID, .message = "the module is null"};
    if (!module) return &null_module;
    return has_failed(module) ? &module_of(module)->env.failure : &none;
}

cg_status cg_module_status(const cg_module *module) { return api_status(failure_of(module)->status); }
const char *cg_module_error_call(const cg_module *module) {
    return has_failed(module) ? module_of(module)->call : NULL;
}
const char *cg_module_error_file(const cg_module *module) { return failure_of(module)->place.file; }
uint32_t cg_module_error_line(const cg_module *module) { return failure_of(module)->place.line; }
uint32_t cg_module_error_column(const cg_module *module) { return failure_of(module)->place.column; }

const char *cg_module_error_cause(const cg_module *module) {
    return failure_of(module)->status ? failure_of(module)->message : NULL;
}

const char *cg_module_error(const cg_module *module) {
    return has_failed(module) ? module_of(module)->error : cg_module_error_cause(module);
}

const Target *api_target(cg_module *module) {
    if (module->target) return module->target;
    env_fail(&module->env, STATUS_UNSUPPORTED, NOWHERE, "there is no target for this machine, so one must be named");
}

static bool is_empty(const cg_module *module) { return module->ir.symbols.count == 1; }

cg_status cg_module_set_target(cg_module *module, const char *triple) {
    ENTER_STATUS(module);
    REQUIRE(module, triple, "the triple is null");
    const Target *target = target_for_triple(&module->env, NOWHERE, str_from(triple));
    REQUIRE(module, target == module->target || is_empty(module), "the target must be chosen before symbols are added");
    module->target = target;
    module->ir.triple =
        strchr(triple, '-') ? arena_copy_str(&module->ir.arena, str_from(triple)) : str_from(target->triple);
    types_set_layout(&module->ir.types, target->layout);
    return CG_OK;
}

const char *cg_module_target(cg_module *module) {
    ENTER(module, NULL);
    return module->ir.triple.length ? module->ir.triple.data : api_target(module)->triple;
}

const char *cg_module_name(cg_module *module) {
    ENTER(module, NULL);
    return module->ir.name.data;
}

static u64 nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (u64)now.tv_sec * 1000000000U + (u64)now.tv_nsec;
}

u64 api_begin_work(cg_module *module) {
    module->is_busy = true;
    return module->hooks.on_time ? nanoseconds_now() : 0;
}

void api_end_work(cg_module *module, const char *step, u64 start) {
    if (step && module->hooks.on_time) module->hooks.on_time(module->hooks.time_user, step, nanoseconds_now() - start);
    module->is_busy = false;
}

typedef struct Reading {
    cg_module *module;
    bool has_chosen_target, is_retargeted;
} Reading;

static Str architecture(Str triple) {
    const char *dash = memchr(triple.data, '-', triple.length);
    return dash ? (Str){triple.data, (size_t)(dash - triple.data)} : triple;
}

static Layout choose_layout(void *user, Str triple, Place place) {
    Reading *reading = user;
    cg_module *module = reading->module;
    if (triple.length && reading->has_chosen_target)
        reading->is_retargeted = !str_equal(architecture(triple), architecture(module->ir.triple));
    else if (triple.length)
        module->target = target_for_triple(&module->env, place, triple);
    return api_target(module)->layout;
}

cg_status cg_module_parse(cg_module *module, const char *text, size_t size) {
    ENTER_STATUS(module);
    REQUIRE(module, text || !size, "the text is null");
    REQUIRE(module, is_empty(module), "the module already has symbols");
    u64 start = api_begin_work(module);
    Reading reading = {.module = module, .has_chosen_target = module->ir.triple.length != 0};
    module->stage = STAGE_EDITED;
    text_read_module(&module->ir, (Str){text ? text : "", size}, choose_layout, &reading);
    if (reading.is_retargeted) /* the CPUs that its functions name are another architecture's */
        vec_each (cpu, &module->ir.cpus) *cpu = (CpuName){0};
    api_end_work(module, "read", start);
    return CG_OK;
}

void api_verify(cg_module *module) {
    if (module->stage >= STAGE_VERIFIED) return;
    u64 start = api_begin_work(module);
    for (SymbolId id = 1; id < module->drafts.count; id++) {
        const cg_builder *builder = module->drafts.items[id].builder;
        if (builder && builder->generation == module->generation) api_require_terminators(builder);
        api_finish_draft(module, id);
    }
    verify_module(&module->ir, &module->scratch);
    arena_clear(&module->scratch);
    module->stage = STAGE_VERIFIED;
    api_end_work(module, "verify", start);
}

cg_status cg_module_verify(cg_module *module) {
    ENTER_STATUS(module);
    api_verify(module);
    return CG_OK;
}

/* `function` is for a graph. */
static const char *print(cg_module *module, bool as_graph, SymbolId function, size_t *size) {
    const Target *target = api_target(module);
    api_verify(module);
    u64 start = api_begin_work(module);
    if (!module->ir.triple.length) module->ir.triple = str_from(target->triple);
    arena_clear(&module->output);
    Buffer out = buffer_make(&module->output);
    if (as_graph)
        text_print_graph(&module->ir, function, &out);
    else
        text_print_module(&module->ir, target->data_layout, &out);
    Str text = buffer_as_str(&out);
    api_end_work(module, "write", start);
    if (size) *size = text.length;
    return text.data;
}

const char *cg_module_print(cg_module *module, size_t *size) {
    if (size) *size = 0;
    ENTER(module, NULL);
    return print(module, false, 0, size);
}

const char *cg_module_print_graph(cg_module *module, const char *function, size_t *size) {
    if (size) *size = 0;
    ENTER(module, NULL);
    SymbolId id = function ? ir_find_symbol(&module->ir, str_from(function)) : 0;
    REQUIRE(module, !function || (id && ir_symbol(&module->ir, id)->body), "the module defines no function '%s'",
            function);
    return print(module, true, id, size);
}
