/* Checks locals and spills of every kind that a long list of stack arguments puts beyond a 12-bit displacement. */
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#define NOINLINE __attribute__((noinline))
#define X8(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define MANY X8(X8(X8(1L))), X8(X8(2L))
typedef int32_t Words __attribute__((vector_size(16)));

NOINLINE static long sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long total = 0;
    while (count--) total += va_arg(list, long);
    va_end(list);
    return total;
}

NOINLINE static void expose(void *pointer) {
    static void *volatile seen;
    seen = pointer;
}

NOINLINE int run(uint64_t dividend, double real, long double wide, Words words) {
    struct {
        int64_t count, divisor;
        int16_t half;
        double factor;
        long double wide;
        Words words;
        char from[40], to[40];
    } local = {5, 7, -3, 1.5, 2, {1, 2, 3, 4}, "copied by one instruction"};
    expose(&local);
    local.count++;
    memcpy(local.to, local.from, sizeof local.to);
    memset(local.from, 0, sizeof local.from);
    words += local.words;
    wide *= local.wide;
    if (sum(576, MANY) != 640) return 1;
    expose(&local);
    if (local.count != 6 || local.half != -3 || local.from[3] || strcmp(local.to + 10, "one instruction") != 0)
        return 2;
    if (dividend / (uint64_t)local.divisor != 14 || real * local.factor != 3 || wide + local.wide != 8) return 3;
    return words[0] == 11 && words[3] + local.words[3] == 48 ? 0 : 4;
}

int main(void) { return run(100, 2, 3, (Words){10, 20, 30, 40}); }
