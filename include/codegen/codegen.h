/* libcodegen: an embeddable compiler back end. This header includes the whole API; start with module.h. */
#ifndef CODEGEN_CODEGEN_H
#define CODEGEN_CODEGEN_H

#include "compile.h"
#include "jit.h"
#include "module.h"

#endif
