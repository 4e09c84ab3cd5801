/* The walk over the blocks. relax.c places the result. */
#include "base/bitset.h"
#include "mir/handlers.h"
#include "mir/layout.h"
#include "mir/lines.h"
#include "mir/relax.h"

#define SHARED_RETURN_FREQUENCY 0.2F /* a return rarer than this may jump to another's epilogue */
#define ALIGNED_LOOP_FREQUENCY 2.0F
#define COPYING_SHARE 0.2F /* of a block's runs, and of the function's, that a jump must bring to earn a copy */

/* In instructions before the terminator. */
enum { MAX_COPIED = 3, MAX_COPIED_DISPATCH = 6, MAX_COPIED_ENTRIES = 16, MAX_COPIES_IN_A_ROW = 2 };

Label emit_new_label(Emitter *e) {
    vec_push(e->arena, &e->label_marks, 0);
    return e->label_marks.count - 1;
}

static void add_mark(Emitter *e, Mark mark) {
    mark.at = (u32)e->code.size;
    mark.text_at = e->text ? (u32)e->text->size : 0;
    vec_push(e->arena, &e->marks, mark);
}

void emit_label(Emitter *e, Label label) {
    e->label_marks.items[label] = e->marks.count;
    e->memory = 0;
    add_mark(e, (Mark){.kind = MARK_LABEL, .label = label});
}

void emit_branch(Emitter *e, Branch branch) { add_mark(e, (Mark){.kind = MARK_BRANCH, .branch = branch}); }

void emit_relocation(Emitter *e, size_t at, u32 type, ImageSymbolId symbol, i64 addend) {
    vec_push(e->arena, &e->fixups, (Fixup){{at, type, symbol, addend}, 0, e->marks.count});
}

void emit_label_use(Emitter *e, size_t at, u32 type, Label label, i64 addend) {
    vec_push(e->arena, &e->fixups, (Fixup){{at, type, 0, addend}, label, e->marks.count});
}

Label emit_jump_table(Emitter *e) {
    Label *label = map_slot(e->arena, &e->table_labels, e->block);
    if (!*label) {
        *label = emit_new_label(e);
        vec_push(e->arena, &e->tables, (JumpTable){*label, e->block});
    }
    return *label;
}

void emit_unwind_step(Emitter *e, UnwindStep step) {
    step.offset = (u32)e->code.size;
    vec_push(e->arena, &e->steps, step);
    vec_push(e->arena, &e->step_marks, e->marks.count);
    if (e->text) unwind_print_step(e->text, &step);
}

void emit_unwind(Emitter *e, UnwindOp op, u32 reg, i64 value) {
    emit_unwind_step(e, (UnwindStep){.op = op, .reg = (u16)reg, .value = value});
}

void emit_print_label(const Emitter *e, Label label) { buffer_printf(e->text, ".LB%u_%u", e->job->fn->symbol, label); }

typedef struct Walk {
    Emitter *e;
    const Function *fn;
    const u64 *framed;
    BlockLayout layout;
    u64 *started_loops;
    bool is_framed;     /* as the unwind rules stand */
    Label plain_return; /* the first epilogue that ends in no tail call */
} Walk;

static void jump(Walk *walk, Block to, Block next) {
    if (to != next) emit_branch(walk->e, (Branch){.target = to});
}

static void emit_two_way(Walk *walk, const MInst *test, Block next) {
    Emitter *e = walk->e;
    Block if_true = walk->layout.destination[ir_succ(walk->fn, e->block, 0)];
    Block if_false = walk->layout.destination[ir_succ(walk->fn, e->block, 1)];
    bool inverted = if_true == next;
    if (!inverted && if_false != next && e->job->options->level)
        inverted = job_frequencies(e->job)->first_share[e->block] < 0.5F;
    if (if_true != if_false) emit_branch(e, (Branch){test, inverted ? if_false : if_true, test->variant, inverted, 0});
    jump(walk, inverted ? if_true : if_false, next);
}

