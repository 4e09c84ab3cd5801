#include "mir/frame.h"

#include "base/sort.h"

#define MAX_FRAME_SIZE ((i64)1 << 30)

Frame frame_start(Job *job) {
    MFunction *machine = job->machine;
    Frame frame = {0};
    for (u32 word = 0; word < COUNT_OF(frame.saved.words); word++)
        frame.saved.words[word] = machine->written.words[word] & machine->callee_saved.words[word];

    SortItem *by_size = arena_array(&job->scratch, SortItem, machine->slots.count);
    for (u32 i = 0; i < machine->slots.count; i++) by_size[i] = (SortItem){(u64)machine->slots.items[i].size.fixed, i};
    sort_items(&job->scratch, by_size, machine->slots.count);
    for (u32 i = 0; i < machine->slots.count; i++) {
        Slot *slot = &machine->slots.items[by_size[i].value];
        bool scales = slot->size.scaled;
        i64 *end = scales ? &frame.locals.scaled : &frame.locals.fixed;
        i64 start = (i64)align_up((u64)*end, (u64)1 << slot->align_log2);
        slot->offset = scales ? (Size){0, start} : (Size){start, 0};
        /* Even an empty slot has an address of its own. */
        *end = start + MAX(slot->size.fixed + slot->size.scaled, 1);
        if (*end > MAX_FRAME_SIZE)
            ir_fail(job->module, STATUS_UNSUPPORTED, ir_own_symbol(job->fn)->loc,
                    "the stack frame of '%s' is larger than 1 GiB", ir_own_symbol(job->fn)->name.data);
    }
    return frame;
}

static bool needs_frame(const MFunction *machine, const Frame *frame, Block block) {
    const MInst *inst = machine->insts.items + machine->blocks[block].first;
    for (const MInst *end = inst + machine->blocks[block].count; inst < end; inst++) {
        if (inst->flags & MI_CALL || (inst->anchor_kind >= ANCHOR_SLOT && inst->anchor_kind <= ANCHOR_OUTGOING))
            return true;
        mir_each_operand (operand, machine, inst) {
            u32 width = operand->unit == NO_UNIT ? 0 : operand->reg ? mir_class(machine, operand->reg)->width : 1;
            for (u32 unit = operand->unit; unit < operand->unit + width && unit < MAX_UNITS; unit++)
                if (bitset_has(frame->saved.words, unit)) return true;
        }
    }
    return false;
}

enum { MAX_PROLOGUES = 4 }; /* more copies are not worth their size */

static u32 count_prologues(const Function *fn, const u64 *framed) {
    u32 count = 0;
    ir_each_block (block, fn) count += frame_starts_at(fn, framed, block);
    return count;
}

static void spread_frame(const Function *fn, u64 *framed, Block *pending, Block start) {
    u32 count = 0;
    if (bitset_insert(framed, start)) pending[count++] = start;
    while (count) {
        const Edges *succs = &ir_block(fn, pending[--count])->succs;
        vec_each (succ, succs)
            if (bitset_insert(framed, succ->block)) pending[count++] = succ->block;
    }
}

/* Where every path on makes the frame anyway, one prologue here serves them all. */
static void hoist_prologues(const Function *fn, Blocks order, u64 *framed) {
    for (u32 i = order.count; i--;) {
        const Edges *succs = &ir_block(fn, order.items[i])->succs;
        bool all_framed = succs->count;
        vec_each (succ, succs) all_framed &= bitset_has(framed, succ->block);
        if (all_framed) bitset_add(framed, order.items[i]);
    }
}

u64 *frame_find_blocks(Job *job, const Frame *frame) {
    const Function *fn = job->fn;
    u64 *framed = bitset_new(&job->scratch, fn->blocks.count);
    if (frame->is_empty) return framed;
    if (frame->can_start_late && job->options->level && !job->machine->returns_twice) {
        Blocks order = job_loops(job)->order;
        Block *pending = arena_array(&job->scratch, Block, fn->blocks.count);
        for (u32 i = 0; i < order.count; i++)
            if (!bitset_has(framed, order.items[i]) && needs_frame(job->machine, frame, order.items[i]))
                spread_frame(fn, framed, pending, order.items[i]);
        hoist_prologues(fn, order, framed);
        if (count_prologues(fn, framed) <= MAX_PROLOGUES) return framed;
    }
    return memset(framed, 0xff, bitset_words(fn->blocks.count) * sizeof *framed);
}
