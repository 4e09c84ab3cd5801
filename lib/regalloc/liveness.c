/* Finds the uses of each value, where it lives, and which registers instructions claim for themselves.
 *
 * One backward scan settles the values that stay in their block. Each other value is traced from its uses back to its
 * definition. That costs the number of blocks where it lives, so it has a budget; a value that exceeds it is taken to
 * live to the end of the function, and is in memory at every join. */
#include "base/bitset.h"
#include "base/sort.h"
#include "regalloc/allocation.h"

enum {
    FREE_STEPS = 64,        /* edges that any value may be traced along */
    SHARED_STEPS = 1 << 16, /* for all values together, beyond those */
    SHARED_STEPS_PER_INST = 16,
    SPARSE_BLOCKS = 256, /* sorting beats scanning a bit set that has fewer than one block in this many */
};

typedef struct Scan {
    Allocation *a;
    const Node *node;
    u32 use_count;
    Position next_call;
    UnitSet homes; /* given to the tuples of this block */
} Scan;

static inline void note_use(Scan *scan, Reg reg, Position at) {
    Value *value = &scan->a->values[reg];
    scan->a->uses[scan->use_count] = (Use){at, value->use};
    value->use = scan->use_count++;
    if (!value->end) value->end = at + 1;
}

/* Only a loop that does not contain the definition makes it worth keeping a repeatable value between blocks. */
static bool is_used_in_deeper_loop(const Allocation *a, const Value *value, const Node *home) {
    for (const Use *use = &a->uses[value->use]; use->at != NEVER; use = &a->uses[use->next]) {
        const Node *node = node_at(a, use->at);
        if (use->at % 2 == 0 && node->loop != home->loop && node->loop && node->frequency > home->frequency)
            return true;
    }
    return false;
}

static inline void note_def(Scan *scan, Reg reg, u32 index, Position start) {
    Allocation *a = scan->a;
    Value *value = &a->values[reg];
    value->inst = index;
    value->start = start;
    value->class = a->machine->classes.items[reg];
    if (!value->end) return;
    if (value->flags & VALUE_REPEATABLE) {
        bool is_kept = value->end > scan->node->to && !(value->flags & VALUE_UNDEFINED) &&
                       is_used_in_deeper_loop(a, value, scan->node);
        value->flags = (u8)((value->flags & ~VALUE_PLANNED) | (is_kept ? VALUE_PLANNED : VALUE_FLEETING));
    } else if (value->end > MIN(scan->node->to, scan->next_call)) {
        value->flags |= VALUE_PLANNED;
    }
    if (value->flags & VALUE_PLANNED) vec_push(a->arena, &a->planned, reg);
}

static void note_phi_inputs(Scan *scan) {
    Allocation *a = scan->a;
    if (!scan->node->join) return;
    for (const MInst *phi = inst_at(a, a->nodes[scan->node->join].from / 2); phi->op == MOP_PHI; phi++) {
        const MOperand *operands = mir_operands(a->machine, phi);
        Reg input = operands[1 + scan->node->edge].reg;
        if (!input) continue;
        note_use(scan, input, scan->node->to - 1);
        a->values[input].flags |= VALUE_PLANNED;
        a->values[input].leader = operands[0].reg;
        a->values[input].part = 0;
    }
}

/* Marks what no value can hold across the instruction. */
static void note_claims(Scan *scan, const MInst *inst, u32 index) {
    Allocation *a = scan->a;
    const Clobbers *clobbers = &a->machine->registers->clobbers[inst->clobbers];
    UnitSet named = {0};
    mir_each_operand (operand, a->machine, inst) {
        if (!(operand->role & ROLE_FIXED) || !operand->reg) continue;
        const Class *class = &a->classes[a->machine->classes.items[operand->reg]];
        Value *value = &a->values[operand->reg];
        units_add(&named, class, operand->unit);
        bool is_best_hint = value->hint == NO_UNIT || (mir_is_def(operand) && value->flags & VALUE_PLANNED);
        if (is_best_hint && units_has(&class->starts, operand->unit)) value->hint = operand->unit;
    }
    Position across = 2 * index + 1;
    for (u32 word = 0; word < a->word_count; word++) {
        u64 whole = named.words[word] | clobbers->whole.words[word], upper = clobbers->upper.words[word];
        a->fixed.words[word] |= named.words[word];
        if (whole) mark_timeline(a, &a->taken[word], across, across + 1, whole);
        if (upper) mark_timeline(a, &a->upper_taken[word], across, across + 1, upper);
    }
    if (inst->flags & MI_CALL) {
        scan->next_call = across;
        vec_push(a->arena, &a->calls, index);
    }
}

