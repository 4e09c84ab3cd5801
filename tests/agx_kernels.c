/* Kernels in the simulator, against the host. */
#include "agx/driver.h"

#include <stdlib.h>

static const char *const shared_kernels[] = {
    "histogram.c", "mandelbrot.c", "matmul.c", "nbody.c",       "options.c",     "raycast.c",  "reduce.c",  "saxpy.c",
    "stencil.c",   "tonemap.c",    "warps.c",  "conventions.c", "convergence.c", "integers.c", "restrict.c"};

TEST_EACH(kernels_give_the_hosts_results, COUNT_OF(shared_kernels)) {
    KernelFile file = kernel_open_named(shared_kernels[row]);
    agx_check_everywhere(&file, 0);
}

static const char *const shaders[] = {"algorithms", "crowded", "geometry", "images", "libraries", "stb_image"};

static void check_that_fusion_pays(const char *ir) {
    const cg_agx_program *fused = agx_compile(ir, (AgxSettings){.level = 2});
    const cg_agx_program *plain = agx_compile(ir, (AgxSettings){.level = 2, .cmpsel = CG_AGX_CMPSEL_OFF});
    i64 saved = 0;
    for (u32 i = 0; i < cg_agx_kernel_count(fused); i++) {
        saved += (i64)cg_agx_kernel_figure(plain, i, CG_AGX_INSTRUCTIONS) -
                 cg_agx_kernel_figure(fused, i, CG_AGX_INSTRUCTIONS);
        EXPECT(cg_agx_kernel_figure(fused, i, CG_AGX_MAX_THREADS) >= cg_agx_kernel_figure(plain, i, CG_AGX_MAX_THREADS),
               "%s loses threads to fusion", cg_agx_kernel_name(fused, i));
    }
    ck_assert_int_gt(saved, 0);
}

TEST_EACH(shaders_give_the_hosts_results, COUNT_OF(shaders)) {
    KernelFile file = kernel_open(test_format("%s/bench/shaders/%s.c", SOURCE_DIR, shaders[row]));
    /* Only the optimizer rids stb of its constants of type double. */
    agx_check_everywhere(&file, strcmp(shaders[row], "libraries") == 0);
    check_that_fusion_pays(file.ir);
}

/* AGX_SEED=N tries others. */
static const char *write_random_kernels(int row) {
    long seed = 1 + row + (getenv("AGX_SEED") ? strtol(getenv("AGX_SEED"), NULL, 10) : 0);
    run_ok("python3 -B '%s/bench/random_kernels.py' %ld 8 >random.c", SOURCE_DIR, seed);
    return temp_path("random.c");
}

TEST_EACH(random_kernels_give_the_hosts_results, 8) {
    KernelFile file = kernel_open(write_random_kernels(row));
    agx_check_everywhere(&file, 0);
}

/* LLVM's optimizer leaves shapes that ours does not: vectors, freezes, odd widths and wide counters. */
TEST_EACH(so_do_random_and_real_kernels_after_llvm, 4) {
    const char *real = test_format("%s/bench/shaders/%s.c", SOURCE_DIR, row ? "geometry" : "stb_image");
    KernelFile file = kernel_open(row < 2 ? real : write_random_kernels(row));
    file.ir = run_ok("opt-22 -O2 -S '%s'", file.ir_path);
    agx_check_everywhere(&file, 0);
}
