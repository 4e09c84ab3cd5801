/* The state that the JIT's parts share. */
#pragma once

#include "jit/debugger.h"
#include "jit/frames.h"
#include "jit/jit.h"
#include "jit/names.h"
#include "jit/pool.h"
#include "jit/profiler.h"
#include "jit/thread.h"

typedef struct HostBinding {
    struct HostBinding *next;
    Definition definition;
    char name[];
} HostBinding;

struct Jit {
    Allocator allocator;
    const Machine *machine;
    ThreadStore threads;
    Unwinder unwinder;
    atomic_bool wants_debugger, wants_profiler;
    Profiler profiler;
    pthread_mutex_t lock; /* for what follows, and the modules' lists and counts; never held across foreign code */
    JitResolver resolver;
    void *resolver_user;
    Names names;
    Pool pool;
    HostBinding *bindings;
    JitModule *newest; /* of the loaded modules */
};

typedef void (*Procedure)(void);

/* One allocation, with the arrays and their names after it. */
struct JitModule {
    Jit *jit;
    JitModule *older, *newer;
    size_t record_size;
    size_t users; /* its owner, and each import that another module took from it */
    Placement placement;
    Frames frames;
    DebuggerEntry *debugger_entry;
    bool has_exit_handlers;
    u32 export_count, dependency_count, area_count, destructor_count;
    Definition *exports; /* by rising hash */
    JitModule **dependencies;
    ThreadArea *areas;
    Procedure *destructors; /* the last runs first */
};

typedef struct Linked {
    JitModule *module; /* set as soon as there is something to free */
    Procedure *constructors;
    u32 constructor_count;
} Linked;

/* Makes a module that is ready to run, but not yet in the table. */
void link_image(Jit *jit, const Image *image, Linked *linked);
/* Fills in its placement, or returns false and sets errno. */
bool jit_place(JitModule *module, PoolTake *take, size_t code_size, size_t data_size);
/* Puts its names in the table, and the module among the loaded ones. */
void jit_publish(Jit *jit, JitModule *module);
