/* Decides where each value is stored, gives spills their slots, and merges the edits into the instructions. */
#include "base/sort.h"
#include "regalloc/allocation.h"

typedef enum Tally { TALLY_SPILLS, TALLY_RELOADS, TALLY_COPIES, TALLY_REPEATS, TALLY_COUNT } Tally;

typedef struct Rewriter {
    Allocation *a;
    const Node *node;
    MInst *out;
    u32 counts[TALLY_COUNT];
    double weights[TALLY_COUNT]; /* the same, by how often they run */
} Rewriter;

typedef Vec(SortItem) SortItems;

/* One store after the definition replaces those where the value loses its register, unless it would run more often.
 * Returns such values by the instruction that their store goes before, and clears their `store_cost`. */
static SortItems choose_early_stores(Allocation *a) {
    SortItems stores = {0};
    vec_each (reg, &a->saved) {
        Value *value = &a->values[*reg];
        bool is_by_terminator = value->start % 2;
        if (is_by_terminator || value->first_unit == NO_UNIT) continue;
        if (node_at(a, value->start)->frequency > value->store_cost * 1.01F) continue;
        value->store_cost = 0;
        vec_push(a->arena, &stores, (SortItem){value->start / 2, *reg});
    }
    sort_items(a->arena, stores.items, stores.count);
    vec_push(a->arena, &stores, (SortItem){NEVER, 0});
    return stores;
}

/* A linear scan, in which a spill lives from its first position to its last. */
static void assign_slots(Allocation *a) {
    MFunction *machine = a->machine;
    u32 count = 2 * (a->spills.count - 1);
    SortItem *events = arena_array(a->arena, SortItem, count);
    for (SpillId id = 1; id < a->spills.count; id++) {
        events[2 * id - 2] = (SortItem){2 * (u64)a->spills.items[id].from + 1, id};
        events[2 * id - 1] = (SortItem){2 * (u64)a->spills.items[id].to, id};
    }
    sort_items(a->arena, events, count);
    U32Vec *unused = arena_zeroed(a->arena, U32Vec, machine->registers->class_count);
    for (const SortItem *event = events; event < events + count; event++) {
        Spill *spill = &a->spills.items[event->value];
        const RegClass *class = &machine->registers->classes[spill->class];
        U32Vec *slots = &unused[spill->class];
        if (event->key % 2)
            spill->slot =
                slots->count ? vec_pop(slots) : mir_new_slot(machine, class->spill_size, class->spill_align_log2);
        else if (!machine->returns_twice)
            vec_push(a->arena, slots, spill->slot);
    }
}

static void tally(Rewriter *r, Tally kind) {
    r->counts[kind]++;
    r->weights[kind] += r->node->frequency;
}

static void add_operand(const Rewriter *r, MInst *inst, const Edit *edit, u32 role) {
    MFunction *machine = r->a->machine;
    Unit unit = role == ROLE_DEF ? edit->to : edit->from;
    if (role == ROLE_DEF) units_add(&machine->written, &r->a->classes[edit->class], unit);
    if (!inst->count++) inst->first = machine->operands.count;
    vec_push(&machine->arena, &machine->operands, (MOperand){.reg = edit->reg, .unit = unit, .role = (u8)role});
}

static void anchor_at_spill(const Rewriter *r, MInst *inst, SpillId spill) {
    inst->anchor_kind = ANCHOR_SLOT;
    inst->anchor = r->a->spills.items[spill].slot;
}

static void emit_edit(Rewriter *r, const Edit *edit, Loc loc) {
    MInst *inst = r->out++;
    *inst = (MInst){.variant = edit->class, .loc = loc};
    if (edit->kind == EDIT_REPEAT) {
        *inst = *inst_at(r->a, r->a->values[edit->reg].inst);
        inst->count = 0;
        inst->loc = loc;
        add_operand(r, inst, edit, ROLE_DEF);
        tally(r, TALLY_REPEATS);
    } else if (edit->kind == EDIT_COPY) {
        inst->op = MOP_COPY;
        add_operand(r, inst, edit, ROLE_DEF);
        add_operand(r, inst, edit, ROLE_USE);
        tally(r, TALLY_COPIES);
    } else {
        bool is_reload = edit->kind == EDIT_RELOAD;
        inst->op = is_reload ? MOP_RELOAD : MOP_SPILL;
        anchor_at_spill(r, inst, edit->spill);
        add_operand(r, inst, edit, is_reload ? ROLE_DEF : ROLE_USE);
        tally(r, is_reload ? TALLY_RELOADS : TALLY_SPILLS);
    }
}

static void emit_early_store(Rewriter *r, Reg reg) {
    const Value *value = &r->a->values[reg];
    Edit edit = {.kind = EDIT_STORE, .reg = reg, .from = value->first_unit, .class = value->class};
    edit.spill = value->web ? web_of(r->a, reg)->spill : value->spill;
    emit_edit(r, &edit, inst_at(r->a, value->inst)->loc);
}

/* Returns the first edit that is for a later instruction. */
static const Edit *emit_edited(Rewriter *r, u32 index, const Edit *edit) {
    MInst inst = *inst_at(r->a, index);
    bool is_dropped = false;
    for (; edit->before == index; edit++) {
        if (edit->kind == EDIT_DROP) {
            is_dropped = true;
        } else if (edit->kind == EDIT_FOLD) {
            anchor_at_spill(r, &inst, edit->spill);
            tally(r, TALLY_RELOADS);
        } else if (edit->kind != EDIT_SAVE || r->a->values[edit->reg].store_cost != 0) {
            emit_edit(r, edit, inst.loc);
        }
    }
    if (!is_dropped) *r->out++ = inst;
    return edit;
}

static void report(const Rewriter *r) {
    static const char names[TALLY_COUNT][2][32] = {
        [TALLY_SPILLS] = {"regalloc.spills", "regalloc.weighted-spills"},
        [TALLY_RELOADS] = {"regalloc.reloads", "regalloc.weighted-reloads"},
        [TALLY_COPIES] = {"regalloc.copies", "regalloc.weighted-copies"},
        [TALLY_REPEATS] = {"regalloc.repeats", "regalloc.weighted-repeats"},
    };
    for (u32 kind = 0; kind < TALLY_COUNT; kind++) {
        job_count(r->a->job, names[kind][0], r->counts[kind]);
        job_count(r->a->job, names[kind][1], (u64)MIN(r->weights[kind] + 0.5, 1e15));
    }
}

void rewrite_code(Allocation *a) {
    MFunction *machine = a->machine;
    SortItems stores = choose_early_stores(a);
    assign_slots(a);
    u32 capacity = machine->insts.count + a->edits.count + stores.count;
    MInst *insts = arena_array(&machine->arena, MInst, capacity);
    vec_push(a->arena, &a->edits, (Edit){.before = NEVER});
    Rewriter r = {.a = a, .out = insts};
    const Edit *edit = a->edits.items;
    const SortItem *store = stores.items;
    for (r.node = a->nodes; r.node < a->nodes + a->node_count; r.node++) {
        const MInst *first = r.out;
        for (u32 index = r.node->from / 2; index < r.node->to / 2; index++) {
            for (; store->key == index; store++) emit_early_store(&r, (Reg)store->value);
            if (edit->before == index)
                edit = emit_edited(&r, index, edit);
            else
                *r.out++ = *inst_at(a, index);
        }
        machine->blocks[r.node->block] = (MBlock){(u32)(first - insts), (u32)(r.out - first)};
    }
    machine->insts.items = insts;
    machine->insts.count = (u32)(r.out - insts);
    machine->insts.capacity = capacity;
    report(&r);
}
