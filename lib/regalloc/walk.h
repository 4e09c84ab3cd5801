/* The forward walk that gives operands their units. holding.c knows what is in which register, instruction.c meets the
 * constraints of one instruction, tuples.c those of fields, blocks.c carries the state along edges, and moves.c orders
 * parallel moves. */
#pragma once

#include "regalloc/allocation.h"

/* A register, or else a spill, or else, as a source, the repeatable definition of the move's value. */
typedef struct Location {
    Unit unit;
    SpillId spill;
} Location;

typedef struct Move {
    Location to, from;
    Reg reg;
    u8 to_class, from_class;
    bool is_done;
} Move;

typedef struct Walk {
    Allocation *a;
    Value *values;
    const Node *node;
    u32 index; /* the instruction that edits go before */
    UnitSet held;
    Reg holders[MAX_UNITS]; /* good for the units that are held */
    bool is_desperate;      /* an instruction did not fit: ignore preferences, and pack from the lowest unit */
    UnitSet settled;        /* on an edge: units that already hold what the join wants */
    Vec(Move) moves;
    u32 readers[MAX_UNITS]; /* within a parallel move */
} Walk;

/* A search for a register. */
typedef struct Request {
    Reg reg;
    Position at;            /* where the value enters it */
    const UnitSet *avoid;   /* out of the question */
    const UnitSet *vacated; /* held, but free by then */
    const UnitSet *unsafe;  /* no place to move another value to */
} Request;

extern const UnitSet no_units;

void allocate_instruction(Walk *w);
void allocate_split(Walk *w, const MInst *inst);
void allocate_collect(Walk *w, const MInst *inst);
/* Chooses a place for the tuple that leads this value, unless that has been done. */
void place_future_tuple(Walk *w, const Value *asking);

/* Finds a register and empties it. NO_UNIT if there is none outside `avoid`. */
Unit acquire(Walk *w, const Request *request);
/* Moves what is in a register to free ones, where that pays, and says whether it is now empty. */
bool make_way(Walk *w, const Request *request, Unit unit);
void empty_register(Walk *w, const Request *request, Unit unit);
/* Moves a value that must leave its register to a free one outside `unsafe`, if that pays. */
bool relocate(Walk *w, Reg reg, const UnitSet *unsafe, bool is_for_call);
/* Makes sure that the value can be had without its register. */
void save(Walk *w, Reg reg);
/* Puts a copy of the value in a register. */
void fetch(Walk *w, Reg reg, Unit unit);
/* The same, and that becomes its register. */
void bring(Walk *w, Reg reg, Unit unit);
SpillId spill_of(Allocation *a, Reg reg);

/* From wherever the value is now. */
void add_move(Walk *w, Reg reg, Location to, u32 to_class);
/* Makes the moves as if at once, and forgets them. Besides their destinations, it changes no unit of `kept`. */
void resolve_moves(Walk *w, const UnitSet *kept);

static inline Location in_unit(Unit unit) { return (Location){unit, 0}; }
static inline Location in_spill(SpillId spill) { return (Location){NO_UNIT, spill}; }

static inline void add_edit(Walk *w, Edit edit) {
    edit.before = w->index;
    vec_push(w->a->arena, &w->a->edits, edit);
}

static inline void hold(Walk *w, Reg reg, Unit unit) {
    const Class *class = class_of(w->a, reg);
    w->values[reg].unit = unit;
    w->held.words[unit / 64] |= w->values[reg].mask = class_mask(class, unit);
    w->holders[unit] = reg;
    for (u32 part = 1; part < class->width; part++) w->holders[unit + part] = reg;
}

static inline void release(Walk *w, Reg reg) {
    Value *value = &w->values[reg];
    if (value->unit == NO_UNIT) return;
    w->held.words[value->unit / 64] &= ~value->mask;
    value->unit = NO_UNIT;
}

/* Takes the lowest holder out of a mask of held units. */
static inline Reg next_holder(const Walk *w, u32 word, u64 *units) {
    Reg reg = w->holders[lowest_unit(word, *units)];
    *units &= ~w->values[reg].mask;
    return reg;
}

/* These three move cursors, so the position must not be beyond the instruction in hand. */
static inline Position next_use(const Walk *w, Value *value, Position at) {
    const Use *uses = w->a->uses;
    while (uses[value->use].at < at) value->use = uses[value->use].next;
    return uses[value->use].at;
}

static inline Unit planned_unit(const Walk *w, const Value *value, Position at) {
    if (!value->web) return NO_UNIT;
    Web *web = &w->a->webs.items[value->web];
    while (web->piece->to <= 2 * w->index) web->piece++;
    const Piece *piece = web->piece;
    while (piece->to <= at) piece++;
    return piece->from <= at ? piece->unit : NO_UNIT;
}

/* Whether a value that lives before the instruction in hand is needed after it. */
static inline bool survives(const Walk *w, Value *value) {
    Position at = 2 * w->index;
    if (UNLIKELY(value->flags & VALUE_FLEETING)) {
        u32 use = value->use;
        while (w->a->uses[use].at < at) use = value->use = w->a->uses[use].next;
        while (w->a->uses[use].at == at) use = w->a->uses[use].next;
        return w->a->uses[use].at < w->node->to;
    }
    if (UNLIKELY(value->end <= at)) {
        const Segment *segments = w->a->segments.items + value->segments;
        value->end = segments[first_segment_after(segments, value->segment_count, at)].to;
    }
    return value->end > at + 1;
}

static inline void define(Walk *w, const MOperand *operand) {
    Value *value = &w->values[operand->reg];
    units_add(&w->a->machine->written, &w->a->classes[value->class], operand->unit);
    value->first_unit = operand->unit;
    if (value->end) hold(w, operand->reg, operand->unit);
}

static inline void release_dead_uses(Walk *w, const MInst *inst) {
    mir_each_operand (operand, w->a->machine, inst)
        if (operand->reg && !mir_is_def(operand) && !survives(w, &w->values[operand->reg])) release(w, operand->reg);
}

static inline Position def_position(const Walk *w) { return MIN(2 * w->index + 2, w->node->to - 1); }

static inline Unit wish_of(const Walk *w, const Value *value) {
    return value->hint != NO_UNIT || !value->leader ? value->hint : unit_for_leader(w->a, value);
}
