/* The oracle for GPU code, against results that plain C computes. */
#include "gpu/host.h"

TEST(a_block_shares_memory_across_barriers) {
    KernelFile file = kernel_open_named("reduce.c");
    const float *in = (float *)file.expected[0].arguments[1].data, *sums = (float *)file.expected[0].arguments[2].data;
    double wanted[3] = {0};
    for (u32 i = 0; i < 500; i++) wanted[i / 64 % 3] += in[i];
    for (u32 block = 0; block < 3; block++) ck_assert_double_eq_tol(sums[block], wanted[block], 1e-4);
}

TEST(a_warp_exchanges_values) {
    KernelFile file = kernel_open_named("warps.c");
    const i32 *in = (i32 *)launch_parse(file.launches[0]).arguments[0].data;
    i32 sum = 0;
    for (u32 i = 0; i < 128; i++) {
        sum = in[i] + (i % 32 ? sum : 0);
        ck_assert_int_eq(((i32 *)file.expected[0].arguments[0].data)[i], sum);
    }
}
