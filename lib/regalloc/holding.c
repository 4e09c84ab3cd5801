/* Chooses registers during the walk, and what to put out of them. */
#include "regalloc/walk.h"

#define RARE_BLOCK 0.5F /* runs too seldom to pay for saving another callee-saved register */
enum { NEXT_BLOCK_DISTANCE = 32, UNPLANNED_DISTANCE = 1 << 20 }; /* guesses, in positions, at a use beyond the block */

const UnitSet no_units = {{0}};

SpillId spill_of(Allocation *a, Reg reg) {
    Value *value = &a->values[reg];
    Web *web = web_of(a, reg);
    SpillId *id = value->web ? &web->spill : &value->spill;
    if (*id) return *id;
    Spill spill = {.from = value->start, .to = value->end, .class = value->class};
    if (value->web) {
        spill.from = web->segments.items[0].from;
        spill.to = vec_last(&web->segments).to;
    }
    vec_push(a->arena, &a->spills, spill);
    return *id = a->spills.count - 1;
}

void save(Walk *w, Reg reg) {
    Value *value = &w->values[reg];
    if (value->unit == NO_UNIT || value->flags & (VALUE_STORED | VALUE_REPEATABLE)) return;
    if (value->store_cost == 0) vec_push(w->a->arena, &w->a->saved, reg);
    value->store_cost += w->node->frequency;
    value->flags |= VALUE_STORED;
    SpillId spill = spill_of(w->a, reg);
    add_edit(w, (Edit){.kind = EDIT_SAVE, .reg = reg, .spill = spill, .from = value->unit, .class = value->class});
}

void fetch(Walk *w, Reg reg, Unit unit) {
    const Value *value = &w->values[reg];
    if (value->unit == unit) return;
    Edit edit = {.kind = EDIT_COPY, .reg = reg, .to = unit, .from = value->unit, .class = value->class};
    if (value->flags & VALUE_UNDEFINED) return;
    if (value->unit == NO_UNIT) {
        edit.kind = value->flags & VALUE_REPEATABLE ? EDIT_REPEAT : EDIT_RELOAD;
        if (edit.kind == EDIT_RELOAD) edit.spill = spill_of(w->a, reg);
    }
    add_edit(w, edit);
}

void bring(Walk *w, Reg reg, Unit unit) {
    fetch(w, reg, unit);
    if (w->values[reg].unit == NO_UNIT) w->values[reg].flags |= VALUE_STORED;
    release(w, reg);
    hold(w, reg, unit);
}

static bool is_free(const Walk *w, const Request *request, const Class *class, Unit unit) {
    u32 word = unit / 64;
    u64 used = (w->held.words[word] & ~request->vacated->words[word]) | request->avoid->words[word];
    return !(used & class_mask(class, unit));
}

/* How far the value, and those that will take over its register, are likely to keep it within the block. */
static Position reach_of(const Walk *w, const Value *value, Position at) {
    Position end = value->end;
    if (value->leader) {
        const Value *leader = &w->values[value->leader];
        end = MAX(end, leader->web ? leader->start - 1 : leader->end);
    }
    return MAX(MIN(end, w->node->to), at + 1);
}

/* Of these starts, the ones that stay clear of the plan for longest, roughly. */
static u64 longest_clear(const Walk *w, const Class *class, u32 word, u64 starts, Position from, Position to) {
    while (to - from > 1) {
        to = from + (to - from) / 2;
        u64 clear = starts & ~starts_meeting(class, taken_units(w->a, class, word, from, to));
        if (clear) return clear;
    }
    return starts;
}

/* With `must_last`, only a register that nothing else claims before `to`, and that costs nothing. */
static Unit find_free(Walk *w, const Request *request, Position to, bool must_last) {
    Allocation *a = w->a;
    const Value *value = &w->values[request->reg];
    const Class *class = &a->classes[value->class];
    Unit wish = wish_of(w, value);
    for (u32 word = class->first_word; word < class->end_word; word++) {
        u64 used = (w->held.words[word] & ~request->vacated->words[word]) | request->avoid->words[word];
        u64 free = class->starts.words[word] & ~starts_meeting(class, used);
        if (!free) continue;
        u64 clear = free & ~starts_meeting(class, taken_units(a, class, word, request->at, to));
        u64 cheap = free & ~starts_meeting(class, a->unsaved.words[word]);
        if (wish / 64 == word && (clear & cheap) >> wish % 64 & 1) return wish;
        u64 starts = clear & cheap;
        if (!starts && !must_last) {
            if (w->node->loop && clear)
                starts = clear;
            else if (cheap)
                starts = longest_clear(w, class, word, cheap, request->at, to);
            else if (w->node->loop || w->node->frequency >= RARE_BLOCK)
                starts = free;
        }
        if (!starts) continue;
        u64 caller_saved = starts & ~a->machine->callee_saved.words[word];
        return lowest_unit(word, caller_saved ? caller_saved : starts);
    }
    return NO_UNIT;
}

