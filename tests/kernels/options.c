/* European option prices: the Black-Scholes formula, and a Monte Carlo estimate
 * of the call from Box-Muller normals. One thread per option; paths is even. */
#include "gpu.h"

/* Normal distribution function, Abramowitz and Stegun formula 26.2.17. */
INLINE float normal_cdf(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * f_abs(d));
    float poly = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * f_exp(-0.5f * d * d) * poly;
    return d > 0.0f ? 1.0f - tail : tail;
}

/* Xorshift; the result is in (0, 1]. */
INLINE float uniform(u32 *state) {
    u32 s = *state;
    s ^= s << 13;
    s ^= s >> 17;
    s ^= s << 5;
    *state = s;
    return (float)((s >> 8) + 1) * 0x1p-24f;
}

KERNEL options(int n, int paths, float yearly_rate, float vol, const float *restrict spot, const float *restrict strike,
               const float *restrict years, float *restrict call, float *restrict put, float *restrict estimate) {
    int i = global_x();
    if (i >= n) return;

    float s = spot[i], k = strike[i], t = years[i];
    float discount = f_pow(1.0f + yearly_rate, -t);
    float spread = vol * f_sqrt(t);
    float d1 = f_log(s / (k * discount)) / spread + 0.5f * spread;
    float price = s * normal_cdf(d1) - k * discount * normal_cdf(d1 - spread);
    call[i] = price;
    put[i] = price - s + k * discount;

    u32 state = (u32)i * 2654435761u | 1u;
    float median = s / discount * f_exp(-0.5f * spread * spread), payoff = 0.0f;
    for (int p = 0; p < paths; p += 2) {
        float radius = spread * f_sqrt(f_abs(2.0f * f_log(uniform(&state))));
        float angle = 6.2831853f * uniform(&state) - 3.14159265f;
        payoff += f_max(median * f_exp(radius * f_cos(angle)) - k, 0.0f);
        payoff += f_max(median * f_exp(radius * f_sin(angle)) - k, 0.0f);
    }
    estimate[i] = discount * payoff / (float)paths;
}

// launch: options 2 32 i32=50 i32=16 f32=0.03 f32=0.3 f32[50]=5..9 f32[50]=5..9 f32[50]=1..3
//     f32[50]~1e-4 f32[50]~1e-4 f32[50]~1e-4
