/* NVIDIA's operations with a rounding mode of their own. */
#include "gpu.h"

#define IN_MODE(mode)                                                                                                  \
    *out++ = __nvvm_add_##mode##_f(x, y), *out++ = __nvvm_mul_##mode##_f(x, y), *out++ = __nvvm_sqrt_##mode##_f(x);    \
    *out++ = __nvvm_fma_##mode##_f(x, y, x), *out++ = __nvvm_d2f_##mode(z), *out++ = __nvvm_i2f_##mode(n);             \
    *out++ = __nvvm_add_##mode##_d(z, 0.1), *out++ = __nvvm_div_##mode##_d(z, y), *out++ = __nvvm_f2i_##mode(y)

// launch: modes 1 32 f32[32]=0..9 f32[32]=-9..9 f64[32]=-9..9 i32[32]=any f64[1152]
KERNEL modes(const float *xs, const float *ys, const double *zs, const int *ns, double *out) {
    float x = xs[thread_x()], y = ys[thread_x()];
    double z = zs[thread_x()];
    int n = ns[thread_x()];
    out += 36 * thread_x();
    IN_MODE(rn), IN_MODE(rz), IN_MODE(rm), IN_MODE(rp);
}
