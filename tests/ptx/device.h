/* Runs PTX on a real GPU through the CUDA driver, which is loaded at run time. */
#pragma once

#include "gpu/launch.h"

/* Fails the test if there is no GPU. */
void *device_load(const char *ptx);
/* A `Runner`. */
void device_run(void *module, const Launch *launch);
