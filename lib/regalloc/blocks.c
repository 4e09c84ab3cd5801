/* Walks the blocks in order. A block with one predecessor goes on from where that left off, so values are reloaded as
 * late as can be. A join starts with what the plan has in registers there, and its predecessors move to suit it. */
#include "regalloc/walk.h"

/* Whether the value lives at the start of a block, other than as one of its phis. */
static bool lives_into(const Allocation *a, const Value *value, const Node *node) {
    if (!value->segment_count || value->start >= node->from) return false;
    const Segment *segments = a->segments.items + value->segments;
    u32 found = first_segment_after(segments, value->segment_count, node->from);
    return found < value->segment_count && segments[found].from <= node->from;
}

static void release_all(Walk *w) {
    for (u32 word = 0; word < w->a->word_count; word++)
        for (u64 units = w->held.words[word]; units;) w->values[next_holder(w, word, &units)].unit = NO_UNIT;
    w->held = no_units;
}

static void admit(Walk *w, const Resident *resident) {
    Value *value = &w->values[resident->reg];
    value->flags = (u8)((value->flags & ~VALUE_STORED) | (resident->is_stored ? VALUE_STORED : 0));
    hold(w, resident->reg, resident->unit);
    survives(w, value); /* brings its end up to date */
}

static void release_dead(Walk *w) {
    for (u32 word = 0; word < w->a->word_count; word++)
        for (u64 units = w->held.words[word]; units;) {
            Reg reg = next_holder(w, word, &units);
            const Value *value = &w->values[reg];
            if (!value->segment_count || value->end <= w->node->from) release(w, reg);
        }
}

static void check_unwind_edge(const Allocation *a, const Node *from, const Node *pad) {
    for (const MInst *inst = mir_invoked_call(a->machine, from->block); inst->op != MOP_INVOKE; inst++)
        mir_each_operand (operand, a->machine, inst) {
            const Value *value = &a->values[operand->reg];
            bool is_traced = (value->flags & (VALUE_PLANNED | VALUE_REPEATABLE)) == VALUE_PLANNED;
            ENSURE(a->job->env, !mir_is_def(operand) || !is_traced || !lives_into(a, value, pad),
                   "a landing pad uses only what was made before the call");
        }
}

static void enter_block(Walk *w) {
    const Allocation *a = w->a;
    const Node *node = w->node;
    if (!node->pred_count) return;
    const Node *pred = &a->nodes[node->preds[0]];
    bool is_pad = inst_at(a, pred->to / 2 - 1)->op == MOP_INVOKE && ir_succ(a->job->fn, pred->block, 1) == node->block;
    if (!node->is_join && pred + 1 == node && !is_pad) {
        release_dead(w);
        return;
    }
    if (is_pad) check_unwind_edge(a, pred, node);
    release_all(w);
    const Resident *residents = a->residents.items;
    u32 leaving = is_pad ? pred->unwinding : pred->leaving;
    for (u32 i = node->is_join ? node->arriving : leaving; i; i = residents[i].next)
        if (node->is_join || lives_into(a, &w->values[residents[i].reg], node)) admit(w, &residents[i]);
}

static void remember_residents(Walk *w, u32 *list) {
    for (u32 word = 0; word < w->a->word_count; word++)
        for (u64 units = w->held.words[word]; units;) {
            Reg reg = next_holder(w, word, &units);
            const Value *value = &w->values[reg];
            *list = add_resident(w->a, *list, reg, value->unit, value->flags & VALUE_STORED);
        }
}

static bool is_in_memory(const Value *value) { return value->unit == NO_UNIT || value->flags & VALUE_STORED; }

static void store_phi_input(Walk *w, Reg phi, Reg input) {
    const Value *value = &w->values[phi];
    if (value->web && value->web == w->values[input].web) {
        save(w, input);
        return;
    }
    SpillId id = spill_of(w->a, phi);
    Spill *spill = &w->a->spills.items[id];
    spill->from = MIN(spill->from, 2 * w->index);
    spill->to = MAX(spill->to, w->node->to);
    add_move(w, input, in_spill(id), value->class);
}

/* The input on this edge, or 0 if any value will do. */
static Reg phi_input(const Walk *w, const MInst *phi, u32 edge) {
    Reg input = mir_operands(w->a->machine, phi)[1 + edge].reg;
    return w->values[input].flags & VALUE_UNDEFINED ? 0 : input;
}

/* A join counts on a value being stored if it is on every edge. Once the join has been walked that is settled, and
 * later edges must make it so. */
static void pass_resident(Walk *w, const Node *join, Resident *resident, u32 edge) {
    Value *value = &w->values[resident->reg];
    bool is_phi = value->start == join->from, is_settled = join <= w->node;
    Reg source = is_phi ? phi_input(w, inst_at(w->a, value->inst), edge) : resident->reg;
    if (!is_phi) value->flags |= VALUE_EXPECTED;
    if (!source) return;
    if (w->values[source].unit == resident->unit)
        units_add(&w->settled, class_of(w->a, source), resident->unit);
    else
        add_move(w, source, in_unit(resident->unit), value->class);
    if (!resident->is_stored) return;
    if (is_settled || web_of(w->a, resident->reg)->stays_stored) {
        if (is_phi)
            store_phi_input(w, resident->reg, source);
        else
            save(w, source);
    } else {
        resident->is_stored = w->values[source].web == value->web && is_in_memory(&w->values[source]);
    }
}

