/* A GPU has no C library, so the functions of it that are instructions must become them at every level. */
#pragma once

#include "ir/function.h"

/* Replaces the call if it names such a function, as C or as NVIDIA's libdevice spells it, and there is no body. */
void gpu_replace_library_call(Function *fn, Ref call);
