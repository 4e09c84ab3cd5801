/* Where memory comes from and where errors go.
 *
 * An Env belongs to one thread at a time. It owns every chunk that it hands out, so `env_fail` can jump straight back
 * to the entry point that called `env_protect`: code in between checks no results and leaks nothing. */
#pragma once

#include "base/base.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

/* `release` gets the size that was asked for. Memory must be aligned to 16 bytes. */
typedef struct Allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} Allocator;

typedef enum Status {
    STATUS_OK,
    STATUS_INVALID,     /* the input or the call is wrong */
    STATUS_UNSUPPORTED, /* right, but beyond this library or target */
    STATUS_UNRESOLVED,  /* a symbol has no definition */
    STATUS_NO_MEMORY,
    STATUS_SYSTEM,
    STATUS_INTERNAL, /* a fault of the library */
    STATUS_CANCELLED,
} Status;

typedef struct Place {
    const char *file; /* null when unknown */
    u32 line, column;
} Place;

#define NOWHERE ((Place){0})

typedef struct Failure {
    Status status;
    Place place;
    char message[512];
} Failure;

typedef struct Chunk {
    struct Chunk *older, *newer; /* among all the chunks of the Env */
    struct Chunk *below;         /* in its arena, or among the spare ones */
    size_t size;                 /* with this header; a power of two */
    size_t serial;               /* among the large tables of its arena */
} Chunk;

enum { CHUNK_CLASSES = 48 };

typedef struct Env {
    Allocator allocator;
    Chunk *newest;
    Chunk *spare[CHUNK_CLASSES]; /* by log2 of the size */
    size_t held, limit;          /* in bytes; a limit of 0 is none */
    atomic_bool is_cancelled;    /* any thread may set it */
    struct Env *lender;          /* owns the chunks, if this one only borrows them */
    pthread_mutex_t *lender_lock;
    jmp_buf *recovery;
    Failure failure;
} Env;

/* A null allocator means malloc and free. */
void env_init(Env *env, const Allocator *allocator);
/* For another thread, while `lender` is used by none but its borrowers. An arena may pass from one to the other. */
void env_init_borrowing(Env *env, Env *lender, pthread_mutex_t *lock);
void env_destroy(Env *env);

/* Runs `action`; on failure returns false, with the cause in `env->failure`. Calls may nest. */
bool env_protect(Env *env, void (*action)(void *data), void *data);
_Noreturn void env_fail(Env *env, Status status, Place place, const char *format, ...) COLD PRINTF_LIKE(4, 5);
/* Passes on the failure that an inner `env_protect` caught. */
_Noreturn void env_fail_again(Env *env);

/* Checked in every build, since the alternative is wrong code. `promise` says what should have held. */
#define ENSURE(env, condition, promise)                                                                                \
    (LIKELY(condition) ? (void)0 : env_fail(env, STATUS_INTERNAL, NOWHERE, "internal error: expected that %s", promise))

static inline void env_check_cancelled(Env *env) {
    if (UNLIKELY(atomic_load_explicit(&(env->lender ? env->lender : env)->is_cancelled, memory_order_relaxed)))
        env_fail(env, STATUS_CANCELLED, NOWHERE, "cancelled");
}

/* Before a change to what borrowers share. */
#define ENSURE_NOT_BORROWING(env) ENSURE(env, !(env)->lender, "one thread alone changes a module")

Chunk *env_take_chunk(Env *env, size_t least_size);
void env_return_chunk(Env *env, Chunk *chunk);
/* Gives the spare chunks back to the allocator. */
void env_trim(Env *env);
