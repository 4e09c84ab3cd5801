/* Notes the source line of each instruction as it is emitted, for `Image.lines`. */
#pragma once

#include "mir/emit.h"

/* Sets `Emitter.lines`, if the module and the function have any. */
void lines_begin(Emitter *e);
/* What is emitted from here on comes from `loc`. If that is no place in the source, the line stays. */
void lines_note(Emitter *e, Loc loc);
/* A block does not continue the line of the code that happens to lie before it. */
void lines_note_block(Emitter *e, Block block);
/* After the last instruction. */
void lines_end(Emitter *e);
/* Once the function is in the image. */
void lines_add_to_image(Emitter *e, ImageSymbolId function);
