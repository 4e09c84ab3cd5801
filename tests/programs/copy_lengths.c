/* Checks copies and fills of a variable length, around the sizes of a block, and that their operands survive them. */
#include <string.h>
#define NOINLINE __attribute__((noinline))
enum { SIZE = 1100 };
static unsigned char source[SIZE], target[SIZE];

NOINLINE unsigned char *copy(unsigned char *to, const unsigned char *from, size_t size) {
    memcpy(to, from, size);
    return to + size + (from - source);
}

NOINLINE unsigned char *clear(unsigned char *to, size_t size) {
    memset(to, 0, size);
    return to + size;
}

int main(void) {
    static const volatile size_t sizes[] = {0, 1, 2, 255, 256, 257, 511, 512, 513, 1025};
    for (int i = 0; i < SIZE; i++) source[i] = (unsigned char)(i % 251 + 1);
    for (int t = 0; t < 10; t++) {
        size_t size = sizes[t];
        memset(target, 255, SIZE);
        if (copy(target + 1, source + 3, size) != target + size + 4) return 1;
        for (size_t i = 0; i < SIZE; i++)
            if (target[i] != (i && i <= size ? source[i + 2] : 255)) return 2;
        if (clear(target + 1, size) != target + size + 1) return 3;
        for (size_t i = 0; i < SIZE; i++)
            if (target[i] != (i && i <= size ? 0 : 255)) return 4;
    }
    return 0;
}
