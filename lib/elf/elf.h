/* Writes an image as a relocatable ELF64 object. The bytes depend on the image alone, never on the host. */
#pragma once

#include "obj/image.h"

/* Appends a finished image to `out`. */
void elf_write(const Image *image, Buffer *out);
