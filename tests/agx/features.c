/* Kernels for what the corpus lacks: the ways into memory, the kinds of argument, and the math library. */
#include "../kernels/gpu.h"

typedef unsigned long long u64;

SHARED int cells[16];
SHARED u8 bytes[64];
extern IN_SHARED int dynamic_shared[];

INLINE void update(int *at, int x) {
    __atomic_fetch_add(at, x, __ATOMIC_RELAXED);
    __atomic_fetch_sub(at + 1, x, __ATOMIC_ACQ_REL);
    __atomic_fetch_and(at + 2, ~(1 << (x & 15)), __ATOMIC_RELEASE);
    __atomic_fetch_or(at + 3, x & 0x101, __ATOMIC_ACQUIRE);
    __atomic_fetch_xor(at + 4, x, __ATOMIC_SEQ_CST);
    __atomic_fetch_min(at + 5, x, __ATOMIC_RELAXED);
    __atomic_fetch_max(at + 6, x, __ATOMIC_RELAXED);
    __atomic_fetch_min((u32 *)at + 7, (u32)x, __ATOMIC_RELAXED);
    __atomic_fetch_max((u32 *)at + 8, (u32)x, __ATOMIC_RELAXED);
    __atomic_fetch_add((float *)at + 9, (float)(x & 7), __ATOMIC_RELAXED);
    __atomic_fetch_add((u8 *)(at + 10) + (x & 3), 77, __ATOMIC_RELAXED);
    __atomic_exchange_n(at + 11, 5, __ATOMIC_RELAXED);
    int old = __atomic_load_n(at + 12, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(at + 12, &old, (int)((u32)old + 3), 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

// launch: atomics 1 48 i32[48]=any i32[32] i32[48]
KERNEL atomics(const int *in, int *out, u32 *sums) {
    int t = thread_x(), own[13] = {0};
    if (t < 16) cells[t] = 0;
    barrier();
    update((int *)cells, in[t]);
    update(out, in[t]);
    update(t % 3 == 0 ? own : t % 3 == 1 ? out : (int *)cells, in[t] / 2);
    barrier();
    if (t < 16) out[16 + t] = cells[t];
    for (int i = 0; i < 13; i++) sums[t] += own[i];
}

typedef struct __attribute__((packed)) {
    u8 tag;
    u64 wide;
    short small;
    float real;
} packed;

// launch: unaligned 1 32 u8[480]=0..60
KERNEL unaligned(packed *all) {
    packed *p = all + thread_x();
    *p = (packed){(u8)p->wide, p->wide * 3 + p->tag, (short)-p->small, p->real > 0 ? 1.5f : 2};
}

// launch: copies 1 32 u8[1280]=any
KERNEL copies(u8 (*rows)[40]) {
    u8 own[40], *row = rows[thread_x()];
    __builtin_memset(own, thread_x(), sizeof own);
    __builtin_memcpy(own + 3, row, (u32)thread_x());
    __builtin_memmove(own + row[0] % 8, own + 4, 21);
    bytes[thread_x()] = own[9];
    barrier();
    __builtin_memcpy(own + 30, (u8 *)bytes + thread_x() / 2, 7);
    __builtin_memcpy(row, own, sizeof own);
}

typedef struct {
    u8 flags[3];
    short bias;
    int table[7];
} settings;

// launch: read_in_place 1 32 &u8[36]=0..255 u8=200 i16=-3 i64=-5000000000 i64[32]
KERNEL read_in_place(settings s, u8 byte, short small, long long wide, long long *out) {
    out[thread_x()] = s.flags[1] + s.flags[2] * (long long)s.bias + s.table[6] + byte * small + wide * thread_x();
}

// launch: read_by_index 1 32 &u8[36]=0..255 i32[32]
KERNEL read_by_index(settings s, int *out) {
    s.table[thread_x() % 5] = s.bias;
    out[thread_x()] = s.table[thread_x() % 7] ^ s.flags[thread_x() % 3];
}

typedef int int4 __attribute__((vector_size(16)));

// launch: vectors 1 32 &i32[4]=-9..9 i32[128]=-99..99 i64[64]=any
KERNEL vectors(int4 scale, int4 *all, unsigned __int128 *huge) {
    int4 v = all[thread_x()] * scale;
    all[thread_x()] = (v > 0) & __builtin_shufflevector(v, scale, 3, 4, 1, 0) + v[thread_x() % 4];
    huge[thread_x()] = huge[thread_x()] * 1000003 / (huge[thread_x()] >> 70 | 1) << thread_x();
}

static const int primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16};
static const int *const tables[] = {primes, squares + 1};
int launches;

// launch: variables 1 32 i32[32]
// launch: variables 1 32 i32[32]
KERNEL variables(int *out) {
    out[thread_x()] = tables[thread_x() % 2][thread_x() % 3] + launches;
    barrier();
    if (!thread_x()) launches += 100;
}

// launch: dynamic_reverse 1 64 i32[64]=any
KERNEL dynamic_reverse(int *all) {
    dynamic_shared[thread_x()] = all[thread_x()];
    bytes[thread_x()] = (u8)thread_x();
    barrier();
    all[thread_x()] = dynamic_shared[63 - thread_x()] ^ bytes[thread_x() ^ 1];
}

/* Indices below zero, and beyond an immediate. */
// launch: far_and_back 1 32 i32[40000]=any
KERNEL far_and_back(int *all) {
    int *middle = all + 1000 + thread_x();
    all[thread_x()] = middle[-900] ^ middle[38000] ^ (all + 500)[-thread_x()] ^ ((u8 *)middle)[70001];
}

// launch: library 1 128 f32[128]=-9..9 f32[1408]~1e-6
KERNEL library(const float *in, float (*out)[11]) {
    float x = in[thread_x()], *r = out[thread_x()];
    r[0] = __builtin_sinf(x * 1000), r[1] = __builtin_cosf(x), r[2] = __builtin_tanf(x), r[3] = __builtin_expf(x);
    r[4] = __builtin_logf(x), r[5] = __builtin_powf(f_abs(x), x), r[6] = __builtin_atan2f(x, 2),
    r[7] = __builtin_tanhf(x);
    r[8] = __builtin_asinf(x / 8), r[9] = __builtin_log10f(x), r[10] = f_sin(x * -1e-9f);
}
