/* Counts the registers that are wanted at each instruction, before any is reserved.
 *
 * Values in no web get their registers in the walk, so they are only counted, and webs get the room that is left. In a
 * loop where not everything fits, the webs that the loop does not touch share what the others leave. */
#include "regalloc/plan.h"

#define FREQUENT_CALL 0.125F /* per trip of its loop */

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

static const Node *header_of(const Allocation *a, LoopId loop) { return &a->nodes[a->loops->all.items[loop].first]; }

static void note_shortage(const Planner *planner, u32 bank, LoopId loop, i32 shortage) {
    Pressure *pressure = &planner->pressures[bank];
    if (loop) pressure->spare[loop] = MIN(pressure->spare[loop], -shortage);
}

static void count_at_calls(const Planner *planner, u32 bank, const i32 *in_webs) {
    const Allocation *a = planner->a;
    const Registers *registers = a->machine->registers;
    vec_each (call, &a->calls) {
        const Node *node = node_at(a, 2 * *call);
        if (!node->loop || node->frequency < FREQUENT_CALL * header_of(a, node->loop)->frequency) continue;
        i32 kept = count_units(a, &registers->banks[bank], &registers->clobbers[inst_at(a, *call)->clobbers].whole);
        if (kept) note_shortage(planner, bank, node->loop, MIN(in_webs[*call], in_webs[*call + 1]) - kept);
    }
}

/* The room and `in_webs` arrive as differences. */
static void count_room(Planner *planner, u32 bank, i32 *in_webs) {
    Allocation *a = planner->a;
    Pressure *pressure = &planner->pressures[bank];
    i32 left = count_units(a, &a->machine->registers->banks[bank], &(UnitSet){0}), wanted = 0, *room = pressure->room;
    bool runs_out = false;
    for (u32 index = 0, end = a->length / 2; index < end; index++) {
        room[index] = left -= room[index];
        in_webs[index] = wanted += in_webs[index];
        if (LIKELY(wanted <= left)) continue;
        runs_out = true;
        note_shortage(planner, bank, node_at(a, 2 * index)->loop, wanted - left);
        if (left <= 0) mark_timeline(a, &planner->crowded, 2 * index, 2 * index + 1, (u64)1 << bank);
    }
    count_at_calls(planner, bank, in_webs);
    if (!runs_out) pressure->room = NULL;
}

static void list_contested_loops(Allocation *a, Pressure *pressure) {
    for (const Node *node = a->nodes; a->loops->all.count > 1 && node < a->nodes + a->node_count; node++)
        if (node->is_header && pressure->spare[node->loop] < 0)
            vec_push(a->arena, &pressure->contested, (Segment){node->from, node->from + 1, 0});
}

void measure_pressure(Planner *planner) {
    Allocation *a = planner->a;
    u32 bank_count = a->machine->registers->bank_count, length = a->length / 2 + 1;
    Pressure *pressures = planner->pressures = arena_zeroed(a->arena, Pressure, bank_count);
    i32 **in_webs = arena_zeroed(a->arena, i32 *, bank_count);
    vec_each (web, &a->webs) {
        const Class *class = &a->classes[web->class];
        if (web->segments.count && !in_webs[class->bank]) {
            in_webs[class->bank] = arena_zeroed(a->arena, i32, length);
            pressures[class->bank].room = arena_zeroed(a->arena, i32, length);
            pressures[class->bank].spare = arena_zeroed(a->arena, i32, a->loops->all.count);
        }
        vec_each (segment, &web->segments) count_range(in_webs[class->bank], segment->from, segment->to, class->width);
    }
    for (const Value *value = a->values + 1; value < a->values + a->machine->classes.count; value++) {
        const Class *class = &a->classes[value->class];
        i32 *room = pressures[class->bank].room;
        if (!value->end || value->web || value->segment_count || !room) continue;
        if (!(value->flags & VALUE_FLEETING)) {
            count_range(room, value->start, value->end, class->width);
            continue;
        }
        for (const Use *use = &a->uses[value->use]; use->at != NEVER; use = &a->uses[use->next])
            if (use->at % 2 == 0) count_range(room, use->at, use->at + 1, class->width);
    }
    for (u32 bank = 0; bank < bank_count; bank++) {
        if (!in_webs[bank]) continue;
        count_room(planner, bank, in_webs[bank]);
        list_contested_loops(a, &pressures[bank]);
    }
}

bool add_to_idle_loops(Planner *planner, const Web *web, i32 amount) {
    const Allocation *a = planner->a;
    Pressure *pressure = &planner->pressures[a->classes[web->class].bank];
    const Segment *header = pressure->contested.items, *end = header + pressure->contested.count;
    bool found = false;
    vec_each (segment, &web->segments) {
        if (header == end) break;
        header += first_segment_after(header, (u32)(end - header), segment->from);
        for (; header < end && header->from < segment->to; header++) {
            LoopId loop = node_at(a, header->from)->loop;
            if (planner->touched[loop] == planner->stamp) continue;
            pressure->spare[loop] += amount;
            found = true;
        }
    }
    return found;
}
