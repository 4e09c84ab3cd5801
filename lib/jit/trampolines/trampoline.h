/* The way from the first call of a lazy function to its code, for the machine that runs the library.
 *
 * Each entry has its own copy of a prelude, which hands its FirstCall to the one trampoline. That saves every register
 * in which a convention passes or keeps a value, calls `find_code`, restores them and jumps to the answer. So it needs
 * no signature, and leaves no frame. */
#pragma once

#include "base/base.h"

/* The assembly knows these offsets. */
typedef struct FirstCall {
    void *(*find_code)(struct FirstCall *call);
    u64 vector_kind;
} FirstCall;

/* Which vector registers there are: 0 for those that every CPU of the architecture has. */
u64 trampoline_vector_kind(void);
size_t prelude_size(void);
/* It must run at a multiple of 8. */
void prelude_write(u8 *at, FirstCall *call);
