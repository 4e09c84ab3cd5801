/* Where each virtual register lives, traced from its uses back to its definition, and so how many halves each
 * instruction needs. It costs the blocks in which each one lives. */
#include "base/sort.h"
#include "target/agx/shader.h"

typedef struct Tracer {
    const Shader *shader;
    u32 *block_of; /* by instruction, as a position */
    u32 *ends;     /* by position: how far the register in hand lives there, or 0 */
    Vec(SortItem) reached;
} Tracer;

static void reach(Tracer *t, u32 block, u32 end) {
    if (!t->ends[block]) vec_push(t->shader->arena, &t->reached, (SortItem){block, 0});
    t->ends[block] = MAX(t->ends[block], end);
}

static Spans trace(Tracer *t, const Uses *uses, Virtual reg) {
    const Shader *shader = t->shader;
    u32 definition = uses->definitions[reg], home = t->block_of[definition];
    t->reached.count = 0;
    each_user(user, uses, reg) reach(t, t->block_of[*user], *user + 1);
    for (u32 i = 0; i < t->reached.count; i++) {
        u64 block = t->reached.items[i].key;
        if (block == home) continue;
        vec_each (pred, &ir_block(shader->job->fn, shader->loops->order.items[block])->preds) {
            u32 position = shader->loops->position[pred->block];
            reach(t, position, shader->starts[position + 1]);
        }
    }
    if (t->reached.count > 1) sort_items(shader->arena, t->reached.items, t->reached.count);
    Spans spans = {arena_array(shader->arena, Span, t->reached.count), 0, t->reached.count};
    vec_each (block, &t->reached) {
        Span span = {block->key == home ? definition + 1 : shader->starts[block->key], t->ends[block->key]};
        t->ends[block->key] = 0;
        if (spans.count && vec_last(&spans).to == span.from)
            vec_last(&spans).to = span.to;
        else
            spans.items[spans.count++] = span;
    }
    return spans;
}

Liveness shader_liveness(const Shader *shader, const Uses *uses) {
    Arena *arena = shader->arena;
    u32 length = shader->code.count;
    Tracer t = {shader, arena_array(arena, u32, length), arena_zeroed(arena, u32, shader_blocks(shader)), {0}};
    for (u32 block = 0; block < shader_blocks(shader); block++)
        for (u32 index = shader->starts[block]; index < shader->starts[block + 1]; index++) t.block_of[index] = block;

    Liveness liveness = {arena_zeroed(arena, Spans, shader->widths.count), arena_zeroed(arena, u32, length + 1), 0};
    for (Virtual reg = 1; reg < shader->widths.count; reg++) {
        if (uses->firsts[reg] == uses->firsts[reg + 1]) continue;
        liveness.spans[reg] = trace(&t, uses, reg);
        vec_each (span, &liveness.spans[reg]) {
            liveness.demand[span->from] += shader->widths.items[reg];
            liveness.demand[span->to] -= shader->widths.items[reg];
        }
    }
    for (u32 index = 0, demand = shader->reserved; index < length; index++) {
        liveness.demand[index] = demand += liveness.demand[index];
        liveness.peak = MAX(liveness.peak, demand);
    }
    return liveness;
}

bool is_live_before(const Liveness *liveness, Virtual reg, u32 index) {
    const Spans *spans = &liveness->spans[reg];
    u32 low = 0, high = spans->count;
    while (low < high) {
        u32 middle = (low + high) / 2;
        if (spans->items[middle].to > index)
            high = middle;
        else
            low = middle + 1;
    }
    return low < spans->count && spans->items[low].from <= index;
}
