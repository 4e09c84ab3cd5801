/* Reorders a block that would cost occupancy, from the bottom up, each time taking the instruction that leaves the
 * fewest halves alive. The new order is kept only if its peak is lower. Other blocks keep the order of the source, in
 * which loads tend to start together. */
#include "base/bitset.h"
#include "target/agx/shader.h"

enum { MAX_CANDIDATES = 64 }; /* that are weighed for one place */

typedef struct Dependence {
    u32 on, next;
} Dependence;

typedef struct Scheduler {
    Shader *shader;
    Uses uses;
    Liveness liveness;
    u32 first, end; /* the instructions that may move */
    Vec(Dependence) dependences;
    u32 *needs;   /* by instruction: a list of those that must come before it */
    u32 *waiters; /* by instruction: how many must come after it and have no place yet */
    u32 *live_in; /* by Virtual: `end`, if it is known to live above the places that are filled */
    U32Vec ready, loads, order;
} Scheduler;

static void depend(Scheduler *s, u32 index, u32 on) {
    if (on < s->first || on >= index) return;
    vec_push(s->shader->arena, &s->dependences, (Dependence){on, s->needs[index]});
    s->needs[index] = s->dependences.count - 1;
    s->waiters[on]++;
}

static void find_dependences(Scheduler *s) {
    u32 last_effect = UINT32_MAX;
    s->loads.count = 0;
    for (u32 index = s->first; index < s->end; index++) {
        const AgxInst *inst = &s->shader->code.items[index];
        each_source(source, inst) depend(s, index, s->uses.definitions[source->value]);
        if (agx_has(inst, AGX_HAS_EFFECT) || inst->coherence || inst->operands->kind == OPERAND_RESERVED) {
            depend(s, index, last_effect);
            while (s->loads.count) depend(s, index, vec_pop(&s->loads));
            last_effect = index;
        } else if (agx_has(inst, AGX_READS)) {
            depend(s, index, last_effect);
            vec_push(s->shader->arena, &s->loads, index);
        }
    }
}

static bool lives_below(const Scheduler *s, Virtual reg) {
    return s->live_in[reg] == s->end || is_live_before(&s->liveness, reg, s->end);
}

/* How many more halves live before the instruction than after it, if it takes the lowest free place. */
static i32 growth(const Scheduler *s, u32 index) {
    const AgxInst *inst = &s->shader->code.items[index];
    i32 halves = 0;
    each_result(result, inst) halves -= lives_below(s, result->value) ? result->width : 0;
    each_source(source, inst) {
        bool is_new = !lives_below(s, source->value);
        each_source(earlier, inst) is_new &= earlier >= source || earlier->value != source->value;
        halves += is_new ? s->shader->widths.items[source->value] : 0;
    }
    return halves;
}

static u32 take_best(Scheduler *s) {
    u32 *best = NULL;
    i32 least = 0;
    for (u32 i = s->ready.count - MIN(s->ready.count, (u32)MAX_CANDIDATES); i < s->ready.count; i++) {
        i32 halves = growth(s, s->ready.items[i]);
        if (best && (halves > least || (halves == least && s->ready.items[i] < *best))) continue;
        best = &s->ready.items[i];
        least = halves;
    }
    u32 index = *best;
    s->ready.count--;
    memmove(best, best + 1, (size_t)(s->ready.items + s->ready.count - best) * sizeof *best);
    return index;
}

/* Returns the peak of the new order. */
static u32 order_from_bottom(Scheduler *s) {
    Arena *arena = s->shader->arena;
    u32 demand = s->liveness.demand[s->end], peak = demand;
    s->order.count = 0;
    for (u32 index = s->first; index < s->end; index++)
        if (!s->waiters[index]) vec_push(arena, &s->ready, index);
    while (s->ready.count) {
        u32 index = take_best(s);
        demand += (u32)growth(s, index);
        peak = MAX(peak, demand);
        vec_push(arena, &s->order, index);
        each_source(source, &s->shader->code.items[index]) s->live_in[source->value] = s->end;
        for (u32 at = s->needs[index]; at; at = s->dependences.items[at].next)
            if (!--s->waiters[s->dependences.items[at].on]) vec_push(arena, &s->ready, s->dependences.items[at].on);
    }
    return peak;
}

static void schedule_block(Scheduler *s, u32 block) {
    Shader *shader = s->shader;
    AgxInst *code = shader->code.items;
    s->first = shader->starts[block];
    s->end = shader->starts[block + 1] - 1;
    while (code[s->first].op == AGX_PHI) s->first++;
    while (s->end > s->first && code[s->end - 1].op == AGX_PHI_INPUT) s->end--;
    u32 peak = 0, count = s->end - s->first;
    for (u32 index = s->first; index < s->end; index++) peak = MAX(peak, s->liveness.demand[index]);
    if (peak + AGX_SLACK <= agx_occupancy(0).halves) return;
    find_dependences(s);
    if (order_from_bottom(s) >= peak || !job_may_rewrite(shader->job)) return;
    const AgxInst *old = arena_copy(shader->arena, code + s->first, count * sizeof *code);
    for (u32 i = 0; i < count; i++) code[s->end - 1 - i] = old[s->order.items[i] - s->first];
}

void agx_schedule(Shader *shader) {
    Arena *arena = shader->arena;
    Scheduler s = {.shader = shader, .uses = shader_uses(shader)};
    s.liveness = shader_liveness(shader, &s.uses);
    s.needs = arena_zeroed(arena, u32, shader->code.count);
    s.waiters = arena_zeroed(arena, u32, shader->code.count);
    s.live_in = arena_zeroed(arena, u32, shader->widths.count);
    vec_extend_to(arena, &s.dependences, 1);
    for (u32 block = 0; block < shader_blocks(shader); block++) schedule_block(&s, block);
}
