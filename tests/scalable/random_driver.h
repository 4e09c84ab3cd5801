/* Runs the loops of tests/random_vector_loops.c, and prints a hash for each that is the same in either byte order. */
#include <stdint.h>

#define LEAST(value) sum = (typeof(sum))(value) < sum ? (typeof(sum))(value) : sum
#define MOST(value) sum = (typeof(sum))(value) > sum ? (typeof(sum))(value) : sum

#define FLAG(value)                                                                                                    \
    if ((uint8_t)(value) == 77) sum = 5

typedef struct Case {
    uint64_t (*loop)(void *written, void *also_written, const void *read, long count, long other);
    int written_size, read_size, stride;
} Case;

extern const Case *const cases[];
int printf(const char *format, ...);

enum { MARGIN = 48, MOST_TRIPS = 300 };
static uint64_t written[4 * MOST_TRIPS + 3 * MARGIN], read[4 * MOST_TRIPS + 3 * MARGIN];

/* Stores a new element, and returns the old. */
static uint64_t exchange(void *array, int size, int i, uint64_t value) {
#define EXCHANGE(Type)                                                                                                 \
    if (size == sizeof(Type)) old = ((Type *)array)[i], ((Type *)array)[i] = (Type)value
    uint64_t old = 0;
    EXCHANGE(uint8_t);
    EXCHANGE(uint16_t);
    EXCHANGE(uint32_t);
    EXCHANGE(uint64_t);
    return old;
}

static uint64_t mix(uint64_t x) { return (x ^ x >> 29) * 0x9e3779b97f4a7c15u + 1; }

static uint64_t refill(void *array, int size, int count, uint64_t hash) {
    for (int i = 0; i < count; i++)
        hash = mix(hash + exchange(array, size, i, i % 9 ? mix(mix(i + size)) >> 7 : -(i & 1)));
    return hash;
}

/* With an argument it does less, for the interpreter. */
int main(int argc, char **argv) {
    static const struct {
        int count, shift;
    } runs[] = {{37, 0}, {0, 0},   {1, 0},   {3, 1},    {8, -40},       {16, 0},
                {33, 4}, {64, -1}, {71, 40}, {141, -9}, {MOST_TRIPS, 0}};
    for (long k = 0; cases[k]; k++) {
        const Case *c = cases[k];
        uint64_t hash = 0;
        int most = c->stride * (argc > 1 ? runs[0].count : MOST_TRIPS) + 2 * MARGIN + 16;
        refill(read, c->read_size, most, 0), refill(written, c->written_size, most, 0);
        for (int i = 0; i < (argc > 1 ? 1 : sizeof runs / sizeof *runs); i++) {
            char *first = (char *)written + MARGIN * c->written_size;
            hash += c->loop(first, first + runs[i].shift * c->written_size, read, runs[i].count, 100 + 17 * i);
            hash = refill(written, c->written_size, c->stride * runs[i].count + 2 * MARGIN + 16, hash);
        }
        printf("f%ld %llx\n", k, (unsigned long long)hash);
    }
    return 0;
}
