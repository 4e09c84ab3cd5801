/* 256-bin byte histogram: shared-memory atomics, merged with global atomics.
 * Any 1-D launch. The caller zeroes bins[256] and *largest. */
#include "gpu.h"

enum { BINS = 256 };
SHARED u32 block_bins[BINS];

KERNEL histogram(int n, const u8 *restrict data, u32 *bins, u32 *largest) {
    u32 top = 0;

    for (int b = thread_x(); b < BINS; b += block_dim_x()) block_bins[b] = 0;
    barrier();
    for (int i = global_x(); i < n; i += grid_dim_x() * block_dim_x()) {
        u32 v = data[i];
        atomic_add(&block_bins[v], 1u);
        top = v > top ? v : top;
    }
    barrier();
    for (int b = thread_x(); b < BINS; b += block_dim_x())
        if (block_bins[b]) atomic_add(&bins[b], block_bins[b]);
    atomic_max(largest, top);
}

// launch: histogram 3 48 i32=1000 u8[1000]=0..200 i32[256] i32[1]
