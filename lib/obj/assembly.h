/* A whole image as text for a GNU-style assembler. */
#pragma once

#include "obj/image.h"

/* Appends a finished image that was made with IMAGE_FOR_ASSEMBLY. */
void image_write_assembly(const Image *image, Buffer *out);