bool relocate(Walk *w, Reg reg, const UnitSet *unsafe, bool is_for_call) {
    Value *value = &w->values[reg];
    Position at = 2 * w->index;
    Request request = {reg, at, unsafe, &no_units, unsafe};
    Unit unit = planned_unit(w, value, at + 1);
    if (unit == NO_UNIT || !is_free(w, &request, class_of(w->a, reg), unit)) {
        bool is_wanted = unit != NO_UNIT || next_use(w, value, at) < w->node->to;
        if (value->flags & VALUE_REPEATABLE || (!is_wanted && (is_for_call || value->flags & VALUE_STORED)))
            return false;
        unit = find_free(w, &request, reach_of(w, value, at), is_for_call || !is_wanted);
        if (unit == NO_UNIT) return false;
    }
    units_remove(&w->a->unsaved, class_of(w->a, reg), unit);
    bring(w, reg, unit);
    return true;
}

/* Belady's rule: the cost of getting the value back, over the time for which its register becomes free. */
static float eviction_cost(const Walk *w, Reg reg) {
    Value *value = &w->values[reg];
    Position at = 2 * w->index, use = next_use(w, value, at), end = w->node->to;
    float cost = value->flags & VALUE_REPEATABLE ? 0.5F : value->flags & VALUE_STORED ? 1 : 2;
    if (use < end) return cost / (float)(use - at + 1);
    if (planned_unit(w, value, end - 1) == NO_UNIT) return cost / UNPLANNED_DISTANCE;
    float frequency = w->node->frequency, rarity = frequency / (frequency + web_of(w->a, reg)->benefit);
    return cost / ((float)(end - at) + NEXT_BLOCK_DISTANCE * (1 + rarity));
}

static Unit find_cheapest(const Walk *w, const Request *request, Unit favourite) {
    const Class *class = class_of(w->a, request->reg);
    Unit best = NO_UNIT;
    float least = 0;
    for (u32 word = class->first_word; word < class->end_word; word++) {
        u64 starts = (w->is_desperate ? class->legal : class->starts).words[word];
        u64 held = w->held.words[word] & ~request->vacated->words[word];
        for (starts &= ~starts_meeting(class, request->avoid->words[word]); starts; starts &= starts - 1) {
            Unit unit = lowest_unit(word, starts);
            if (w->is_desperate) return unit;
            float cost = units_meet(&w->a->unsaved, class, unit) ? 1 / (w->node->frequency * NEXT_BLOCK_DISTANCE) : 0;
            for (u64 units = held & class_mask(class, unit); units;)
                cost += eviction_cost(w, next_holder(w, word, &units));
            if (unit != favourite && favourite != NO_UNIT) cost += 1.0F / NEXT_BLOCK_DISTANCE;
            if (best != NO_UNIT && cost >= least) continue;
            best = unit;
            least = cost;
        }
    }
    return best;
}

bool make_way(Walk *w, const Request *request, Unit unit) {
    const Class *class = class_of(w->a, request->reg);
    u32 word = unit / 64;
    for (u64 units = w->held.words[word] & ~request->vacated->words[word] & class_mask(class, unit); units;) {
        Reg reg = next_holder(w, word, &units);
        UnitSet unsafe = *request->unsafe;
        units_add(&unsafe, class, unit);
        relocate(w, reg, &unsafe, false);
    }
    return is_free(w, request, class, unit);
}

void empty_register(Walk *w, const Request *request, Unit unit) {
    const Class *class = class_of(w->a, request->reg);
    u32 word = unit / 64;
    for (u64 units = w->held.words[word] & ~request->vacated->words[word] & class_mask(class, unit); units;) {
        Reg reg = next_holder(w, word, &units);
        save(w, reg);
        release(w, reg);
    }
    units_remove(&w->a->unsaved, class, unit);
}

static Unit displace(Walk *w, const Request *request, Unit favourite) {
    Unit unit = find_cheapest(w, request, favourite);
    if (unit != NO_UNIT) empty_register(w, request, unit);
    return unit;
}

/* A value that is not yet where the plan has it makes way for one that wants its register. */
static void clear_wish(Walk *w, const Request *request) {
    Unit wish = w->values[request->reg].hint;
    if (wish == NO_UNIT || !units_has(&w->held, wish) || units_has(request->vacated, wish)) return;
    Reg holder = w->holders[wish];
    Unit home = planned_unit(w, &w->values[holder], request->at);
    Request move = {.avoid = request->unsafe, .vacated = &no_units};
    if (home != NO_UNIT && !units_has(request->avoid, wish) && is_free(w, &move, class_of(w->a, holder), home))
        bring(w, holder, home);
}

Unit acquire(Walk *w, const Request *request) {
    const Value *value = &w->values[request->reg];
    const Class *class = &w->a->classes[value->class];
    Unit unit = NO_UNIT;
    if (LIKELY(!w->is_desperate)) {
        unit = planned_unit(w, value, request->at);
        if (unit != NO_UNIT && value->end && !units_meet(request->avoid, class, unit)) {
            if (make_way(w, request, unit)) return unit;
            return displace(w, request, unit);
        }
        if (UNLIKELY(w->values[value->leader].flags & VALUE_COLLECTED)) {
            place_future_tuple(w, value);
            unit = unit_for_leader(w->a, value);
            if (unit != NO_UNIT && units_has(&class->legal, unit) && is_free(w, request, class, unit)) return unit;
        }
        clear_wish(w, request);
        unit = find_free(w, request, reach_of(w, value, request->at), false);
    }
    if (unit == NO_UNIT) return displace(w, request, NO_UNIT);
    units_remove(&w->a->unsaved, class, unit);
    return unit;
}
