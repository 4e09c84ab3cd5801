/* Atomics in every space, at every width and in every order. No result depends on which thread comes first. */
#include "gpu.h"

#define UPDATES(name, U, S)                                                                                            \
    KERNEL name(const U *in, U *cells) {                                                                               \
        U x = in[global_x()], seen = __atomic_load_n(&cells[9], __ATOMIC_ACQUIRE);                                     \
        __atomic_fetch_add(&cells[0], x, __ATOMIC_SEQ_CST);                                                            \
        __atomic_fetch_sub(&cells[1], x, __ATOMIC_RELEASE);                                                            \
        __atomic_fetch_and(&cells[2], ~(U)(1 << x % 5), __ATOMIC_ACQUIRE);                                             \
        __atomic_fetch_or(&cells[3], x & 0x55, __ATOMIC_ACQ_REL);                                                      \
        __scoped_atomic_fetch_xor(&cells[4], x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);                              \
        atomic_max(&cells[5], x);                                                                                      \
        __atomic_fetch_min((S *)&cells[6], (S)x, __ATOMIC_RELAXED);                                                    \
        __atomic_fetch_nand(&cells[7], (U)~0, __ATOMIC_RELAXED);                                                       \
        atomic_add(&cells[10], __atomic_exchange_n(&cells[8], 5, __ATOMIC_RELAXED));                                   \
        while (!__atomic_compare_exchange_n(&cells[9], &seen, seen + x, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {      \
        }                                                                                                              \
        __atomic_store_n(&cells[11], 3, __ATOMIC_SEQ_CST);                                                             \
    }

// launch: bytes 1 35 u8[35]=any u8[12]=any
UPDATES(bytes, u8, signed char)
// launch: shorts 1 35 i16[35]=any i16[12]=any
UPDATES(shorts, unsigned short, short)
// launch: words 2 35 i32[70]=any i32[12]=any
UPDATES(words, u32, int)
// launch: longs 2 35 i64[70]=any i64[12]=any
UPDATES(longs, unsigned long, long)

SHARED float block_sum;

// launch: reals 2 32 f32[64]=-1..1 f32[3]~1e-5 f64[1]~1e-12
KERNEL reals(const float *in, float *singles, double *wide) {
    float x = in[global_x()];
    if (!thread_x()) block_sum = 0;
    barrier();
    __scoped_atomic_fetch_add(&block_sum, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    __atomic_fetch_sub(&singles[1], x, __ATOMIC_RELAXED);
    atomic_max(&singles[2], x);
    atomic_add(wide, x);
    barrier();
    if (!thread_x()) atomic_add(&singles[0], block_sum);
}

// launch: locked 2 32 i32[1] i32[1]
KERNEL locked(int *lock, int *total) {
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {
    }
    for (int i = 0; i < 9; i++) *(volatile int *)total += global_x();
    __atomic_thread_fence(__ATOMIC_RELEASE);
    __nvvm_membar_gl();
    __atomic_store_n(lock, 0, __ATOMIC_RELAXED);
}
