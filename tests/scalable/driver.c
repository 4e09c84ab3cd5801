/* Runs the kernels that tests/scalable.c builds, at every length, on data that ends where the memory does. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 1 << 16, MOST = 150 };

void turn_bytes(void *to, const void *from, uint64_t records, uint64_t turns);
void turn_shorts(void *to, const void *from, uint64_t records, uint64_t turns);
void turn_words(void *to, const void *from, uint64_t records, uint64_t turns);
void turn_longs(void *to, const void *from, uint64_t records, uint64_t turns);

static const struct {
    void (*turn)(void *, const void *, uint64_t, uint64_t);
    int size, fields;
} kernels[] = {{turn_bytes, 1, 3}, {turn_shorts, 2, 7}, {turn_words, 4, 2}, {turn_longs, 8, 4}};

static uint8_t *end_of_memory(void) {
    uint8_t *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_NONE)) exit(100);
    return pages + PAGE;
}

int main(void) {
    uint8_t *source = end_of_memory(), *target = end_of_memory();
    for (int i = 1; i <= PAGE; i++) source[-i] = (uint8_t)(i * i >> 3);
    for (int k = 0; k < 4; k++) {
        int record = kernels[k].size * kernels[k].fields;
        for (int count = 0; count <= MOST; count++) {
            uint8_t *to = target - count * record, *from = source - count * record;
            int turns = count % 4;
            kernels[k].turn(to, from, count, turns);
            for (int i = 0; i < count * record; i++)
                if (to[i] != from[i - i % record + (i + turns * kernels[k].size) % record]) return 1 + k;
        }
    }
    return 0;
}
