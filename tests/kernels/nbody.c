/* One all-pairs gravity step; bodies are staged through shared memory.
 * One thread per body, block size at most 128. */
#include "gpu.h"

typedef struct __attribute__((aligned(16))) {
    float x, y, z, w;
} vec4; /* w: mass */

SHARED vec4 staged[128];

KERNEL nbody(int n, float dt, float softening, const vec4 *restrict pos, vec4 *restrict vel, vec4 *restrict next) {
    int i = global_x(), width = block_dim_x();
    vec4 me = pos[i < n ? i : 0];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;

    for (int base = 0; base < n; base += width) {
        int count = n - base < width ? n - base : width;
        if (thread_x() < count) staged[thread_x()] = pos[base + thread_x()];
        barrier();
        for (int j = 0; j < count; j++) {
            float dx = staged[j].x - me.x, dy = staged[j].y - me.y, dz = staged[j].z - me.z;
            float inv = f_rsqrt(dx * dx + dy * dy + dz * dz + softening);
            float pull = staged[j].w * inv * inv * inv;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        barrier();
    }
    if (i < n) {
        vec4 v = vel[i];
        v.x += ax * dt;
        v.y += ay * dt;
        v.z += az * dt;
        vel[i] = v;
        next[i] = (vec4){me.x + v.x * dt, me.y + v.y * dt, me.z + v.z * dt, me.w};
    }
}

// launch: nbody 2 32 i32=50 f32=0.01 f32=0.1 f32[200]=0..2 f32[200]=-1..1~1e-4 f32[200]~1e-4
