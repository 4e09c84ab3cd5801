/* c[m][n] = a[m][k] * b[k][n], row-major, tiled through shared memory.
 * Blocks of 16x16 threads, one thread per element of c. */
#include "gpu.h"

enum { TILE = 16 };
SHARED float tile_a[TILE][TILE];
SHARED float tile_b[TILE][TILE];

KERNEL matmul(int m, int n, int k, const float *restrict a, const float *restrict b, float *restrict c) {
    int tx = thread_x(), ty = thread_y();
    int row = block_y() * TILE + ty, col = block_x() * TILE + tx;
    float sum = 0.0f;

    for (int base = 0; base < k; base += TILE) {
        tile_a[ty][tx] = row < m && base + tx < k ? a[row * k + base + tx] : 0.0f;
        tile_b[ty][tx] = col < n && base + ty < k ? b[(base + ty) * n + col] : 0.0f;
        barrier();
        for (int i = 0; i < TILE; i++) sum += tile_a[ty][i] * tile_b[i][tx];
        barrier();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

// launch: matmul 2x2 16x16 i32=19 i32=21 i32=35 f32[665]=-1..1 f32[735]=-1..1 f32[399]
