#include "agx/driver.h"

enum { DATA_ALIGNMENT = 256, DYNAMIC_BYTES = 4096 };

cg_module *agx_module(const char *ir, AgxSettings settings) {
    cg_module *module = cg_module_new("in.ll");
    cg_module_set_target(module, "agx");
    cg_module_set_level(module, settings.level);
    cg_module_set_agx_cmpsel(module, settings.cmpsel);
    cg_module_set_agx_threadgroup_size(module, settings.threadgroup_size);
    cg_module_set_stress_registers(module, settings.stresses_registers);
    cg_module_set_check_registers(module, true);
    cg_module_verify_after(module, "gpu-arrange");
    cg_module_parse(module, ir, strlen(ir));
    return module;
}

static const char *keep_output(cg_module *module, const void *bytes, size_t size) {
    EXPECT(bytes, "%s", cg_module_error(module));
    const char *copy = arena_copy_str(test_arena(), (Str){bytes, size}).data;
    cg_module_free(module);
    return copy;
}

const cg_agx_program *agx_compile(const char *ir, AgxSettings settings) {
    cg_module *module = agx_module(ir, settings);
    size_t size;
    const void *bytes = cg_module_emit_object(module, &size);
    const cg_agx_program *program = cg_agx_program_from(keep_output(module, bytes, size), size);
    EXPECT(program, "the program is damaged");
    return program;
}

const char *agx_listing(const char *ir, AgxSettings settings) {
    cg_module *module = agx_module(ir, settings);
    size_t size;
    const char *text = cg_module_emit_assembly(module, &size);
    return keep_output(module, text, size);
}

static u8 *fresh_data(const cg_agx_program *program) {
    u8 *data = arena_alloc(test_arena(), cg_agx_data_size(program) + DATA_ALIGNMENT);
    data += -(uintptr_t)data % DATA_ALIGNMENT;
    EXPECT(cg_agx_write_data(program, (uintptr_t)data, data) == CG_OK, "cannot write the data");
    return data;
}

Dispatch agx_dispatch(const cg_agx_program *program, const Launch *launch, u8 *data) {
    u32 kernel = cg_agx_find_kernel(program, launch->kernel);
    EXPECT(kernel != CG_AGX_NONE, "there is no kernel %s", launch->kernel);
    EXPECT(launch_threads(launch) <= cg_agx_kernel_figure(program, kernel, CG_AGX_MAX_THREADS),
           "the threadgroup does not fit");
    if (!data) data = fresh_data(program);
    Region *buffers = arena_array(test_arena(), Region, launch->count + 1);
    for (u32 i = 0; i < launch->count; i++) buffers[i] = (Region){launch->arguments[i].data, launch->arguments[i].size};
    buffers[launch->count] = (Region){data, cg_agx_data_size(program)};

    Dispatch dispatch = {
        .code = {(u8 *)cg_agx_kernel_code(program, kernel), cg_agx_kernel_figure(program, kernel, CG_AGX_CODE_BYTES)},
        .uniforms.size = cg_agx_kernel_figure(program, kernel, CG_AGX_UNIFORM_BYTES),
        .buffers = buffers,
        .buffer_count = launch->count + 1,
        .register_halves = cg_agx_kernel_figure(program, kernel, CG_AGX_REGISTER_HALVES),
        .threadgroup_bytes = cg_agx_kernel_figure(program, kernel, CG_AGX_THREADGROUP_BYTES),
        .stack_bytes = cg_agx_kernel_figure(program, kernel, CG_AGX_STACK_BYTES),
    };
    if (strstr(launch->kernel, "dynamic")) dispatch.threadgroup_bytes += DYNAMIC_BYTES;
    memcpy(dispatch.grid, launch->grid, sizeof dispatch.grid);
    memcpy(dispatch.block, launch->block, sizeof dispatch.block);
    dispatch.uniforms.bytes = arena_alloc(test_arena(), dispatch.uniforms.size);
    cg_status status = cg_agx_write_uniforms(program, kernel, (const void *const *)launch_parameters(launch),
                                             launch->count, launch->grid, (uintptr_t)data, dispatch.uniforms.bytes);
    EXPECT(status == CG_OK, "the arguments do not suit %s", launch->kernel);
    return dispatch;
}

typedef struct Session {
    const cg_agx_program *program;
    const char *name;
    u8 *data; /* lasts from one launch to the next, as on the host */
} Session;

static void run_in_session(void *user, const Launch *launch) {
    const Session *session = user;
    Dispatch dispatch = agx_dispatch(session->program, launch, session->data);
    const char *fault = agx_simulate(&dispatch);
    EXPECT(!fault, "%s, %s: %s", launch->kernel, session->name, fault);
}

void agx_run(void *program, const Launch *launch) { run_in_session(&(Session){program, "as compiled", NULL}, launch); }

void agx_check_everywhere(const KernelFile *file, u32 least_level) {
    static const AgxSettings all[] = {
        {"off", 2, CG_AGX_CMPSEL_OFF, 0, false},
        {"greedy", 2, CG_AGX_CMPSEL_GREEDY, 0, false},
        {"backward", 2, CG_AGX_CMPSEL_BACKWARD, 0, false},
        {"forward", 2, CG_AGX_CMPSEL_FORWARD, 0, false},
        {"all-users", 2, CG_AGX_CMPSEL_ALL_USERS, 0, false},
        {"pressure", 2, CG_AGX_CMPSEL_PRESSURE, 0, false},
        {"-O1 with few registers", 1, CG_AGX_CMPSEL_DEFAULT, 0, true},
        {"-O0", 0, CG_AGX_CMPSEL_DEFAULT, 0, false},
    };
    for (const AgxSettings *settings = all; settings < all + COUNT_OF(all) && settings->level >= least_level;
         settings++) {
        const cg_agx_program *program = agx_compile(file->ir, *settings);
        kernel_check(file, settings->name, run_in_session, &(Session){program, settings->name, fresh_data(program)});
    }
}
