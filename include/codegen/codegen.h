/* libcodegen: an embeddable compiler back end. This header includes the whole API; start with module.h. */
#ifndef CODEGEN_CODEGEN_H
#define CODEGEN_CODEGEN_H

#include "agx.h"
#include "build.h"
#include "call.h"
#include "compile.h"
#include "inspect.h"
#include "jit.h"
#include "module.h"
#include "op.h"
#include "symbol.h"
#include "type.h"

#endif
