/* Meets the constraints of one instruction.
 *
 * Preparing it only saves, copies and reloads, so it can be abandoned. That happens when the operands that are already
 * in registers leave no room for the rest: then everything is saved, and the operands are packed, widest first. */
#include "regalloc/walk.h"

typedef struct Step {
    Walk *w;
    MInst *inst;
    MOperand *operands;
    const Clobbers *clobbers;
    UnitSet overwritten; /* before the uses are read, by moves to fixed uses and by early fixed definitions */
    UnitSet destroyed;   /* after that, by clobbers and fixed definitions */
    UnitSet pinned;      /* needed until the uses are read */
    UnitSet written;     /* closed to further definitions */
    MOperand *folded;    /* the use that stays in memory */
} Step;

static bool is_fixed(const MOperand *operand) { return operand->role & ROLE_FIXED; }
static bool is_use(const MOperand *operand) { return operand->reg && !mir_is_def(operand); }

static bool has_tie(const MInst *inst, const MOperand *operands) {
    return inst->count >= 2 && (operands->role & ROLE_TIED || inst->op == MOP_COPY) && !is_fixed(&operands[0]) &&
           !is_fixed(&operands[1]);
}

/* How well a use suits being overwritten by the result. */
static u32 tie_merit(const Walk *w, Value *source, const Value *result) {
    if (source->unit == NO_UNIT) return source->flags & VALUE_REPEATABLE ? 2 : 1;
    if (survives(w, source)) return 0;
    if (source->unit == planned_unit(w, result, def_position(w))) return 6;
    if (source->unit == wish_of(w, result)) return 5;
    return source->web ? 3 : 4;
}

static void commute(const Walk *w, MInst *inst, MOperand *operands) {
    if (is_fixed(&operands[2])) return;
    Value *first = &w->values[operands[1].reg], *second = &w->values[operands[2].reg];
    const Value *result = &w->values[operands[0].reg];
    if (tie_merit(w, second, result) <= tie_merit(w, first, result)) return;
    SWAP(operands[1].reg, operands[2].reg);
    inst->is_commuted = !inst->is_commuted;
}

static bool can_take_over(const Walk *w, Value *source, Reg result) {
    const Class *class = class_of(w->a, result);
    return source->unit != NO_UNIT && !survives(w, source) && units_has(&class->legal, source->unit) &&
           class->width == w->a->classes[source->class].width;
}

/* Most instructions have their uses in registers already, and at most one result, which may go anywhere. */
static bool allocate_plain(Walk *w, const MInst *inst, MOperand *operands, bool is_tied) {
    MOperand *result = NULL;
    for (MOperand *operand = operands; operand < operands + inst->count; operand++) {
        if (!operand->reg && !mir_is_def(operand)) continue;
        if (operand->role & (ROLE_EARLY | ROLE_FIXED | ROLE_LATE) || !operand->reg) return false;
        if (mir_is_def(operand)) {
            if (result) return false;
            result = operand;
        } else if ((operand->unit = w->values[operand->reg].unit) == NO_UNIT) {
            return false;
        }
    }
    if (is_tied && !can_take_over(w, &w->values[operands[1].reg], operands[0].reg)) return false;
    UnitSet read = w->held;
    release_dead_uses(w, inst);
    if (!result) return true;
    result->unit =
        is_tied ? operands[1].unit : acquire(w, &(Request){result->reg, def_position(w), &no_units, &no_units, &read});
    ENSURE(w->a->job->env, result->unit != NO_UNIT, "every register class has a register");
    define(w, result);
    return true;
}

