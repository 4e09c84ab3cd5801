/* Every address space, generic pointers, initializers, vectors and the heap. */
#include "gpu.h"

#define CONSTANT __attribute__((address_space(4)))
#define IN_GLOBAL __attribute__((address_space(1)))

void *malloc(unsigned long size);
void free(void *memory);

CONSTANT const int primes[8] = {2, 3, 5, 7, 11, 13, 17};
extern int later[3];
struct {
    short tag;
    int *cell;
    const char *text;
    CONSTANT const int *prime;
    const int *generic;
} links = {7, &later[2], "hello", &primes[3], (const int *)&primes[4]};
int later[3] = {10, 20, 30};
int launches;

// launch: variables 1 8 i32[8]
// launch: variables 1 8 i32[8]
KERNEL variables(IN_GLOBAL int *out) {
    out[thread_x()] = primes[thread_x()] + links.tag + *links.cell + links.text[thread_x() % 6] + *links.prime +
                      *links.generic + 1000 * launches;
    barrier();
    if (!thread_x()) launches++;
}

SHARED int staged[32];
extern IN_SHARED int dynamic_shared[];

NOINLINE void bump(int *anywhere, int by) { *anywhere += by; }

// launch: generic 2 32 i32[64]=0..99
KERNEL generic(int *cells) {
    int own[4] = {1, 2, 3, 4}, t = thread_x(), x = cells[global_x()];
    staged[t] = x, dynamic_shared[t] = 2 * x;
    int *places[] = {&own[x & 3], (int *)&staged[t], (int *)&dynamic_shared[t], &cells[global_x()]};
    bump(places[x % 4], 100);
    *(x & 4 ? places[0] : places[1]) += 7;
    barrier();
    int sum = 0;
    for (const int *at = (int *)staged; at < (int *)staged + t; at += 3) sum += *at;
    cells[global_x()] += sum + own[x & 3] + dynamic_shared[31 - t];
}

typedef float Four __attribute__((vector_size(16)));
typedef double Two __attribute__((vector_size(16)));
typedef u8 Pixel __attribute__((vector_size(4)));

// launch: vectors 1 16 f32[64]=-9..9 f64[32]=-9..9 u8[64]=any i32[64]=0..3
KERNEL vectors(Four *fours, Two *twos, Pixel *pixels, int *overlapping) {
    int t = thread_x();
    fours[t] = __builtin_shufflevector(fours[t], fours[t] * 2, 3, 4, 1, 6);
    twos[t] += twos[t];
    pixels[t] = pixels[t] / 3 + 1;
    /* A store that may hit them keeps these loads apart. */
    struct __attribute__((aligned(16))) {
        int cells[4];
    } *row = (void *)&overlapping[4 * t];
    int first = row->cells[0];
    overlapping[4 * t + first] = 9;
    row->cells[0] = row->cells[1] + row->cells[2];
    overlapping[4 * t + (first ^ 1)] += 1;
    row->cells[1] = first;
}

// launch: copies 1 16 u8[1600]=any i32[16]=0..40
KERNEL copies(u8 *bytes, const int *sizes) {
    struct __attribute__((packed)) {
        u8 pad;
        long wide;
        float real;
    } *odd = (void *)(bytes += 100 * thread_x());
    int n = sizes[thread_x()];
    odd->wide += 0x0102030405060708;
    __builtin_memcpy(bytes + 50, bytes, n);
    __builtin_memmove(bytes + 3, bytes + n % 7, n);
    __builtin_memset(bytes + 90, n, n % 10);
    __builtin_memmove(bytes + 1, bytes, 7);
    *(volatile u8 *)bytes ^= 1;
}

// launch: stack_and_heap 1 16 i32[16]=1..20
KERNEL stack_and_heap(int *cells) {
    int n = cells[thread_x()], sum = 0, *kept = malloc(n * sizeof(int));
    for (int round = 1; round <= n; round++) {
        int *scratch = __builtin_alloca(round * sizeof(int));
        for (int i = 0; i < round; i++) scratch[i] = i * n;
        bump(&scratch[round / 2], round);
        kept[round - 1] = scratch[round / 2] + scratch[round - 1];
    }
    for (int i = 0; i < n; i++) sum = 3 * (sum % 1000) + kept[i];
    free(kept);
    cells[thread_x()] = sum;
}
