/* The checker works backwards. Each use demands that its units hold its value; a copy, a store or a reload passes the
 * demand on to its source, a phi to its input, and a definition must meet it. A demand that reaches a clobber, another
 * value's definition or the function's entry is a fault. A block is walked again only for demands that are new to it.
 */
#include "regalloc/check.h"

#include "base/hash.h"
#include "regalloc/units.h"

/* One unit's worth of a value, which is never a copy of another. Register 0 means that anything will do. */
typedef struct Content {
    Reg reg;
    u8 part;
    bool is_full; /* more than survives a partial clobber */
} Content;

/* Units are cells, and so is each unit's worth of each slot. */
typedef struct Demand {
    u32 cell;
    Content content;
} Demand;

typedef Vec(Demand) Demands;

struct Original {
    MInst *insts;
    MOperand *operands;
    u32 operand_count;
    const MInst **definitions; /* by Reg */
    Block *homes;              /* by Reg */
    u32 slot_count;
};

typedef struct Checker {
    Job *job;
    Arena *arena;
    const MFunction *machine;
    const Original *original;
    u32 slot_width;
    Content *wanted;    /* by cell */
    U32Vec touched;     /* includes every cell that is wanted */
    Demands *pending;   /* by Block, at its end */
    Demands *unwinding; /* by Block, just after its invoked call */
    U32Vec queue;
    Map places, seen;
    Block block;
    u32 index;
} Checker;

const Original *check_remember(Job *job) {
    Arena *arena = &job->scratch;
    const MFunction *machine = job->machine;
    Original *original = arena_new(arena, Original);
    original->insts = arena_copy(arena, machine->insts.items, machine->insts.count * sizeof(MInst));
    original->operands = arena_copy(arena, machine->operands.items, machine->operands.count * sizeof(MOperand));
    original->operand_count = machine->operands.count;
    original->definitions = arena_zeroed(arena, const MInst *, machine->classes.count);
    original->homes = arena_zeroed(arena, Block, machine->classes.count);
    original->slot_count = machine->slots.count;
    Blocks order = job_loops(job)->order;
    for (const Block *block = order.items; block < order.items + order.count; block++) {
        const MInst *first = original->insts + machine->blocks[*block].first;
        for (const MInst *inst = first; inst < first + machine->blocks[*block].count; inst++)
            mir_each_operand (operand, machine, inst) {
                if (!mir_is_def(operand) || !operand->reg) continue;
                ENSURE(job->env, !original->definitions[operand->reg], "a register has one definition");
                original->definitions[operand->reg] = inst;
                original->homes[operand->reg] = *block;
            }
    }
    return original;
}

static _Noreturn void fault(const Checker *c, const char *problem, Reg reg) {
    const MBlock *code = &c->machine->blocks[c->block];
    const MInst *inst = &c->machine->insts.items[c->index];
    ir_fail(
        c->job->module, STATUS_INTERNAL, inst->loc,
        "internal error: register allocation of '%.*s' is wrong in block %u at instruction %u (operation %u): v%u %s",
        STR_ARG(ir_own_symbol(c->job->fn)->name), c->block, c->index - code->first, inst->op, reg, problem);
}

static const MOperand *field_at(const Checker *c, const MOperand *fields, u32 count, u32 part) {
    for (const MOperand *field = fields; field < fields + count; field++)
        if (field->reg && part - field->part < mir_class(c->machine, field->reg)->width) return field;
    return NULL;
}

static Content content_of(const Checker *c, Reg reg, u32 part, bool is_full) {
    while (reg) {
        const MInst *inst = c->original->definitions[reg];
        if (!inst) fault(c, "has no definition", reg);
        const MOperand *operands = c->original->operands + inst->first;
        is_full &= mir_class(c->machine, reg)->fills_unit;
        if (inst->op == MOP_UNDEF) {
            reg = 0;
        } else if (inst->op == MOP_COPY || (inst->op == MOP_PHI && inst->count == 2)) {
            reg = operands[1].reg;
        } else if (inst->op == MOP_SPLIT) {
            for (u32 i = 0; i + 1 < inst->count; i++) part += operands[i].reg == reg ? operands[i].part : 0;
            reg = operands[inst->count - 1].reg;
        } else if (inst->op == MOP_COLLECT) {
            const MOperand *field = field_at(c, operands + 1, inst->count - 1, part);
            reg = field ? field->reg : 0;
            part -= field ? field->part : 0;
        } else {
            break;
        }
    }
    return (Content){reg, (u8)part, is_full};
}

static bool is_same(Content a, Content b) { return a.reg == b.reg && a.part == b.part; }

static void demand(Checker *c, u32 cell, Content content) {
    Content *wanted = &c->wanted[cell];
    if (!content.reg) return;
    if (!wanted->reg)
        vec_push(c->arena, &c->touched, cell);
    else if (!is_same(*wanted, content))
        fault(c, "shares its place with another value", content.reg);
    else
        content.is_full |= wanted->is_full;
    *wanted = content;
}

