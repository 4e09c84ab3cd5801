/* Taking tuples apart and putting them together, if possible without moving a field.
 *
 * The fields of a tuple that dies stay where they are. When the first field of a future tuple needs a register, the
 * whole tuple is given a place, in which each field will find its part free when it is defined. */
#include "regalloc/walk.h"

enum { MAX_TUPLE_WAIT = 512 }; /* positions for which a part is kept free */

/* Falls back on the registers that the stress mode hides. */
static Unit must_acquire(Walk *w, const Request *request) {
    Unit unit = acquire(w, request);
    if (unit == NO_UNIT) {
        w->is_desperate = true;
        unit = acquire(w, request);
        w->is_desperate = false;
    }
    ENSURE(w->a->job->env, unit != NO_UNIT, "a tuple and its fields fit in the registers");
    return unit;
}

void allocate_split(Walk *w, const MInst *inst) {
    MOperand *operands = mir_operands(w->a->machine, inst);
    Reg tuple = operands[inst->count - 1].reg;
    Value *whole = &w->values[tuple];
    bool is_kept = survives(w, whole);
    if (whole->unit == NO_UNIT)
        bring(w, tuple, must_acquire(w, &(Request){tuple, 2 * w->index, &no_units, &no_units, &no_units}));
    Unit first = whole->unit;
    UnitSet pinned = {0};
    units_add(&pinned, class_of(w->a, tuple), first);
    if (!is_kept) release(w, tuple);
    for (MOperand *field = operands; field < operands + inst->count - 1; field++) {
        const Value *value = &w->values[field->reg];
        if (!value->end) continue;
        const Class *class = class_of(w->a, field->reg);
        Unit from = field->unit = (Unit)(first + field->part);
        if (is_kept || !units_has(&class->legal, from)) {
            field->unit = must_acquire(w, &(Request){field->reg, def_position(w), &pinned, &no_units, &pinned});
            add_edit(
                w,
                (Edit){.kind = EDIT_COPY, .reg = field->reg, .to = field->unit, .from = from, .class = value->class});
            units_add(&pinned, class, field->unit);
        }
        define(w, field);
    }
}

/* Whether whatever is in these units now will be gone by then, and the plan leaves them alone until `to`. */
static bool will_be_free(const Walk *w, const Class *class, Unit unit, Position from, Position to) {
    u32 word = unit / 64;
    for (u64 units = w->held.words[word] & class_mask(class, unit); units;)
        if (w->values[next_holder(w, word, &units)].end > from) return false;
    return !(taken_units(w->a, class, word, from, to) & class_mask(class, unit));
}

/* When a field will first want its part. The one that `asking` leads to wants it now. */
static Position field_start(const Walk *w, const MOperand *field, const Value *asking) {
    if (asking && asking->part == field->part) return def_position(w);
    return MAX(w->values[field->reg].start, def_position(w));
}

/* How many fields would not have to move if the tuple began at `first`. */
static u32 count_fitting(const Walk *w, const Value *tuple, Unit first, const Value *asking) {
    const MInst *collect = inst_at(w->a, tuple->inst);
    const MOperand *operands = mir_operands(w->a->machine, collect);
    u32 fitting = 0;
    for (const MOperand *field = operands + 1; field < operands + collect->count; field++) {
        const Value *value = &w->values[field->reg];
        Unit unit = (Unit)(first + field->part);
        if (!field->reg) continue;
        if (value->unit != NO_UNIT)
            fitting += value->unit == unit && value->end <= tuple->start;
        else
            fitting += will_be_free(w, class_of(w->a, field->reg), unit, field_start(w, field, asking), tuple->start);
    }
    return fitting;
}

static Unit best_place(const Walk *w, Reg reg, const Value *asking) {
    const Value *tuple = &w->values[reg];
    const Class *class = class_of(w->a, reg);
    Unit best = NO_UNIT, wish = tuple->web ? web_of(w->a, reg)->unit : wish_of(w, tuple);
    Position end = MAX(MIN(tuple->end, node_at(w->a, tuple->start)->to), tuple->start + 1);
    u32 most = 0;
    for (u32 word = class->first_word; word < class->end_word; word++) {
        u64 taken = starts_meeting(class, taken_units(w->a, class, word, tuple->start, end));
        for (u64 starts = class->starts.words[word]; starts; starts &= starts - 1) {
            Unit first = lowest_unit(word, starts);
            bool is_clear = !(taken >> first % 64 & 1), is_cheap = !units_meet(&w->a->unsaved, class, first);
            u32 merit = 4 * count_fitting(w, tuple, first, asking) + (first == wish ? 7 : 2U * is_clear + is_cheap);
            if (merit > most) best = first, most = merit;
        }
    }
    return best;
}

void place_future_tuple(Walk *w, const Value *asking) {
    Value *tuple = &w->values[asking->leader];
    if (tuple->first_unit != NO_UNIT || tuple->start >= w->node->to || tuple->inst <= w->index) return;
    Unit first = tuple->first_unit = best_place(w, asking->leader, asking);
    if (first == NO_UNIT) return;
    tuple->hint = first;
    const MInst *collect = inst_at(w->a, tuple->inst);
    const MOperand *operands = mir_operands(w->a->machine, collect);
    for (const MOperand *field = operands + 1; field < operands + collect->count; field++) {
        if (!field->reg) continue;
        Position from = MAX(field_start(w, field, asking), tuple->start - MIN(tuple->start, MAX_TUPLE_WAIT));
        u64 units = class_mask(class_of(w->a, field->reg), (Unit)(first + field->part));
        mark_timeline(w->a, &w->a->taken[first / 64], from, tuple->start, units);
    }
}

void allocate_collect(Walk *w, const MInst *inst) {
    MOperand *tuple = mir_operands(w->a->machine, inst);
    UnitSet vacated = {0}, read = {0};
    for (const MOperand *field = tuple + 1; field < tuple + inst->count; field++) {
        Value *value = &w->values[field->reg];
        if (!field->reg) continue;
        add_move(w, field->reg, in_unit(field->part), value->class);
        if (value->unit == NO_UNIT) continue;
        units_add(&read, class_of(w->a, field->reg), value->unit);
        if (!survives(w, value)) units_add(&vacated, class_of(w->a, field->reg), value->unit);
    }
    Request request = {tuple->reg, def_position(w), &no_units, &vacated, &read};
    tuple->unit = w->values[tuple->reg].first_unit;
    if (tuple->unit == NO_UNIT) tuple->unit = best_place(w, tuple->reg, NULL);
    if (tuple->unit == NO_UNIT) tuple->unit = must_acquire(w, &request);
    make_way(w, &request, tuple->unit);
    empty_register(w, &request, tuple->unit);
    vec_each (move, &w->moves) move->to.unit += tuple->unit;
    resolve_moves(w, &w->held);
    release_dead_uses(w, inst);
    define(w, tuple);
}
