/* The stack frame, and the blocks that run with it. */
#pragma once

#include "base/bitset.h"
#include "mir/mir.h"

typedef struct Frame {
    Size locals;   /* the slots, each at its `offset`: a fixed part, and a scalable one */
    UnitSet saved; /* the callee-saved units that are written */

    /* These are the target's to set. */
    u32 size;
    i32 locals_offset, incoming_offset; /* from the register that addresses the frame */
    u32 notes;                          /* anything else that it wants to know while emitting */
    bool is_empty;
    bool can_start_late;    /* the prologue changes no register that may be live, so a path may do without it */
    bool has_long_epilogue; /* worth a jump to share, on a cold path */
} Frame;

/* Gives each slot its offset, small ones nearest. */
Frame frame_start(Job *job);

/* By Block: whether the frame exists there. Once made, it lasts to the end of the path. */
u64 *frame_find_blocks(Job *job, const Frame *frame);

/* The predecessors of a block all have the frame, or none has. */
static inline bool frame_starts_at(const Function *fn, const u64 *framed, Block block) {
    return bitset_has(framed, block) && (block == ENTRY_BLOCK || !bitset_has(framed, ir_pred(fn, block, 0)));
}