static u32 slot_cell(const Checker *c, const MInst *inst, const RegClass *class, Reg reg) {
    bool is_spill_slot = inst->anchor >= c->original->slot_count && inst->anchor < c->machine->slots.count;
    if (inst->anchor_kind != ANCHOR_SLOT || !is_spill_slot) fault(c, "has no spill slot", reg);
    Size size = c->machine->slots.items[inst->anchor].size;
    if (size.fixed < class->spill_size.fixed || size.scaled < class->spill_size.scaled)
        fault(c, "is larger than its slot", reg);
    return MAX_UNITS + (inst->anchor - c->original->slot_count) * c->slot_width;
}

static void check_written(const Checker *c, const MOperand *operand, u32 width) {
    for (u32 part = 0; part < width; part++)
        if (!units_has(&c->machine->written, (Unit)(operand->unit + part)))
            fault(c, "is in a unit that is not listed as written", operand->reg);
}

static void pass_through_move(Checker *c, const MInst *inst) {
    const MOperand *operands = mir_operands(c->machine, inst);
    const RegClass *class = &c->machine->registers->classes[inst->variant];
    u32 to = inst->op == MOP_SPILL ? slot_cell(c, inst, class, operands->reg) : operands[0].unit;
    u32 from = inst->op == MOP_RELOAD ? slot_cell(c, inst, class, operands->reg) : operands[inst->count - 1].unit;
    if (to < from + class->width && from < to + class->width) fault(c, "is copied over itself", operands->reg);
    if (inst->op != MOP_SPILL) check_written(c, operands, class->width);
    for (u32 part = 0; part < class->width; part++) {
        Content content = c->wanted[to + part];
        if (content.reg && content.is_full && !class->fills_unit) fault(c, "is moved only in part", content.reg);
        c->wanted[to + part].reg = 0;
        demand(c, from + part, content);
    }
}

static bool share_units(const Checker *c, const MOperand *a, const MOperand *b) {
    return a->reg && b->reg && a->unit != NO_UNIT && b->unit != NO_UNIT &&
           a->unit < b->unit + mir_class(c->machine, b->reg)->width &&
           b->unit < a->unit + mir_class(c->machine, a->reg)->width;
}

static void check_placement(const Checker *c, const MInst *inst, const MOperand *operand) {
    const RegClass *class = mir_class(c->machine, operand->reg);
    const Clobbers *clobbers = &c->machine->registers->clobbers[inst->clobbers];
    if (operand->unit == NO_UNIT) {
        if (!(operand->role & ROLE_OR_MEMORY)) fault(c, "has no register", operand->reg);
        return;
    }
    u32 index = (u32)(operand - c->machine->operands.items);
    if (index < c->original->operand_count && c->original->operands[index].role & ROLE_FIXED &&
        c->original->operands[index].unit != operand->unit)
        fault(c, "is not in its fixed register", operand->reg);
    if (mir_is_def(operand)) check_written(c, operand, class->width);
    const MOperand *first = mir_operands(c->machine, inst);
    bool is_tied = operand == first + 1 && first->role & ROLE_TIED;
    if (operand->role & ROLE_FIXED || is_tied || inst->flags & MI_REPEATABLE) return;
    if (!units_has(&class->starts, operand->unit)) fault(c, "is in a register outside its class", operand->reg);
    for (Unit unit = operand->unit; unit < operand->unit + class->width; unit++) {
        if (units_has(&c->machine->reserved, unit)) fault(c, "is in a reserved register", operand->reg);
        if (operand->role & ROLE_LATE && units_has(&clobbers->whole, unit))
            fault(c, "is clobbered early", operand->reg);
    }
}

static void check_constraints(const Checker *c, const MInst *inst) {
    const MOperand *operands = mir_operands(c->machine, inst);
    if (inst->op == MOP_PHI || inst->op == MOP_SPLIT || inst->op == MOP_COLLECT)
        fault(c, "is in an instruction that should be gone", operands->reg);
    mir_each_operand (operand, c->machine, inst) {
        if (operand->reg) check_placement(c, inst, operand);
        if (!mir_is_def(operand)) continue;
        bool is_tied = operand->role & ROLE_TIED;
        if (is_tied && operand->unit != operands[1].unit) fault(c, "is not where it is tied", operand->reg);
        mir_each_operand (other, c->machine, inst) {
            if (other == operand || (is_tied && other == operands + 1) || !share_units(c, operand, other)) continue;
            if (mir_is_def(other) || operand->role & ROLE_EARLY || other->role & ROLE_LATE)
                fault(c, "shares a unit with another operand", operand->reg);
        }
    }
}

static void pass_through_clobbers(const Checker *c, const Clobbers *clobbers) {
    for (u32 word = 0; word < UNIT_WORDS; word++)
        for (u64 units = clobbers->whole.words[word] | clobbers->upper.words[word]; units; units &= units - 1) {
            Unit unit = lowest_unit(word, units);
            Content content = c->wanted[unit];
            if (content.reg && (content.is_full || units_has(&clobbers->whole, unit)))
                fault(c, "is clobbered", content.reg);
        }
}

