/* Shapes that tempt an optimizer to copy, merge or move a place where threads meet. */
#include "gpu.h"

#define ALL 0xffffffffU

SHARED int row[32];

static void meet(void) { barrier(); }
NOINLINE u32 who_is_odd(int x) { return __nvvm_vote_ballot_sync(ALL, x & 1); }

/* Jump threading would give each side a barrier of its own. */
// launch: same_test_twice 1 32 i32[32]=0..9
KERNEL same_test_twice(int *cells) {
    int t = thread_x(), is_small = cells[t] < 5;
    if (is_small)
        row[t] = 1;
    else
        row[t] = cells[t];
    meet();
    if (is_small) cells[t] = row[31 - t];
}

/* Sinking would take the vote and the shuffle into the branch that uses them. */
// launch: used_by_some 1 32 i32[32]=0..9
KERNEL used_by_some(int *cells) {
    int x = cells[thread_x()];
    u32 odd = who_is_odd(x), large = __nvvm_vote_ballot_sync(ALL, x > 4);
    int next = __nvvm_shfl_sync_down_i32(ALL, x, 1, 31);
    if (x < 3) cells[thread_x()] = odd + 3 * large + next;
}

/* Both sides ask the same, and must get different answers. */
// launch: asked_on_both_sides 1 32 i32[32]=0..9
KERNEL asked_on_both_sides(u32 *cells) {
    u32 x = cells[thread_x()], everyone = __nvvm_activemask();
    cells[thread_x()] = everyone + (x & 1 ? __nvvm_activemask() / 2 : __nvvm_activemask() / 4);
}

/* Neither a test that is the same in each round, nor a remainder of unrolling, may part the threads. */
// launch: in_a_loop 1 32 i32=7 i32[32]=0..9
KERNEL in_a_loop(int rounds, int *cells) {
    int t = thread_x(), x = cells[t], is_odd = x & 1;
    for (int i = 0; i < rounds; i++) {
        row[t] = is_odd ? x + i : x;
        barrier();
        if (is_odd) x += row[t ^ 1];
        barrier();
    }
    cells[t] = x;
}
