/* Inserts `vsetvli` into allocated code. Linear.
 *
 * Each instruction needs only some of the configuration: a load, for one, does not care about SEW. A block is cut into
 * runs whose needs agree, and each run gets one `vsetvli`, unless what is known on entry to the block serves already.
 * A loop that is one run throughout gets it before the loop. */
#include "target/riscv/vector_instructions.h"

enum { ANY = UINT8_MAX, MAX_ROUNDS = 8 };
typedef enum LengthKind { LENGTH_ANY, LENGTH_NOT_ZERO, LENGTH_CONSTANT, LENGTH_REGISTER } LengthKind;

/* What is needed, or what is known. A length in a register goes by its value's number: SSA lets no path bring
 * knowledge of it to its definition. */
typedef struct Config {
    bool is_set;
    u8 size_log2, lanes_log2;
    u8 keeps; /* V_KEEPS_TAIL, V_KEEPS_MASKED: keeping lanes is right for those that do not care */
    u32 kind, length;
} Config;

static const Config nothing = {false, ANY, ANY, 0, LENGTH_ANY, 0};

typedef struct Run {
    Config needs;
    u32 before;  /* the index of an instruction */
    Unit length; /* where a length in a register is there */
    bool follows_call;
    bool follows_select; /* see V_IF_CHANGED */
} Run;

typedef struct BlockRuns {
    u32 first, count;
    bool calls, ends_unknown, is_reached;
    Config on_exit;
} BlockRuns;

typedef struct Planner {
    Job *job;
    MFunction *machine;
    const Loops *loops;
    Vec(Run) runs;
    BlockRuns *blocks; /* by Block */
    Run *hoisted;      /* by Block: for the loop that follows */
} Planner;

static MOperand length_operand(const MFunction *machine, const MInst *inst) {
    bool has_one = inst->op >= RV_FIRST_VECTOR && inst->count == VECTOR_OPERANDS;
    return has_one ? mir_operands(machine, inst)[AT_LENGTH] : (MOperand){0};
}

/* Even a move of whole registers traps if nothing is set. */
static Config needs_of(const MFunction *machine, const MInst *inst) {
    Config needs = nothing;
    needs.is_set = inst->op == MOP_COPY ? inst->variant >= CLASS_VECTOR
                                        : inst->op >= RV_FIRST_VECTOR && inst->op != RVV_WHOLE_ACCESS;
    if (!needs.is_set || inst->op == MOP_COPY) return needs;
    u32 traits = rvv_traits(inst->op);
    Reg length = length_operand(machine, inst).reg;
    if (!(traits & ANY_SIZE)) needs.size_log2 = shape_of_inst(inst).size_log2;
    needs.keeps = inst->variant & (V_KEEPS_TAIL | V_KEEPS_MASKED);
    if (traits & ANY_LANES) {
        needs.kind = traits & ANY_LENGTH ? LENGTH_ANY : LENGTH_NOT_ZERO;
        return needs;
    }
    needs.lanes_log2 = shape_of_inst(inst).lanes_log2;
    needs.kind = length ? LENGTH_REGISTER : LENGTH_CONSTANT;
    needs.length = length ? length : inst->extra;
    return needs;
}

static bool has_same_length(Config a, Config b) { return a.kind == b.kind && a.length == b.length; }

static bool length_serves(Config known, Config needs) {
    if (needs.kind == LENGTH_NOT_ZERO && known.kind == LENGTH_CONSTANT) return known.length;
    return needs.kind == LENGTH_ANY || has_same_length(known, needs);
}

static bool field_serves(u8 known, u8 needs) { return needs == ANY || known == needs; }

static bool serves(Config known, Config needs) {
    return known.is_set && field_serves(known.size_log2, needs.size_log2) &&
           field_serves(known.lanes_log2, needs.lanes_log2) && !(needs.keeps & ~known.keeps) &&
           length_serves(known, needs);
}

/* Adds the needs of `more`, if one configuration can serve both. */
static bool join(Config *run, Config more) {
    Config both = length_serves(*run, more) ? *run : more;
    both.is_set = true;
    both.size_log2 = MIN(run->size_log2, more.size_log2);
    both.lanes_log2 = MIN(run->lanes_log2, more.lanes_log2);
    both.keeps = run->keeps | more.keeps;
    bool exists = both.size_log2 == ANY || both.lanes_log2 == ANY ||
                  shape_registers((Shape){both.size_log2, both.lanes_log2}) <= MAX_GROUP;
    if (!exists || !serves(both, *run) || !serves(both, more)) return false;
    *run = both;
    return true;
}

static Config common_knowledge(Config a, Config b) {
    if (!a.is_set || !b.is_set) return nothing;
    if (a.size_log2 != b.size_log2) a.size_log2 = ANY;
    if (a.lanes_log2 != b.lanes_log2) a.lanes_log2 = ANY;
    if (a.lanes_log2 == ANY || !has_same_length(a, b)) a.kind = LENGTH_ANY, a.length = 0;
    a.keeps &= b.keeps;
    return a;
}

