/* Writes `Image.lines` as DWARF 4: a line table, and one unit that lists the functions and the calls inlined in them.
 * In assembly the listings have `.loc` lines, from which the assembler makes the line table. */
#pragma once

#include "obj/image.h"

enum { DW_LANG_C99 = 0x0c, DW_LANG_C_PLUS_PLUS = 0x04, DW_LANG_RUST = 0x1c };

void dwarf_write(Image *image);
