/* 3x3 median filter, then a piecewise tone curve down to 8 bits. Mostly compares
 * and selects: some conditions feed two selects, and some are computed long before
 * their use. Any 2-D launch that covers w x h. */
#include "gpu.h"

INLINE void order(float *a, float *b) {
    int swap = *a > *b;
    float lo = swap ? *b : *a, hi = swap ? *a : *b;
    *a = lo;
    *b = hi;
}

INLINE void order3(float *a, float *b, float *c) {
    order(a, b);
    order(b, c);
    order(a, b);
}

KERNEL tonemap(int w, int h, float exposure, float knee, float white, const float *restrict in, u8 *restrict out) {
    int x = global_x(), y = global_y();
    if (x >= w || y >= h) return;

    int cols[3] = {x > 0 ? x - 1 : x, x, x < w - 1 ? x + 1 : x};
    int rows[3] = {y > 0 ? y - 1 : y, y, y < h - 1 ? y + 1 : y};
    float p[3][3];
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++) p[r][c] = in[rows[r] * w + cols[c]];

    float centre = p[1][1];
    int blown = centre * exposure > white;
    int edge = f_abs(p[1][0] - p[1][2]) > f_abs(p[0][1] + p[2][1]);

    /* With rows and columns sorted, the median is the middle of the anti-diagonal. */
    for (int r = 0; r < 3; r++) order3(&p[r][0], &p[r][1], &p[r][2]);
    for (int c = 0; c < 3; c++) order3(&p[0][c], &p[1][c], &p[2][c]);
    order3(&p[0][2], &p[1][1], &p[2][0]);

    float v = (edge ? centre : p[1][1]) * exposure;
    v = v < 0.0f ? 0.0f : v;
    v = v < 0.04f ? v * v * 25.0f : v;
    float over = v - knee;
    v = over > 0.0f ? knee + (1.0f - knee) * over / (over + 1.0f) : v;

    int level = (int)f_floor(f_min(v, 1.0f) * 255.0f + 0.5f);
    level = level < 16 ? 16 : level > 235 ? 235 : level;
    out[y * w + x] = (u8)(blown ? ((x ^ y) & 4 ? 255 : 0) : level);
}

// launch: tonemap 3x2 8x8 i32=21 i32=13 f32=1.5 f32=0.7 f32=1.4 f32[273]=-0.1..1 u8[273]
