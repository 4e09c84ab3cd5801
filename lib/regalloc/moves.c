/* Orders a parallel move between registers and slots, using only copies, stores, reloads and repeats.
 *
 * A move is made once nothing still reads its destination. A cycle is broken by diverting one source to a free register
 * or to a temporary slot. A move from memory to memory borrows a register, and empties one if it has to. */
#include "regalloc/walk.h"

enum { SPARE_ROUNDS = 16 }; /* after these, chains through memory are cut, so that long ones take linear time */

typedef struct Shuffle {
    Walk *w;
    Allocation *a;
    UnitSet kept;
    UnitSet filled; /* destinations that have their values */
} Shuffle;

void add_move(Walk *w, Reg reg, Location to, u32 to_class) {
    const Value *value = &w->values[reg];
    Location from = in_unit(value->unit);
    if (value->flags & VALUE_UNDEFINED) return;
    if (value->unit == NO_UNIT && !(value->flags & VALUE_REPEATABLE)) from.spill = spill_of(w->a, reg);
    vec_push(w->a->arena, &w->moves, (Move){to, from, reg, (u8)to_class, value->class, false});
}

static bool is_register(Location location) { return location.unit != NO_UNIT; }

static void count_reader(const Shuffle *s, const Move *move, i32 change) {
    if (!is_register(move->from)) {
        s->a->spills.items[move->from.spill].readers += (u32)change;
        return;
    }
    for (u32 part = 0; part < s->a->classes[move->from_class].width; part++)
        s->w->readers[move->from.unit + part] += (u32)change;
}

static bool is_read(const Shuffle *s, Location location, u32 class) {
    if (!is_register(location)) return s->a->spills.items[location.spill].readers;
    for (u32 part = 0; part < s->a->classes[class].width; part++)
        if (s->w->readers[location.unit + part]) return true;
    return false;
}

/* One end is a register. */
static void emit(const Shuffle *s, Reg reg, Location to, Location from, u32 class) {
    Edit edit = {.reg = reg, .to = to.unit, .from = from.unit, .spill = to.spill | from.spill, .class = (u8)class};
    if (is_register(from))
        edit.kind = is_register(to) ? EDIT_COPY : EDIT_STORE;
    else
        edit.kind = from.spill ? EDIT_RELOAD : EDIT_REPEAT;
    add_edit(s->w, edit);
}

static Location new_temporary(const Shuffle *s, u32 class) {
    Position at = 2 * s->w->index;
    vec_push(s->a->arena, &s->a->spills, (Spill){.from = at, .to = at + 1, .class = (u8)class});
    return in_spill(s->a->spills.count - 1);
}

/* A register that is outside `avoid`, and that no move reads or has filled. */
static Unit find_spare(const Shuffle *s, u32 class_id, const UnitSet *avoid) {
    const Class *class = &s->a->classes[class_id];
    for (u32 word = class->first_word; word < class->end_word; word++) {
        u64 closed = avoid->words[word] | s->filled.words[word] | s->a->unsaved.words[word];
        for (u64 starts = class->starts.words[word] & ~starts_meeting(class, closed); starts; starts &= starts - 1)
            if (!is_read(s, in_unit(lowest_unit(word, starts)), class_id)) return lowest_unit(word, starts);
    }
    return NO_UNIT;
}

static void change_source(const Shuffle *s, Move *move, Location from) {
    count_reader(s, move, -1);
    move->from = from;
    count_reader(s, move, 1);
}

static bool overlaps(const Shuffle *s, Location location, u32 class, Unit unit, u32 width) {
    return is_register(location) && location.unit < unit + width && unit < location.unit + s->a->classes[class].width;
}

/* Sends what is in a register by way of temporary slots. */
static void park_register(Shuffle *s, Unit unit, u32 width) {
    vec_each (move, &s->w->moves) {
        if (move->is_done ? !overlaps(s, move->to, move->to_class, unit, width)
                          : !overlaps(s, move->from, move->from_class, unit, width))
            continue;
        if (move->is_done) {
            *move = (Move){move->to, move->to, move->reg, move->to_class, move->to_class, false};
            units_remove(&s->filled, &s->a->classes[move->to_class], move->to.unit);
            count_reader(s, move, 1);
        }
        Location temporary = new_temporary(s, move->from_class);
        emit(s, move->reg, temporary, move->from, move->from_class);
        change_source(s, move, temporary);
    }
}

