/* Reads LLVM IR text, in one pass and without folding. docs/ir.md lists what it takes. */
#pragma once

#include "ir/function.h"

/* Called for the text's triple, or with an empty one if a function or a variable comes before any. */
typedef Layout LayoutChooser(void *user, Str triple, Place place);

/* Fills a new module, whose `triple` becomes the text's unless it has one. The text needs no zero byte at its end, and
 * nothing points into it afterwards. Failures go through the module's Env. The result is not yet verified. */
void text_read_module(Module *module, Str text, LayoutChooser *choose, void *user);