static void emit_return(Walk *walk, const MInst *inst, bool is_last) {
    Emitter *e = walk->e;
    if (!walk->is_framed) {
        e->backend->emit(e, inst);
        return;
    }
    if (!(inst->flags & MI_TAIL_CALL)) {
        if (walk->plain_return && e->frame.has_long_epilogue &&
            job_frequencies(e->job)->of_block[e->block] < SHARED_RETURN_FREQUENCY) {
            emit_branch(e, (Branch){.target = walk->plain_return});
            return;
        }
        if (!walk->plain_return) emit_label(e, walk->plain_return = emit_new_label(e));
    }
    if (!is_last) emit_unwind(e, UNWIND_REMEMBER, 0, 0);
    e->backend->epilogue(e);
    e->backend->emit(e, inst);
    if (!is_last) emit_unwind(e, UNWIND_RECALL, 0, 0);
}

/* The top of a frequent loop. */
static bool wants_alignment(const Walk *walk, Block block) {
    Job *job = walk->e->job;
    if (job->options->level < 2 || !walk->e->backend->loop_align || ir_own_symbol(walk->fn)->flags & FN_SMALL)
        return false;
    const Loops *loops = job_loops(job);
    return loops->of_block[block] && bitset_insert(walk->started_loops, loops->of_block[block]) &&
           job_frequencies(job)->of_block[block] > ALIGNED_LOOP_FREQUENCY;
}

static void start_block(Walk *walk, Block block) {
    Emitter *e = walk->e;
    bool framed = bitset_has(walk->framed, block);
    bool makes_frame = frame_starts_at(walk->fn, walk->framed, block);
    if (wants_alignment(walk, block)) add_mark(e, (Mark){.kind = MARK_ALIGN, .alignment = e->backend->loop_align});
    e->block = block;
    emit_label(e, block);
    if (walk->is_framed != (framed && !makes_frame)) e->backend->describe_frame(e, !walk->is_framed);
    if (e->lines && block != ENTRY_BLOCK) lines_note_block(e, block);
    if (makes_frame) e->backend->prologue(e);
    walk->is_framed = framed;
}

static bool emits_nothing(const MInst *inst) {
    return inst->op == MOP_NONE || inst->op == MOP_ENTRY || inst->op == MOP_UNDEF;
}

static bool is_at_most(const MFunction *machine, Block block, u32 size) {
    if (machine->blocks[block].count > MAX_COPIED_ENTRIES) return false;
    const MInst *inst = machine->insts.items + machine->blocks[block].first;
    for (const MInst *end = inst + machine->blocks[block].count - 1; inst < end; inst++)
        if (inst->flags & MI_CALL || (!emits_nothing(inst) && !size--)) return false;
    return true;
}

/* A copy of a short block saves the jump to it. Each copy of an interpreter's dispatch is also predicted by itself. */
static bool is_worth_copying(const Walk *walk, Block block, Block next) {
    Job *job = walk->e->job;
    const Function *fn = walk->fn;
    if (block == next || block == walk->e->block || job->options->level < 2 || ir_own_symbol(fn)->flags & FN_SMALL)
        return false;
    if (bitset_has(walk->framed, block) != walk->is_framed || frame_starts_at(fn, walk->framed, block)) return false;
    Op end = ir_op(fn, ir_terminator(fn, block));
    const Loop *loop = loop_at(job_loops(job), block);
    if (end == OP_SWITCH) return loop->header && is_at_most(job->machine, block, MAX_COPIED_DISPATCH);
    const float *frequency = job_frequencies(job)->of_block;
    return (end == OP_BRANCH || end == OP_JUMP) && frequency[walk->e->block] >= COPYING_SHARE * frequency[block] &&
           frequency[walk->e->block] >= COPYING_SHARE && is_at_most(job->machine, block, MAX_COPIED);
}

