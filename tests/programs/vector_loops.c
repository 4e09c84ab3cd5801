/* Loops that the vectorizer takes, against unoptimized copies: at every short length, with arrays that end where the
 * memory does, and with arrays that overlap. Exits with the number of the first that is wrong. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef uint64_t Kernel(void *to, const void *from, int n);

/* clang-format off */
/* The name, the types of `d` and `s`, how many of each an iteration takes, and the loop. */
#define KERNELS(X) \
    X(scale,      float,    float,    1, 1, EACH d[i] = 2 * s[i] + d[i]) \
    X(smooth,     int32_t,  int32_t,  1, 1, for (int i = 1; i < n - 1; i++) d[i] = (s[i - 1] >> 2) ^ s[i] ^ s[i + 1]) \
    X(brighten,   uint8_t,  uint8_t,  1, 1, EACH d[i] = s[i] + 40 > 255 ? 255 : s[i] + 40) \
    X(average,    uint8_t,  uint8_t,  1, 1, EACH d[i] = (s[i] + d[i] + 1) >> 1) \
    X(gray,       uint8_t,  uint8_t,  1, 3, EACH d[i] = (77 * s[3 * i] + 150 * s[3 * i + 1] + 29 * s[3 * i + 2]) >> 8) \
    X(first_half, int16_t,  int16_t,  1, 2, for (int i = 0; i < n; i++) d[i] = s[2 * i + 1]) \
    X(exchange,   uint32_t, uint32_t, 2, 2, EACH { uint32_t a = s[2 * i], b = s[2 * i + 1]; d[2 * i] = b; d[2 * i + 1] = a - b; }) \
    X(spread,     uint8_t,  uint16_t, 3, 1, EACH { int v = s[i]; d[3 * i] = v; d[3 * i + 1] = v >> 8; d[3 * i + 2] = i; }) \
    X(backwards,  int16_t,  int16_t,  1, 1, EACH d[i] = s[n - 1 - i] + 1) \
    X(downwards,  int64_t,  int64_t,  1, 1, for (int i = n - 1; i >= 0; i--) d[i] = s[i] ^ i) \
    X(widen,      double,   int8_t,   1, 1, EACH d[i] = s[i] * 0.5) \
    X(if_odd,     int32_t,  int32_t,  1, 1, EACH if (s[i] & 1) d[i] = i) \
    X(far_back,   int32_t,  int32_t,  1, 1, for (int i = 5; i < n; i++) d[i] = d[i - 5] ^ 77) \
    X(dot,        int16_t,  int16_t,  1, 1, uint32_t sum = 3; EACH sum += d[i] * s[i]; result = sum) \
    X(distance,   uint8_t,  uint8_t,  1, 1, int sum = 0; EACH sum += abs(d[i] - s[i]); result = sum) \
    X(extremes,   int32_t,  uint16_t, 1, 1, int most = -9, least = 70000; \
      EACH { most = d[i] > most ? d[i] : most; least = s[i] < least ? s[i] : least; } result = most ^ least) \
    X(filtered,   int32_t,  uint8_t,  1, 1, EACH { int32_t v = d[i]; if (s[i] > 99) result += v; }) \
    X(changes,    int16_t,  int16_t,  1, 1, int old = 5; EACH { int new = s[i]; d[i] = new - old; old = new; } result = old) \
    X(found,      int8_t,   int16_t,  1, 1, int flag = 0; EACH if (s[i] > 31000) flag = 7; result = flag) \
    X(offset,     int16_t,  int16_t,  1, 1, uint32_t k = n % 4; for (uint32_t i = 0; i < n - k; i++) d[i + k] = s[i] ^ 5) \
    X(wrapping,   int64_t,  int8_t,   1, 1, uint32_t k = -n / 2 + n % 3 * 90; EACH d[i] = k++) \
    X(last,         uint16_t, uint16_t, 1, 1, EACH d[i] = result = s[i] / 7) \
    X(pointers,   int32_t,  int8_t,   1, 1, int32_t *p = d; while (n--) *p++ = *s++; result = p - d)
/* clang-format on */

#define EACH for (int i = 0; i < n; i++)
#define FUNCTION(name, To, From, ...)                                                                                  \
    uint64_t name(void *to, const void *from, int n) {                                                                 \
        To *d = to;                                                                                                    \
        const From *s = from;                                                                                          \
        uint64_t result = 0;                                                                                           \
        __VA_ARGS__;                                                                                                   \
        return result;                                                                                                 \
    }
#define DEFINE(name, To, From, writes, reads, ...)                                                                     \
    FUNCTION(name, To, From, __VA_ARGS__)                                                                              \
    __attribute__((optnone, noinline)) FUNCTION(name##_plain, To, From, __VA_ARGS__)
KERNELS(DEFINE)

static const struct {
    Kernel *fast, *plain;
    int written, read; /* bytes for each iteration */
    int overlap;       /* the unit by which the two may overlap, or 0 */
} kernels[] = {
#define ROW(name, To, From, writes, reads, ...)                                                                        \
    {name, name##_plain, writes * sizeof(To), reads * sizeof(From), _Generic((To)0, From: sizeof(To), default: 0)},
    KERNELS(ROW)};

enum { PAGE = 1 << 16, WINDOW = 4096, MOST = 170 };
static uint8_t noise[WINDOW], wanted[WINDOW], *target, *source; /* the two point to the ends of their memory */

static uint8_t *end_of_memory(void) {
    uint8_t *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_NONE)) exit(100);
    return pages + PAGE;
}

static int differs(int k, uint8_t *to, const uint8_t *from, int n) {
    memcpy(target - WINDOW, noise, WINDOW);
    uint64_t result = kernels[k].plain(to, from, n);
    memcpy(wanted, target - WINDOW, WINDOW);
    memcpy(target - WINDOW, noise, WINDOW);
    return kernels[k].fast(to, from, n) != result || memcmp(wanted, target - WINDOW, WINDOW) != 0;
}

int main(void) {
    static const int shifts[] = {-130, -33, -8, -3, -1, 0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128};
    target = end_of_memory(), source = end_of_memory();
    for (uint32_t i = 0, state = 1; i < WINDOW; i++) /* no float is a NaN, in either byte order */
        noise[i] = (state = state * 1664525 + 1013904223) >> 24 & (i % 4 % 3 ? 0xff : 0xbf);
    memcpy(source - WINDOW, noise + 4, WINDOW - 4);
    for (int k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        for (int n = 0; n <= MOST; n += n < 70 ? 1 : 11)
            if (differs(k, target - n * kernels[k].written, source - n * kernels[k].read, n)) return k + 1;
        for (int i = 0; kernels[k].overlap && i < sizeof shifts / sizeof *shifts; i++) {
            uint8_t *from = target - WINDOW + 1280;
            if (differs(k, from + shifts[i] * kernels[k].overlap, from, 140)) return k + 1;
        }
    }
    return 0;
}
