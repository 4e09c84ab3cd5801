/* Device functions: structs and vectors as arguments and results, recursion, and calls through pointers. */
#include "gpu.h"

typedef struct {
    char tag;
    double weight;
    short parts[3];
} Mixed;
typedef struct __attribute__((packed)) {
    char first;
    int second;
    long third;
    float fourth;
} Packed;
typedef struct {
    int cells[70];
} Big;
typedef float Four __attribute__((vector_size(16)));

NOINLINE Mixed scaled(Mixed m, signed char by, _Bool negate) {
    m.weight *= negate ? -by : by;
    m.parts[m.tag % 3] += by;
    return m;
}

NOINLINE Packed rotated(Packed p) { return (Packed){(char)p.third, p.first, p.second, p.fourth + 1}; }

NOINLINE Big reversed(Big b) {
    Big result;
    for (int i = 0; i < 70; i++) result.cells[i] = b.cells[69 - i];
    return result;
}

NOINLINE Four squared(Four v, _Float16 bias) { return v * v + (float)bias; }
NOINLINE __int128 doubled(__int128 x, unsigned short more) { return 2 * x + more; }
NOINLINE _Bool is_odd(u8 x) { return x & 1; }

// launch: structs 1 32 i32[32]=0..100000 f64[256]~1e-6
KERNEL structs(const int *in, double *out) {
    int x = in[thread_x()];
    out += 8 * thread_x();
    Mixed original = {(char)(x % 100), x, {1, 2, 3}}, m = scaled(original, (signed char)x, is_odd(x));
    out[0] = m.weight, out[1] = m.parts[0] + 2 * m.parts[1] + 3 * m.parts[2] + original.parts[x % 3];
    Packed p = rotated((Packed){5, -x, x * 77777L, (float)x});
    out[2] = p.first + p.second + p.third, out[3] = p.fourth;
    Big big;
    for (int i = 0; i < 70; i++) big.cells[i] = x ^ i;
    out[4] = reversed(big).cells[x % 70];
    out[5] = squared((Four){1, 2, 3, (float)(x % 9)}, (_Float16)(x % 5))[x & 3];
    out[6] = (long)(doubled((__int128)x << 60, x) >> 50), out[7] = (short)doubled(x, -x);
}

typedef struct {
    int table[8];
} Table;

NOINLINE int sum_of(const Table *t) { return t->table[0] + t->table[7]; }

// launch: parameters 1 8 &i32[8]=1..99 &i32[8]=1..99 u8=200 i16=-5 f64=0.5 i32[8]
KERNEL parameters(Table read, Table written, u8 byte, short half, double real, int *out) {
    written.table[thread_x()] += 1000;
    out[thread_x()] = read.table[thread_x()] + read.table[2] + sum_of(&written) + byte + half + (int)(8 * real);
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int negated(int n) { return -n; }
static int chain(int n, const int *above) {
    int here = n + *above;
    return n ? chain(n - 1, &here) + here : here;
}
static int chained(int n) { return chain(n, &n); }
int (*functions[])(int) = {fibonacci, negated, chained};

// launch: indirect 1 24 i32[24]=0..9 i32[24]
KERNEL indirect(const int *in, int *out) {
    int (*other)(int) = in[thread_x()] & 1 ? negated : fibonacci;
    out[thread_x()] = functions[thread_x() % 3](in[thread_x()]) + 1000 * other(6);
}
