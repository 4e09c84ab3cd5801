/* Checks float comparisons and their negations as values, branches and selects, with NaN and signed zero. */
#include <stdint.h>
#include <string.h>
#define NOINLINE __attribute__((noinline))
enum { LT = 1, EQ = 2, GT = 4, UN = 8 };
static volatile int taken;
/* clang-format off */
#define TESTS(X, T) \
    X(T, 1, a < b, LT) \
    X(T, 2, a <= b, LT | EQ) \
    X(T, 3, a > b, GT) \
    X(T, 4, a >= b, GT | EQ) \
    X(T, 5, a == b, EQ) \
    X(T, 6, a != b, LT | GT | UN) \
    X(T, 7, !(a < b), EQ | GT | UN) \
    X(T, 8, !(a <= b), GT | UN) \
    X(T, 9, !(a > b), LT | EQ | UN) \
    X(T, 10, !(a >= b), LT | UN) \
    X(T, 11, a < b || a > b, LT | GT) \
    X(T, 12, !(a < b || a > b), EQ | UN) \
    X(T, 13, a != a || b != b, UN)
/* clang-format on */
#define DEFINE(T, N, COND, MASK)                                                                                       \
    NOINLINE int value_##T##N(T a, T b) { return COND; }                                                               \
    NOINLINE void branch_##T##N(T a, T b) {                                                                            \
        if (COND) taken = 1;                                                                                           \
    }                                                                                                                  \
    NOINLINE T select_##T##N(T a, T b) { return (COND) ? a : b; }
TESTS(DEFINE, float)
TESTS(DEFINE, double)

static int same(double x, double y) {
    uint64_t p, q;
    memcpy(&p, &x, 8);
    memcpy(&q, &y, 8);
    return p == q || (p << 1 > 0xffe0000000000000 && q << 1 > 0xffe0000000000000);
}

int main(void) {
    static volatile double v[] = {-__builtin_inf(), -1.5, -0.0, 0.0, 2.0, __builtin_inf(), __builtin_nan("")};
    static const int rank[] = {0, 1, 2, 2, 3, 4, -1};
    for (int i = 0; i < 7; i++)
        for (int j = 0; j < 7; j++) {
            int rel = rank[i] < 0 || rank[j] < 0 ? UN : rank[i] < rank[j] ? LT : rank[i] > rank[j] ? GT : EQ;
#define RUN(T, N, COND, MASK)                                                                                          \
    {                                                                                                                  \
        int want = (rel & (MASK)) != 0;                                                                                \
        if (value_##T##N((T)v[i], (T)v[j]) != want) return N;                                                          \
        taken = 0;                                                                                                     \
        branch_##T##N((T)v[i], (T)v[j]);                                                                               \
        if (taken != want) return 20 + N;                                                                              \
        if (!same(select_##T##N((T)v[i], (T)v[j]), v[want ? i : j])) return 40 + N;                                    \
    }
            TESTS(RUN, float)
            TESTS(RUN, double)
        }
    return 0;
}
