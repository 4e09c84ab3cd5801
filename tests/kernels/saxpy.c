/* y = a*x + y with a grid-stride loop. Any 1-D launch. */
#include "gpu.h"

KERNEL saxpy(int n, float a, const float *restrict x, float *restrict y) {
    int stride = grid_dim_x() * block_dim_x();
    for (int i = global_x(); i < n; i += stride) y[i] = a * x[i] + y[i];
}

// launch: saxpy 3 32 i32=250 f32=2.5 f32[250]=-9..9 f32[256]=-9..9
