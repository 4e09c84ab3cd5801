#include "jit/debugger.h"

#include "elf/elf.h"
#include "jit/heap.h"

#include <pthread.h>

/* The layouts and the two names are gdb's. It stops in the function, and then reads the list. */

struct DebuggerEntry {
    DebuggerEntry *next, *previous;
    const void *object;
    u64 size;
};

typedef enum Action { ACTION_NONE, ACTION_ADD, ACTION_REMOVE } Action;

typedef struct DebuggerList {
    u32 version, action;
    DebuggerEntry *changed, *first;
} DebuggerList;

static DebuggerList list = {.version = 1};
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;

static OUT_OF_LINE void stop_here(void) { __asm__ volatile("" ::"r"(&list) : "memory"); }

/* Aliases, so that the list stays this library's own when another JIT in the process has the same names. */
extern DebuggerList exported_list __asm__("__jit_debug_descriptor") __attribute__((alias("list")));
extern void exported_stop(void) __asm__("__jit_debug_register_code") __attribute__((alias("stop_here")));

static void tell(Action action, DebuggerEntry *entry) {
    void (*volatile stop)(void) = stop_here; /* a direct call might go to an optimized copy */
    list.action = action;
    list.changed = entry;
    stop();
}

DebuggerEntry *debugger_add(const Allocator *allocator, const Image *image, const u64 *addresses) {
    Buffer object = buffer_make(image->arena);
    elf_write_placed(image, addresses, &object);
    DebuggerEntry *entry =
        heap_require(image->arena->env, allocator->allocate(allocator->user, sizeof *entry + object.size));
    *entry = (DebuggerEntry){.object = memcpy(entry + 1, object.bytes, object.size), .size = object.size};
    pthread_mutex_lock(&list_lock);
    entry->next = list.first;
    if (list.first) list.first->previous = entry;
    list.first = entry;
    tell(ACTION_ADD, entry);
    pthread_mutex_unlock(&list_lock);
    return entry;
}

void debugger_remove(const Allocator *allocator, DebuggerEntry *entry) {
    if (!entry) return;
    pthread_mutex_lock(&list_lock);
    *(entry->previous ? &entry->previous->next : &list.first) = entry->next;
    if (entry->next) entry->next->previous = entry->previous;
    tell(ACTION_REMOVE, entry);
    pthread_mutex_unlock(&list_lock);
    heap_release(allocator, entry, sizeof *entry + entry->size);
}
