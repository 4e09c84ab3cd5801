/* Turning on the debugger and the profiler. */
#include "jit/module.h"

void jit_show_to_debugger(Jit *jit) { jit->wants_debugger = true; }

bool jit_write_perf_map(Jit *jit) {
    if (!profiler_start_map(&jit->profiler)) return false;
    pthread_mutex_lock(&jit->lock);
    pool_become_anonymous(&jit->pool);
    pthread_mutex_unlock(&jit->lock);
    return jit->wants_profiler = true;
}

bool jit_write_dump(Jit *jit, const char *directory) {
    if (!profiler_start_dump(&jit->profiler, directory, jit->machine)) return false;
    return jit->wants_profiler = true;
}
