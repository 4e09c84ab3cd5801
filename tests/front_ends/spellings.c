/* Reaches attributes, flags and intrinsics whose spelling has changed since Clang 15. */
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Record {
    long numbers[5];
    _Bool is_set;
} Record;

typedef int Lanes __attribute__((vector_size(16)));

static int table[64];
static int *const middle = &table[32];
static _Thread_local long own = 5;
static atomic_int counter;

__attribute__((noinline)) static long sum(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    long total = 0;
    while (count--) total += va_arg(copy, long);
    va_end(copy);
    va_end(list);
    return total;
}

__attribute__((noinline)) Record doubled(Record record) {
    for (int i = 0; i < 5; i++) record.numbers[i] *= 2;
    record.is_set = !record.is_set;
    return record;
}

__attribute__((noinline)) long scratch(int count) {
    int numbers[count];
    for (int i = 0; i < count; i++) numbers[i] = abs(table[i] - 100) | 1;
    long total = 0;
    for (int i = 0; i < count; i++) total += numbers[i] > 50 ? numbers[i] : __builtin_popcount((unsigned)numbers[i]);
    return total;
}

__attribute__((pure, noinline)) int dispatch(unsigned code) {
    static const void *const labels[] = {&&first, &&second};
    static const char *const words[] = {"zero", "one", "three", "sixty-four"};
    goto *labels[code & 1];
first:
    return (int)strlen(words[code >> 1 & 3]);
second:
    return (code > 9) - (code < 9);
}

int main(int count, char **arguments) {
    (void)arguments;
    for (int i = 0; i < 64; i++) table[i] = i * i * count;
    Record record = doubled((Record){{count, 2, 3, 4, 5}, 0});
    Lanes lanes = (Lanes){1, 2, 3, 4} * count + 7;
    unsigned __int128 wide = (unsigned __int128)-count * 12345 / (unsigned)(count + 6);
    int product, *cell = calloc((size_t)count, sizeof *cell);
    own += __builtin_mul_overflow(*middle, 1 << 22, &product) + atomic_fetch_add(&counter, 2) + cell[0];
    free(cell);
    printf("%ld %ld %d %d %lx %ld\n", sum(3, 1L, 2L, own), record.numbers[4], record.is_set, lanes[count],
           (long)(wide >> 64), scratch(40 * count));
    printf("%d %d %g %d\n", dispatch(6U * (unsigned)count), dispatch(11), fmax(floor(count * 2.5), 1) * 3 + count,
           isnan(count / 3.0));
    return 0;
}
