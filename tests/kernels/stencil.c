/* One explicit heat-diffusion step, nine-point stencil, edges clamped.
 * Any 2-D launch that covers w x h. */
#include "gpu.h"

static const float weight[3][3] = {
    {0.05f, 0.2f, 0.05f},
    {0.2f, -1.0f, 0.2f},
    {0.05f, 0.2f, 0.05f},
};

INLINE int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

KERNEL stencil(int w, int h, float rate, const float *restrict in, float *restrict out) {
    int x = global_x(), y = global_y();
    if (x >= w || y >= h) return;

    float flow = 0.0f;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            flow += weight[dy + 1][dx + 1] * in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
    out[y * w + x] = in[y * w + x] + rate * flow;
}

// launch: stencil 3x2 8x8 i32=21 i32=13 f32=0.25 f32[273]=0..1 f32[273]~1e-6
