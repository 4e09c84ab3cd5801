/* Tells Linux's perf the names of JIT functions: by the map /tmp/perf-PID.map, and by a jitdump file, which also has
 * their code and source lines. After a fork the child writes files of its own. */
#pragma once

#include "obj/image.h"

#include <pthread.h>

/* With PROFILER_IDLE it writes nothing. */
typedef struct Profiler {
    pthread_mutex_t lock;
    bool writes_map;
    int directory; /* of the dump, or -1 */
    int dump;      /* open, and mapped at `marker`, if `owner` is not 0 */
    pid_t owner;   /* the process that the dump is about */
    void *marker;  /* perf finds the file by this mapping */
    u64 dumped;    /* each function in it has a number below this */
} Profiler;

#define PROFILER_IDLE ((Profiler){.lock = PTHREAD_MUTEX_INITIALIZER, .directory = -1})

/* These two return false, with the cause in errno, if the file cannot be made. */
bool profiler_start_map(Profiler *profiler);
/* The dump goes in a new folder within `directory`. */
bool profiler_start_dump(Profiler *profiler, const char *directory, const Machine *machine);
void profiler_destroy(Profiler *profiler);

/* `addresses` is by section. It fails through the image's Env. */
void profiler_add(Profiler *profiler, const Image *image, const u64 *addresses);
