/* Shuffles, votes and counting barriers, in full warps, in segments and under divergence. */
#include "gpu.h"

#define ALL 0xffffffffU
#define lane() __nvvm_read_ptx_sreg_laneid()

// launch: scan 2 64 i32[128]=-99..99 f32[128]=-1..1
KERNEL scan(int *sums, float *totals) {
    int sum = sums[global_x()];
    float total = totals[global_x()];
    for (int step = 1; step < __nvvm_read_ptx_sreg_warpsize(); step *= 2) {
        int below = __nvvm_shfl_sync_up_i32(ALL, sum, step, 0);
        if (lane() >= step) sum += below;
        total += __nvvm_shfl_sync_bfly_f32(ALL, total, step, 31);
    }
    sums[global_x()] = sum;
    totals[global_x()] = total;
}

// launch: segments 1 64 i32[64]=0..40 i32[384]
KERNEL segments(const int *in, int *out) {
    int x = in[thread_x()], eights = 24 << 8;
    out += 6 * thread_x();
    out[0] = __nvvm_shfl_sync_idx_i32(ALL, thread_x(), x, 31);
    out[1] = __nvvm_shfl_sync_down_i32(ALL, x, 5, 31);
    out[2] = __nvvm_shfl_sync_idx_i32(ALL, thread_x(), x, eights | 31);
    out[3] = __nvvm_shfl_sync_up_i32(ALL, x, 3, eights);
    out[4] = __nvvm_shfl_sync_down_i32(ALL, x, 3, eights | 31);
    out[5] = __nvvm_shfl_sync_bfly_i32(ALL, x, 9, eights | 31);
}

// launch: votes 2 64 i32[128]=0..40 i32[640]
KERNEL votes(const int *in, u32 *out) {
    int x = in[global_x()];
    out += 5 * global_x();
    u32 odd = __nvvm_vote_ballot_sync(ALL, x & 1);
    out[0] = __builtin_popcount(odd & __nvvm_read_ptx_sreg_lanemask_lt()) + (odd & __nvvm_read_ptx_sreg_lanemask_gt());
    out[1] = __nvvm_vote_any_sync(ALL, x == 7) + 2 * __nvvm_vote_all_sync(ALL, x != 9) +
             4 * __nvvm_vote_uni_sync(ALL, x > 0);
    if (x & 1) out[2] = __nvvm_vote_ballot_sync(odd, x > 20) + __nvvm_shfl_sync_idx_i32(odd, x, __builtin_ctz(odd), 31);
    __nvvm_bar_warp_sync(ALL);
    out[3] = __nvvm_bar0_popc(x > 10);
    out[4] = __nvvm_bar0_and(x < 41) + 2 * __nvvm_bar0_or(x == 3) + 4 * __nvvm_bar0_and(x < 30);
}

// launch: places 2x3x2 4x3x2 i32[288]
KERNEL places(int *out) {
    int thread = (__nvvm_read_ptx_sreg_tid_z() * block_dim_y() + thread_y()) * block_dim_x() + thread_x();
    int block =
        (__nvvm_read_ptx_sreg_ctaid_z() * __nvvm_read_ptx_sreg_nctaid_y() + block_y()) * grid_dim_x() + block_x();
    out[block * 24 + thread] = lane() + 100 * __nvvm_read_ptx_sreg_ntid_z() + 1000 * __nvvm_read_ptx_sreg_nctaid_z();
}
