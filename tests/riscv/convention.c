/* The corners of lp64d and of the vector convention. Each half is linked with Clang's other half. */
#include <riscv_vector.h>
#include <stdarg.h>

#define VECTOR_CC __attribute__((riscv_vector_cc))
#define SEVEN(type) type a, type b, type c, type d, type e, type f, type g

enum { LANES = 4 };

double floats_overflow(SEVEN(double), double h, float in_integer_register, _Float16 half, double next);
long split_wide(SEVEN(long), __int128 wide, unsigned last);
long double aligned_pair(int count, ...);
VECTOR_CC int holes(vint32m1_t a, vint32m2x2_t b, vbool32_t first, vint32m1_t c, vbool32_t second, vint32m8_t d,
                    vint32m4_t by_reference);
VECTOR_CC vint32m1x3_t keeps_registers(vint32m1x3_t tuple, void (*ordinary)(void));

#ifndef CALLER_ONLY
double floats_overflow(SEVEN(double), double h, float in_integer_register, _Float16 half, double next) {
    unsigned short bits; /* libgcc 12 has no conversions of halves */
    __builtin_memcpy(&bits, &half, sizeof bits);
    return h + in_integer_register * 10 + (bits == 0x4200) * 300 + next * 1000;
}

long split_wide(SEVEN(long), __int128 wide, unsigned last) {
    return (long)wide + (long)(wide >> 64) * 10 + (last > 0x80000000U) * 100;
}

long double aligned_pair(int count, ...) {
    va_list list;
    long double sum = 0;
    va_start(list, count);
    while (count--) sum += va_arg(list, long double) * va_arg(list, double);
    va_end(list);
    return sum;
}

VECTOR_CC int holes(vint32m1_t a, vint32m2x2_t b, vbool32_t first, vint32m1_t c, vbool32_t second, vint32m8_t d,
                    vint32m4_t by_reference) {
    int digits[] = {__riscv_vmv_x(a),
                    __riscv_vmv_x(__riscv_vget_i32m2(b, 1)),
                    __riscv_vcpop(first, LANES),
                    __riscv_vmv_x(c),
                    __riscv_vcpop(second, LANES),
                    __riscv_vmv_x(d),
                    __riscv_vmv_x(by_reference)};
    int all = 0;
    for (int i = 0; i < 7; i++) all = 10 * all + digits[i];
    return all;
}

VECTOR_CC vint32m1x3_t keeps_registers(vint32m1x3_t tuple, void (*ordinary)(void)) {
    ordinary();
    return __riscv_vcreate_v_i32m1x3(__riscv_vget_i32m1(tuple, 1), __riscv_vget_i32m1(tuple, 2),
                                     __riscv_vget_i32m1(tuple, 0));
}
#endif

void spoil(void);
#ifdef WITH_SPOIL
void spoil(void) {
    __asm__ volatile("vsetvli t0, zero, e8, m8, ta, ma\n vmv.v.i v0, 0\n vmv.v.i v8, 0\n vmv.v.i v24, 0" ::: "t0");
}
#endif

#ifndef CALLEE_ONLY
static volatile int three = 3;

static vbool32_t first(int count) { return __riscv_vmsltu(__riscv_vid_v_u32m1(LANES), count, LANES); }

static int survives_calls(void) {
    vint32m1_t one = __riscv_vmv_v_x_i32m1(three, LANES), two = __riscv_vadd(one, one, LANES);
    vint32m4_t wide = __riscv_vmv_v_x_i32m4(three, 4 * LANES);
    vint32m1x3_t tuple = __riscv_vcreate_v_i32m1x3(one, one, two);
    for (int i = 0; i < three; i++) {
        tuple = keeps_registers(tuple, spoil);
        wide = __riscv_vadd(wide, wide, 4 * LANES);
    }
    vint32m1_t sum = __riscv_vredsum(wide, __riscv_vadd(two, __riscv_vget_i32m1(tuple, 2), LANES), 4 * LANES);
    return __riscv_vmv_x(sum) == 12 + 24 * 4 * LANES;
}

int main(void) {
    if (floats_overflow(0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4) != 4321) return 1;
    if (split_wide(0, 0, 0, 0, 0, 0, 0, ((__int128)2 << 64) + 1, 0xf0000000U - three) != 121) return 2;
    if (aligned_pair(3, 1.0L, 2.0, 3.0L, 4.0, 5.0L, 6.0) != 44) return 3;
    vint32m2x2_t pair = __riscv_vcreate_v_i32m2x2(__riscv_vmv_v_x_i32m2(9, LANES), __riscv_vmv_v_x_i32m2(2, LANES));
    if (holes(__riscv_vmv_v_x_i32m1(1, LANES), pair, first(3), __riscv_vmv_v_x_i32m1(4, LANES), first(2),
              __riscv_vmv_v_x_i32m8(6, LANES), __riscv_vmv_v_x_i32m4(7, LANES)) != 1234267)
        return 4;
    return survives_calls() ? 0 : 5;
}
#endif
