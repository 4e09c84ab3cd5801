/* Image processing, a pixel for each thread. */
#include "shader.h"

INLINE int clamped(int w, int h, int dx, int dy) {
    return clamp(global_y() + dy, 0, h - 1) * w + clamp(global_x() + dx, 0, w - 1);
}

// launch: sobel_edges 1 8x6 i32=8 i32=6 i32=300 u8[48]=0..255 u8[48]
KERNEL sobel_edges(int w, int h, int threshold, const u8 *restrict in, u8 *restrict out) {
    int gx = 0, gy = 0;
    for (int i = -1; i <= 1; i++) {
        int weight = i ? 1 : 2;
        gx += weight * (in[clamped(w, h, 1, i)] - in[clamped(w, h, -1, i)]);
        gy += weight * (in[clamped(w, h, i, 1)] - in[clamped(w, h, i, -1)]);
    }
    int direction = abs(gx) > 2 * abs(gy) ? 1 : abs(gy) > 2 * abs(gx) ? 2 : (gx < 0) == (gy < 0) ? 3 : 4;
    out[clamped(w, h, 0, 0)] = abs(gx) + abs(gy) > threshold ? direction : 0;
}

// launch: median 1 8x6 i32=8 i32=6 f32[48]=0..1 f32[48]
KERNEL median(int w, int h, const float *restrict in, float *restrict out) {
    float v[9];
    for (int i = 0; i < 9; i++) v[i] = in[clamped(w, h, i % 3 - 1, i / 3 - 1)];
    for (int pass = 0; pass < 5; pass++)
        for (int i = 0; i < 8; i++) {
            float a = v[i], b = v[i + 1];
            v[i] = a < b ? a : b;
            v[i + 1] = a < b ? b : a;
        }
    out[clamped(w, h, 0, 0)] = v[4];
}

// launch: bilateral 1 8x4 i32=8 i32=4 i32=2 f32[32]=0..1 f32[32]~1e-5
KERNEL bilateral(int w, int h, int radius, const float *restrict in, float *restrict out) {
    float centre = in[clamped(w, h, 0, 0)], sum = 0, total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            float value = in[clamped(w, h, dx, dy)], gap = value - centre;
            float weight = f_abs(gap) < 0.5f ? f_exp(-8 * gap * gap - 0.2f * (float)(dx * dx + dy * dy)) : 0;
            sum += weight * value;
            total += weight;
        }
    out[clamped(w, h, 0, 0)] = sum / total;
}

// launch: rgb_to_hsv 1 32 f32[96]=0..1~1e-5
KERNEL rgb_to_hsv(float *pixels) {
    float *p = pixels + 3 * global_x(), r = p[0], g = p[1], b = p[2];
    float most = f_max(r, f_max(g, b)), range = most - f_min(r, f_min(g, b));
    float sector = most == r ? 0 : most == g ? 2 : 4, lean = most == r ? g - b : most == g ? b - r : r - g;
    float hue = range > 0 ? sector + lean / range : 0;
    p[0] = hue < 0 ? hue + 6 : hue;
    p[1] = most > 0 ? range / most : 0;
    p[2] = most;
}

// launch: blend_modes 1 64 u8[64]=0..7 f32[64]=0..1 f32[64]=0..1~1e-5
KERNEL blend_modes(const u8 *modes, const float *top, float *bottom) {
    float a = bottom[global_x()], b = top[global_x()];
    switch (modes[global_x()]) {
    case 0: a *= b; break;
    case 1: a += b - a * b; break;
    case 2: a = a < 0.5f ? 2 * a * b : 1 - 2 * (1 - a) * (1 - b); break;
    case 3: a = b < 1 ? f_min(1, a / (1 - b)) : 1; break;
    case 4: a += (2 * b - 1) * (b <= 0.5f ? a * (1 - a) : f_sqrt(a) - a); break;
    case 5: a = f_abs(a - b); break;
    default: a = b;
    }
    bottom[global_x()] = saturate(a);
}

