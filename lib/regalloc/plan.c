/* Reserves registers for webs, in order of the loads and stores that each saves. Nothing is ever taken back.
 *
 * Values in no web get their registers later, so here they are only counted: where they need all that is left, no web
 * gets any more. A reservation costs its length, but a position has only so many registers to give. */
#include "regalloc/plan.h"

#include "base/sort.h"

#define REPEAT_COST 0.4F     /* against a reload */
#define FREQUENT_CALL 0.125F /* per trip of its loop */

static void weigh_value(const Allocation *a, Web *web, const Value *value) {
    float benefit = 0;
    for (const Use *use = &a->uses[value->use]; use->at != NEVER; use = &a->uses[use->next])
        if (use->at % 2 == 0 || (value->leader && web_of(a, value->leader) != web))
            benefit += node_at(a, use->at)->frequency;
    if (value->flags & VALUE_REPEATABLE) {
        benefit *= REPEAT_COST;
    } else if (!(value->flags & VALUE_PHI)) {
        benefit += node_at(a, value->start)->frequency;
        web->write_cost += node_at(a, value->start)->frequency;
    }
    web->benefit += benefit;
    if (web->hint == NO_UNIT) web->hint = value->hint;
}

static void weigh(const Allocation *a, Web *web) {
    vec_each (segment, &web->segments)
        if (segment->from == a->values[segment->reg].start) weigh_value(a, web, &a->values[segment->reg]);
}

/* Adds to the differences between the counts at successive instructions. */
static inline void count_range(i32 *changes, Position from, Position to, i32 amount) {
    changes[(from + 1) / 2] += amount;
    changes[(to + 1) / 2] -= amount;
}

static i32 count_units(const Allocation *a, const Bank *bank, const UnitSet *except) {
    u32 count = 0;
    for (u32 word = 0; word < a->word_count; word++)
        count += count_ones(a->usable.words[word] & bank_mask(bank, word) & ~except->words[word]);
    return (i32)count;
}

static void contest(Planner *planner, const Node *node, u32 bank) {
    Allocation *a = planner->a;
    if (!node->loop) return;
    Position header = a->nodes[a->loops->all.items[node->loop].first].from;
    mark_timeline(a, &planner->contested, header, header + 1, (u64)1 << bank);
}

static void contest_calls(Planner *planner, u32 bank, const i32 *in_webs) {
    const Allocation *a = planner->a;
    const Registers *registers = a->machine->registers;
    vec_each (call, &a->calls) {
        const Node *node = node_at(a, 2 * *call);
        if (!node->loop || node->frequency < FREQUENT_CALL * a->nodes[a->loops->all.items[node->loop].first].frequency)
            continue;
        i32 kept = count_units(a, &registers->banks[bank], &registers->clobbers[inst_at(a, *call)->clobbers].whole);
        if (kept && MIN(in_webs[*call], in_webs[*call + 1]) > kept) contest(planner, node, bank);
    }
}

/* Both arrays arrive as differences; the first leaves as the room, if that can run out. */
static i32 *measure_room(Planner *planner, u32 bank, i32 *room, i32 *in_webs) {
    Allocation *a = planner->a;
    i32 left = count_units(a, &a->machine->registers->banks[bank], &(UnitSet){0}), wanted = 0;
    bool runs_out = false;
    for (u32 index = 0; index < a->length / 2; index++) {
        room[index] = left -= room[index];
        in_webs[index] = wanted += in_webs[index];
        if (LIKELY(wanted <= left)) continue;
        runs_out = true;
        contest(planner, node_at(a, 2 * index), bank);
        if (left <= 0) mark_timeline(a, &planner->crowded, 2 * index, 2 * index + 1, (u64)1 << bank);
    }
    contest_calls(planner, bank, in_webs);
    return runs_out ? room : NULL;
}

static void measure_pressure(Planner *planner) {
    Allocation *a = planner->a;
    u32 bank_count = a->machine->registers->bank_count, length = a->length / 2 + 1;
    i32 **room = planner->room = arena_zeroed(a->arena, i32 *, bank_count);
    i32 **in_webs = arena_zeroed(a->arena, i32 *, bank_count);
    vec_each (web, &a->webs) {
        const Class *class = &a->classes[web->class];
        if (web->segments.count && !room[class->bank]) {
            room[class->bank] = arena_zeroed(a->arena, i32, length);
            in_webs[class->bank] = arena_zeroed(a->arena, i32, length);
        }
        vec_each (segment, &web->segments) count_range(in_webs[class->bank], segment->from, segment->to, class->width);
    }
    for (const Value *value = a->values + 1; value < a->values + a->machine->classes.count; value++) {
        const Class *class = &a->classes[value->class];
        if (!value->end || value->web || value->segment_count || !room[class->bank]) continue;
        if (!(value->flags & VALUE_FLEETING)) {
            count_range(room[class->bank], value->start, value->end, class->width);
            continue;
        }
        for (const Use *use = &a->uses[value->use]; use->at != NEVER; use = &a->uses[use->next])
            count_range(room[class->bank], use->at, use->at + 1, class->width);
    }
    for (u32 bank = 0; bank < bank_count; bank++)
        if (room[bank]) room[bank] = measure_room(planner, bank, room[bank], in_webs[bank]);
}

/* Moves for an edge go before the terminator, and must not disturb its operands. So where it has some, which is rare,
 * the join takes nothing in registers. */
static void close_awkward_joins(Allocation *a) {
    for (const Node *node = a->nodes; node < a->nodes + a->node_count; node++) {
        const MInst *terminator = inst_at(a, node->to / 2 - 1);
        if (!terminator->count || node_edges(a, node)->succs.count != 1) continue;
        const Node *next = node_for(a, node_edges(a, node)->succs.items[0].block);
        for (u32 word = 0; next->is_join && word < a->word_count; word++)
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
    i32 *room = planner->room[class->bank];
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
    if (a->values[web->segments.items[0].reg].flags & VALUE_REPEATABLE) return false;
    vec_each (segment, &web->segments)
        if (timeline_union(&planner->contested, segment->from, segment->to) >> class->bank & 1) return false;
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
    Planner planner = {.a = a};
    measure_pressure(&planner);
    close_awkward_joins(a);
    SortItem *queue = arena_array(a->arena, SortItem, a->webs.count);
    u32 count = 0;
    vec_each (web, &a->webs) {
        if (!web->segments.count) continue;
        web->piece = &nowhere;
        weigh(a, web);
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
