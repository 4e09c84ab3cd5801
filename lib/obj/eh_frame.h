/* The .eh_frame section: a CIE for each personality, and an FDE for each function. */
#pragma once

#include "obj/image.h"

enum { DW_EH_PE_PCREL_SDATA4 = 0x1b, DW_EH_PE_INDIRECT_PCREL_SDATA4 = 0x9b };

/* Describes the function that lies at `offset` in `section`. */
void eh_frame_add(Image *image, const Section *section, u64 offset, const FunctionCode *code);
