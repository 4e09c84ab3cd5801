/* Gives each branch its shortest form, and adds the finished function to the image. */
#pragma once

#include "mir/emit.h"

void relax_and_add_function(Emitter *e, const Block *destination);
