/* Test kernels, and their comparison with the host. A file of tests/kernels says in comments how it is launched:
 *
 *     // launch: saxpy 3x1 32 i32=250 f32=2.5 f32[250]=-9..9 f32[256]~1e-6
 *
 * gives the kernel, the grid, the block and the arguments; a line that starts `//     ` goes on with more. The types
 * are u8, i16, i32, i64, f32 and f64. `T[N]` is a buffer of zeros, to which `=LOW..HIGH` gives random numbers, and
 * `=any` random bits and edge cases. `&` before it passes its bytes by value. Afterwards every buffer must be as on the
 * host: exactly, or after `~E` within E * max(1, |expected|). */
#pragma once

#include "support/test.h"

typedef struct Argument {
    u8 *data; /* aligned to 256; for a buffer, its address is what the kernel gets */
    size_t size;
    bool is_buffer, is_float;
    u32 element_size;
    double tolerance;
} Argument;

typedef struct Launch {
    const char *kernel;
    u32 grid[3], block[3];
    Argument *arguments;
    u32 count;
} Launch;

/* From what follows `launch:`. The same text gives the same numbers, in new memory. */
Launch launch_parse(const char *text);
/* A pointer to each parameter's value, as cuLaunchKernel takes them. */
void **launch_parameters(const Launch *launch);
static inline u32 launch_threads(const Launch *launch) {
    return launch->block[0] * launch->block[1] * launch->block[2];
}

/* Runs a launch on the machine under test, and leaves the results in its buffers. */
typedef void Runner(void *user, const Launch *launch);

enum { MAX_LAUNCHES = 32 };

typedef struct KernelFile {
    const char *ir, *ir_path; /* for nvptx64, before any optimization */
    const char *launches[MAX_LAUNCHES];
    Launch expected[MAX_LAUNCHES]; /* as the host left them */
    u32 count;
} KernelFile;

/* Compiles a .c file with Clang, or reads a .ll file, and runs its launches on the host. */
KernelFile kernel_open(const char *path);
/* The same for a file of tests/kernels. */
KernelFile kernel_open_named(const char *name);
/* Fails the test, naming `what`, unless each launch gives the host's results. */
void kernel_check(const KernelFile *file, const char *what, Runner *run, void *user);
