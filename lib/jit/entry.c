#include "jit/entry.h"

#include "jit/heap.h"
#include "jit/module.h"
#include "jit/trampolines/trampoline.h"

#include <errno.h>
#include <stdatomic.h>

struct JitEntry {
    JitModule module; /* first, since freeing the module frees the entry */
    Definition definition;
    FirstCall first_call;
    LazyCode lazy;
    void *fallback;
    pthread_mutex_t compiling;
    char name[];
};

typedef _Atomic(void *) Slot;

static Slot *slot_of(const JitEntry *entry) { return (Slot *)entry->module.placement.data; }

/* It follows the stub, and the slot leads to it until there is code. */
static void *prelude_of(const JitEntry *entry) {
    return entry->lazy.compile ? entry->module.placement.code + entry->module.jit->machine->stub_size : NULL;
}

JitModule *entry_module(JitEntry *entry) { return &entry->module; }
void *entry_address(const JitEntry *entry) { return entry->definition.address; }

void *entry_target(const JitEntry *entry) {
    void *target = *slot_of(entry);
    return target == prelude_of(entry) ? NULL : target;
}

void *entry_replace(JitEntry *entry, void *target) {
    void *old = atomic_exchange(slot_of(entry), target);
    return old == prelude_of(entry) ? NULL : old;
}

static void compile_once(JitEntry *entry) {
    /* This fails on the thread that is already compiling the entry. */
    if (pthread_mutex_lock(&entry->compiling) != 0) return;
    void *code = entry_target(entry) ? NULL : entry->lazy.compile(entry->lazy.user, entry->name);
    void *waiting = prelude_of(entry);
    if (code && code != entry_address(entry)) atomic_compare_exchange_strong(slot_of(entry), &waiting, code);
    pthread_mutex_unlock(&entry->compiling);
}

static void *find_code(FirstCall *call) {
    JitEntry *entry = (JitEntry *)((char *)call - offsetof(JitEntry, first_call));
    int callers_errno = errno;
    compile_once(entry);
    errno = callers_errno;
    void *target = entry_target(entry);
    return target ? target : entry->fallback;
}

static void write_code(JitEntry *entry) {
    const Machine *machine = entry->module.jit->machine;
    const Placement *placement = &entry->module.placement;
    machine->write_stub(placement->writable_code, (uintptr_t)placement->code, (uintptr_t)placement->data);
    if (entry->lazy.compile) prelude_write(placement->writable_code + machine->stub_size, &entry->first_call);
    __builtin___clear_cache((char *)placement->code, (char *)placement->code + placement->code_size);
    *slot_of(entry) = entry->lazy.compile ? prelude_of(entry) : entry->fallback;
}

JitEntry *entry_create(Jit *jit, Str name, void *target, LazyCode lazy) {
    size_t size = sizeof(JitEntry) + name.length + 1;
    JitEntry *entry = heap_allocate_zeroed(&jit->allocator, size);
    if (!entry) return NULL;
    *entry = (JitEntry){
        .module = {.jit = jit, .record_size = size, .users = 1, .export_count = name.length > 0},
        .first_call = {find_code, trampoline_vector_kind()},
        .lazy = lazy,
        .fallback = target,
        .compiling = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
    };
    size_t code_size = jit->machine->stub_size + (lazy.compile ? prelude_size() : 0);
    if (!jit_place(&entry->module, pool_take, code_size, sizeof(Slot))) {
        heap_release(&jit->allocator, entry, size);
        return NULL;
    }
    write_code(entry);
    entry->definition = (Definition){.name = {memcpy(entry->name, name.data, name.length), name.length},
                                     .hash = hash_str(name),
                                     .is_entry = true,
                                     .address = entry->module.placement.code,
                                     .module = &entry->module};
    entry->module.exports = &entry->definition;
    jit_publish(jit, &entry->module);
    return entry;
}