/* A phi of a loop is not worth storing on every trip just because its first value happens to be stored. */
static void settle_phis(const Walk *w) {
    const Allocation *a = w->a;
    for (u32 i = w->node->arriving; i; i = a->residents.items[i].next) {
        Resident *resident = &a->residents.items[i];
        if (w->values[resident->reg].start == w->node->from && !web_of(a, resident->reg)->stays_stored)
            resident->is_stored = false;
    }
}

static void move_to_join(Walk *w, const Node *join, u32 edge, const UnitSet *kept) {
    Allocation *a = w->a;
    for (u32 i = join->arriving; i; i = a->residents.items[i].next)
        pass_resident(w, join, &a->residents.items[i], edge);
    for (u32 word = 0; word < a->word_count; word++)
        for (u64 units = w->held.words[word]; units;) {
            Reg reg = next_holder(w, word, &units);
            if (!(w->values[reg].flags & (VALUE_EXPECTED | VALUE_STORED)) && lives_into(a, &w->values[reg], join))
                save(w, reg);
        }
    for (u32 i = join->arriving; i; i = a->residents.items[i].next)
        w->values[a->residents.items[i].reg].flags &= (u8)~VALUE_EXPECTED;
    for (const MInst *phi = inst_at(a, join->from / 2); phi->op == MOP_PHI; phi++) {
        Reg reg = mir_operands(a->machine, phi)->reg, input = phi_input(w, phi, edge);
        if (input && w->values[reg].end && w->values[reg].first_unit == NO_UNIT) store_phi_input(w, reg, input);
    }
    if (w->moves.count) {
        for (u32 i = join->arriving; i; i = a->residents.items[i].next) {
            Resident resident = a->residents.items[i];
            Location place = in_unit(resident.unit);
            u8 class = w->values[resident.reg].class;
            if (units_has(&w->settled, resident.unit))
                vec_push(a->arena, &w->moves, (Move){place, place, resident.reg, class, class, false});
        }
        resolve_moves(w, kept);
    }
    w->settled = no_units;
}

/* The join takes nothing in registers if the terminator has operands, so its moves are all stores. They are made once
 * the operands are in place, and from memory, since the terminator may overwrite what it does not use. */
static void leave_by_awkward_jump(Walk *w, const Node *join, u32 edge) {
    const MInst *terminator = inst_at(w->a, w->index);
    for (u32 word = 0; word < w->a->word_count; word++)
        for (u64 units = w->held.words[word]; units;) save(w, next_holder(w, word, &units));
    mir_each_operand (operand, w->a->machine, terminator) {
        operand->role &= (u8)~ROLE_OR_MEMORY;
        ENSURE(w->a->job->env, !mir_is_def(operand) || !w->values[operand->reg].end,
               "no result comes of a jump to a join");
    }
    allocate_instruction(w);
    UnitSet kept = {0};
    mir_each_operand (operand, w->a->machine, terminator)
        if (operand->reg) units_add(&kept, class_of(w->a, operand->reg), operand->unit);
    release_all(w);
    move_to_join(w, join, edge, &kept);
}

/* Done before a fork, this saves doing it on each way out. It does not come between a compare and its branch. */
static void move_strays_home(Walk *w) {
    for (u32 word = 0; word < w->a->word_count; word++)
        for (u64 units = w->held.words[word]; units;) {
            Reg reg = next_holder(w, word, &units);
            Value *value = &w->values[reg];
            Unit home = planned_unit(w, value, 2 * w->index + 1);
            if (home != NO_UNIT && !units_meet(&w->held, class_of(w->a, reg), home) && survives(w, value))
                bring(w, reg, home);
        }
}

static void leave_block(Walk *w, Node *node) {
    if (node->join) {
        const Node *join = &w->a->nodes[node->join];
        if (inst_at(w->a, w->index)->count)
            leave_by_awkward_jump(w, join, node->edge);
        else
            move_to_join(w, join, node->edge, &no_units);
        return;
    }
    allocate_instruction(w);
    bool runs_on = node->succ_count == 1 && node[1].preds[0] == node - w->a->nodes;
    if (node->succ_count && !runs_on) remember_residents(w, &node->leaving);
}

void walk_blocks(Allocation *a) {
    Walk *w = arena_new(a->arena, Walk);
    w->a = a;
    w->values = a->values;
    vec_push(a->arena, &a->spills, (Spill){0});
    vec_reserve(a->arena, &a->edits, a->machine->insts.count);
    for (Node *node = a->nodes; node < a->nodes + a->node_count; node++) {
        w->node = node;
        w->index = node->from / 2;
        if (node->is_reentered) settle_phis(w);
        enter_block(w);
        for (; inst_at(a, w->index)->op == MOP_PHI; w->index++) add_edit(w, (Edit){.kind = EDIT_DROP});
        const MInst *invoked = mir_invoked_call(a->machine, node->block);
        for (u32 last = node->to / 2 - 1; w->index < last; w->index++) {
            if (w->index + 1 == last && node->succ_count > 1) move_strays_home(w);
            allocate_instruction(w);
            if (inst_at(a, w->index) == invoked) remember_residents(w, &node->unwinding);
        }
        leave_block(w, node);
    }
}
