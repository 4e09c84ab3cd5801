/* The life of a JIT and of its modules. */
#include "jit/heap.h"
#include "jit/module.h"
#include "jit/runtime.h"

#include <errno.h>

Jit *jit_create(Env *env, const Machine *machine) {
    Jit *jit = heap_require(env, heap_allocate_zeroed(&env->allocator, sizeof *jit));
    *jit = (Jit){.allocator = env->allocator, .machine = machine, .lock = PTHREAD_MUTEX_INITIALIZER};
    jit->names.allocator = jit->pool.allocator = &jit->allocator;
    jit->profiler = PROFILER_IDLE;
    thread_store_init(&jit->threads, &jit->allocator);
    return jit;
}

void jit_destroy(Jit *jit) {
    while (jit->newest) jit_unload(jit->newest);
    while (jit->bindings) {
        HostBinding *binding = jit->bindings;
        jit->bindings = binding->next;
        heap_release(&jit->allocator, binding, sizeof *binding + binding->definition.name.length);
    }
    profiler_destroy(&jit->profiler);
    names_destroy(&jit->names);
    pool_destroy(&jit->pool);
    thread_store_destroy(&jit->threads);
    pthread_mutex_destroy(&jit->lock);
    Allocator allocator = jit->allocator;
    heap_release(&allocator, jit, sizeof *jit);
}

static Definition *add_binding(Jit *jit, Str name, u32 hash) {
    HostBinding *binding = heap_allocate_zeroed(&jit->allocator, sizeof *binding + name.length);
    if (!binding) return NULL;
    binding->definition =
        (Definition){.name = {memcpy(binding->name, name.data, name.length), name.length}, .hash = hash};
    binding->next = jit->bindings;
    jit->bindings = binding;
    names_add(&jit->names, &binding->definition);
    return &binding->definition;
}

void jit_bind(Jit *jit, Env *env, Str name, void *address) {
    u32 hash = hash_str(name);
    pthread_mutex_lock(&jit->lock);
    Definition *definition = names_find(&jit->names, name, hash);
    if (!definition || definition->module) definition = add_binding(jit, name, hash);
    if (definition) definition->address = address;
    pthread_mutex_unlock(&jit->lock);
    heap_require(env, definition);
}

void jit_set_resolver(Jit *jit, JitResolver resolver, void *user) {
    pthread_mutex_lock(&jit->lock);
    jit->resolver = resolver;
    jit->resolver_user = user;
    pthread_mutex_unlock(&jit->lock);
}

/* Ends one use of the module. If that was the last, puts it on the list of the dead, which runs through `older`. */
static void end_use(JitModule *module, JitModule **dead) {
    if (--module->users) return;
    module->older = *dead;
    *dead = module;
}

static void release(JitModule *released) {
    Jit *jit = released->jit;
    JitModule *dead = NULL;
    pthread_mutex_lock(&jit->lock);
    end_use(released, &dead);
    pthread_mutex_unlock(&jit->lock);
    while (dead) {
        JitModule *module = dead;
        dead = module->older;
        if (module->has_exit_handlers) runtime_finalize(module);
        debugger_remove(&jit->allocator, module->debugger_entry);
        frames_deregister(&jit->unwinder, &module->frames);
        for (u32 i = 0; i < module->area_count; i++) thread_area_remove(&module->areas[i]);
        pthread_mutex_lock(&jit->lock);
        for (u32 i = 0; i < module->dependency_count; i++) end_use(module->dependencies[i], &dead);
        if (module->placement.region) pool_give_back(&jit->pool, &module->placement);
        pthread_mutex_unlock(&jit->lock);
        heap_release(&jit->allocator, module, module->record_size);
    }
}

static void run_destructors(void *data) {
    const JitModule *module = data;
    for (u32 i = module->destructor_count; i > 0; i--) module->destructors[i - 1]();
}

typedef struct Loading {
    Jit *jit;
    const Image *image;
    Linked linked;
} Loading;

