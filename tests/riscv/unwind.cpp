/* An exception passes through frames that scale, and a vector lives into the handler. */
#include <riscv_vector.h>

#define NOINLINE __attribute__((noinline))

static volatile int seven = 7;

NOINLINE static void raise(vint32m2x2_t *escaped) { throw __riscv_vmv_x(__riscv_vget_i32m2(*escaped, 1)); }

NOINLINE static void with_slot(vint32m2_t value) {
    vint32m2x2_t tuple = __riscv_vcreate_v_i32m2x2(value, __riscv_vadd(value, value, 8));
    raise(&tuple);
}

int main() {
    vint32m2_t kept = __riscv_vmv_v_x_i32m2(seven, 8);
    kept = __riscv_vmul(kept, kept, 8);
    try {
        with_slot(__riscv_vmv_v_x_i32m2(seven, 8));
    } catch (int thrown) {
        return __riscv_vmv_x(__riscv_vredsum(kept, __riscv_vmv_s_x_i32m1(thrown, 1), 8)) == 14 + 8 * 49 ? 0 : 1;
    }
    return 2;
}
