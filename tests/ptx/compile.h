/* PTX for a test. All of it goes through ptxas. */
#pragma once

#include "gpu/launch.h"

/* Runs the command on a file of IR, with the IR verified after each pass. */
const char *ptx_of_file(const char *path, const char *options);
/* The same for IR without a triple. */
const char *ptx_of(const char *ir, const char *options);
/* For the architecture that the text names. */
void ptx_assemble(const char *ptx);

/* With CODEGEN_GPU set in the environment, a real GPU runs the kernels; otherwise the simulator. */
bool ptx_uses_gpu(void);
void *ptx_load(const char *ptx);
void ptx_run(void *program, const Launch *launch);