static void note_tie(Scan *scan, const MInst *inst, u32 index) {
    Allocation *a = scan->a;
    MOperand *operands = mir_operands(a->machine, inst);
    if ((operands[0].role | operands[1].role) & ROLE_FIXED) {
        if (!(operands[0].role & ROLE_TIED)) return;
        operands[0].unit = operands[1].unit = operands[operands[0].role & ROLE_FIXED ? 0 : 1].unit;
        operands[0].role |= ROLE_FIXED;
        operands[1].role |= ROLE_FIXED;
        return;
    }
    const Value *result = &a->values[operands[0].reg];
    Reg leader = result->flags & VALUE_PLANNED || !result->leader ? operands[0].reg : result->leader;
    for (u32 i = 1; i <= (inst->flags & MI_COMMUTES ? 2U : 1U); i++) {
        Value *source = &a->values[operands[i].reg];
        if (source->end != 2 * index + 1) continue;
        source->leader = leader;
        source->part = leader == operands[0].reg ? 0 : result->part;
    }
    vec_push(a->arena, &a->ties, index);
}

static void note_collect(const Scan *scan, const MInst *inst, u32 index) {
    Value *values = scan->a->values;
    const MOperand *tuple = mir_operands(scan->a->machine, inst);
    values[tuple->reg].flags |= VALUE_COLLECTED;
    for (const MOperand *field = tuple + 1; field < tuple + inst->count; field++) {
        if (values[field->reg].end != 2 * index + 1) continue;
        values[field->reg].leader = tuple->reg;
        values[field->reg].part = field->part;
    }
}

/* Fields that outlive their block are planned before their tuple has a place, so one is suggested to them all. */
static void note_split(Scan *scan, const MInst *inst) {
    Allocation *a = scan->a;
    const MOperand *fields = mir_operands(a->machine, inst), *tuple = fields + inst->count - 1;
    u32 planned = 0;
    for (const MOperand *field = fields; field < tuple; field++)
        planned += (a->values[field->reg].flags & VALUE_PLANNED) != 0;
    const Class *class = &a->classes[a->machine->classes.items[tuple->reg]];
    u32 word = class->first_word;
    u64 starts = class->starts.words[word] & ~starts_meeting(class, scan->homes.words[word] | a->unsaved.words[word]);
    if (planned < 2 || !starts) return;
    Unit home = a->values[tuple->reg].hint = lowest_unit(word, starts);
    units_add(&scan->homes, class, home);
    for (const MOperand *field = fields; field < tuple; field++)
        if (a->values[field->reg].hint == NO_UNIT) a->values[field->reg].hint = (Unit)(home + field->part);
}

static void scan_inst(Scan *scan, u32 index) {
    Allocation *a = scan->a;
    const MInst *inst = inst_at(a, index);
    const MOperand *operands = mir_operands(a->machine, inst);
    if (inst->op == MOP_PHI) {
        a->values[operands->reg].flags |= VALUE_PHI | VALUE_PLANNED;
        note_def(scan, operands->reg, index, scan->node->from);
        return;
    }
    if ((inst->flags & MI_REPEATABLE || inst->op == MOP_UNDEF) && !(operands->role & ROLE_FIXED))
        a->values[operands->reg].flags |= VALUE_REPEATABLE | (inst->op == MOP_UNDEF ? VALUE_UNDEFINED : 0);
    u32 roles = 0;
    mir_each_operand (operand, a->machine, inst) {
        roles |= operand->role;
        if (!operand->reg) continue;
        if (mir_is_def(operand))
            note_def(scan, operand->reg, index, MIN(2 * index + 2, scan->node->to - 1));
        else
            note_use(scan, operand->reg, 2 * index);
    }
    if (roles & ROLE_TIED || inst->op == MOP_COPY) note_tie(scan, inst, index);
    if (inst->op == MOP_COLLECT) note_collect(scan, inst, index);
    if (inst->op == MOP_SPLIT) note_split(scan, inst);
    if (roles & ROLE_FIXED || inst->clobbers) note_claims(scan, inst, index);
}

static void scan_function(Allocation *a) {
    Scan scan = {.a = a, .use_count = 1, .next_call = NEVER};
    a->uses[0] = (Use){NEVER, 0};
    for (u32 i = a->node_count; i--;) {
        scan.node = &a->nodes[i];
        scan.homes = (UnitSet){0};
        note_phi_inputs(&scan);
        for (u32 index = scan.node->to / 2; index-- > scan.node->from / 2;) {
            a->node_of[index] = i;
            scan_inst(&scan, index);
        }
    }
}

typedef struct Trace {
    Allocation *a;
    Position *ends; /* by node: how far the value in hand lives there, or 0 */
    u32 *found;     /* the nodes that have an end */
    u32 found_count;
    u64 *ordered; /* a bit set of nodes, empty between values */
    u64 shared_steps;
} Trace;

