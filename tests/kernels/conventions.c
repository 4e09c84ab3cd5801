/* A module that marks no kernel, and says by their names where its variables are. */
unsigned short __ptx_sreg_tid_x, __ptx_sreg_ctaid_x, __ptx_sreg_ntid_x;
int __ptx_shared_row[32];
int scratch__ptx_local[4];
int __ptx_const_weights[4] = {1, 10, 100, 1000};

void meet(void) { __syncthreads(); }

__attribute__((noinline)) int weighed(int x) {
    for (int i = 0; i < 4; i++) scratch__ptx_local[i] = x >> i & 1;
    int sum = 0;
    for (int i = 0; i < 4; i++) sum += scratch__ptx_local[(i + x) % 4] * __ptx_const_weights[i];
    return sum;
}

// launch: mirror 2 32 i32[64]=0..15
void mirror(int *cells) {
    int *own = &cells[__ptx_sreg_ctaid_x * __ptx_sreg_ntid_x + __ptx_sreg_tid_x];
    __ptx_shared_row[__ptx_sreg_tid_x] = weighed(*own);
    meet();
    *own = __ptx_shared_row[31 - __ptx_sreg_tid_x];
}
