#include "base/threads.h"

#include <pthread.h>
#include <signal.h>

typedef struct Work {
    void (*run)(void *data);
    void *data;
} Work;

static void *start(void *data) {
    const Work *work = data;
    work->run(work->data);
    return NULL;
}

void run_on_threads(u32 count, void (*work)(void *data), void *data) {
    pthread_t threads[MAX_THREADS];
    Work shared = {work, data};
    u32 started = 0;
    /* New threads inherit the mask, and so never take a signal that is meant for the host. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (started + 1 < MIN(count, (u32)MAX_THREADS) && !pthread_create(&threads[started], NULL, start, &shared))
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    work(data);
    while (started) pthread_join(threads[--started], NULL);
}
