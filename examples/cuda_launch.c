/* Builds a GPU kernel, y[i] = a * x[i] + y[i], and launches it through the CUDA driver, which it loads at run time.
 * Without a GPU it says so and prints the PTX.
 *
 *     cc cuda_launch.c $(pkg-config --cflags --libs codegen) -ldl && ./a.out
 */
#include <codegen/codegen.h>
#include <dlfcn.h>
#include <stdio.h>

enum { COUNT = 1000, THREADS = 256 };

static cg_value *gpu_id(cg_builder *b, cg_op id) { return cg_build(b, id, NULL, NULL, 0, 0); }

/* saxpy(i32 n, float a, float *x, float *y) */
static void build_kernel(cg_module *module) {
    cg_type *f32 = cg_type_float(module, 32), *pointer = cg_type_pointer(module, CG_SPACE_GLOBAL);
    cg_type *params[] = {cg_type_int(module, 32), f32, pointer, pointer};
    cg_symbol *kernel = cg_function_new(module, "saxpy", cg_signature_new(module, cg_type_void(module), params, 4));
    cg_function_set_attributes(kernel, CG_FUNCTION_KERNEL);
    cg_builder *b = cg_function_define(kernel);
    cg_block *work = cg_block_new(b), *done = cg_block_new(b);
    cg_value *first = cg_build_binary(b, CG_OP_MUL, gpu_id(b, CG_OP_GPU_BLOCK_X), gpu_id(b, CG_OP_GPU_BLOCK_SIZE_X));
    cg_value *i = cg_build_binary(b, CG_OP_ADD, first, gpu_id(b, CG_OP_GPU_THREAD_X));
    cg_build_branch(b, cg_build_binary(b, CG_OP_SLT, i, cg_builder_param(b, 0)), work, done);

    cg_builder_move_to(b, work);
    cg_value *x = cg_build_element_address(b, f32, cg_builder_param(b, 2), &i, 1, 0);
    cg_value *y = cg_build_element_address(b, f32, cg_builder_param(b, 3), &i, 1, 0);
    cg_value *scaled = cg_build_binary(b, CG_OP_FMUL, cg_builder_param(b, 1), cg_build_load(b, f32, x));
    cg_build_store(b, y, cg_build_binary(b, CG_OP_FADD, scaled, cg_build_load(b, f32, y)));
    cg_build_jump(b, done);

    cg_builder_move_to(b, done);
    cg_build_return(b, NULL);
}

/* The part of the driver API that a launch needs. Each function returns 0 or an error. */
typedef struct Driver {
    int (*init)(unsigned flags);
    int (*get_device)(int *device, int ordinal);
    int (*retain_context)(void **context, int device);
    int (*set_context)(void *context);
    int (*load_module)(void **module, const void *ptx);
    int (*get_function)(void **function, void *module, const char *name);
    int (*allocate)(uint64_t *address, size_t size);
    int (*copy_in)(uint64_t to, const void *from, size_t size);
    int (*copy_out)(void *to, uint64_t from, size_t size);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                  unsigned block_z, unsigned shared_bytes, void *stream, void **parameters, void **extra);
} Driver;

static bool open_gpu(Driver *cuda) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
    int device = 0;
    if (!library) return false;
#define FIND(field, name) (*(void **)&cuda->field = dlsym(library, name))
    bool is_whole = FIND(init, "cuInit") && FIND(get_device, "cuDeviceGet") &&
                    FIND(retain_context, "cuDevicePrimaryCtxRetain") && FIND(set_context, "cuCtxSetCurrent") &&
                    FIND(load_module, "cuModuleLoadData") && FIND(get_function, "cuModuleGetFunction") &&
                    FIND(allocate, "cuMemAlloc_v2") && FIND(copy_in, "cuMemcpyHtoD_v2") &&
                    FIND(copy_out, "cuMemcpyDtoH_v2") && FIND(launch, "cuLaunchKernel");
    return is_whole && !cuda->init(0) && !cuda->get_device(&device, 0) && !cuda->retain_context(&context, device) &&
           !cuda->set_context(context);
}

/* The driver frees the module and the memory when the process ends. */
static int launch(const Driver *cuda, const char *ptx) {
    float a = 2, x[COUNT], y[COUNT];
    int n = COUNT;
    for (int i = 0; i < COUNT; i++) x[i] = (float)i, y[i] = 1;
    void *module = NULL, *kernel = NULL;
    uint64_t device_x = 0, device_y = 0;
    void *parameters[] = {&n, &a, &device_x, &device_y};
    int error = cuda->load_module(&module, ptx);
    if (!error) error = cuda->get_function(&kernel, module, "saxpy");
    if (!error) error = cuda->allocate(&device_x, sizeof x);
    if (!error) error = cuda->allocate(&device_y, sizeof y);
    if (!error) error = cuda->copy_in(device_x, x, sizeof x);
    if (!error) error = cuda->copy_in(device_y, y, sizeof y);
    if (!error)
        error = cuda->launch(kernel, (COUNT + THREADS - 1) / THREADS, 1, 1, THREADS, 1, 1, 0, NULL, parameters, NULL);
    if (!error) error = cuda->copy_out(y, device_y, sizeof y);
    error ? printf("CUDA error %d\n", error) : printf("y[%d] = %g\n", COUNT - 1, y[COUNT - 1]);
    return error;
}

int main(void) {
    cg_module *module = cg_module_new("saxpy");
    cg_module_set_target(module, "nvptx64-nvidia-cuda");
    build_kernel(module);
    const char *ptx = cg_module_emit_assembly(module, NULL);
    Driver cuda;
    bool failed = !ptx;
    if (failed)
        printf("%s\n", cg_module_error(module));
    else if (open_gpu(&cuda))
        failed = launch(&cuda, ptx);
    else
        printf("// There is no CUDA GPU here. This is the PTX that would have run.\n%s", ptx);
    cg_module_free(module);
    return failed;
}
