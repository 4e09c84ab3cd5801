/* A barrier shows each thread what the others wrote, even through `restrict`. */
#include "gpu.h"

// launch: neighbours 1 64 i32[64] i32[64]
KERNEL neighbours(int *restrict cells, int *restrict out) {
    cells[thread_x()] = 1;
    barrier();
    cells[thread_x() ^ 33] += thread_x();
    barrier();
    out[thread_x()] = cells[thread_x()];
}
