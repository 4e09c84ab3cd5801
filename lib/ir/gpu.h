/* What the GPU operations name. docs/gpu.md has the model: a grid of blocks of threads, which run in warps. */
#pragma once

#include "base/base.h"

/* NVPTX's numbers, on every GPU. A generic pointer may point into any of the others. */
typedef enum Space {
    SPACE_GENERIC = 0,
    SPACE_GLOBAL = 1,
    SPACE_SHARED = 3,
    SPACE_CONSTANT = 4,
    SPACE_LOCAL = 5,
} Space;

/* clang-format off */
typedef enum GpuId {
    ID_THREAD_X, ID_THREAD_Y, ID_THREAD_Z,
    ID_BLOCK_X, ID_BLOCK_Y, ID_BLOCK_Z,
    ID_BLOCK_SIZE_X, ID_BLOCK_SIZE_Y, ID_BLOCK_SIZE_Z,
    ID_GRID_SIZE_X, ID_GRID_SIZE_Y, ID_GRID_SIZE_Z,
    ID_LANE,
    ID_COUNT,
} GpuId;
/* clang-format on */

enum { WARP_SIZE = 32, MAX_BLOCK_THREADS = 1024 };

/* The lane that is read, for an operand n, of which the low five bits count: n itself, this lane - n, this lane + n, or
 * this lane ^ n. A thread for which that is outside the warp gets its own value. */
typedef enum WarpShuffle { SHUFFLE_INDEX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_XOR, SHUFFLE_MODE_COUNT } WarpShuffle;

/* As PTX and NVVM spell them: "tid.x", "bfly". */
const char *gpu_id_name(GpuId id);
const char *warp_shuffle_name(WarpShuffle mode);

static inline u32 gpu_id_limit(GpuId id) {
    if (id == ID_LANE) return WARP_SIZE - 1;
    if (id <= ID_THREAD_Z) return MAX_BLOCK_THREADS - 1;
    return id >= ID_BLOCK_SIZE_X && id <= ID_BLOCK_SIZE_Z ? MAX_BLOCK_THREADS : INT32_MAX;
}

/* What only NVIDIA's GPUs do stays a call of a function with its LLVM name, which has no body. */
static inline bool is_nvvm_name(Str name) { return str_starts_with(name, STR("llvm.nvvm.")); }