static inline void reach(Trace *trace, u32 node, Position end) {
    if (!trace->ends[node]) trace->found[trace->found_count++] = node;
    trace->ends[node] = end;
}

/* Fails when the budget runs out. */
static bool trace_to_definition(Trace *trace, const Value *value) {
    const Allocation *a = trace->a;
    u32 home = a->node_of[value->inst];
    reach(trace, home, value->start + 1);
    for (const Use *use = &a->uses[value->use]; use->at != NEVER; use = &a->uses[use->next])
        reach(trace, a->node_of[use->at / 2], use->at + 1);
    u64 steps = 0, allowed = FREE_STEPS + trace->shared_steps;
    for (u32 i = 1; i < trace->found_count; i++) {
        const Node *node = &a->nodes[trace->found[i]];
        steps += node->pred_count;
        if (steps > allowed) break;
        for (const u32 *pred = node->preds, *end = pred + node->pred_count; pred < end; pred++)
            reach(trace, *pred, a->nodes[*pred].to);
    }
    if (steps > FREE_STEPS) trace->shared_steps -= MIN(steps - FREE_STEPS, trace->shared_steps);
    return steps <= allowed;
}

static void order_found(Trace *trace) {
    u32 *found = trace->found, count = trace->found_count, first = found[0], last = first;
    for (u32 i = 1; i < count; i++) last = MAX(last, found[i]);
    if ((last - first) / SPARSE_BLOCKS > count) {
        SortItem *items = arena_array(trace->a->arena, SortItem, count);
        for (u32 i = 0; i < count; i++) items[i] = (SortItem){found[i], 0};
        sort_items(trace->a->arena, items, count);
        for (u32 i = 0; i < count; i++) found[i] = (u32)items[i].key;
        return;
    }
    for (u32 i = 0; i < count; i++) {
        ENSURE(trace->a->job->env, found[i] >= first, "a register is defined before it is used");
        bitset_add(trace->ordered, found[i]);
    }
    for (u32 word = first / 64; word <= last / 64; word++) {
        for (u64 bits = trace->ordered[word]; bits; bits &= bits - 1) *found++ = word * 64 + trailing_zeros(bits);
        trace->ordered[word] = 0;
    }
}

static void add_traced_segments(Trace *trace, Reg reg) {
    Allocation *a = trace->a;
    Value *value = &a->values[reg];
    trace->found_count = 0;
    if (trace_to_definition(trace, value)) {
        order_found(trace);
        vec_push(a->arena, &a->segments, (Segment){value->start, trace->ends[trace->found[0]], reg});
        for (u32 i = 1; i < trace->found_count; i++) {
            Segment segment = {a->nodes[trace->found[i]].from, trace->ends[trace->found[i]], reg};
            if (vec_last(&a->segments).to == segment.from)
                vec_last(&a->segments).to = segment.to;
            else
                vec_push(a->arena, &a->segments, segment);
        }
    } else {
        vec_push(a->arena, &a->segments, (Segment){value->start, a->length, reg});
        value->flags &= (u8)~VALUE_PLANNED;
    }
    for (u32 i = 0; i < trace->found_count; i++) trace->ends[trace->found[i]] = 0;
}

static void find_segments(Allocation *a) {
    Trace trace = {.a = a, .shared_steps = SHARED_STEPS + (u64)SHARED_STEPS_PER_INST * a->machine->insts.count};
    trace.ends = arena_zeroed(a->arena, Position, a->node_count);
    trace.found = arena_array(a->arena, u32, a->node_count);
    trace.ordered = bitset_new(a->arena, a->node_count);
    vec_reserve(a->arena, &a->segments, 2 * a->planned.count);
    for (u32 i = a->planned.count; i--;) {
        Reg reg = a->planned.items[i];
        Value *value = &a->values[reg];
        value->segments = a->segments.count;
        if (value->end > node_at(a, value->start)->to)
            add_traced_segments(&trace, reg);
        else
            vec_push(a->arena, &a->segments, (Segment){value->start, value->end, reg});
        value->segment_count = a->segments.count - value->segments;
        value->end = a->segments.items[value->segments].to;
    }
}

void find_liveness(Allocation *a) {
    const MFunction *machine = a->machine;
    a->values = arena_array(a->arena, Value, machine->classes.count);
    for (Reg reg = 0; reg < machine->classes.count; reg++)
        a->values[reg] = (Value){.unit = NO_UNIT, .first_unit = NO_UNIT, .hint = NO_UNIT};
    a->uses = arena_array(a->arena, Use, machine->operands.count + 1);
    a->node_of = arena_array(a->arena, u32, machine->insts.count);
    scan_function(a);
    find_segments(a);
}
