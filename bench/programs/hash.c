/* xxHash over long and short inputs, then stb's hash map and number formatting. */
#define XXH_INLINE_ALL
#define XXH_VECTOR 0
#define STB_DS_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include "workload.h"
#include <stb/stb_ds.h>
#include <stb/stb_sprintf.h>
#include <xxhash.h>

enum { SIZE = 1 << 16 };

int main(int argc, char **argv) {
    unsigned char *text = prose(SIZE);
    for (int n = rounds(argc, argv); n > 0; n--) {
        for (int i = 0; i < 200; i++) absorb(XXH32(text, SIZE, i) + XXH64(text, SIZE, i));
        for (int i = 0; i < 200000; i++) absorb(XXH3_64bits_withSeed(text + i % 4096, i % 230, i));
        struct {
            char *key;
            int value;
        } *counts = NULL;
        sh_new_arena(counts);
        for (int i = 0; i < 30000; i++) {
            char key[64];
            uint32_t r = rng();
            stbsp_snprintf(key, sizeof key, "%x:%.3f", r % 50, (r >> 8) % 90 / 7.0);
            int seen = shget(counts, key);
            shput(counts, key, seen + 1);
        }
        absorb(shlen(counts));
        shfree(counts);
    }
    return report();
}