static void find_runs(Planner *p, Block block) {
    const MBlock code = p->machine->blocks[block];
    BlockRuns *info = &p->blocks[block];
    info->first = p->runs.count;
    bool is_open = false;
    for (u32 index = code.first; index < code.first + code.count; index++) {
        const MInst *inst = &p->machine->insts.items[index];
        if (inst->flags & MI_CALL || inst->op == MOP_INVOKE) is_open = false, info->calls = info->ends_unknown = true;
        Config needs = needs_of(p->machine, inst);
        if (!needs.is_set) continue;
        /* A length may not be in its register yet where the run starts. */
        Config *open = is_open ? &vec_last(&p->runs).needs : NULL;
        if (open && (needs.kind != LENGTH_REGISTER || open->kind == LENGTH_REGISTER) && join(open, needs)) continue;
        vec_push(&p->job->scratch, &p->runs,
                 (Run){needs, index, length_operand(p->machine, inst).unit, .follows_call = info->ends_unknown});
        is_open = true;
        info->ends_unknown = false;
    }
    info->count = p->runs.count - info->first;
}

/* Where the length is on entry to a loop, if the header's first run shows that. */
static Unit length_on_entry(const Planner *p, Block header) {
    if (!p->blocks[header].count) return NO_UNIT;
    const Run *run = &p->runs.items[p->blocks[header].first];
    const MInst *user = &p->machine->insts.items[run->before];
    if (run->needs.kind != LENGTH_REGISTER || !(user->variant & V_INVARIANT_LENGTH)) return NO_UNIT;
    for (const MInst *inst = p->machine->insts.items + p->machine->blocks[header].first; inst < user; inst++)
        mir_each_operand (operand, p->machine, inst)
            if (mir_is_def(operand) && operand->unit == run->length) return NO_UNIT;
    return run->length;
}

/* The one instruction of the loop that writes the unit, or null. */
static const MInst *only_writer(const Planner *p, const Loop *loop, Unit unit) {
    const MInst *writer = NULL;
    Blocks blocks = loop_blocks(p->loops, loop);
    MBlock last = p->machine->blocks[blocks.items[blocks.count - 1]];
    for (u32 index = p->machine->blocks[loop->header].first; index < last.first + last.count; index++)
        mir_each_operand (operand, p->machine, &p->machine->insts.items[index]) {
            if (!mir_is_def(operand) || operand->unit != unit) continue;
            if (writer) return NULL;
            writer = &p->machine->insts.items[index];
        }
    return writer;
}

/* A length that a select at the top of the loop changes in place is set before the loop, and when it changes. */
static bool set_when_changed(Planner *p, const Loop *loop, Run *before_loop) {
    if (!loop->is_innermost || !p->blocks[loop->header].count) return false;
    Run *first = &p->runs.items[p->blocks[loop->header].first];
    const MInst *select = first->needs.kind == LENGTH_REGISTER ? only_writer(p, loop, first->length) : NULL;
    if (!select || select->op != RV_SELECT || select >= p->machine->insts.items + first->before) return false;
    *first =
        (Run){before_loop->needs, (u32)(select + 1 - p->machine->insts.items), first->length, .follows_select = true};
    before_loop->length = first->length;
    before_loop->needs.length = mir_operands(p->machine, select)[1].reg;
    return true;
}

typedef struct LoopNeeds {
    Config all;
    bool disagree;
} LoopNeeds;

static void add_needs(LoopNeeds *loop, Config needs) { loop->disagree |= needs.is_set && !join(&loop->all, needs); }

static void hoist_from_loops(Planner *p) {
    const Loops *loops = p->loops;
    LoopNeeds *of_loop = arena_array(&p->job->scratch, LoopNeeds, loops->all.count);
    for (LoopId id = 0; id < loops->all.count; id++) of_loop[id] = (LoopNeeds){nothing, !id};
    ir_each_block (block, p->job->fn) {
        LoopNeeds *loop = &of_loop[loops->of_block[block]];
        loop->disagree |= p->blocks[block].calls;
        for (u32 i = 0; i < p->blocks[block].count; i++)
            add_needs(loop, p->runs.items[p->blocks[block].first + i].needs);
    }
    for (LoopId id = 1; id < loops->all.count; id++) {
        const Loop *loop = &loops->all.items[id];
        Run run = {of_loop[id].all, .length = length_on_entry(p, loop->header)};
        add_needs(&of_loop[loop->parent], run.needs);
        of_loop[loop->parent].disagree |= of_loop[id].disagree;
        if (of_loop[id].disagree) continue;
        if (run.needs.kind == LENGTH_REGISTER && run.length == NO_UNIT && !set_when_changed(p, loop, &run)) continue;
        vec_each (edge, &ir_block(p->job->fn, loop->header)->preds) {
            run.before = p->machine->blocks[edge->block].first + p->machine->blocks[edge->block].count - 1;
            if (!loop_contains(loops, loop, edge->block)) p->hoisted[edge->block] = run;
        }
    }
}

