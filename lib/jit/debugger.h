/* Shows a module to gdb, as an ELF object in memory whose sections have the addresses at which they run. */
#pragma once

#include "obj/image.h"

typedef struct DebuggerEntry DebuggerEntry;

/* `addresses` is by section. */
DebuggerEntry *debugger_add(const Allocator *allocator, const Image *image, const u64 *addresses);
/* Null is allowed. */
void debugger_remove(const Allocator *allocator, DebuggerEntry *entry);
