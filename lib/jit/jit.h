/* Maps and links images in this process.
 *
 * A name is looked up in the JIT's own table (bindings and loaded modules, the newest first), then by the resolver,
 * then in the process, then in the system's runtime libraries. All calls may come from any thread; each fails through
 * the caller's Env and then leaves the JIT as it was. Once memory is pooled, loading and unloading make no system call.
 *
 *     Jit *jit = jit_create(env, &x86_64_machine);
 *     JitModule *module = jit_load(jit, image);
 *     int (*f)(void) = jit_module_find(module, STR("f"));
 */
#pragma once

#include "obj/image.h"

typedef struct Jit Jit;
typedef struct JitModule JitModule;

/* Returns the address of `name`, or null. No lock is held, so it may load other modules. */
typedef void *(*JitResolver)(void *user, const char *name);

/* `machine` must be the host's. The JIT keeps a copy of the Env's allocator, and may call it on any thread. */
Jit *jit_create(Env *env, const Machine *machine);
/* Unloads what is left, the newest first. */
void jit_destroy(Jit *jit);

/* Gives later modules this address for the name. */
void jit_bind(Jit *jit, Env *env, Str name, void *address);
void jit_set_resolver(Jit *jit, JitResolver resolver, void *user);

/* For the modules that are loaded later; see debugger.h and profiler.h. One with source lines is always shown. */
void jit_show_to_debugger(Jit *jit);
bool jit_write_perf_map(Jit *jit);
bool jit_write_dump(Jit *jit, const char *directory);

/* Links a finished IMAGE_FOR_JIT and runs its constructors. It fails through the image's Env and takes scratch memory
 * from its arena, but keeps nothing of the image. A weak definition yields to one that the table already has. */
JitModule *jit_load(Jit *jit, const Image *image);
/* The module's names vanish at once. Its destructors run, and its memory is freed, when no loaded module uses it. */
void jit_unload(JitModule *module);

/* Room for code that the caller writes, and then flushes. */
typedef struct CodeRoom {
    JitModule *module; /* for `jit_unload`; null if there is no memory */
    u8 *code, *writable;
} CodeRoom;

CodeRoom jit_take_room(Jit *jit, size_t size);

/* The address of a global definition, or null. Of a thread-local variable, this thread's copy. */
void *jit_module_find(const JitModule *module, Str name);
/* The same, in the JIT's table. */
void *jit_find(Jit *jit, Str name);

/* What the process or the system's runtime libraries call `name`, or null. */
void *jit_find_in_process(const char *name);
