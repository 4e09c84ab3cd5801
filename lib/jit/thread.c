#include "jit/thread.h"

#include "base/bitset.h"
#include "jit/heap.h"
#include "jit/jit.h"

typedef struct Copy {
    u8 *address;
    void *memory; /* null for a variable of the process */
    size_t memory_size;
} Copy;

struct ThreadCopies {
    ThreadStore *store;
    ThreadCopies *previous, *next;
    Copy *copies; /* by area number */
    size_t count;
};

void thread_store_init(ThreadStore *store, const Allocator *allocator) {
    *store = (ThreadStore){.allocator = allocator, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void drop_copy(ThreadStore *store, Copy *copy) {
    heap_release(store->allocator, copy->memory, copy->memory_size);
    *copy = (Copy){0};
}

static void forget_thread(void *value) {
    ThreadCopies *thread = value;
    ThreadStore *store = thread->store;
    pthread_mutex_lock(&store->lock);
    *(thread->previous ? &thread->previous->next : &store->threads) = thread->next;
    if (thread->next) thread->next->previous = thread->previous;
    pthread_mutex_unlock(&store->lock);
    for (size_t i = 0; i < thread->count; i++) drop_copy(store, &thread->copies[i]);
    heap_release(store->allocator, thread->copies, thread->count * sizeof(Copy));
    heap_release(store->allocator, thread, sizeof *thread);
}

void thread_store_destroy(ThreadStore *store) {
    if (store->has_key) pthread_key_delete(store->key);
    while (store->threads) forget_thread(store->threads);
    heap_release(store->allocator, store->used_numbers, store->number_words * sizeof(u64));
    pthread_mutex_destroy(&store->lock);
}

/* A longer, zero-filled array in place of the old one; or null, and the old one stays. */
static void *lengthen(ThreadStore *store, void *old, size_t old_size, size_t size) {
    void *longer = heap_allocate_zeroed(store->allocator, size);
    if (!longer || !old) return longer;
    memcpy(longer, old, old_size);
    heap_release(store->allocator, old, old_size);
    return longer;
}

static bool take_number(ThreadStore *store, size_t *number) {
    size_t word = 0;
    while (word < store->number_words && store->used_numbers[word] == UINT64_MAX) word++;
    if (word == store->number_words) {
        size_t words = 2 * word + 1;
        u64 *longer = lengthen(store, store->used_numbers, word * sizeof(u64), words * sizeof(u64));
        if (!longer) return false;
        store->used_numbers = longer;
        store->number_words = words;
    }
    *number = 64 * word + trailing_zeros(~store->used_numbers[word]);
    bitset_add(store->used_numbers, *number);
    return true;
}

bool thread_area_add(ThreadStore *store, ThreadArea *area) {
    pthread_mutex_lock(&store->lock);
    if (!store->has_key) store->has_key = pthread_key_create(&store->key, forget_thread) == 0;
    if (store->has_key && take_number(store, &area->number)) area->store = store;
    pthread_mutex_unlock(&store->lock);
    return area->store != NULL;
}

void thread_area_remove(const ThreadArea *area) {
    ThreadStore *store = area->store;
    if (!store) return;
    pthread_mutex_lock(&store->lock);
    for (ThreadCopies *thread = store->threads; thread; thread = thread->next)
        if (area->number < thread->count) drop_copy(store, &thread->copies[area->number]);
    bitset_remove(store->used_numbers, area->number);
    pthread_mutex_unlock(&store->lock);
}

static ThreadCopies *this_thread(ThreadStore *store) {
    ThreadCopies *thread = pthread_getspecific(store->key);
    if (thread) return thread;
    thread = heap_allocate_zeroed(store->allocator, sizeof *thread);
    if (!thread || pthread_setspecific(store->key, thread) != 0) {
        heap_release(store->allocator, thread, sizeof *thread);
        return NULL;
    }
    *thread = (ThreadCopies){.store = store, .next = store->threads};
    if (thread->next) thread->next->previous = thread;
    return store->threads = thread;
}

static bool remember_copy(const ThreadArea *area, Copy copy) {
    ThreadCopies *thread = this_thread(area->store);
    if (!thread) return false;
    if (area->number >= thread->count) {
        size_t count = 2 * area->number + 1;
        Copy *longer = lengthen(area->store, thread->copies, thread->count * sizeof(Copy), count * sizeof(Copy));
        if (!longer) return false;
        thread->copies = longer;
        thread->count = count;
    }
    thread->copies[area->number] = copy;
    return true;
}

static Copy make_copy(const ThreadArea *area) {
    /* The loader gives each thread its own address for a thread-local name. */
    if (area->host_name) return (Copy){.address = jit_find_in_process(area->host_name)};
    size_t size = area->size + area->alignment;
    u8 *memory = heap_allocate_zeroed(area->store->allocator, size);
    if (!memory) return (Copy){0};
    u8 *address = memory + (align_up((uintptr_t)memory, area->alignment) - (uintptr_t)memory);
    return (Copy){memcpy(address, area->initial, area->initial_size), memory, size};
}

static COLD void *first_use(const ThreadVariable *variable) {
    ThreadStore *store = variable->area->store;
    Copy copy = make_copy(variable->area);
    pthread_mutex_lock(&store->lock);
    if (!remember_copy(variable->area, copy)) drop_copy(store, &copy);
    pthread_mutex_unlock(&store->lock);
    return copy.address ? copy.address + variable->offset : NULL;
}

void *thread_variable_address(const ThreadVariable *const *slot) {
    const ThreadVariable *variable = *slot;
    const ThreadArea *area = variable->area;
    const ThreadCopies *thread = pthread_getspecific(area->store->key);
    u8 *address = thread && area->number < thread->count ? thread->copies[area->number].address : NULL;
    return LIKELY(address) ? address + variable->offset : first_use(variable);
}
