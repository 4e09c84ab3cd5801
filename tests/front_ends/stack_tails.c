// Tail calls that rearrange their arguments on the stack.
#define APART __attribute__((noinline))
#define PARAMS long n, long a, long b, long c, long d, long e, long f, long g, long h, int i, char j

struct Large {
    long items[5];
};

APART static long odd(PARAMS);

APART static long even(PARAMS) {
    if (!n) return ((((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h) * 10 + i) * 10 + j;
    __attribute__((musttail)) return odd(n - 1, b, c, d, e, f, g, h, i, j, (char)a);
}

APART static long odd(PARAMS) { __attribute__((musttail)) return even(n, a, b, c, d, e, f, g, h, i, j); }

#ifdef __x86_64__ // Elsewhere Clang passes these by reference.
APART static long back(long n, struct Large x, struct Large y);

APART static long forth(long n, struct Large x, struct Large y) {
    if (!n) return x.items[4] * 10 + y.items[0];
    __attribute__((musttail)) return back(n - 1, y, x);
}

APART static long back(long n, struct Large x, struct Large y) { __attribute__((musttail)) return forth(n, x, y); }
#endif

int main(void) {
    static volatile long rounds = 1000003;
#ifdef __x86_64__
    if (forth(rounds, (struct Large){{1, 0, 0, 0, 2}}, (struct Large){{3, 0, 0, 0, 4}}) != 41) return 2;
#endif
    return even(rounds, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) != 3456789012;
}
