/* Checks thread-local variables of every model: first values, alignment, and a copy for each thread. */
#include <pthread.h>
#include <stdint.h>

static int anchor;
_Thread_local int general = 1;
static _Thread_local _Alignas(64) char zeros[100];
_Thread_local int *pointer __attribute__((tls_model("local-dynamic"))) = &anchor;
_Thread_local long initial __attribute__((tls_model("initial-exec"))) = 2;
_Thread_local short local __attribute__((tls_model("local-exec"))) = 3;

static void *check_and_change(void *failure) {
    volatile uintptr_t address = (uintptr_t)zeros;
    if (general != 1 || zeros[99] || address % 64 || pointer != &anchor || initial != 2 || local != 3) return failure;
    general = initial = local = zeros[99] = 9;
    pointer = &general;
    return 0;
}

int main(void) {
    pthread_t thread;
    void *failure = check_and_change(&anchor);
    if (failure) return 1;
    if (pthread_create(&thread, 0, check_and_change, &anchor) || pthread_join(thread, &failure) || failure) return 2;
    return pointer == &general && general + initial + local + zeros[99] == 36 ? 0 : 3;
}
