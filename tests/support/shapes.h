/* Modules that are extreme in one way, as LLVM IR text whose length grows in proportion to `size`. */
#pragma once

#include "base/buffer.h"

typedef struct ExtremeShape {
    const char *name;
    void (*write)(Buffer *text, u32 size);
} ExtremeShape;

enum { EXTREME_SHAPE_COUNT = 16 };
extern const ExtremeShape extreme_shapes[EXTREME_SHAPE_COUNT];
