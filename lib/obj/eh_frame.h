/* The .eh_frame section: one CIE, then an FDE for each function. */
#pragma once

#include "obj/image.h"

/* Describes the function that lies at `offset` in `section`. */
void eh_frame_add(Image *image, const Section *section, u64 offset, const FunctionCode *code);
