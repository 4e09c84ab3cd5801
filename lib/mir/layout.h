/* The order of blocks in memory: the most frequent edges fall through, and cold code goes last. */
#pragma once

#include "mir/mir.h"

typedef struct BlockLayout {
    Blocks order;       /* the entry first; without the blocks that only jump */
    Block *destination; /* by Block: where a jump to it really goes */
} BlockLayout;

/* A block is not bypassed if it must make the frame, which `framed` tells. */
BlockLayout layout_blocks(Job *job, const u64 *framed);
