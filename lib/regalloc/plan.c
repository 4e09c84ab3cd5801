/* Reserves registers for webs, in order of the loads and stores that each saves. Nothing is ever taken back.
 *
 * A reservation costs its length, but a position has only so many registers to give. */
#include "regalloc/plan.h"

#include "base/sort.h"

#define REPEAT_COST 0.4F /* against a reload */

static void weigh_value(Planner *planner, Web *web, const Value *value) {
    const Allocation *a = planner->a;
    float benefit = 0;
    for (const Use *use = &a->uses[value->use]; use->at != NEVER; use = &a->uses[use->next]) {
        if (!is_touch(a, value, use)) continue;
        benefit += node_at(a, use->at)->frequency;
        touch_loops(planner, web, node_at(a, use->at)->loop);
    }
    if (value->flags & VALUE_REPEATABLE) {
        benefit *= REPEAT_COST;
    } else if (!(value->flags & VALUE_PHI)) {
        benefit += node_at(a, value->start)->frequency;
        web->write_cost += node_at(a, value->start)->frequency;
        touch_loops(planner, web, node_at(a, value->start)->loop);
    }
    web->benefit += benefit;
    if (web->hint == NO_UNIT) web->hint = value->hint;
}

static void weigh(Planner *planner, Web *web) {
    const Allocation *a = planner->a;
    planner->stamp++;
    vec_each (segment, &web->segments)
        if (segment->from == a->values[segment->reg].start) weigh_value(planner, web, &a->values[segment->reg]);
    web->idles = add_to_idle_loops(planner, web, a->classes[web->class].width);
}

/* Moves for an edge go before the terminator, and must not disturb its operands. So where it has some, which is rare,
 * the join takes nothing in registers. */
static void close_awkward_joins(Allocation *a) {
    for (const Node *node = a->nodes; node < a->nodes + a->node_count; node++) {
        if (!node->join || !inst_at(a, node->to / 2 - 1)->count) continue;
        const Node *next = &a->nodes[node->join];
        for (u32 word = 0; word < a->word_count; word++)
            mark_timeline(a, &a->taken[word], next->from, next->from + 1, ~(u64)0);
    }
}

static bool is_among(Unit unit, u32 word, u64 starts) { return unit / 64 == word && starts >> unit % 64 & 1; }

Unit preferred_start(const Planner *planner, const Web *web, u32 word, u64 starts) {
    const Allocation *a = planner->a;
    const Class *class = &a->classes[web->class];
    if (is_among(web->hint, word, starts)) return web->hint;
    vec_each (segment, &web->segments) {
        const Value *value = &a->values[segment->reg];
        Unit unit = value->leader ? unit_for_leader(a, value) : NO_UNIT;
        if (is_among(unit, word, starts)) return unit;
    }
    /* Callee-saved registers are kept for webs that cross calls, and fixed ones for the values that go there. */
    u64 caller_saved = starts & ~starts_meeting(class, a->machine->callee_saved.words[word]);
    if (caller_saved) starts = caller_saved;
    u64 unnamed = starts & ~starts_meeting(class, a->fixed.words[word]);
    return lowest_unit(word, unnamed ? unnamed : starts);
}

void reserve(Planner *planner, Reg reg, Unit unit, Position from, Position to) {
    Allocation *a = planner->a;
    Value *value = &a->values[reg];
    const Class *class = class_of(a, reg);
    mark_timeline(a, &a->taken[unit / 64], from, to, class_mask(class, unit));
    units_remove(&a->unsaved, class, unit);
    i32 *room = planner->pressures[class->bank].room;
    for (u32 index = (from + 1) / 2; room && index < (to + 1) / 2; index++)
        if ((room[index] -= class->width) <= 0)
            mark_timeline(a, &planner->crowded, 2 * index, 2 * index + 1, (u64)1 << class->bank);
    for (Node *node = node_at(a, from), *last = node_at(a, to - 1); node <= last; node++)
        if (node->is_join && node->from >= from) node->arriving = add_resident(a, node->arriving, reg, unit, true);
    if (value->flags & VALUE_PHI && from == value->start) value->first_unit = unit;
    Web *led = web_of(a, value->leader);
    if (led->hint == NO_UNIT && unit >= value->part) led->hint = (Unit)(unit - value->part);
}

void reserve_whole(Planner *planner, Web *web, Unit unit) {
    vec_each (segment, &web->segments) reserve(planner, segment->reg, unit, segment->from, segment->to);
    web->unit = unit;
    web->piece = arena_copy(planner->a->arena, &(Piece){0, NEVER, unit}, sizeof(Piece));
}

/* The common case: a register that costs nothing is free throughout, and nothing else has a better claim to it. */
static bool plan_whole(Planner *planner, Web *web) {
    const Allocation *a = planner->a;
    const Class *class = &a->classes[web->class];
    if (web->idles || a->values[web->segments.items[0].reg].flags & VALUE_REPEATABLE) return false;
    for (u32 word = class->first_word; word < class->end_word; word++) {
        u64 starts = class->starts.words[word] & ~starts_meeting(class, a->unsaved.words[word]);
        for (u32 i = 0; i < web->segments.count && starts; i++)
            starts &= ~blocked_starts(planner, class, word, web->segments.items[i].from, web->segments.items[i].to);
        if (!starts) continue;
        reserve_whole(planner, web, preferred_start(planner, web, word, starts));
        return true;
    }
    return false;
}

void plan_webs(Allocation *a) {
    static const Piece nowhere = {NEVER, NEVER, NO_UNIT};
    vec_push(a->arena, &a->residents, (Resident){0});
    if (a->webs.count == 1) return;
    Planner planner = {.a = a, .touched = arena_zeroed(a->arena, u32, a->loops->all.count)};
    measure_pressure(&planner);
    close_awkward_joins(a);
    SortItem *queue = arena_array(a->arena, SortItem, a->webs.count);
    u32 count = 0;
    vec_each (web, &a->webs) {
        if (!web->segments.count) continue;
        web->piece = &nowhere;
        weigh(&planner, web);
        u32 bits; /* positive floats are ordered as their bits are */
        memcpy(&bits, &web->benefit, sizeof bits);
        queue[count++] = (SortItem){~bits, (u64)(web - a->webs.items)};
    }
    sort_items(a->arena, queue, count);
    for (u32 i = 0; i < count; i++) {
        Web *web = &a->webs.items[queue[i].value];
        if (!plan_whole(&planner, web)) plan_regions(&planner, web);
    }
}
