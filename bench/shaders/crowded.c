/* Kernels that keep a tile or a window in registers, sized to come near the 52 at which occupancy first drops. */
#include "shader.h"

#define EACH(i, count) for (int i = 0; i < (count); i++)

/* The gradient through a leaky ReLU: the signs are known before the product, and needed after it. */
// launch: leaky_backward 1 8 i32=5 f32[200]=-1..1 f32[30]=-1..1 f32[240]=-1..1 f32[240]~1e-5
KERNEL leaky_backward(int k, const float (*a)[5], const float (*b)[6], float (*activations)[5][6], float (*out)[5][6]) {
    float sums[5][6] = {0};
    _Bool was_active[5][6];
    EACH(i, 5) EACH(j, 6) {
        float *activation = &activations[global_x()][i][j];
        was_active[i][j] = *activation > 0;
        *activation = 0;
    }
    EACH(step, k) EACH(i, 5) EACH(j, 6) sums[i][j] += a[global_x() * k + step][i] * b[step][j];
    EACH(i, 5) EACH(j, 6) out[global_x()][i][j] = sums[i][j] * (was_active[i][j] ? 1 : 0.01f);
}

/* Shortest paths: a tile of the product in which sums are minima and products are sums. */
// launch: min_plus 1 8 i32=5 i32[240]=0..99 i32[30]=0..99 i32[288]=0..199
KERNEL min_plus(int k, const int (*restrict a)[6], const int (*restrict b)[6], int (*restrict paths)[6][6]) {
    int best[6][6];
    EACH(i, 6) EACH(j, 6) best[i][j] = paths[global_x()][i][j];
    EACH(step, k) EACH(i, 6) EACH(j, 6) {
        int through = a[global_x() * k + step][i] + b[step][j];
        best[i][j] = through < best[i][j] ? through : best[i][j];
    }
    EACH(i, 6) EACH(j, 6) paths[global_x()][i][j] = best[i][j];
}

// launch: nearest_neighbours 1 8 i32=40 f32[40]=0..1 f32[8]=0..1 i32[168]
KERNEL nearest_neighbours(int n, const float *points, const float *queries, int (*out)[21]) {
    float distances[21], query = queries[global_x()];
    int ids[21];
    EACH(i, 21) distances[i] = 1e30f, ids[i] = -1;
    EACH(point, n) {
        float distance = f_abs(points[point] - query);
        int id = point;
        EACH(i, 21) {
            _Bool is_nearer = distance < distances[i];
            float old_distance = distances[i];
            int old_id = ids[i];
            distances[i] = is_nearer ? distance : old_distance, ids[i] = is_nearer ? id : old_id;
            distance = is_nearer ? old_distance : distance, id = is_nearer ? old_id : id;
        }
    }
    EACH(i, 21) out[global_x()][i] = ids[i];
}

/* Sixteen states; each step also records which predecessor won. */
// launch: viterbi 1 8 i32=9 i32[144]=-9..9 i32[72] i32[128]=0..20
KERNEL viterbi(int n, const int (*symbols)[2], u32 *decisions, int (*metrics)[16]) {
    int old[16], new[16];
    EACH(i, 16) old[i] = metrics[global_x()][i];
    for (int step = global_x() * n; step < (global_x() + 1) * n; step++) {
        int x = symbols[step][0], y = symbols[step][1];
        u32 won = 0;
        EACH(i, 16) {
            int branch = (i & 1 ? x : -x) + (i & 4 ? y : -y), stay = old[i / 2] + branch,
                cross = old[i / 2 + 8] - branch;
            new[i] = cross < stay ? cross : stay;
            won |= cross < stay ? 1U << i : 0;
        }
        EACH(i, 16) old[i] = new[i];
        decisions[step] = won;
    }
    EACH(i, 16) metrics[global_x()][i] = old[i];
}

/* A filter whose delay line stays in registers, with a noise gate and a limiter. */
// launch: gated_filter 1 8 i32=12 f32=0.2 &f32[44]=-0.3..0.3 f32[96]=-1..1~1e-5 f32[8]=0..0.3
KERNEL gated_filter(int n, float ceiling, struct taps { float of[44]; } taps, float *samples, const float *gates) {
    float line[44] = {0}, gate = gates[global_x()];
    for (int at = global_x() * n; at < (global_x() + 1) * n; at++) {
        float sum = 0, sample = samples[at];
        _Bool is_open = f_abs(sample) > gate;
        EACH(i, 43) line[43 - i] = line[42 - i];
        line[0] = sample;
        EACH(i, 44) sum += taps.of[i] * line[i];
        samples[at] = is_open ? (sum > ceiling ? ceiling : sum) : 0;
    }
}

/* Local alignment against a query of twenty letters, with affine gaps. */
// launch: align_local 1 8 i32=10 &u8[20]=0..3 u8[80]=0..3 i32[8]
KERNEL align_local(int n, struct query { u8 letters[20]; } query, const u8 *subjects, int *scores) {
    int row[20] = {0}, gaps[20] = {0}, best = 0;
    EACH(at, n) {
        int letter = subjects[global_x() * n + at], diagonal = 0, gap = 0;
        EACH(i, 20) {
            int score = diagonal + (letter == query.letters[i] ? 2 : -1);
            diagonal = row[i];
            score = MAX(score, gap), score = MAX(score, gaps[i]), score = MAX(score, 0);
            row[i] = score, best = MAX(best, score);
            gaps[i] = MAX(gaps[i] - 1, score - 3), gap = MAX(gap - 1, score - 3);
        }
    }
    scores[global_x()] = best;
}

/* A depth test that writes its depths at once, and blends only after the lights have been summed. */
// launch: shade_quad 1 8 i32=4 f32[64]=0..1 f32[64]=0..1 f32[16]=0..1 f32[192]=0..1~1e-5
KERNEL shade_quad(int n, const float (*depths)[8], float (*z_buffer)[8], const float (*lights)[4],
                  float (*colours)[8][3]) {
    float lit[8][3] = {0};
    _Bool is_nearer[8];
    EACH(i, 8) {
        float depth = depths[global_x()][i], old = z_buffer[global_x()][i];
        is_nearer[i] = depth < old;
        z_buffer[global_x()][i] = f_min(depth, old);
    }
    EACH(light, n) EACH(i, 8) {
        float gap = (float)(8 * global_x() + i) / 64 - lights[light][3], strength = f_rsqrt(1 + gap * gap);
        EACH(c, 3) lit[i][c] += strength * lights[light][c];
    }
    EACH(i, 8) EACH(c, 3) {
        float old = colours[global_x()][i][c];
        colours[global_x()][i][c] = is_nearer[i] ? lit[i][c] : old;
    }
}
