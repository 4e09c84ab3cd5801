#pragma once

#include "base/base.h"

enum { MAX_THREADS = 256 };

/* Calls `work` on this thread and on up to `count - 1` new ones, as many as the system gives, and waits for all. */
void run_on_threads(u32 count, void (*work)(void *data), void *data);
