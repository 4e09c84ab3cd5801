/* Atomic accesses to the fields of a packed struct, one of which crosses a cache line, while another thread adds. */
#include <pthread.h>

enum { ROUNDS = 2000, ORDER = __ATOMIC_SEQ_CST };

static _Alignas(64) struct __attribute__((packed)) {
    char before[61];
    long count;
    short small;
    float real;
} shared;

static void *add(void *unused) {
    for (int i = 0; i < ROUNDS; i++) __atomic_fetch_add(&shared.count, 0x100000001, ORDER);
    return unused;
}

int main(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, add, NULL)) return 1;
    for (int i = 0; i < ROUNDS; i++) {
        long seen = __atomic_load_n(&shared.count, __ATOMIC_ACQUIRE);
        if (seen >> 32 != (int)seen) return 2;
    }
    add(NULL);
    if (pthread_join(other, NULL) || shared.count != 2 * ROUNDS * 0x100000001) return 3;

    short expected = 1;
    __atomic_store_n(&shared.small, -7, __ATOMIC_RELEASE);
    if (__atomic_compare_exchange_n(&shared.small, &expected, 2, 0, ORDER, ORDER) || expected != -7) return 4;
    if (!__atomic_compare_exchange_n(&shared.small, &expected, 3, 0, ORDER, ORDER)) return 5;
    if (__atomic_exchange_n(&shared.small, 4, ORDER) != 3 || shared.small != 4) return 6;
    return __atomic_add_fetch(&shared.real, 1.5f, ORDER) == 1.5f && shared.real == 1.5f ? 0 : 7;
}
