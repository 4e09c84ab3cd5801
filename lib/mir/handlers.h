/* The table that tells a personality routine where each call unwinds to, and what is caught there: the LSDA of the
 * Itanium C++ ABI, as GCC lays it out. */
#pragma once

#include "mir/emit.h"

/* Before each call. `pad` is the block that it unwinds to, or 0; `target` is where that block's code starts. */
void handlers_note_call(Emitter *e, Block pad, Label target);
/* Once the labels are placed. Sets the personality and the table of `code`, or ends the listing with them. */
void handlers_write(Emitter *e, FunctionCode *code);