static void note_fixed_operands(Step *step) {
    Walk *w = step->w;
    step->destroyed = step->clobbers->whole;
    mir_each_operand (operand, w->a->machine, step->inst) {
        if (!is_fixed(operand) || !operand->reg) continue;
        const Value *value = &w->values[operand->reg];
        const Class *class = &w->a->classes[value->class];
        if (mir_is_def(operand) || operand->role & ROLE_LATE) units_add(&step->written, class, operand->unit);
        if (mir_is_def(operand)) {
            units_add(&step->destroyed, class, operand->unit);
            if (!(operand->role & ROLE_EARLY) || operand->role & ROLE_TIED) continue;
        } else {
            add_move(w, operand->reg, in_unit(operand->unit), value->class);
            if (value->unit != NO_UNIT) units_add(&step->pinned, class, value->unit);
        }
        units_add(&step->pinned, class, operand->unit);
        if (value->unit != operand->unit) units_add(&step->overwritten, class, operand->unit);
    }
}

/* Where a value of the class would not last through the instruction. */
static UnitSet fatal_units(const Step *step, const Class *class) {
    UnitSet units = units_union(step->overwritten, &step->destroyed);
    return class->fills_unit ? units_union(units, &step->clobbers->upper) : units;
}

/* Calls `action` for each value that the instruction will put out of its register. */
static inline void each_victim(Step *step, void (*action)(Step *step, Reg reg)) {
    Walk *w = step->w;
    for (u32 word = 0; word < w->a->word_count; word++) {
        u64 whole = step->overwritten.words[word] | step->destroyed.words[word];
        for (u64 units = w->held.words[word] & (whole | step->clobbers->upper.words[word]); units;) {
            Reg reg = next_holder(w, word, &units);
            const Class *class = class_of(w->a, reg);
            if (class->fills_unit || whole & class_mask(class, w->values[reg].unit)) action(step, reg);
        }
    }
}

static void rescue(Step *step, Reg reg) {
    Walk *w = step->w;
    if (!survives(w, &w->values[reg])) return;
    UnitSet unsafe = units_union(fatal_units(step, class_of(w->a, reg)), &step->pinned);
    if (!relocate(w, reg, &unsafe, step->inst->flags & MI_CALL)) save(w, reg);
}

static void forget(Step *step, Reg reg) { release(step->w, reg); }

static void pin_use(Step *step, MOperand *operand, Unit unit) {
    const Class *class = class_of(step->w->a, operand->reg);
    operand->unit = unit;
    units_add(&step->pinned, class, unit);
    if (operand->role & ROLE_LATE) units_add(&step->written, class, unit);
}

static bool pin_use_in_place(Step *step, MOperand *operand) {
    Unit unit = step->w->values[operand->reg].unit;
    const Class *class = class_of(step->w->a, operand->reg);
    if (unit == NO_UNIT || units_meet(&step->overwritten, class, unit)) return false;
    if (operand->role & ROLE_LATE) {
        UnitSet fatal = fatal_units(step, class);
        if (units_meet(&fatal, class, unit)) return false;
    }
    pin_use(step, operand, unit);
    return true;
}

/* Takes a register that is written before the instruction, or before it has read its uses. */
static Unit acquire_early(Step *step, Reg reg, Position at, bool must_last) {
    UnitSet unsafe = units_union(units_union(step->pinned, &step->destroyed), &step->clobbers->upper);
    UnitSet avoid = must_last ? units_union(fatal_units(step, class_of(step->w->a, reg)), &step->pinned) : step->pinned;
    return acquire(step->w, &(Request){reg, at, &avoid, &no_units, &unsafe});
}

/* Reloading is better if the value is about to be wanted in a register anyway. */
static bool should_fold(const Step *step, const MOperand *operand) {
    Walk *w = step->w;
    Value *value = &w->values[operand->reg];
    if (!(operand->role & ROLE_OR_MEMORY) || step->folded || step->inst->anchor_kind != ANCHOR_NONE) return false;
    if (value->unit != NO_UNIT || value->flags & VALUE_REPEATABLE) return false;
    return w->is_desperate || !survives(w, value) || planned_unit(w, value, def_position(w)) == NO_UNIT;
}