static void pass_through_inst(Checker *c, const MInst *inst, bool is_first_visit) {
    if (is_first_visit) check_constraints(c, inst);
    mir_each_operand (operand, c->machine, inst)
        for (u32 part = 0; mir_is_def(operand) && operand->reg && part < mir_class(c->machine, operand->reg)->width;
             part++) {
            Content *wanted = &c->wanted[operand->unit + part];
            if (wanted->reg && !is_same(*wanted, (Content){operand->reg, (u8)part, false}))
                fault(c, "is overwritten", wanted->reg);
            wanted->reg = 0;
        }
    if (inst->clobbers) pass_through_clobbers(c, &c->machine->registers->clobbers[inst->clobbers]);
    if (!is_first_visit) return;
    mir_each_operand (operand, c->machine, inst) {
        if (mir_is_def(operand) || !operand->reg) continue;
        const RegClass *class = mir_class(c->machine, operand->reg);
        u32 cell = operand->unit == NO_UNIT ? slot_cell(c, inst, class, operand->reg) : operand->unit;
        for (u32 part = 0; part < class->width; part++) demand(c, cell + part, content_of(c, operand->reg, part, true));
    }
}

static bool is_new_demand(Checker *c, u32 cell, Content content) {
    u32 *place = map_slot(c->arena, &c->places, map_pair(c->block, cell));
    if (!*place) *place = c->places.count;
    u32 *seen = map_slot(c->arena, &c->seen, (u64)*place << 32 | content.reg);
    u32 mark = 2U * (content.part + 1U) + content.is_full;
    if (*seen && *seen / 2 != mark / 2) fault(c, "has two parts in one place", content.reg);
    if (*seen >= mark) return false;
    *seen = mark;
    return true;
}

static void pass_to_predecessors(Checker *c, u32 cell, Content content) {
    const Edges *preds = &ir_block(c->job->fn, c->block)->preds;
    if (!preds->count) fault(c, "is not where it is used", content.reg);
    const MInst *definition = c->original->definitions[content.reg];
    bool is_phi = definition->op == MOP_PHI && c->original->homes[content.reg] == c->block;
    for (u32 i = 0; i < preds->count; i++) {
        Content passed = content;
        if (is_phi)
            passed = content_of(c, c->original->operands[definition->first + 1 + i].reg, content.part, content.is_full);
        Demands *pending =
            &(ir_is_unwind_edge(c->job->fn, preds->items[i]) ? c->unwinding : c->pending)[preds->items[i].block];
        if (!pending->count) vec_push(c->arena, &c->queue, preds->items[i].block);
        vec_push(c->arena, pending, (Demand){cell, passed});
    }
}

static void take_demands(Checker *c, Demands *demands) {
    vec_each (pending, demands) demand(c, pending->cell, pending->content);
    demands->count = 0;
}

static void check_block(Checker *c, Block block, bool is_first_visit) {
    const MBlock *code = &c->machine->blocks[block];
    c->block = block;
    c->index = code->first + code->count - 1;
    take_demands(c, &c->pending[block]);
    if (!is_first_visit && !c->touched.count && !c->unwinding[block].count) return;
    const MInst *invoked = mir_invoked_call(c->machine, block);
    for (u32 left = code->count; left--;) {
        c->index = code->first + left;
        const MInst *inst = &c->machine->insts.items[c->index];
        if (inst == invoked) take_demands(c, &c->unwinding[block]);
        if (inst->op == MOP_COPY || inst->op == MOP_SPILL || inst->op == MOP_RELOAD)
            pass_through_move(c, inst);
        else
            pass_through_inst(c, inst, is_first_visit);
    }
    vec_each (cell, &c->touched) {
        Content content = c->wanted[*cell];
        c->wanted[*cell].reg = 0;
        if (content.reg && is_new_demand(c, *cell, content)) pass_to_predecessors(c, *cell, content);
    }
    c->touched.count = 0;
}

void check_allocation(Job *job, const Original *original) {
    const MFunction *machine = job->machine;
    Checker c = {.job = job, .arena = &job->scratch, .machine = machine, .original = original};
    for (u32 id = 0; id < machine->registers->class_count; id++)
        c.slot_width = MAX(c.slot_width, machine->registers->classes[id].width);
    c.wanted = arena_zeroed(c.arena, Content, MAX_UNITS + (machine->slots.count - original->slot_count) * c.slot_width);
    c.pending = arena_zeroed(c.arena, Demands, job->fn->blocks.count);
    c.unwinding = arena_zeroed(c.arena, Demands, job->fn->blocks.count);
    Blocks order = job_loops(job)->order;
    for (u32 i = order.count; i--;) check_block(&c, order.items[i], true);
    for (u32 i = 0; i < c.queue.count; i++) check_block(&c, c.queue.items[i], false);
}
