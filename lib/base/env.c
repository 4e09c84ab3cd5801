#include "base/env.h"

#include "base/poison.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate_with_malloc(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void release_with_free(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    free(memory);
}

void env_init(Env *env, const Allocator *allocator) {
    *env = (Env){.allocator = allocator ? *allocator : (Allocator){allocate_with_malloc, release_with_free, NULL}};
}

void env_init_borrowing(Env *env, Env *lender, pthread_mutex_t *lock) {
    *env = (Env){.lender = lender, .lender_lock = lock};
}

static Chunk *take_spare(Env *env, u32 size_class) {
    Chunk *chunk = env->spare[size_class];
    if (chunk) env->spare[size_class] = chunk->below;
    return chunk;
}

static void release_chunk(Env *env, Chunk *chunk) {
    if (chunk->older) chunk->older->newer = chunk->newer;
    *(chunk->newer ? &chunk->newer->older : &env->newest) = chunk->older;
    memory_unpoison(chunk, chunk->size);
    env->held -= chunk->size;
    env->allocator.release(env->allocator.user, chunk, chunk->size);
}

static void give_back_spares(Env *env) {
    pthread_mutex_lock(env->lender_lock);
    for (u32 size_class = 0; size_class < CHUNK_CLASSES; size_class++)
        for (Chunk *chunk; (chunk = take_spare(env, size_class));) env_return_chunk(env->lender, chunk);
    pthread_mutex_unlock(env->lender_lock);
}

void env_destroy(Env *env) {
    if (env->lender) give_back_spares(env);
    while (env->newest) release_chunk(env, env->newest);
    memset((void *)env->spare, 0, sizeof env->spare);
}

void env_trim(Env *env) {
    for (u32 size_class = 0; size_class < CHUNK_CLASSES; size_class++)
        for (Chunk *chunk; (chunk = take_spare(env, size_class));) release_chunk(env, chunk);
}

static bool would_pass_limit(const Env *env, size_t size) { return env->limit && env->held + size > env->limit; }

static Chunk *allocate_chunk(Env *env, size_t size) {
    if (would_pass_limit(env, size)) env_trim(env);
    Chunk *chunk = would_pass_limit(env, size) ? NULL : env->allocator.allocate(env->allocator.user, size);
    if (!chunk) return NULL;
    *chunk = (Chunk){.older = env->newest, .size = size};
    if (env->newest) env->newest->newer = chunk;
    env->newest = chunk;
    env->held += size;
    memory_poison(chunk + 1, size - sizeof *chunk);
    return chunk;
}

static Chunk *borrow_chunk(Env *env, u32 size_class) {
    pthread_mutex_lock(env->lender_lock);
    Chunk *chunk = take_spare(env->lender, size_class);
    if (!chunk) chunk = allocate_chunk(env->lender, (size_t)1 << size_class);
    pthread_mutex_unlock(env->lender_lock);
    return chunk;
}

Chunk *env_take_chunk(Env *env, size_t least_size) {
    u32 size_class = log2_ceil(least_size);
    if (size_class >= CHUNK_CLASSES) env_fail(env, STATUS_NO_MEMORY, NOWHERE, "out of memory");
    Chunk *chunk = take_spare(env, size_class);
    if (chunk) return chunk;
    env_check_cancelled(env);
    size_t size = (size_t)1 << size_class;
    chunk = env->lender ? borrow_chunk(env, size_class) : allocate_chunk(env, size);
    if (chunk) return chunk;
    if (would_pass_limit(env, size))
        env_fail(env, STATUS_NO_MEMORY, NOWHERE, "the memory limit of %zu bytes is reached", env->limit);
    env_fail(env, STATUS_NO_MEMORY, NOWHERE, "out of memory");
}

void env_return_chunk(Env *env, Chunk *chunk) {
    Chunk **spare = &env->spare[log2_floor(chunk->size)];
    memory_poison(chunk + 1, chunk->size - sizeof *chunk);
    chunk->below = *spare;
    *spare = chunk;
}

bool env_protect(Env *env, void (*action)(void *data), void *data) {
    jmp_buf recovery;
    jmp_buf *outer = env->recovery;
    env->recovery = &recovery;
    if (setjmp(recovery)) {
        env->recovery = outer;
        return false;
    }
    action(data);
    env->recovery = outer;
    return true;
}

void env_fail(Env *env, Status status, Place place, const char *format, ...) {
    Failure failure = {.status = status, .place = place}; /* apart, as an argument may be the previous message */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    env->failure = failure;
    env_fail_again(env);
}

void env_fail_again(Env *env) { longjmp(*env->recovery, 1); }