static bool place_use(Step *step, MOperand *operand) {
    Walk *w = step->w;
    if (pin_use_in_place(step, operand)) return true;
    if (should_fold(step, operand)) {
        step->folded = operand;
        return true;
    }
    survives(w, &w->values[operand->reg]); /* brings its end up to date */
    Unit unit = acquire_early(step, operand->reg, 2 * w->index, operand->role & ROLE_LATE);
    if (unit == NO_UNIT) return false;
    bring(w, operand->reg, unit);
    pin_use(step, operand, unit);
    return true;
}

static void pin_def(Step *step, MOperand *operand, Unit unit) {
    const Class *class = class_of(step->w->a, operand->reg);
    operand->unit = unit;
    units_add(&step->pinned, class, unit);
    units_add(&step->written, class, unit);
}

static bool place_tie(Step *step) {
    Walk *w = step->w;
    MOperand *result = &step->operands[0], *use = &step->operands[1];
    Value *source = &w->values[use->reg];
    const Class *class = class_of(w->a, result->reg);
    Unit unit = source->unit, old = source->unit;
    bool takes_over = !w->is_desperate && can_take_over(w, source, result->reg) &&
                      !units_meet(&step->written, class, unit) && !units_meet(&step->overwritten, class, unit) &&
                      !(result->role & ROLE_EARLY && units_meet(&step->pinned, class, unit));
    if (!takes_over) {
        UnitSet avoid = units_union(step->pinned, &step->written);
        UnitSet unsafe = units_union(units_union(avoid, &step->destroyed), &step->clobbers->upper);
        unit = acquire(w, &(Request){result->reg, def_position(w), &avoid, &no_units, &unsafe});
        if (unit == NO_UNIT) return false;
        if (unit != old) fetch(w, use->reg, unit);
    }
    use->unit = unit;
    pin_def(step, result, unit);
    return true;
}

static bool place_early(Step *step, MOperand *operand) {
    Unit unit = acquire_early(step, operand->reg, def_position(step->w), true);
    if (unit != NO_UNIT) pin_def(step, operand, unit);
    return unit != NO_UNIT;
}

/* The operands that need a register of their own before the instruction; of one width, or of any if that is 0. */
static bool place_inputs(Step *step, bool is_tied, u32 width) {
    const Allocation *a = step->w->a;
    MOperand *first = step->operands + (is_tied ? 2 : 0), *end = step->operands + step->inst->count;
    for (MOperand *operand = first; operand < end; operand++)
        if (is_use(operand) && operand->unit == NO_UNIT && (!width || class_of(a, operand->reg)->width == width) &&
            !place_use(step, operand))
            return false;
    if (is_tied && (!width || class_of(a, step->operands->reg)->width == width) && !place_tie(step)) return false;
    for (MOperand *operand = first; operand < end; operand++)
        if (operand->role & ROLE_EARLY && !is_fixed(operand) && (!width || class_of(a, operand->reg)->width == width) &&
            !place_early(step, operand))
            return false;
    return true;
}

static bool place_result(Step *step, MOperand *result) {
    Walk *w = step->w;
    UnitSet vacated = units_union(step->overwritten, &step->destroyed);
    UnitSet unsafe = units_union(units_union(vacated, &step->pinned), &step->clobbers->upper);
    mir_each_operand (operand, w->a->machine, step->inst) {
        Value *value = &w->values[operand->reg];
        if (is_use(operand) && value->unit != NO_UNIT && !survives(w, value))
            units_add(&vacated, &w->a->classes[value->class], value->unit);
    }
    Unit unit = acquire(w, &(Request){result->reg, def_position(w), &step->written, &vacated, &unsafe});
    if (unit != NO_UNIT) pin_def(step, result, unit);
    return unit != NO_UNIT;
}

static bool prepare(Step *step, bool is_tied) {
    Walk *w = step->w;
    u32 widest = 0;
    note_fixed_operands(step);
    each_victim(step, rescue);
    mir_each_operand (operand, w->a->machine, step->inst) {
        if (is_fixed(operand)) continue;
        operand->unit = NO_UNIT;
        if (is_use(operand) && !(is_tied && operand == step->operands + 1)) pin_use_in_place(step, operand);
        if (w->is_desperate && operand->reg) widest = MAX(widest, class_of(w->a, operand->reg)->width);
    }
    do {
        if (!place_inputs(step, is_tied, widest)) return false;
    } while (widest-- > 1);
    mir_each_operand (operand, w->a->machine, step->inst)
        if (mir_is_def(operand) && operand->reg && operand->unit == NO_UNIT && !place_result(step, operand))
            return false;
    return true;
}

