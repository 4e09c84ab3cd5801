/* Calls of the C library that need no library. tests/gpu_math.c measures the errors. */
#include "gpu.h"

float sinf(float), cosf(float), sqrtf(float), powf(float, float), expf(float), logf(float), fmodf(float, float);
double sin(double), pow(double, double), log(double), fmod(double, double);
void *memcpy(void *, const void *, unsigned long), *memset(void *, int, unsigned long);

// launch: singles 1 64 f32[64]=any f32[64]=any f32[448]~4e-7
// launch: singles 1 64 f32[64]=0..9 f32[64]=-3..3 f32[448]~4e-7
KERNEL singles(const float *xs, const float *ys, float *out) {
    float x = xs[thread_x()], y = ys[thread_x()];
    float results[] = {sinf(x), cosf(y), sqrtf(x), powf(x, y), expf(y), logf(x), fmodf(x, y)};
    memcpy(out + 7 * thread_x(), results, sizeof results);
}

// launch: doubles 1 64 f64[64]=any f64[64]=any f64[320]=1..2~1e-15
KERNEL doubles(const double *xs, const double *ys, double *out) {
    double x = xs[thread_x()], y = ys[thread_x()];
    out = memset(out + 5 * thread_x(), 0, 5 * sizeof *out);
    out[0] = sin(x), out[1] = pow(x, y), out[2] = log(x), out[3] = fmod(x, y);
}

// launch: scaled 1 256 f32[256]=any f64[256]=any i32[256]=-300..300
KERNEL scaled(float *singles, double *doubles, const int *exponents) {
    singles[thread_x()] = __builtin_ldexpf(singles[thread_x()], exponents[thread_x()]);
    doubles[thread_x()] = __builtin_ldexp(doubles[thread_x()], 8 * exponents[thread_x()]);
}
