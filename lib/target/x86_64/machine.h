/* x86-64 in objects and in the JIT. Relocation types are the R_X86_64_ numbers of <elf.h>. */
#pragma once

#include "obj/machine.h"

extern const Machine x86_64_machine;
