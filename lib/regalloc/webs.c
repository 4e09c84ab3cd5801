/* Coalescing: puts each planned value in a web, then merges the webs on either side of a phi, a copy or a tie if they
 * never live at once. The most frequent edges go first. */
#include "base/sort.h"
#include "regalloc/allocation.h"

enum {
    FREE_SHIFTS = 64,        /* segments that any merge may move aside */
    SHARED_SHIFTS = 1 << 20, /* for all merges together, beyond those */
    SHARED_SHIFTS_PER_INST = 32,
};

typedef struct Merger {
    Allocation *a;
    u64 shared_shifts;
} Merger;

/* The web borrows the segments until it grows. */
static void new_web(Allocation *a, Reg reg, Segment *segments, u32 count) {
    Value *value = &a->values[reg];
    value->web = a->webs.count;
    vec_push(a->arena, &a->webs,
             (Web){.segments = {segments, count, 0}, .unit = NO_UNIT, .hint = NO_UNIT, .class = value->class});
}

static Web *find_web(Allocation *a, Reg reg) {
    Web *webs = a->webs.items;
    WebId id = a->values[reg].web;
    while (webs[id].merged_into) id = webs[id].merged_into; /* the smaller joins the larger, so chains are short */
    a->values[reg].web = id;
    return &webs[id];
}

static bool overlap(const Web *large, const Web *small) {
    const Segment *rest = large->segments.items, *end = rest + large->segments.count;
    vec_each (segment, &small->segments) {
        rest += first_segment_after(rest, (u32)(end - rest), segment->from);
        if (rest == end) return false;
        if (rest->from < segment->to) return true;
    }
    return false;
}

static void absorb(Allocation *a, Web *large, Web *small) {
    u32 kept = large->segments.count, added = small->segments.count;
    if (kept + added > large->segments.capacity) {
        large->segments.capacity = 2 * (kept + added);
        Segment *items = arena_array(a->arena, Segment, large->segments.capacity);
        large->segments.items = memcpy(items, large->segments.items, kept * sizeof *items);
    }
    large->segments.count += added;
    Segment *items = large->segments.items;
    for (Segment *out = items + kept + added; added;)
        *--out = kept && items[kept - 1].from > small->segments.items[added - 1].from ? items[--kept]
                                                                                      : small->segments.items[--added];
    small->segments.count = 0;
    small->merged_into = (WebId)(large - a->webs.items);
}

static bool can_merge(const Value *value) { return value->web && !(value->flags & VALUE_REPEATABLE); }

/* Says whether the two are now in one web. */
static bool merge(Merger *merger, Reg one, Reg other) {
    Allocation *a = merger->a;
    if (!can_merge(&a->values[one]) || !can_merge(&a->values[other])) return false;
    Web *large = find_web(a, one), *small = find_web(a, other);
    if (large == small) return true;
    if (large->segments.count < small->segments.count) SWAP(large, small);
    if (large->class != small->class) return false;
    u32 work = large->segments.count + small->segments.count -
               first_segment_after(large->segments.items, large->segments.count, small->segments.items[0].from);
    if (work > FREE_SHIFTS) {
        if (work > merger->shared_shifts) return false;
        merger->shared_shifts -= work;
    }
    if (overlap(large, small)) return false;
    absorb(a, large, small);
    return true;
}

/* Falls as the frequency doubles. It is coarse so that the inputs of a large phi mostly keep their order. */
static u64 frequency_rank(float frequency) {
    u32 bits;
    memcpy(&bits, &frequency, sizeof bits);
    return ~bits >> 23;
}

static void merge_phis(Merger *merger) {
    Allocation *a = merger->a;
    Vec(SortItem) edges = {0};
    for (u32 i = 0; i < a->node_count; i++)
        if (a->nodes[i].join && inst_at(a, a->nodes[a->nodes[i].join].from / 2)->op == MOP_PHI)
            vec_push(a->arena, &edges, (SortItem){frequency_rank(a->nodes[i].frequency), i});
    sort_items(a->arena, edges.items, edges.count);
    vec_each (edge, &edges) {
        const Node *node = &a->nodes[edge->value];
        for (const MInst *phi = inst_at(a, a->nodes[node->join].from / 2); phi->op == MOP_PHI; phi++) {
            const MOperand *operands = mir_operands(a->machine, phi);
            merge(merger, operands[0].reg, operands[1 + node->edge].reg);
        }
    }
}

static bool ends_at(const Allocation *a, const Value *value, u32 index) {
    const Segment *segments = a->segments.items + value->segments;
    if (!value->segment_count) return value->end == 2 * index + 1;
    return segments[first_segment_after(segments, value->segment_count, 2 * index)].to == 2 * index + 1;
}

/* A result that takes over the register of a web joins it, so that the plan keeps that register free. */
static void merge_tie(Merger *merger, u32 index) {
    Allocation *a = merger->a;
    const MInst *inst = inst_at(a, index);
    const MOperand *operands = mir_operands(a->machine, inst);
    Reg result = operands[0].reg;
    Value *value = &a->values[result];
    for (u32 i = 1; i <= (inst->flags & MI_COMMUTES ? 2U : 1U); i++) {
        const Value *source = &a->values[operands[i].reg];
        if (!can_merge(source) || !value->end || !ends_at(a, source, index)) continue;
        if (!value->segment_count && !value->web) {
            Segment segment = {value->start, value->end, result};
            new_web(a, result, arena_copy(a->arena, &segment, sizeof segment), 1);
        }
        if (merge(merger, result, operands[i].reg)) return;
    }
}

void form_webs(Allocation *a) {
    vec_reserve(a->arena, &a->webs, a->planned.count + 1);
    vec_push(a->arena, &a->webs, (Web){.unit = NO_UNIT});
    if (!a->planned.count) return;
    for (u32 i = a->planned.count; i--;) {
        const Value *value = &a->values[a->planned.items[i]];
        if (value->flags & VALUE_PLANNED)
            new_web(a, a->planned.items[i], a->segments.items + value->segments, value->segment_count);
    }
    Merger merger = {a, SHARED_SHIFTS + (u64)SHARED_SHIFTS_PER_INST * a->machine->insts.count};
    merge_phis(&merger);
    for (u32 i = a->ties.count; i--;) merge_tie(&merger, a->ties.items[i]);
    vec_each (web, &a->webs)
        vec_each (segment, &web->segments) a->values[segment->reg].web = (WebId)(web - a->webs.items);
}
