/* Thread-local variables of JIT code, which the C library knows nothing of.
 *
 * A module's variables form one area. A thread gets its copy of an area on first use, and loses it when the thread ends
 * or the area is removed. Later uses take no lock. */
#pragma once

#include "base/env.h"

#include <pthread.h>

typedef struct ThreadCopies ThreadCopies;

typedef struct ThreadStore {
    const Allocator *allocator;
    pthread_mutex_t lock;
    pthread_key_t key; /* made with the first area */
    bool has_key;
    ThreadCopies *threads;
    u64 *used_numbers; /* a bit set */
    size_t number_words;
} ThreadStore;

typedef struct ThreadArea {
    ThreadStore *store; /* null until it is added */
    size_t number;
    const u8 *initial; /* the rest starts as zeros */
    size_t initial_size, size, alignment;
    const char *host_name; /* if set, the area is just this variable of the process */
} ThreadArea;

typedef struct ThreadVariable {
    const ThreadArea *area;
    size_t offset;
} ThreadVariable;

void thread_store_init(ThreadStore *store, const Allocator *allocator);
void thread_store_destroy(ThreadStore *store);
/* False if memory or thread keys have run out. */
bool thread_area_add(ThreadStore *store, ThreadArea *area);
void thread_area_remove(const ThreadArea *area);
/* This thread's copy, or null without memory. It stands in for `__tls_get_addr`, hence the extra indirection. */
void *thread_variable_address(const ThreadVariable *const *slot);
