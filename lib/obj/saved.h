/* An image for the JIT as bytes that another process can load. docs/code-cache.md gives the format. */
#pragma once

#include "obj/image.h"

/* A CPU that some of the code was compiled for, by name, since the numbers of features may change. */
typedef struct SavedCpu {
    Str name, features;
    u32 feature_count; /* tells a reader that it does not know them all */
} SavedCpu;

typedef Vec(SavedCpu) SavedCpus;

void saved_write(const Image *image, const SavedCpus *cpus, Buffer *out);
/* Writes the size and the checksum into bytes that have room for the header and for it. */
void saved_seal(u8 *bytes, size_t size);
/* Fails unless the bytes are whole, of a known version and for this machine. The result is in `arena`, and its contents
 * may point into the bytes. */
Image *saved_read(Arena *arena, const Machine *machine, Str bytes, SavedCpus *cpus);
