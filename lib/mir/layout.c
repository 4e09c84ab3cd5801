#include "mir/layout.h"

#include "base/sort.h"
#include "mir/frame.h"

#define COLD_FREQUENCY (1.0F / 128) /* of the function's entry, or of a loop's header */
#define JUMP_WEIGHT 1.25F           /* falling through saves a jump's instruction, but only a branch's taking */

/* Blocks that fall into one another. */
typedef struct Link {
    Block next, previous;
    Block other_end; /* of the chain, for a block at one end of it */
} Link;

static bool only_jumps(const MFunction *machine, Block block) {
    const MInst *inst = machine->insts.items + machine->blocks[block].first;
    while (inst->op == MOP_NONE || inst->op == MOP_UNDEF) inst++;
    return inst->op == MOP_JUMP;
}

static Block *find_destinations(Job *job, Blocks order, const u64 *framed) {
    const Function *fn = job->fn;
    Block *destination = arena_zeroed(&job->scratch, Block, fn->blocks.count);
    for (u32 i = order.count; i--;) {
        Block block = destination[order.items[i]] = order.items[i];
        if (block == ENTRY_BLOCK || !only_jumps(job->machine, block)) continue;
        Block succ = ir_succ(fn, block, 0);
        bool makes_frame = frame_starts_at(fn, framed, block);
        /* A loop's header has no destination yet, and is kept if it gets none but itself. */
        if (!makes_frame && succ != block && (destination[succ] || !only_jumps(job->machine, succ)))
            destination[block] = destination[succ] ? destination[succ] : succ;
    }
    return destination;
}

static u64 heaviest_first(float weight) {
    u32 bits;
    memcpy(&bits, &weight, sizeof bits);
    return ~bits;
}

static bool is_cold(const Loops *loops, const Frequencies *frequencies, Block block) {
    Block header = loop_at(loops, block)->header;
    return frequencies->of_block[block] < COLD_FREQUENCY * (header ? MIN(frequencies->of_block[header], 1.0F) : 1.0F);
}

static u32 list_fall_throughs(Job *job, const Block *destination, SortItem *edges) {
    const Function *fn = job->fn;
    const Loops *loops = job_loops(job);
    const Frequencies *frequencies = job_frequencies(job);
    u32 count = 0;
    for (u32 i = 0; i < loops->order.count; i++) {
        Block from = loops->order.items[i];
        if (destination[from] != from || ir_op(fn, ir_terminator(fn, from)) == OP_SWITCH) continue;
        u32 succs = ir_op(fn, ir_terminator(fn, from)) == OP_INVOKE ? 1 : ir_block(fn, from)->succs.count;
        for (u32 succ = 0; succ < succs; succ++) {
            Block to = destination[ir_succ(fn, from, succ)];
            /* A loop that tests at its end should branch back from there. */
            if (succs == 2 && loops->position[to] <= i) continue;
            if (is_cold(loops, frequencies, from) && !is_cold(loops, frequencies, to)) continue;
            float weight = edge_frequency(fn, frequencies, from, succ) * (succs == 1 ? JUMP_WEIGHT : 1);
            edges[count++] = (SortItem){heaviest_first(weight), map_pair(from, to)};
        }
    }
    return count;
}

static Link *form_chains(Job *job, const Block *destination) {
    u32 blocks = job->fn->blocks.count;
    Link *links = arena_array(&job->scratch, Link, blocks);
    for (Block block = 0; block < blocks; block++) links[block] = (Link){.other_end = block};
    SortItem *edges = arena_array(&job->scratch, SortItem, 2 * (size_t)blocks);
    u32 count = list_fall_throughs(job, destination, edges);
    sort_items(&job->scratch, edges, count);
    for (u32 i = 0; i < count; i++) {
        Block from = (Block)(edges[i].value >> 32), to = (Block)edges[i].value;
        if (links[from].next || links[to].previous || links[from].other_end == to) continue;
        Block head = links[from].other_end, tail = links[to].other_end;
        links[from].next = to;
        links[to].previous = from;
        links[head].other_end = tail;
        links[tail].other_end = head;
    }
    return links;
}

BlockLayout layout_blocks(Job *job, const u64 *framed) {
    const Loops *loops = job_loops(job);
    BlockLayout layout = {{arena_array(&job->scratch, Block, loops->order.count), 0}, NULL};
    layout.destination = find_destinations(job, loops->order, framed);
    if (!job->options->level) {
        for (u32 i = 0; i < loops->order.count; i++) {
            Block block = loops->order.items[i];
            if (layout.destination[block] == block) layout.order.items[layout.order.count++] = block;
        }
        return layout;
    }
    const Link *links = form_chains(job, layout.destination);
    for (u32 cold = 0; cold < 2; cold++)
        for (u32 i = 0; i < loops->order.count; i++) {
            Block head = loops->order.items[i];
            if (layout.destination[head] != head || links[head].previous) continue;
            if (is_cold(loops, job_frequencies(job), head) != cold) continue;
            for (Block block = head; block; block = links[block].next) layout.order.items[layout.order.count++] = block;
        }
    return layout;
}
