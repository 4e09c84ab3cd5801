/* The loops a language runtime is judged by: a sieve, gravity, a matrix product, a sort, an edit distance. */
#include "workload.h"
#include <math.h>

typedef struct {
    double x, y, z;
} Vec;
typedef struct {
    Vec at, speed;
    double mass;
} Body;
enum { LIMIT = 600000, BODIES = 12, SIDE = 96, KEYS = 30000, LETTERS = 1100 };

static int sieve(void) {
    static unsigned char crossed[LIMIT];
    int primes = 0;
    memset(crossed, 0, sizeof crossed);
    for (int i = 2; i < LIMIT; i++) {
        if (crossed[i]) continue;
        primes++;
        for (int j = 2 * i; j < LIMIT; j += i) crossed[j] = 1;
    }
    return primes;
}

static Vec along(Vec from, Vec direction, double t) {
    return (Vec){from.x + direction.x * t, from.y + direction.y * t, from.z + direction.z * t};
}

static double gravity(void) {
    Body b[BODIES];
    for (int i = 0; i < BODIES; i++) b[i] = (Body){{rng() % 100, i * 37 % 100, i}, {0, 0, 0}, 1 + i};
    for (int step = 0; step < 8000; step++) {
        for (int i = 0; i < BODIES; i++)
            for (int j = i + 1; j < BODIES; j++) {
                Vec d = along(b[j].at, b[i].at, -1);
                double square = d.x * d.x + d.y * d.y + d.z * d.z + 1, pull = 0.01 / (square * sqrt(square));
                b[i].speed = along(b[i].speed, d, pull * b[j].mass);
                b[j].speed = along(b[j].speed, d, -pull * b[i].mass);
            }
        for (int i = 0; i < BODIES; i++) b[i].at = along(b[i].at, b[i].speed, 0.01);
    }
    return b[0].at.x;
}

static double product(int n, double *c, const double *a, const double *b) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    return c[n * n / 2];
}

static void sift(uint32_t *heap, int at, int size) {
    uint32_t key = heap[at];
    for (int child; (child = 2 * at + 1) < size; at = child) {
        if (child + 1 < size && heap[child + 1] > heap[child]) child++;
        if (heap[child] <= key) break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

static uint32_t median(void) {
    static uint32_t keys[KEYS];
    for (int i = 0; i < KEYS; i++) keys[i] = rng();
    for (int i = KEYS / 2; i-- > 0;) sift(keys, i, KEYS);
    for (int size = KEYS; size-- > 1;) {
        uint32_t largest = keys[0];
        keys[0] = keys[size];
        keys[size] = largest;
        sift(keys, 0, size);
    }
    return keys[KEYS / 2];
}

static int least(int a, int b) { return a < b ? a : b; }

static int edit_distance(const unsigned char *a, const unsigned char *b, int n) {
    int row[n + 1];
    for (int j = 0; j <= n; j++) row[j] = j;
    for (int i = 1; i <= n; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= n; j++) {
            int best = least(least(row[j], row[j - 1]) + 1, diagonal + (a[i - 1] != b[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[n];
}

int main(int argc, char **argv) {
    static double a[SIDE * SIDE], b[SIDE * SIDE], c[SIDE * SIDE];
    volatile int side = SIDE, letters = LETTERS;
    unsigned char *text = prose(2 * LETTERS);
    for (int i = 0; i < SIDE * SIDE; i++) a[i] = rng() % 17, b[i] = rng() % 13;
    for (int n = rounds(argc, argv); n > 0; n--) {
        absorb(sieve());
        absorb((int64_t)(gravity() * 1000));
        for (int i = 0; i < 5; i++) absorb((int64_t)product(side, c, a, b));
        absorb(median());
        absorb(edit_distance(text, text + LETTERS, letters));
    }
    return report();
}