static Unit borrow_register(Shuffle *s, u32 class_id) {
    Unit unit = find_spare(s, class_id, &s->kept);
    const Class *class = &s->a->classes[class_id];
    for (u32 word = class->first_word; word < class->end_word && unit == NO_UNIT; word++) {
        u64 starts = class->legal.words[word] & ~starts_meeting(class, s->kept.words[word]);
        if (!starts) continue;
        unit = lowest_unit(word, starts);
        park_register(s, unit, class->width);
    }
    ENSURE(s->a->job->env, unit != NO_UNIT, "a move between slots finds a register");
    return unit;
}

static void transfer(Shuffle *s, const Move *move, Location to, u32 to_class) {
    if (is_register(move->from) || is_register(to)) {
        emit(s, move->reg, to, move->from, is_register(to) ? move->from_class : to_class);
        return;
    }
    Location via = in_unit(borrow_register(s, move->from_class));
    emit(s, move->reg, via, move->from, move->from_class);
    emit(s, move->reg, to, via, to_class);
}

static void finish(Shuffle *s, Move *move) {
    move->is_done = true;
    if (is_register(move->to)) units_add(&s->filled, &s->a->classes[move->to_class], move->to.unit);
}

/* Makes the moves to registers, or those to memory, that are ready. Returns how many are not. */
static u32 make_ready_moves(Shuffle *s, bool to_registers, bool *made_any) {
    u32 waiting = 0;
    vec_each (move, &s->w->moves) {
        if (move->is_done || is_register(move->to) != to_registers) continue;
        if (is_read(s, move->to, move->to_class)) {
            waiting++;
            continue;
        }
        transfer(s, move, move->to, move->to_class);
        count_reader(s, move, -1);
        finish(s, move);
        *made_any = true;
    }
    return waiting;
}

static void divert(Shuffle *s, Move *move, const UnitSet *avoid) {
    Unit spare = avoid ? find_spare(s, move->from_class, avoid) : NO_UNIT;
    Location to = spare != NO_UNIT ? in_unit(spare) : new_temporary(s, move->from_class);
    transfer(s, move, to, move->from_class);
    change_source(s, move, to);
}

/* Diverts a source that is in the way of some move. */
static void break_cycle(Shuffle *s) {
    UnitSet wanted = {0};
    SpillId wanted_spill = 0;
    vec_each (move, &s->w->moves) {
        if (move->is_done) continue;
        if (is_register(move->to))
            units_add(&wanted, &s->a->classes[move->to_class], move->to.unit);
        else
            wanted_spill = move->to.spill;
    }
    UnitSet avoid = units_union(wanted, &s->kept);
    vec_each (move, &s->w->moves) {
        bool is_in_the_way = is_register(move->from)
                                 ? units_meet(&wanted, &s->a->classes[move->from_class], move->from.unit)
                                 : wanted_spill && move->from.spill == wanted_spill;
        if (move->is_done || !is_in_the_way) continue;
        divert(s, move, &avoid);
        return;
    }
}

void resolve_moves(Walk *w, const UnitSet *kept) {
    Shuffle s = {.w = w, .a = w->a, .kept = *kept};
    u32 waiting = 0;
    vec_each (move, &w->moves) {
        if (move->to.unit == move->from.unit && move->to.spill == move->from.spill) {
            finish(&s, move);
        } else {
            count_reader(&s, move, 1);
            waiting++;
        }
    }
    for (u32 round = 0; waiting; round++) {
        bool made_any = false;
        waiting = make_ready_moves(&s, false, &made_any);
        if (waiting && round == SPARE_ROUNDS)
            vec_each (move, &w->moves)
                if (!move->is_done && move->from.spill) divert(&s, move, NULL), made_any = true;
        waiting += make_ready_moves(&s, true, &made_any);
        if (waiting && !made_any) break_cycle(&s);
    }
    w->moves.count = 0;
}
