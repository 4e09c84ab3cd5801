/* Kernels in the simulator, against the host. */
#include "agx/driver.h"

#include <stdlib.h>

static const char *const shared_kernels[] = {"histogram.c", "mandelbrot.c", "matmul.c", "nbody.c",
                                             "options.c",   "raycast.c",    "reduce.c", "saxpy.c",
                                             "stencil.c",   "tonemap.c",    "warps.c"};

TEST_EACH(kernels_give_the_hosts_results, COUNT_OF(shared_kernels)) {
    KernelFile file = kernel_open_named(shared_kernels[row]);
    agx_check_everywhere(&file, 0);
}

static const char *const shaders[] = {"algorithms", "crowded", "geometry", "images", "libraries", "stb_image"};

TEST_EACH(shaders_give_the_hosts_results, COUNT_OF(shaders)) {
    KernelFile file = kernel_open(test_format("%s/bench/shaders/%s.c", SOURCE_DIR, shaders[row]));
    /* Only the optimizer rids stb of its constants of type double. */
    agx_check_everywhere(&file, strcmp(shaders[row], "libraries") == 0);
}

/* AGX_SEED=N tries others. */
TEST_EACH(random_kernels_give_the_hosts_results, 4) {
    long seed = 1 + row + (getenv("AGX_SEED") ? strtol(getenv("AGX_SEED"), NULL, 10) : 0);
    run_ok("python3 '%s/bench/random_kernels.py' %ld 8 >random.c", SOURCE_DIR, seed);
    KernelFile file = kernel_open(temp_path("random.c"));
    agx_check_everywhere(&file, 0);
}
