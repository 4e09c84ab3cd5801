/* Escape-time counts: a loop whose trip count differs from thread to thread.
 * Any 2-D launch that covers w x h. */
#include "gpu.h"

KERNEL mandelbrot(int w, int h, float left, float top, float step, int limit, int *out) {
    int px = global_x(), py = global_y();
    if (px >= w || py >= h) return;

    float cr = left + (float)px * step, ci = top + (float)py * step;
    float zr = 0.0f, zi = 0.0f;
    int count;
    for (count = 0; count < limit; count++) {
        float rr = zr * zr, ii = zi * zi;
        if (rr + ii > 4.0f) break;
        zi = 2.0f * zr * zi + ci;
        zr = rr - ii + cr;
    }
    out[py * w + px] = count;
}

// launch: mandelbrot 3x2 8x8 i32=21 i32=13 f32=-2 f32=-1 f32=0.125 i32=40 i32[273]
