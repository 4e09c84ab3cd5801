/* Routines of stb_dxt, stb_perlin, stb_truetype, stb_divide and xxHash. */
#include "shader.h"

#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#define double float /* one variable */
#include <stb/stb_dxt.h>
#undef double

#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>

#define STB_DIVIDE_IMPLEMENTATION
#include <stb/stb_divide.h>

#define STBTT_acos __builtin_acosf
#define STBTT_assert(x)
#define STBTT_cos __builtin_cosf
#define STBTT_fmod __builtin_fmodf
#define STBTT_pow __builtin_powf
#define STBTT_sqrt __builtin_sqrtf
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#define XXH_STATIC_ASSERT(x)
#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

// launch: dxt_alpha 1 16 u8[256]=0..255 u8[128]
KERNEL dxt_alpha(const u8 *blocks, u8 *out) { stb_compress_bc4_block(out + 8 * global_x(), blocks + 16 * global_x()); }

// launch: dxt_block 1 8 u8[512]=0..255 u8[64]
KERNEL dxt_block(const u8 *blocks, u8 *out) {
    stb_compress_dxt_block(out + 8 * global_x(), blocks + 64 * global_x(), 0, STB_DXT_NORMAL);
}

// launch: dxt_match 1 16 u8[1024]=0..255 i16[32]=any i32[16]
KERNEL dxt_match(u8 *blocks, const u16 *ends, u32 *indices) {
    u8 palette[16];
    stb__EvalColors(palette, ends[2 * global_x()], ends[2 * global_x() + 1]);
    indices[global_x()] = stb__MatchColorsBlock(blocks + 64 * global_x(), palette);
}

// launch: dxt_refine 1 16 u8[1024]=0..255 i32[16]=any i16[32]
KERNEL dxt_refine(u8 *blocks, const u32 *indices, u16 *ends) {
    int i = global_x();
    stb__RefineBlock(blocks + 64 * i, ends + 2 * i, ends + 2 * i + 1, indices[i]);
}

// launch: perlin 1 32 f32[96]=-9..9 f32[32]~1e-5
KERNEL perlin(const float *points, float *out) {
    const float *p = points + 3 * global_x();
    out[global_x()] = stb_perlin_noise3(p[0], p[1], p[2], 0, 0, 0);
}

// launch: perlin_ridges 1 32 i32=3 f32[96]=-9..9 f32[32]~1e-5
KERNEL perlin_ridges(int octaves, const float *points, float *out) {
    const float *p = points + 3 * global_x();
    out[global_x()] = stb_perlin_ridge_noise3(p[0], p[1], p[2], 2, 0.5f, 1, octaves);
}

// launch: perlin_tiled 1 32 i32=7 f32[96]=-9..9 f32[32]~1e-5
KERNEL perlin_tiled(int period, const float *points, float *out) {
    const float *p = points + 3 * global_x();
    out[global_x()] = stb_perlin_noise3_wrap_nonpow2(p[0], p[1], p[2], period, period + 2, 0, 5);
}

// launch: glyph_crossings 1 32 f32[192]=-1..1 f32[128]~1e-3
KERNEL glyph_crossings(float *curves, float (*hits)[2][2]) {
    float *q = curves + 6 * global_x(), origin[] = {-2, 0.1f}, ray[] = {1, 0};
    stbtt__ray_intersect_bezier(origin, ray, q, q + 2, q + 4, hits[global_x()]);
}

// launch: glyph_coverage 1 32 f32[128]=0..1 f32[32]~1e-5
KERNEL glyph_coverage(const float *edges, float *cells) {
    const float *e = edges + 4 * global_x();
    stbtt__active_edge edge = {.direction = 1, .sy = 0.2f, .ey = 0.9f};
    stbtt__handle_clipped_edge(cells + global_x(), 0, &edge, e[0], f_min(e[1], e[3]), e[2], f_max(e[1], e[3]));
}

// launch: floor_divide 1 32 i32[32]=-9999..9999 i32[32]=-99..99
KERNEL floor_divide(int *x, int *y) {
    int a = x[global_x()], b = y[global_x()] | 1;
    x[global_x()] = stb_div_floor(a, b);
    y[global_x()] = stb_mod_eucl(a, b);
}

// launch: xxhash32 1 40 u8[80]=0..255 i32[40]
KERNEL xxhash32(const u8 *text, u32 *out) { out[global_x()] = XXH32(text + global_x(), global_x(), 7); }

// launch: xxhash64 1 48 u8[144]=0..255 i64[48]
KERNEL xxhash64(const u8 *text, u64 *out) { out[global_x()] = XXH64(text + global_x(), 2 * global_x(), 7); }
