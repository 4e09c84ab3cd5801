/* Loops whose instructions tests/riscv.c looks at. */
#include <limits.h>
#include <riscv_vector.h>

#define NOINLINE __attribute__((noinline))

static const uint8_t *used;
NOINLINE void use(const uint8_t *pointer) { used = pointer; }

NOINLINE void add_whole_vectors(uint8_t *restrict sum, const uint8_t *restrict x, unsigned n) {
    size_t step = __riscv_vsetvlmax_e8m1();
    if (n < UINT_MAX - step - 1)
        for (unsigned done = 0; done < n; done += step, x += step, sum += step)
            __riscv_vse8(sum, __riscv_vadd(__riscv_vle8_v_u8m1(x, step), 1, step), step);
    use(x);
}

NOINLINE void brighten(uint8_t *pixels, size_t n) {
    for (size_t length; n; n -= length, pixels += 3 * length) {
        length = __riscv_vsetvl_e8m2(n);
        vuint8m2x3_t rgb = __riscv_vlseg3e8_v_u8m2x3(pixels, length);
        __riscv_vsseg3e8(pixels, __riscv_vset(rgb, 1, __riscv_vsaddu(__riscv_vget_u8m2(rgb, 1), 7, length)), length);
    }
}

NOINLINE int dot(const int16_t *x, const int16_t *y, size_t n) {
    size_t all = __riscv_vsetvlmax_e32m4();
    vint32m4_t sums = __riscv_vmv_v_x_i32m4(0, all);
    for (size_t done = 0, length; done < n; done += length) {
        length = __riscv_vsetvl_e16m2(n - done);
        sums = __riscv_vwmacc_tu(sums, __riscv_vle16_v_i16m2(x + done, length), __riscv_vle16_v_i16m2(y + done, length),
                                 length);
    }
    return __riscv_vmv_x(__riscv_vredsum(sums, __riscv_vmv_s_x_i32m1(0, 1), all));
}

/* The length is a parameter, and the vector goes round the loop as a field of a tuple. */
NOINLINE void square_often(uint32_t *pairs, size_t length, int times) {
    vuint32m1x2_t both = __riscv_vlseg2e32_v_u32m1x2(pairs, length);
    while (times--) {
        vuint32m1_t second = __riscv_vget_u32m1(both, 1);
        both = __riscv_vset(both, 1, __riscv_vmul(second, second, length));
    }
    __riscv_vsseg2e32(pairs, both, length);
}

enum { SIZE = 1024 };
static uint8_t bytes[3 * SIZE + 3], sums[SIZE];
static int16_t numbers[SIZE];

static int fails(size_t n) {
    int wanted = 0;
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(i % 200);
    for (size_t i = 0; i < n; i++) wanted += numbers[i] * numbers[i];
    brighten(bytes, n);
    for (size_t i = 0; i < sizeof bytes; i++)
        if (bytes[i] != i % 200 + (i < 3 * n && i % 3 == 1 ? 7 : 0)) return 1;
    return dot(numbers, numbers, n) != wanted;
}

int main(void) {
    for (int i = 0; i < SIZE; i++) numbers[i] = (int16_t)(i - 300);
    for (size_t n = 0; n <= SIZE; n += 1 + n / 3)
        if (fails(n)) return 1;
    add_whole_vectors(sums, bytes, SIZE);
    if (used != bytes + SIZE || sums[SIZE - 1] != bytes[SIZE - 1] + 1) return 2;
    uint32_t pairs[] = {1, 2, 3, 3, 5, 6};
    square_often(pairs, 2, 3);
    return pairs[1] == 256 && pairs[2] == 3 && pairs[3] == 6561 && pairs[5] == 6 ? 0 : 3;
}
