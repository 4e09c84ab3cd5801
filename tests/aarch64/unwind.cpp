// An exception passes through a frame with a scalable part, whose function has saved Z8 to Z15 there.
#include <arm_sve.h>

static volatile double seed = 1.5;
static int cleanups;

struct Cleanup {
    ~Cleanup() { cleanups++; }
};

[[gnu::noinline]] static void thrower(const svfloat64_t *value) {
    if (svaddv(svptrue_b64(), *value) > 0) throw 7;
}

[[gnu::noinline]] svfloat64_t middle(svfloat64_t value) {
    Cleanup cleanup;
    double x = seed * 3, y = seed * 5;
    thrower(&value);
    return svadd_x(svptrue_b64(), value, x * y);
}

int main() {
    double x = seed + 1, y = seed + 2;
    svfloat64_t kept = svdup_f64(seed);
    try {
        middle(kept);
    } catch (int thrown) {
        return !(thrown == 7 && cleanups == 1 && x == 2.5 && y == 3.5 && svminv(svptrue_b64(), kept) == 1.5);
    }
    return 2;
}
