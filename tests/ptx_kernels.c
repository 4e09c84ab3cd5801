/* Each kernel must give the host's results: first from LLVM's PTX, which checks the simulator, and then from ours. */
#include "ptx/compile.h"

enum { NOT_FOR_LLVM = 1, NOT_FOR_GPU = 2 };

static const struct {
    const char *name;
    u32 limits;
} files[] = {
    {"histogram.c", 0},
    {"mandelbrot.c", 0},
    {"matmul.c", 0},
    {"nbody.c", 0},
    {"options.c", 0},
    {"raycast.c", 0},
    {"reduce.c", 0},
    {"saxpy.c", 0},
    {"stencil.c", 0},
    {"tonemap.c", 0},
    {"warps.c", 0},
    {"integers.c", 0},
    {"floats.c", 0},
    {"calls.c", 0},
    {"memory.c", 0},
    {"atomics.c", 0},
    {"rounding.c", 0},
    {"convergence.c", 0},
    {"textures.ll", NOT_FOR_GPU},    /* its texture is a plain buffer */
    {"restrict.c", NOT_FOR_LLVM},    /* LLVM moves such accesses across barriers */
    {"conventions.c", NOT_FOR_LLVM}, /* LLVM knows neither these names */
    {"library.c", NOT_FOR_LLVM},     /* nor these functions */
};

static void check(const KernelFile *file, const char *what, const char *ptx) {
    kernel_check(file, what, ptx_run, ptx_load(ptx));
}

TEST_EACH(kernels_give_the_results_of_the_host, COUNT_OF(files)) {
    if (files[row].limits & NOT_FOR_GPU && ptx_uses_gpu()) return;
    KernelFile file = kernel_open_named(files[row].name);
    if (!(files[row].limits & NOT_FOR_LLVM))
        check(&file, "from LLVM",
              run_ok("clang-22 --target=nvptx64-nvidia-cuda -march=sm_75 -Xclang -target-feature "
                     "-Xclang +ptx73 -nocudalib -w -O2 -S '%s' -o -",
                     file.ir_path));
    check(&file, "at -O0", ptx_of_file(file.ir_path, "-O0"));
    check(&file, "at -O2", ptx_of_file(file.ir_path, "-O2"));
    if (files[row].limits & NOT_FOR_LLVM) return;
    run_ok("opt-22 -O2 -S '%s' -o optimized.ll", file.ir_path);
    check(&file, "after LLVM's optimizer", ptx_of_file("optimized.ll", "-O2"));
}
