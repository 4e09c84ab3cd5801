/* A function whose address stays while its code changes: a stub that jumps through a slot in private memory.
 *
 * An entry is a module with one definition, so it lives while loaded code uses it, and `jit_unload` frees it. */
#pragma once

#include "jit/jit.h"

typedef struct JitEntry JitEntry;

typedef struct LazyCode {
    void *(*compile)(void *user, const char *name); /* null if the entry is not lazy */
    void *user;
} LazyCode;

/* The name may be empty. A lazy entry goes to `target` only for a call on which `compile` gives null. Returns null if
 * there is no memory. */
JitEntry *entry_create(Jit *jit, Str name, void *target, LazyCode lazy);
JitModule *entry_module(JitEntry *entry);
void *entry_address(const JitEntry *entry);
/* Null while a lazy entry has no code. */
void *entry_target(const JitEntry *entry);
/* Returns what `entry_target` would have. */
void *entry_replace(JitEntry *entry, void *target);
