/* The JIT. Its calls may come from any thread, so those that have no module fail through an Env of their own. */
#include "api/jit.h"

#include "mir/backend.h"

#include <stdlib.h>

static void start_jit(void *data) {
    cg_jit *jit = data;
    const Target *host = target_of_host();
    Arena arena = arena_make(&jit->env);
    jit->host_cpu = host->host_cpu(&arena);
    jit->host_features = host->find_cpu(&jit->env, NOWHERE, jit->host_cpu);
    jit->jit = jit_create(&jit->env, host->backend->machine);
}

static cg_jit *new_jit(const Allocator *allocator) {
    if (!target_of_host()) return NULL;
    cg_jit *jit = allocator ? allocator->allocate(allocator->user, sizeof *jit) : malloc(sizeof *jit);
    if (!jit) return NULL;
    *jit = (cg_jit){0};
    env_init(&jit->env, allocator);
    if (env_protect(&jit->env, start_jit, jit)) return jit;
    cg_jit_free(jit);
    return NULL;
}

cg_jit *cg_jit_new(void) { return new_jit(NULL); }

cg_jit *cg_jit_new_with_allocator(cg_allocate_fn allocate, cg_release_fn release, void *user) {
    return allocate && release ? new_jit(&(Allocator){allocate, release, user}) : NULL;
}

void cg_jit_free(cg_jit *jit) {
    if (!jit) return;
    if (jit->jit) jit_destroy(jit->jit);
    Allocator allocator = jit->env.allocator;
    env_destroy(&jit->env);
    allocator.release(allocator.user, jit, sizeof *jit);
}

typedef struct BindCall {
    Env env;
    Jit *jit;
    Str name;
    void *address;
} BindCall;

static void bind_name(void *data) {
    BindCall *call = data;
    jit_bind(call->jit, &call->env, call->name, call->address);
}

cg_status cg_jit_bind(cg_jit *jit, const char *name, void *address) {
    if (!jit || !name || !address) return CG_ERROR_INVALID;
    BindCall call = {.jit = jit->jit, .name = str_from(name), .address = address};
    env_init(&call.env, &jit->env.allocator);
    Status status = env_protect(&call.env, bind_name, &call) ? STATUS_OK : call.env.failure.status;
    env_destroy(&call.env);
    return api_status(status);
}

cg_status cg_jit_set_resolver(cg_jit *jit, cg_resolve_fn resolve, void *user) {
    if (!jit) return CG_ERROR_INVALID;
    jit_set_resolver(jit->jit, resolve, user);
    return CG_OK;
}

void api_require_jit(cg_module *module, const cg_jit *jit) {
    REQUIRE(module, jit, "the JIT is null");
    if (api_target(module) != target_of_host())
        env_fail(&module->env, STATUS_UNSUPPORTED, NOWHERE, "code for %s cannot run on this machine, which is %s",
                 module->target->name, target_of_host()->name);
}

cg_code *api_load(cg_module *module, cg_jit *jit, const Image *image) {
    u64 start = api_begin_work(module);
    JitModule *code = jit_load(jit->jit, image);
    api_end_work(module, "write", start);
    return (cg_code *)code;
}

cg_code *cg_jit_add(cg_jit *jit, cg_module *module) {
    api_forgive_unresolved(module, __func__);
    ENTER(module, NULL);
    api_require_jit(module, jit);
    module->ir.cpus.items[0] = jit->host_cpu; /* that of the functions which name none */
    const Image *image = api_generate(module, IMAGE_FOR_JIT);
    module->ir.cpus.items[0] = (CpuName){0};
    return api_load(module, jit, image);
}

void *cg_jit_find(cg_jit *jit, const char *name) { return jit && name ? jit_find(jit->jit, str_from(name)) : NULL; }

void *cg_code_find(cg_code *code, const char *name) {
    return code && name ? jit_module_find((JitModule *)code, str_from(name)) : NULL;
}

void cg_code_free(cg_code *code) {
    if (code) jit_unload((JitModule *)code);
}