static Config known_on_entry(const Planner *p, Block block) {
    Config known = nothing;
    bool is_first = true;
    vec_each (edge, &ir_block(p->job->fn, block)->preds) {
        const BlockRuns *pred = &p->blocks[edge->block];
        if (!pred->is_reached) continue;
        known = is_first ? pred->on_exit : common_knowledge(known, pred->on_exit);
        is_first = false;
    }
    return known;
}

static bool is_same(Config a, Config b) {
    return a.is_set == b.is_set && (!a.is_set || (serves(a, b) && serves(b, a)));
}

static Config after_run(Config known, const Run *run) {
    return !run->needs.is_set || (!run->follows_call && serves(known, run->needs)) ? known : run->needs;
}

/* Optimistic, and then less so. If that does not settle, nothing is known on entry to any block. */
static bool propagate(Planner *p) {
    for (u32 round = 0; round < MAX_ROUNDS; round++) {
        bool changed = false;
        for (u32 i = 0; i < p->loops->order.count; i++) {
            Block block = p->loops->order.items[i];
            BlockRuns *info = &p->blocks[block];
            Config known = known_on_entry(p, block);
            for (u32 at = info->first; at < info->first + info->count; at++)
                known = after_run(known, &p->runs.items[at]);
            known = after_run(info->ends_unknown ? nothing : known, &p->hoisted[block]);
            changed |= !info->is_reached || !is_same(known, info->on_exit);
            info->on_exit = known;
            info->is_reached = true;
        }
        if (!changed) return true;
    }
    return false;
}

static MInst configuring(MFunction *machine, Config known, const Run *run) {
    Config wanted = run->needs;
    Shape shape = {wanted.size_log2 == ANY ? 0 : wanted.size_log2, wanted.lanes_log2};
    if (wanted.lanes_log2 == ANY) shape.lanes_log2 = (u8)(3 - shape.size_log2);
    MInst inst = {.op = RVV_CONFIGURE, .size = shape_packed(shape), .variant = wanted.keeps};
    if (run->follows_select) inst.variant |= V_IF_CHANGED;
    inst.loc = machine->insts.items[run->before].loc;
    if (wanted.kind >= LENGTH_CONSTANT && known.lanes_log2 == wanted.lanes_log2 && has_same_length(known, wanted)) {
        inst.variant |= V_IMMEDIATE;
    } else if (wanted.kind == LENGTH_REGISTER) {
        inst.first = machine->operands.count;
        inst.count = 1;
        vec_push(&machine->arena, &machine->operands, (MOperand){.reg = wanted.length, .unit = run->length});
    } else {
        inst.extra = wanted.kind == LENGTH_CONSTANT ? wanted.length : 1;
    }
    return inst;
}

typedef struct Writer {
    MFunction *machine;
    MInst *out;
    u32 written, read;
    Config known;
} Writer;

static void copy_up_to(Writer *w, u32 end) {
    while (w->read < end) w->out[w->written++] = w->machine->insts.items[w->read++];
}

static void start_run(Writer *w, const Run *run) {
    if (run->follows_call) w->known = nothing;
    if (!run->needs.is_set || serves(w->known, run->needs)) return;
    copy_up_to(w, run->before);
    w->out[w->written++] = configuring(w->machine, w->known, run);
    w->known = run->needs;
}

static void rewrite(Planner *p, bool has_settled) {
    MFunction *machine = p->machine;
    u32 capacity = machine->insts.count + p->runs.count + p->loops->order.count;
    Writer w = {.machine = machine, .out = arena_array(&machine->arena, MInst, capacity)};
    for (u32 i = 0; i < p->loops->order.count; i++) {
        Block block = p->loops->order.items[i];
        const BlockRuns *info = &p->blocks[block];
        MBlock *code = &machine->blocks[block];
        u32 first = w.written;
        w.known = has_settled ? known_on_entry(p, block) : nothing;
        for (u32 at = info->first; at < info->first + info->count; at++) start_run(&w, &p->runs.items[at]);
        if (info->ends_unknown) w.known = nothing;
        start_run(&w, &p->hoisted[block]);
        copy_up_to(&w, code->first + code->count);
        *code = (MBlock){first, w.written - first};
    }
    job_count(p->job, "vsetvli", w.written - machine->insts.count);
    machine->insts.items = w.out;
    machine->insts.count = w.written;
    machine->insts.capacity = capacity;
}

void rvv_insert_configurations(Job *job) {
    Planner p = {.job = job, .machine = job->machine, .loops = job_loops(job)};
    p.blocks = arena_zeroed(&job->scratch, BlockRuns, job->fn->blocks.count);
    p.hoisted = arena_zeroed(&job->scratch, Run, job->fn->blocks.count);
    ir_each_block (block, job->fn) find_runs(&p, block);
    if (!p.runs.count) return;
    hoist_from_loops(&p);
    rewrite(&p, propagate(&p));
}
