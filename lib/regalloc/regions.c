/* Splits a web that cannot have one register throughout.
 *
 * It takes the register whose conflicts run least often. A backward pass then finds, for each block, the chance that
 * the value is used before it meets a conflict (`need`); a forward pass finds the chance that it arrives in the
 * register
 * (`have`). At a join, the register costs a reload with chance 1 - have, and memory costs one with chance need, so the
 * register wins if have + need > 1. That puts reloads on cold paths and outside loops. A loop that uses the value and
 * got nothing tries again by itself, with another register. Each pass is linear in the blocks where the web lives. */
#include "regalloc/plan.h"

#define CONFLICT_COST 1.5F     /* a reload, and often a store */
#define CALLEE_SAVED_COST 1.5F /* a save and a restore, which are cheaper than that */
#define LEAST_NEED 0.03F       /* below this a register is not kept */
#define LOOP_NEED 0.4F         /* a loop that uses the value starts with it in the register above this */
enum { MAX_PASSES = 4 };       /* over the web, in all, for loops that try again */

/* What comes first from some point on; the rest of the chance is a conflict or the value's end. */
typedef struct Outlook {
    float use;
    float again; /* the next trip of the loop */
    float outer; /* the next trip of the loop around that */
} Outlook;

/* The part of a segment that lies in one block. */
typedef struct Span {
    const Node *node;
    Reg reg;
    Position from, to;
    Position first_use, last_touch; /* NEVER if there is none; a touch is a use or a definition */
    Position head_end, tail_start;  /* it has `unit` before the one and from the other */
    u64 blocked;                    /* starts */
    Outlook before, after;
    Unit unit;
    bool enters, leaves;
    bool is_barred; /* from every register */
} Span;

struct Regions {
    Planner *planner;
    Allocation *a;
    Vec(Span) spans;
    u32 *leaving; /* by node: the span that reaches its end, if that span agrees */
    u32 *cursors; /* by Reg: its next use */
    float *needs; /* by loop: at its header */

    Web *web;
    const Class *class;
    u32 word;
};

typedef struct Spans {
    Span *first, *end;
} Spans;

static Position loop_end(const Allocation *a, LoopId id) {
    const Loop *loop = &a->loops->all.items[id];
    return a->nodes[loop->first + loop->count - 1].to;
}

static void find_touches(Regions *r, Span *span) {
    const Allocation *a = r->a;
    const Value *value = &a->values[span->reg];
    if (span->from == value->start) {
        r->cursors[span->reg] = value->use;
        if (!(value->flags & (VALUE_PHI | VALUE_REPEATABLE))) span->last_touch = span->from;
    }
    u32 use = r->cursors[span->reg];
    for (; a->uses[use].at < span->to; use = a->uses[use].next) {
        Position at = a->uses[use].at;
        if (!is_touch(a, value, &a->uses[use])) continue;
        span->first_use = MIN(span->first_use, at);
        span->last_touch = at;
    }
    r->cursors[span->reg] = use;
    if (span->last_touch != NEVER) touch_loops(r->planner, r->web, span->node->loop);
}

static void cut_into_spans(Regions *r) {
    Allocation *a = r->a;
    r->spans.count = 0;
    r->planner->stamp++;
    vec_each (segment, &r->web->segments) {
        const Node *node = node_at(a, segment->from), *last = node_at(a, segment->to - 1);
        vec_reserve(a->arena, &r->spans, (u32)(last - node) + 1);
        for (; node <= last; node++) {
            Span *span = &r->spans.items[r->spans.count++];
            *span = (Span){.node = node, .reg = segment->reg, .first_use = NEVER, .last_touch = NEVER, .unit = NO_UNIT};
            span->head_end = span->from = MAX(segment->from, node->from);
            span->tail_start = span->to = MIN(segment->to, node->to);
            span->enters = span->from == node->from;
            span->leaves = span->to == node->to;
            if (span->leaves) r->leaving[node - a->nodes] = r->spans.count - 1;
            find_touches(r, span);
        }
    }
}