static void save_everything(Walk *w) {
    for (u32 word = 0; word < w->a->word_count; word++)
        for (u64 units = w->held.words[word]; units;) {
            Reg reg = next_holder(w, word, &units);
            save(w, reg);
            release(w, reg);
        }
}

/* A fixed definition may be in a register that its class cannot keep. */
static void move_illegal_results(Walk *w, const MInst *inst) {
    w->index++;
    mir_each_operand (operand, w->a->machine, inst) {
        if (!mir_is_def(operand) || w->values[operand->reg].unit == NO_UNIT) continue;
        if (units_has(&class_of(w->a, operand->reg)->legal, operand->unit)) continue;
        ENSURE(w->a->job->env, 2 * w->index < w->node->to, "a terminator defines registers that their classes allow");
        if (relocate(w, operand->reg, &no_units, false)) continue;
        save(w, operand->reg);
        release(w, operand->reg);
    }
    w->index--;
}

static void commit(Step *step) {
    Walk *w = step->w;
    if (w->moves.count) {
        UnitSet kept = units_union(w->held, &step->pinned);
        resolve_moves(w, &kept);
    }
    if (step->folded) add_edit(w, (Edit){.kind = EDIT_FOLD, .spill = spill_of(w->a, step->folded->reg)});
    release_dead_uses(w, step->inst);
    each_victim(step, forget);
    bool has_illegal_result = false;
    mir_each_operand (operand, w->a->machine, step->inst) {
        if (!mir_is_def(operand) || !operand->reg) continue;
        define(w, operand);
        has_illegal_result |= !units_has(&class_of(w->a, operand->reg)->legal, operand->unit);
    }
    if (has_illegal_result) move_illegal_results(w, step->inst);
}

static void allocate_constrained(Walk *w, MInst *inst, MOperand *operands, bool is_tied) {
    const Clobbers *clobbers = &w->a->machine->registers->clobbers[inst->clobbers];
    Step step = {.w = w, .inst = inst, .operands = operands, .clobbers = clobbers};
    if (UNLIKELY(!prepare(&step, is_tied))) {
        w->moves.count = 0;
        save_everything(w);
        step = (Step){.w = w, .inst = inst, .operands = operands, .clobbers = clobbers};
        w->is_desperate = true;
        ENSURE(w->a->job->env, prepare(&step, is_tied), "the operands of an instruction fit in the registers");
        w->is_desperate = false;
    }
    commit(&step);
}

void allocate_instruction(Walk *w) {
    MInst *inst = inst_at(w->a, w->index);
    MOperand *operands = mir_operands(w->a->machine, inst);
    if (inst->count == 1 && mir_is_def(operands) && w->values[operands->reg].flags & VALUE_REPEATABLE) {
        add_edit(w, (Edit){.kind = EDIT_DROP});
        return;
    }
    if (UNLIKELY(inst->op == MOP_SPLIT || inst->op == MOP_COLLECT)) {
        (inst->op == MOP_SPLIT ? allocate_split : allocate_collect)(w, inst);
        add_edit(w, (Edit){.kind = EDIT_DROP});
        return;
    }
    bool is_tied = has_tie(inst, operands);
    if (is_tied && inst->flags & MI_COMMUTES) commute(w, inst, operands);
    if (inst->clobbers || !allocate_plain(w, inst, operands, is_tied)) allocate_constrained(w, inst, operands, is_tied);
    if (inst->op != MOP_COPY) return;
    inst->variant = w->values[operands[0].reg].class;
    if (operands[0].unit == operands[1].unit) add_edit(w, (Edit){.kind = EDIT_DROP});
}
