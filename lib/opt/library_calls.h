/* Calls of well-known C library functions, and short copies and fills, as simpler instructions. */
#pragma once

#include "pass/pass.h"

typedef struct LibraryCall {
    bool replaced; /* the caller then removes the old instruction */
    Ref result;    /* 0 if it had none */
    Ref writer;    /* the one new instruction that writes memory, or 0 */
} LibraryCall;

/* Takes a call, a memcpy, a memmove or a memset, and builds before it. */
LibraryCall simplify_library_call(Job *job, Builder *b, Ref ref);