static bool uses_loop(const Regions *r, LoopId loop) { return r->planner->touched[loop] == r->planner->stamp; }

static i32 *spare_units(const Regions *r, LoopId loop) { return &r->planner->pressures[r->class->bank].spare[loop]; }

/* Whether the span is the header of a contested loop that has no use for the web. */
static bool starts_to_idle(const Regions *r, const Span *span) {
    if (!r->web->idles || !span->enters || !span->node->is_header || uses_loop(r, span->node->loop)) return false;
    const Pressure *pressure = &r->planner->pressures[r->class->bank];
    u32 found = first_segment_after(pressure->contested.items, pressure->contested.count, span->from);
    return found < pressure->contested.count && pressure->contested.items[found].from == span->from;
}

/* A web stays out of such a loop once that has no units to spare. */
static void find_conflicts(Regions *r) {
    Position barred_until = 0;
    vec_each (span, &r->spans) {
        const Node *node = span->node;
        if (span->from >= barred_until && starts_to_idle(r, span) && *spare_units(r, node->loop) < r->class->width)
            barred_until = loop_end(r->a, node->loop);
        span->is_barred = span->from < barred_until;
        span->blocked = span->is_barred ? ~(u64)0 : blocked_starts(r->planner, r->class, r->word, span->from, span->to);
    }
}

static void add_cost(float *costs, u64 starts, float cost) {
    for (; starts; starts &= starts - 1) costs[trailing_zeros(starts)] += cost;
}

/* Of one more callee-saved register. Every test on the way to a loop lowers its estimate, yet that is where time goes.
 */
static float saving_cost(const Web *web) {
    return web->is_in_loop ? MIN(CALLEE_SAVED_COST, web->benefit / ASSUMED_TRIPS) : CALLEE_SAVED_COST;
}

/* The starts whose conflicts cost least. `*cost` includes the conflicts that all have. */
static u64 cheapest_starts(const Regions *r, Spans spans, float *cost) {
    u64 starts = r->class->starts.words[r->word], run = 0;
    u64 unsaved = starts & starts_meeting(r->class, r->a->unsaved.words[r->word]);
    float saving = saving_cost(r->web);
    if (r->web->benefit < saving) starts &= ~unsaved;
    float costs[64] = {0}, run_cost = 0, common = 0;
    add_cost(costs, unsaved, saving);
    for (const Span *span = spans.first; span < spans.end; span++) {
        u64 blocked = span->blocked & starts;
        if (blocked == starts) {
            common += span->is_barred ? 0 : CONFLICT_COST * span->node->frequency;
            continue;
        }
        if (blocked != run) {
            add_cost(costs, run, run_cost);
            run = blocked;
            run_cost = 0;
        }
        run_cost += CONFLICT_COST * span->node->frequency;
    }
    add_cost(costs, run, run_cost);
    u64 best = 0;
    for (; starts; starts &= starts - 1) {
        u32 start = trailing_zeros(starts);
        if (best && costs[start] > *cost) continue;
        best = (best && costs[start] == *cost ? best : 0) | (u64)1 << start;
        *cost = costs[start];
    }
    *cost += common;
    return best;
}

static bool is_clear(const Span *span, Unit unit) { return !(span->blocked >> unit % 64 & 1); }

static bool is_clear_between(const Regions *r, const Span *span, Unit unit, Position from, Position to) {
    if (is_clear(span, unit)) return true;
    return !span->is_barred && !(blocked_starts(r->planner, r->class, r->word, from, to) >> unit % 64 & 1);
}

/* Null if the web does not leave the block, or if that lies outside the spans. */
static inline Span *span_leaving(const Regions *r, Spans spans, u32 node) {
    Span *span = r->spans.items + MIN(r->leaving[node], r->spans.count - 1);
    return span >= spans.first && span->node == r->a->nodes + node && span->leaves ? span : NULL;
}

static bool is_blank(Outlook outlook) { return outlook.use + outlook.again + outlook.outer == 0; }

