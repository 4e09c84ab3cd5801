/* Kernels for Apple's G13 GPU. For the target "agx", cg_module_emit_object gives a program, not an ELF object: the code
 * of each kernel, with all that a driver must know to launch it. These functions read one.
 *
 *     const void *bytes = cg_module_emit_object(module, &size);
 *     const cg_agx_program *program = cg_agx_program_from(bytes, size);
 *     uint32_t kernel = cg_agx_find_kernel(program, "saxpy");
 *     const void *code = cg_agx_kernel_code(program, kernel);
 *     cg_agx_write_uniforms(program, kernel, arguments, count, grid, data_address, uniforms);
 *
 * They keep no state, and may be called from any thread. Given a null program or an index past the last, they return
 * null, 0, CG_AGX_NONE or CG_ERROR_INVALID. */
#ifndef CODEGEN_AGX_H
#define CODEGEN_AGX_H

#include "module.h"

#ifdef __cplusplus
extern "C" {
#endif

/* When a compare is fused into the selects, branches and ballots that test it. */
typedef enum cg_agx_cmpsel {
    CG_AGX_CMPSEL_DEFAULT = 0, /* CG_AGX_CMPSEL_PRESSURE, and at level 0 CG_AGX_CMPSEL_OFF */
    CG_AGX_CMPSEL_OFF = 1,
    CG_AGX_CMPSEL_GREEDY = 2,   /* always */
    CG_AGX_CMPSEL_BACKWARD = 3, /* if both selected values are constants or uniforms; the select moves to the compare */
    CG_AGX_CMPSEL_FORWARD = 4,  /* if a compared value is a constant or a uniform */
    CG_AGX_CMPSEL_ALL_USERS = 5, /* if every user can fuse, so that the boolean goes */
    CG_AGX_CMPSEL_PRESSURE = 6   /* unless the longer lives of the compared values would cost occupancy or a spill */
} cg_agx_cmpsel;

/* Other targets ignore these two. */
cg_status cg_module_set_agx_cmpsel(cg_module *module, cg_agx_cmpsel strategy);
/* The most threads that a threadgroup will have, up to 1024. A kernel spills rather than take so many registers that
 * they do not fit. With 0, the default, it may take all, and CG_AGX_MAX_THREADS tells what fits. */
cg_status cg_module_set_agx_threadgroup_size(cg_module *module, uint32_t threads);

typedef struct cg_agx_program cg_agx_program;
typedef enum cg_agx_index { CG_AGX_NONE = 0x7fffffff } cg_agx_index; /* an index that names nothing */

/* Checks the bytes, which may come from a file and have any alignment; null if they are not a whole program. Nothing is
 * copied or to be freed: the program, and what it returns, is good as long as they are. */
const cg_agx_program *cg_agx_program_from(const void *bytes, size_t size);

/* Kernels. */

uint32_t cg_agx_kernel_count(const cg_agx_program *program);
uint32_t cg_agx_find_kernel(const cg_agx_program *program, const char *name);
const char *cg_agx_kernel_name(const cg_agx_program *program, uint32_t kernel);
/* It starts at its first byte, and runs at any address. */
const void *cg_agx_kernel_code(const cg_agx_program *program, uint32_t kernel);

typedef enum cg_agx_figure {
    CG_AGX_CODE_BYTES = 0,
    CG_AGX_REGISTER_HALVES = 1,   /* of 16 bits; a launch declares them in steps of 8 */
    CG_AGX_MAX_THREADS = 2,       /* that a core holds with so many registers, and so the largest threadgroup */
    CG_AGX_UNIFORM_BYTES = 3,     /* from u0 on */
    CG_AGX_THREADGROUP_BYTES = 4, /* a shared variable that is only declared starts here; the launch adds its size */
    CG_AGX_STACK_BYTES = 5,       /* for each thread */
    CG_AGX_ARGUMENT_COUNT = 6,
    CG_AGX_INSTRUCTIONS = 7,
    CG_AGX_SPILLS = 8 /* stores and loads that the register allocator added */
} cg_agx_figure;

uint32_t cg_agx_kernel_figure(const cg_agx_program *program, uint32_t kernel, cg_agx_figure figure);
/* In bytes, within the uniforms. */
uint32_t cg_agx_argument_offset(const cg_agx_program *program, uint32_t kernel, uint32_t argument);
uint32_t cg_agx_argument_size(const cg_agx_program *program, uint32_t kernel, uint32_t argument);

/* Fills CG_AGX_UNIFORM_BYTES at `uniforms` for one launch: the arguments, the grid's size and the kernel's constants.
 * Each argument points to its bytes as the GPU is to see them, which for a buffer are a 64-bit device address. `grid`
 * counts threadgroups along x, y and z. `data_address` is where the program's data lies on the device. */
cg_status cg_agx_write_uniforms(const cg_agx_program *program, uint32_t kernel, const void *const *arguments,
                                uint32_t count, const uint32_t *grid, uint64_t data_address, void *uniforms);

/* The data: one block of device memory with the module's variables, which all its kernels share. It may be empty. */

uint32_t cg_agx_data_size(const cg_agx_program *program);
uint32_t cg_agx_data_alignment(const cg_agx_program *program);
/* Fills `data` with its first contents, for the device address at which it will lie. */
cg_status cg_agx_write_data(const cg_agx_program *program, uint64_t data_address, void *data);

uint32_t cg_agx_variable_count(const cg_agx_program *program);
uint32_t cg_agx_find_variable(const cg_agx_program *program, const char *name);
const char *cg_agx_variable_name(const cg_agx_program *program, uint32_t variable);
/* In bytes, within the data. */
uint32_t cg_agx_variable_offset(const cg_agx_program *program, uint32_t variable);
uint32_t cg_agx_variable_size(const cg_agx_program *program, uint32_t variable);

#ifdef __cplusplus
}
#endif

#endif
