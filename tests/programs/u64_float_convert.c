/* Checks unsigned 64-bit to float conversions for single rounding, and the reverse at and above 2^63. */
#include <stdint.h>
#define NOINLINE __attribute__((noinline))
NOINLINE float to_float(uint64_t v) { return (float)v; }
NOINLINE double to_double(uint64_t v) { return (double)v; }
NOINLINE uint64_t from_float(float v) { return (uint64_t)v; }
NOINLINE uint64_t from_double(double v) { return (uint64_t)v; }

static volatile struct {
    uint64_t u;
    float f;
    double d;
} up[] = {
    {0, 0.0f, 0.0},
    {0x4000004000000001, 0x1.000002p62f, 0x1.000001p62},
    {0x7fffffffffffffff, 0x1p63f, 0x1p63},
    {0x8000000000000400, 0x1p63f, 0x1p63},
    {0x8000000000000401, 0x1p63f, 0x1.0000000000001p63},
    {0x8000000000000c00, 0x1p63f, 0x1.0000000000002p63},
    {0x8000008000000000, 0x1p63f, 0x1.000001p63},
    {0x8000008000000001, 0x1.000002p63f, 0x1.000001p63},
    {0xffffffffffffffff, 0x1p64f, 0x1p64},
};
static volatile struct {
    float f;
    uint64_t uf;
    double d;
    uint64_t ud;
} down[] = {
    {-0.75f, 0, -0.75, 0},
    {0x1.fffffep62f, 0x7fffff8000000000, 0x1.fffffffffffffp62, 0x7ffffffffffffc00},
    {0x1p63f, 0x8000000000000000, 0x1p63, 0x8000000000000000},
    {0x1.fffffep63f, 0xffffff0000000000, 0x1.fffffffffffffp63, 0xfffffffffffff800},
};

int main(void) {
    for (unsigned i = 0; i < sizeof up / sizeof *up; i++) {
        if (to_float(up[i].u) != up[i].f) return 10 + i;
        if (to_double(up[i].u) != up[i].d) return 20 + i;
    }
    for (unsigned i = 0; i < sizeof down / sizeof *down; i++) {
        if (from_float(down[i].f) != down[i].uf) return 30 + i;
        if (from_double(down[i].d) != down[i].ud) return 40 + i;
    }
    return 0;
}