// launch: rotate_bilinear 1 8x6 i32=8 i32=6 f32=0.4 f32[48]=0..1 f32[48]~1e-4
KERNEL rotate_bilinear(int w, int h, float angle, const float *restrict in, float *restrict out) {
    float c = f_cos(angle), s = f_sin(angle), x = (float)global_x(), y = (float)global_y();
    float u = c * x - s * y, v = s * x + c * y, corners[4];
    for (int i = 0; i < 4; i++) {
        int column = (int)f_floor(u) + i % 2, row = (int)f_floor(v) + i / 2;
        corners[i] = column >= 0 && column < w && row >= 0 && row < h ? in[row * w + column] : 0;
    }
    u -= f_floor(u), v -= f_floor(v);
    out[global_y() * w + global_x()] = mix(mix(corners[0], corners[1], u), mix(corners[2], corners[3], u), v);
}

// launch: dither_565 1 8x4 i32=8 i32[32]=any i16[32]
KERNEL dither_565(int w, const u32 *in, u16 *out) {
    static const u8 bayer[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    int at = global_y() * w + global_x(), noise = bayer[global_y() & 3][global_x() & 3];
    int r = (in[at] & 255) + noise / 2, g = (in[at] >> 8 & 255) + noise / 4, b = (in[at] >> 16 & 255) + noise / 2;
    out[at] = MIN(r, 255) >> 3 << 11 | MIN(g, 255) >> 2 << 5 | MIN(b, 255) >> 3;
}

// launch: antialias 1 8x6 i32=8 i32=6 f32[48]=0..1 f32[48]~1e-5
KERNEL antialias(int w, int h, const float *restrict luma, float *restrict out) {
    float m = luma[clamped(w, h, 0, 0)], n = luma[clamped(w, h, 0, -1)], s = luma[clamped(w, h, 0, 1)];
    float e = luma[clamped(w, h, 1, 0)], west = luma[clamped(w, h, -1, 0)];
    float range = f_max(f_max(n, s), f_max(e, west)) - f_min(f_min(n, s), f_min(e, west));
    _Bool is_flat = range < 0.3f, is_level = f_abs(n + s - 2 * m) >= f_abs(e + west - 2 * m);
    float before = is_level ? n : west, after = is_level ? s : e;
    float across = f_abs(before - m) >= f_abs(after - m) ? before : after;
    float amount = saturate(f_abs(0.25f * (n + s + e + west) - m) / range);
    out[clamped(w, h, 0, 0)] = is_flat ? m : mix(m, across, amount * amount * (3 - 2 * amount) * 0.75f);
}

// launch: half_grade 1 32 f32=1.3 f32[96]=0..2~4e-3
KERNEL half_grade(float saturation, float *pixels) {
    float *p = pixels + 3 * global_x();
    _Float16 grey = 0.3f16 * (_Float16)p[0] + 0.59f16 * (_Float16)p[1] + 0.11f16 * (_Float16)p[2];
    for (int i = 0; i < 3; i++) {
        _Float16 c = grey + ((_Float16)p[i] - grey) * (_Float16)saturation;
        p[i] = c > 0.75f16 ? 0.75f16 + (c - 0.75f16) * 0.25f16 : c < 0 ? 0 : c;
    }
}

// launch: life 1 8x6 i32=8 i32=6 u8[48]=0..1 u8[48]
KERNEL life(int w, int h, const u8 *restrict cells, u8 *restrict next) {
    int x = global_x(), y = global_y(), count = 0;
    int columns[] = {x ? x - 1 : w - 1, x, x + 1 < w ? x + 1 : 0},
        rows[] = {y ? y - 1 : h - 1, y, y + 1 < h ? y + 1 : 0};
    for (int i = 0; i < 9; i++) count += cells[rows[i / 3] * w + columns[i % 3]];
    next[y * w + x] = count == 3 || (count == 4 && cells[y * w + x]);
}
