/* Per-block sum by a shared-memory tree. Block size: a power of two, at most 256. */
#include "gpu.h"

SHARED float partial[256];

KERNEL reduce(int n, const float *restrict in, float *restrict block_sums) {
    int t = thread_x();
    float sum = 0.0f;

    for (int i = global_x(); i < n; i += grid_dim_x() * block_dim_x()) sum += in[i];
    partial[t] = sum;
    barrier();
    for (int half = block_dim_x() / 2; half > 0; half /= 2) {
        if (t < half) partial[t] += partial[t + half];
        barrier();
    }
    if (t == 0) block_sums[block_x()] = partial[0];
}

// launch: reduce 3 64 i32=500 f32[500]=-1..1 f32[3]
