/* Tells the system's unwinder about a module's frames, so that exceptions and backtraces cross them. */
#pragma once

#include "base/base.h"

#include <stdatomic.h>

typedef void RegisterFrames(const void *frames, void *record);
typedef void *DeregisterFrames(const void *frames);

/* Found when it is first needed. A zeroed one is ready. */
typedef struct Unwinder {
    _Atomic(RegisterFrames *) add;
    _Atomic(DeregisterFrames *) remove;
} Unwinder;

typedef struct Frames {
    const void *start; /* null unless they are registered */
    void *record[8];   /* the unwinder's own */
} Frames;

/* `start` is an .eh_frame that ends with a zero. In a process with no unwinder nothing can unwind, and this is idle. */
void frames_register(Unwinder *unwinder, Frames *frames, const void *start);
void frames_deregister(Unwinder *unwinder, Frames *frames);