static void prepare(void *data) {
    Loading *loading = data;
    Env *env = loading->image->arena->env;
    link_image(loading->jit, loading->image, &loading->linked);
    JitModule *module = loading->linked.module;
    if (!module->destructor_count) return;
    /* They must also run if the process exits first. */
    if (!runtime_at_exit(run_destructors, module)) env_fail(env, STATUS_NO_MEMORY, NOWHERE, "out of memory");
    module->has_exit_handlers = true;
}

bool jit_place(JitModule *module, PoolTake *take, size_t code_size, size_t data_size) {
    Jit *jit = module->jit;
    pthread_mutex_lock(&jit->lock);
    bool is_placed = take(&jit->pool, code_size, data_size, &module->placement);
    int cause = errno;
    pthread_mutex_unlock(&jit->lock);
    errno = cause;
    return is_placed;
}

void jit_publish(Jit *jit, JitModule *module) {
    pthread_mutex_lock(&jit->lock);
    for (u32 i = 0; i < module->export_count; i++) names_add(&jit->names, &module->exports[i]);
    module->older = jit->newest;
    if (jit->newest) jit->newest->newer = module;
    jit->newest = module;
    pthread_mutex_unlock(&jit->lock);
}

JitModule *jit_load(Jit *jit, const Image *image) {
    Env *env = image->arena->env;
    ENSURE(env, image->purpose == IMAGE_FOR_JIT, "the image was made for the JIT");
    if (image->machine->elf_machine != jit->machine->elf_machine)
        env_fail(env, STATUS_UNSUPPORTED, NOWHERE, "code for %s cannot run on %s", image->machine->name,
                 jit->machine->name);
    Loading loading = {.jit = jit, .image = image};
    if (!env_protect(env, prepare, &loading)) {
        if (loading.linked.module) release(loading.linked.module);
        env_fail_again(env);
    }
    for (u32 i = 0; i < loading.linked.constructor_count; i++) loading.linked.constructors[i]();
    jit_publish(jit, loading.linked.module);
    return loading.linked.module;
}

void jit_unload(JitModule *module) {
    Jit *jit = module->jit;
    pthread_mutex_lock(&jit->lock);
    for (u32 i = 0; i < module->export_count; i++) names_remove(&jit->names, &module->exports[i]);
    *(module->newer ? &module->newer->older : &jit->newest) = module->older;
    if (module->older) module->older->newer = module->newer;
    pthread_mutex_unlock(&jit->lock);
    release(module);
}

CodeRoom jit_take_room(Jit *jit, size_t size) {
    JitModule *module = heap_allocate_zeroed(&jit->allocator, sizeof *module);
    if (!module) return (CodeRoom){0};
    *module = (JitModule){.jit = jit, .record_size = sizeof *module, .users = 1};
    if (!jit_place(module, pool_take, size, 0)) {
        release(module);
        return (CodeRoom){0};
    }
    jit_publish(jit, module);
    return (CodeRoom){module, module->placement.code, module->placement.writable_code};
}

static void *address_for_this_thread(const Definition *definition) {
    const ThreadVariable *variable = definition->address;
    return definition->is_thread_local ? thread_variable_address(&variable) : definition->address;
}

void *jit_module_find(const JitModule *module, Str name) {
    u32 hash = hash_str(name), low = 0, high = module->export_count;
    while (low < high) {
        u32 middle = low + (high - low) / 2;
        if (module->exports[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < module->export_count && module->exports[low].hash == hash; low++)
        if (str_equal(module->exports[low].name, name)) return address_for_this_thread(&module->exports[low]);
    return NULL;
}

void *jit_find(Jit *jit, Str name) {
    u32 hash = hash_str(name);
    pthread_mutex_lock(&jit->lock);
    const Definition *found = names_find(&jit->names, name, hash);
    Definition definition = found ? *found : (Definition){0};
    pthread_mutex_unlock(&jit->lock);
    return address_for_this_thread(&definition);
}