static void pass_outlook_back(const Regions *r, Spans spans, const Span *span) {
    const Node *node = span->node;
    Outlook outlook = span->before;
    if (node->is_header) outlook = (Outlook){.use = outlook.use, .again = outlook.outer};
    for (u32 i = 0; i < node->pred_count; i++) {
        Span *pred = span_leaving(r, spans, node->preds[i]);
        if (!pred || pred >= span) continue;
        bool exits = !node->is_join && pred->node->loop != node->loop;
        pred->after.use += node->share * outlook.use;
        pred->after.again += exits ? 0 : node->share * outlook.again;
        pred->after.outer += node->share * (exits ? outlook.again + outlook.outer : outlook.outer);
    }
}

static void look_ahead(const Regions *r, Spans spans, Unit unit) {
    const Allocation *a = r->a;
    for (Span *span = spans.first; span < spans.end; span++) span->after = (Outlook){0};
    for (Span *span = spans.end; span-- > spans.first;) {
        const Node *next = &a->nodes[span->node->join];
        if (next->is_reentered && next <= span->node && span->leaves)
            span->after = next->is_header ? (Outlook){.again = 1} : (Outlook){.use = 0.5F};
        if (span->first_use != NEVER)
            span->before = (Outlook){.use = is_clear_between(r, span, unit, span->from, span->first_use + 1)};
        else
            span->before = is_clear(span, unit) ? span->after : (Outlook){0};
        if (!span->enters || is_blank(span->before)) continue;
        if (span->node->is_header) { /* sums the series over all trips */
            float ends = MAX(1 - span->before.again, 1e-6F);
            span->before =
                (Outlook){.use = MIN(span->before.use / ends, 1), .outer = MIN(span->before.outer / ends, 1)};
        }
        pass_outlook_back(r, spans, span);
    }
}

static float need(const Regions *r, const Node *node, Outlook outlook) {
    LoopId outer = r->a->loops->all.items[node->loop].parent;
    return outlook.use + outlook.again * r->needs[node->loop] + outlook.outer * r->needs[outer];
}

static bool leaves_in_register(const Span *span) { return span->tail_start < span->to || span->head_end == span->to; }

/* The input of a phi that comes from another web can as well be put in the register as in memory. */
static float have(const Regions *r, Spans spans, const Node *node) {
    float all = 0, held = 0;
    for (u32 i = 0; i < node->pred_count; i++) {
        const Node *from = &r->a->nodes[node->preds[i]];
        if (from >= node) continue;
        const Span *pred = span_leaving(r, spans, node->preds[i]);
        all += from->frequency;
        if (!pred || leaves_in_register(pred)) held += from->frequency;
    }
    return held / all;
}

static bool enters_in_register(const Regions *r, Spans spans, const Span *span, Unit unit) {
    const Node *node = span->node;
    float needed = need(r, node, span->before), least = 1 + LEAST_NEED;
    bool heads_loop = node->is_header;
    if (heads_loop) r->needs[node->loop] = needed;
    if (needed < LEAST_NEED || !is_clear_between(r, span, unit, span->from, span->from + 1)) return false;
    if (heads_loop && uses_loop(r, node->loop)) return needed > LOOP_NEED;
    if (node->is_join) return needed + have(r, spans, node) >= least;
    const Span *pred = span_leaving(r, spans, node->preds[0]);
    return pred && leaves_in_register(pred);
}

static void choose_parts(const Regions *r, Spans spans, Span *span, Unit unit) {
    bool arrives = span->enters && enters_in_register(r, spans, span, unit);
    bool stays = span->leaves && need(r, span->node, span->after) >= LEAST_NEED;
    if (span->unit != NO_UNIT) return;
    bool is_touched = span->last_touch != NEVER;
    if (!is_clear(span, unit)) {
        if (arrives) span->head_end = span->first_use + 1;
        if (stays && is_touched && is_clear_between(r, span, unit, span->last_touch, span->to))
            span->tail_start = MAX(span->last_touch, span->head_end);
    } else if (arrives) {
        span->head_end = stays || !is_touched ? span->to : span->last_touch + 1;
    } else if (is_touched && stays) {
        bool is_made_here = !span->enters && !(r->a->values[span->reg].flags & VALUE_REPEATABLE);
        span->tail_start = is_made_here ? span->from : span->first_use;
    }
    if (span->head_end == span->from && span->tail_start == span->to) return;
    span->unit = unit;
    span->is_barred = true;
    span->blocked = ~(u64)0;
}

