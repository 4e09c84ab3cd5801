/* Checks operations that become calls to libgcc, libatomic and libm, which the JIT must find by itself. */
#include <math.h>

typedef struct {
    long words[4];
} Big;

static volatile unsigned __int128 wide = (unsigned __int128)1 << 100;
static volatile double eight = 8;
static Big shared = {{1, 2, 3, 4}};

int main(void) {
    if (wide / 3 % 1000 != 125 || -(__int128)wide % 1000 != -376) return 1;
    if ((double)wide != 0x1p100 || (unsigned __int128)(eight * 0x1p97) != wide) return 2;
    if (fmod(eight, 3) != 2 || exp2(eight) != 256) return 3;
    if ((long double)eight / 3 * 3 - 8 > 1e-15L) return 4;
    Big copy;
    __atomic_load(&shared, &copy, __ATOMIC_SEQ_CST);
    return copy.words[3] == 4 ? 0 : 5;
}
