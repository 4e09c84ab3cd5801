/* Writes IR as LLVM IR text with the same meaning. Opcodes that LLVM lacks become short sequences. */
#pragma once

#include "ir/function.h"

/* A whole file, which LLVM and the reader accept. `data_layout` may be null. */
void text_print_module(Module *module, const char *data_layout, Buffer *out);
/* The definition alone, for dumps; it may be legalized, and need not be its symbol's body. */
void text_print_function(const Function *fn, Buffer *out);
/* For Graphviz: the control flow of one function, or with 0 of all. */
void text_print_graph(Module *module, SymbolId function, Buffer *out);