static void split(const Regions *r, Spans spans, Unit unit) {
    look_ahead(r, spans, unit);
    for (Span *span = spans.first; span < spans.end; span++)
        if (span->last_touch != NEVER || span->node->is_header || !is_blank(span->before))
            choose_parts(r, spans, span, unit);
}

static void retry_loops(const Regions *r, Spans all) {
    size_t budget = MAX_PASSES * (size_t)r->spans.count;
    for (Span *span = all.first; span < all.end; span++) {
        LoopId loop = span->node->loop;
        if (!span->enters || span->unit != NO_UNIT || !span->node->is_header || !uses_loop(r, loop)) continue;
        Spans inside = {span, span};
        for (Position end = loop_end(r->a, loop); inside.end < all.end && inside.end->from < end; inside.end++)
            if (!budget--) return;
        float cost = 0;
        u64 starts = cheapest_starts(r, inside, &cost);
        if (starts) split(r, inside, preferred_start(r->planner, r->web, r->word, starts));
    }
}

static void reserve_parts(const Regions *r) {
    Vec(Piece) pieces = {0};
    vec_each (span, &r->spans) {
        if (span->unit == NO_UNIT) continue;
        if (starts_to_idle(r, span)) *spare_units(r, span->node->loop) -= r->class->width;
        Piece parts[] = {{span->from, span->head_end, span->unit}, {span->tail_start, span->to, span->unit}};
        for (const Piece *part = parts; part < parts + 2; part++) {
            if (part->from == part->to) continue;
            reserve(r->planner, span->reg, part->unit, part->from, part->to);
            if (pieces.count && vec_last(&pieces).to == part->from && vec_last(&pieces).unit == part->unit)
                vec_last(&pieces).to = part->to;
            else
                vec_push(r->a->arena, &pieces, *part);
        }
    }
    if (!pieces.count) return;
    vec_push(r->a->arena, &pieces, (Piece){NEVER, NEVER, NO_UNIT});
    r->web->piece = pieces.items;
}

static Regions *new_regions(Planner *planner) {
    Allocation *a = planner->a;
    Regions *r = arena_new(a->arena, Regions);
    *r = (Regions){.planner = planner, .a = a};
    r->leaving = arena_zeroed(a->arena, u32, a->node_count);
    r->cursors = arena_array(a->arena, u32, a->machine->classes.count);
    r->needs = arena_zeroed(a->arena, float, a->loops->all.count);
    return r;
}

void plan_regions(Planner *planner, Web *web) {
    if (!planner->regions) planner->regions = new_regions(planner);
    Regions *r = planner->regions;
    r->web = web;
    r->class = &r->a->classes[web->class];
    cut_into_spans(r);
    Spans all = {r->spans.items, r->spans.items + r->spans.count};
    u64 starts = 0, blocked = 0;
    float cost = 0;
    for (u32 word = r->class->first_word; word < r->class->end_word && !(starts & ~blocked); word++) {
        if (!r->class->starts.words[word]) continue;
        r->word = word;
        find_conflicts(r);
        starts = cheapest_starts(r, all, &cost);
        blocked = 0;
        vec_each (span, &r->spans) blocked |= span->blocked;
    }
    if (!starts) return;
    if (starts & ~blocked && !(r->a->values[all.first->reg].flags & VALUE_REPEATABLE)) {
        reserve_whole(planner, web, preferred_start(planner, web, r->word, starts & ~blocked));
        if (web->idles) add_to_idle_loops(planner, web, -r->class->width);
        return;
    }
    web->stays_stored = CONFLICT_COST * web->write_cost < cost;
    web->unit = preferred_start(planner, web, r->word, starts);
    split(r, all, web->unit);
    retry_loops(r, all);
    reserve_parts(r);
}
