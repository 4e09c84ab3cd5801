/* Checks va_arg and va_copy after a named struct, with doubles, mixed structs and long doubles overflowing to the
 * stack. */
#include <stdarg.h>
#include <stdint.h>
typedef struct {
    double d;
    int64_t i;
} Mixed;
int walk(Mixed named, int groups, ...);

#ifndef CALLER_ONLY
__attribute__((noinline)) static int scan(int groups, va_list *ap) {
    for (int k = 1; k <= groups; k++) {
        if (va_arg(*ap, double) != k + 0.5) return 10 + k;
        if (va_arg(*ap, int) != -k) return 20 + k;
        Mixed m = va_arg(*ap, Mixed);
        if (m.d != k + 0.25 || m.i != k * 0x100000001) return 30 + k;
        if (va_arg(*ap, long double) != k + 0.125L) return 40 + k;
        if (va_arg(*ap, double) != -k) return 50 + k;
    }
    return 0;
}
__attribute__((noinline)) int walk(Mixed named, int groups, ...) {
    va_list first, second;
    va_start(first, groups);
    va_copy(second, first);
    int r = scan(groups, &first), again = scan(groups, &second);
    va_end(first);
    va_end(second);
    if (named.d != 0.75 || named.i != 77) return 1;
    return r ? r : again ? 2 : 0;
}
#endif

#ifndef CALLEE_ONLY
static volatile int zero;
#define G(K) K + 0.5 + zero, zero - K, (Mixed){K + 0.25, K * 0x100000001 + zero}, K + 0.125L + zero, (float)(zero - K)
int main(void) {
    Mixed named = {0.75, 77 + zero};
    int r = walk(named, 1 + zero, G(1));
    return r ? r : walk(named, 7 + zero, G(1), G(2), G(3), G(4), G(5), G(6), G(7));
}
#endif
