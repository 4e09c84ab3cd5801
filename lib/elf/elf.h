/* Writes an image as a relocatable ELF64 object. The bytes depend on the image alone, never on the host. */
#pragma once

#include "obj/image.h"

/* Appends a finished image to `out`. */
void elf_write(const Image *image, Buffer *out);
/* The same, for a debugger: each section has the address at which it has been loaded. */
void elf_write_placed(const Image *image, const u64 *addresses, Buffer *out);
