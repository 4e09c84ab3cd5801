/* Searching, sorting, text, numbers and ciphers. */
#include "shader.h"

SHARED int items[256];

// launch: lower_bound 1 32 i32=50 i32[50]=0..99 i32[32]=0..99
KERNEL lower_bound(int n, const int *sorted, int *keys) {
    int key = keys[global_x()], low = 0;
    for (int high = n; low < high;) {
        int middle = (low + high) >> 1;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    keys[global_x()] = low;
}

// launch: bitonic_sort 1 64 i32[64]=any
KERNEL bitonic_sort(int *keys) {
    int t = thread_x(), mine = keys[global_x()];
    for (int run = 2; run <= block_dim_x(); run *= 2)
        for (int step = run / 2; step; step /= 2) {
            items[t] = mine;
            barrier();
            int other = items[t ^ step];
            mine = (other < mine) == (!(t & run) == !(t & step)) ? other : mine;
            barrier();
        }
    keys[global_x()] = mine;
}

// launch: compact 2 64 i32[128]=-9..9 i32[128]
KERNEL compact(const int *in, int *out) {
    int x = in[global_x()], start = 0;
    u32 kept = __nvvm_vote_ballot_sync(~0U, x > 0);
    if (thread_x() % 32 == 0) items[thread_x() / 32] = __builtin_popcount(kept);
    barrier();
    for (int warp = 0; warp < thread_x() / 32; warp++) start += items[warp];
    if (x > 0)
        out[block_x() * block_dim_x() + start + __builtin_popcount(kept & __nvvm_read_ptx_sreg_lanemask_lt())] = x;
}

// launch: sparse_product 1 32 i32=5 i32[160]=-9..31 f32[160]=-1..1 f32[32]=-1..1 f32[32]~1e-5
KERNEL sparse_product(int width, const int *columns, const float *values, const float *x, float *y) {
    float sum = 0;
    for (int i = global_x() * width; i < (global_x() + 1) * width; i++)
        if (columns[i] >= 0) sum += values[i] * x[columns[i]];
    y[global_x()] = sum;
}

// launch: edit_distance 1 32 i32=7 u8[7]=0..3 u8[224]=0..3 i32[32]
KERNEL edit_distance(int length, const u8 *pattern, const u8 *words, int *out) {
    u16 row[33];
    for (int j = 0; j <= length; j++) row[j] = j;
    for (int i = 0; i < length; i++) {
        int diagonal = row[0]++, letter = words[global_x() * length + i];
        for (int j = 1; j <= length; j++) {
            int changed = diagonal + (letter != pattern[j - 1]);
            diagonal = row[j];
            row[j] = MIN(changed, MIN(diagonal, row[j - 1]) + 1);
        }
    }
    out[global_x()] = row[length];
}

// launch: decode_utf8 1 64 u8[68]=100..250 i32[64]
KERNEL decode_utf8(const u8 *text, int *points) {
    const u8 *at = text + global_x();
    int more = *at < 0x80 ? 0 : *at < 0xc2 ? -1 : *at < 0xe0 ? 1 : *at < 0xf0 ? 2 : *at < 0xf5 ? 3 : -1;
    int point = more > 0 ? *at & 0x3f >> more : *at;
    for (int i = 1; i <= more; i++) {
        if ((at[i] & 0xc0) != 0x80) more = -1;
        point = point << 6 | (at[i] & 0x3f);
    }
    points[global_x()] = more < 0 || (point >= 0xd800 && point < 0xe000) ? 0xfffd : point;
}

// launch: collatz 1 32 i64[32]=1..40
KERNEL collatz(u64 *numbers) {
    u64 highest = 0;
    for (u64 n = numbers[global_x()]; n > 1; n = n % 2 ? 3 * n + 1 : n / 2) highest = MAX(highest, n);
    numbers[global_x()] = highest;
}

// launch: modular_inverse 1 32 i32=65521 i32[32]=1..65520
KERNEL modular_inverse(int modulus, int *numbers) {
    int a = modulus, b = numbers[global_x()], s = 0, t = 1;
    while (b) {
        int quotient = a / b, rest = a % b, next = s - quotient * t;
        a = b, b = rest, s = t, t = next;
    }
    numbers[global_x()] = a > 1 ? 0 : s < 0 ? s + modulus : s;
}

// launch: assign_clusters 1 32 i32=6 i32=4 f32[24]=0..1 f32[128]=0..1 i32[32] i32[6]
KERNEL assign_clusters(int k, int d, const float *means, const float *points, int *labels, int *sizes) {
    float least = __builtin_inff();
    int label = 0;
    for (int i = 0; i < k; i++) {
        float distance = 0;
        for (int j = 0; j < d; j++) distance += f_abs(points[global_x() * d + j] - means[i * d + j]);
        if (distance < least) least = distance, label = i;
    }
    labels[global_x()] = label;
    atomic_add(&sizes[label], 1);
}

// launch: causal_softmax 1 12 i32=12 f32[144]=-4..4~1e-5
KERNEL causal_softmax(int n, float *scores) {
    float *row = scores + global_x() * n, most = -1e30f, total = 0;
    for (int i = 0; i <= global_x(); i++) {
        float higher = row[i] > most ? row[i] : most;
        total = total * __builtin_expf(most - higher) + __builtin_expf(row[i] - higher);
        most = higher;
    }
    for (int i = 0; i < n; i++) row[i] = i <= global_x() ? __builtin_expf(row[i] - most) / total : 0;
}

// launch: adpcm_encode 1 16 i32=12 i16[192]=-900..900 u8[192]
KERNEL adpcm_encode(int n, const short *samples, u8 *codes) {
    int predicted = 0, step = 16;
    for (int i = global_x() * n; i < (global_x() + 1) * n; i++) {
        int error = samples[i] - predicted, rest = abs(error), code = 0;
        for (int bit = 2; bit >= 0; bit--)
            if (rest >= step << bit) rest -= step << bit, code |= 1 << bit;
        predicted = clamp(predicted + (error < 0 ? -code : code) * step, -32768, 32767);
        step = clamp(code > 3 ? step * 3 / 2 : step - step / 8, 4, 4096);
        codes[i] = code | (error < 0 ? 8 : 0);
    }
}

INLINE void quarter_round(u32 *x, int a, int b, int c, int d) {
    x[a] += x[b], x[d] = __builtin_rotateleft32(x[d] ^ x[a], 16);
    x[c] += x[d], x[b] = __builtin_rotateleft32(x[b] ^ x[c], 12);
    x[a] += x[b], x[d] = __builtin_rotateleft32(x[d] ^ x[a], 8);
    x[c] += x[d], x[b] = __builtin_rotateleft32(x[b] ^ x[c], 7);
}

// launch: chacha 1 8 i32=4 i32[16]=any i32[128]
KERNEL chacha(int double_rounds, const u32 *restrict key, u32 (*restrict stream)[16]) {
    u32 x[16];
    for (int i = 0; i < 16; i++) x[i] = key[i] + (i == 12 ? global_x() : 0);
    for (int round = 0; round < double_rounds; round++) {
        for (int i = 0; i < 4; i++) quarter_round(x, i, i + 4, i + 8, i + 12);
        for (int i = 0; i < 4; i++) quarter_round(x, i, (i + 1) % 4 + 4, (i + 2) % 4 + 8, (i + 3) % 4 + 12);
    }
    for (int i = 0; i < 16; i++) stream[global_x()][i] = x[i] + key[i];
}
