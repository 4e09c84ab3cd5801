/* Three pointers and a counter advance by one vector, and one pointer is wanted after the loop. */
#include <arm_sve.h>
#include <limits.h>

static const char *seen;

__attribute__((noinline)) void use(const char *pointer) { seen = pointer; }

__attribute__((noinline)) void bar(char *restrict a, char *restrict b, char *restrict c, unsigned n) {
    if (n < UINT_MAX - svcntb() - 1)
        for (unsigned done = 0; done < n; done += svcntb(), a += svcntb(), b += svcntb(), c += svcntb()) {
            svbool_t all = svptrue_b8();
            svst1(all, (uint8_t *)c, svadd_z(all, svld1(all, (uint8_t *)a), svld1(all, (uint8_t *)b)));
        }
    use(a);
}

int main(void) {
    static char a[1024], b[1024], c[1024];
    for (unsigned n = 0; n < 700; n += 233) {
        unsigned covered = (n + svcntb() - 1) / svcntb() * svcntb();
        for (unsigned i = 0; i < sizeof a; i++) a[i] = (char)i, b[i] = (char)(3 * i + n), c[i] = 0;
        bar(a, b, c, n);
        if (seen != a + covered) return 1;
        for (unsigned i = 0; i < sizeof c; i++)
            if (c[i] != (char)(i < covered ? 4 * i + n : 0)) return 2;
    }
    return 0;
}