static void emit_instructions(Walk *walk, Block block, Block next, u32 copies_left) {
    Emitter *e = walk->e;
    e->block = block;
    const MInst *inst = e->machine->insts.items + e->machine->blocks[block].first;
    e->block_end = inst + e->machine->blocks[block].count;
    const MInst *invoked = mir_invoked_call(e->machine, block);
    while (inst < e->block_end - 1) {
        if (inst->flags & MI_CALL && (invoked || e->call_sites.count)) {
            Block pad = inst == invoked ? ir_succ(walk->fn, block, 1) : 0;
            handlers_note_call(e, pad, walk->layout.destination[pad]);
        }
        if (UNLIKELY(e->lines) && !emits_nothing(inst)) lines_note(e, inst->loc);
        inst += emits_nothing(inst) ? 1 : e->backend->emit(e, inst);
    }
    if (e->lines) lines_note(e, inst->loc);
    if (inst->op == MOP_JUMP || inst->op == MOP_INVOKE) {
        Block to = walk->layout.destination[ir_succ(walk->fn, block, 0)];
        if (copies_left && is_worth_copying(walk, to, next))
            emit_instructions(walk, to, next, copies_left - 1);
        else
            jump(walk, to, next);
    } else if (inst->flags & MI_BRANCH) {
        emit_two_way(walk, inst, next);
    } else if (inst->flags & MI_RETURN) {
        emit_return(walk, inst, !next);
    } else if (inst->op != MOP_UNREACHABLE || !next) { /* a return address must lie inside its function */
        e->backend->emit(e, inst);
    }
}

static void place_symbols(MFunction *machine, SymbolMap *symbols) {
    vec_each (inst, &machine->insts) {
        if (inst->anchor >= MSYMBOL_OF_CONSTANT) {
            Str bytes = machine->constants.items[inst->anchor - MSYMBOL_OF_CONSTANT];
            inst->anchor = image_constant(symbols->image, bytes.data, (u32)bytes.length, 1U << log2_ceil(bytes.length));
        } else if (inst->anchor >= MSYMBOL_OF_MODULE) {
            inst->anchor = symbol_map_get(symbols, inst->anchor - MSYMBOL_OF_MODULE);
        }
    }
}

Changed emit_function(Job *job) {
    const Backend *backend = job->target->backend;
    Arena *arena = &job->scratch;
    Buffer text = buffer_make(arena);
    Emitter e = {.job = job, .backend = backend, .machine = job->machine, .image = job->symbols->image, .arena = arena};
    e.cpu = job->cpu;
    e.code = buffer_make(arena);
    e.text = e.image->purpose == IMAGE_FOR_ASSEMBLY ? &text : NULL;
    place_symbols(job->machine, job->symbols);
    if (backend->after_allocation) backend->after_allocation(job);
    e.frame = frame_start(job);
    backend->lay_out_frame(&e);

    Walk walk = {.e = &e, .fn = job->fn, .framed = frame_find_blocks(job, &e.frame)};
    walk.layout = layout_blocks(job, walk.framed);
    walk.started_loops = bitset_new(arena, job_loops(job)->all.count);
    Blocks order = walk.layout.order;
    buffer_room(&e.code, 5 * (size_t)job->machine->insts.count);
    vec_reserve(arena, &e.marks, 2 * (size_t)order.count + 4);
    vec_extend_to(arena, &e.label_marks, job->fn->blocks.count);
    if (job->module->source.has_lines) lines_begin(&e);
    for (u32 i = 0; i < order.count; i++) {
        start_block(&walk, order.items[i]);
        emit_instructions(&walk, order.items[i], i + 1 < order.count ? order.items[i + 1] : 0, MAX_COPIES_IN_A_ROW);
    }
    if (e.call_sites.count) emit_label(&e, e.end = emit_new_label(&e));
    if (e.lines) lines_end(&e);
    relax_and_add_function(&e, walk.layout.destination);
    return CHANGED_NOTHING;
}
