#include "ptx/device.h"

#include <dlfcn.h>

enum { DYNAMIC_SHARED_BYTES = 4096 };

static void *driver_function(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *function = driver ? dlsym(driver, name) : NULL;
    EXPECT(function, "there is no CUDA driver: %s", dlerror());
    return function;
}

/* Calls a function of the driver that has these parameters. */
#define CUDA(name, parameters, ...)                                                                                    \
    do {                                                                                                               \
        int status =                                                                                                   \
            ((int(*) parameters)driver_function(#name))(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */         \
        EXPECT(!status, "%s gave the CUDA error %d", #name, status);                                                   \
    } while (0)

void *device_load(const char *ptx) {
    int device = 0;
    void *context = NULL, *module = NULL;
    CUDA(cuInit, (unsigned), 0);
    CUDA(cuDeviceGet, (int *, int), &device, 0);
    CUDA(cuDevicePrimaryCtxRetain, (void **, int), &context, device);
    CUDA(cuCtxSetCurrent, (void *), context);
    CUDA(cuModuleLoadData, (void **, const void *), &module, ptx);
    return module;
}

void device_run(void *module, const Launch *launch) {
    void *kernel = NULL, **parameters = launch_parameters(launch);
    u64 *copies = arena_array(test_arena(), u64, launch->count);
    CUDA(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, launch->kernel);
    for (u32 i = 0; i < launch->count; i++) {
        const Argument *argument = &launch->arguments[i];
        if (!argument->is_buffer) continue;
        CUDA(cuMemAlloc_v2, (u64 *, size_t), &copies[i], argument->size);
        CUDA(cuMemcpyHtoD_v2, (u64, const void *, size_t), copies[i], argument->data, argument->size);
        parameters[i] = &copies[i];
    }
    const u32 *grid = launch->grid, *block = launch->block;
    CUDA(cuLaunchKernel, (void *, u32, u32, u32, u32, u32, u32, u32, void *, void **, void **), kernel, grid[0],
         grid[1], grid[2], block[0], block[1], block[2], DYNAMIC_SHARED_BYTES, NULL, parameters, NULL);
    CUDA(cuStreamSynchronize, (void *), NULL);
    for (u32 i = 0; i < launch->count; i++) {
        const Argument *argument = &launch->arguments[i];
        if (!argument->is_buffer) continue;
        CUDA(cuMemcpyDtoH_v2, (void *, u64, size_t), argument->data, copies[i], argument->size);
        CUDA(cuMemFree_v2, (u64), copies[i]);
    }
}
