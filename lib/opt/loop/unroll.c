/* Unrolls innermost loops: completely where the trip count is a small constant, and otherwise, for a short loop of one
 * block, by a power of two, with the original loop left to do the remainder. */
#include "opt/loop/loop.h"

enum { MAX_FULL_TRIPS = 64, MAX_EARLY_EXIT_TRIPS = 8, MAX_DISCOUNT = 3, MAX_COUNT_COST = 8 * INSTRUCTION_COST };

/* Of instructions, in one pass over one function: among thousands of loops, few can be hot. */
enum { MAX_GROWTH = 16384 };
enum { LONG_RECURRENCE = 5 }; /* cycles */

static bool may_grow(const LoopWalk *walk) {
    return walk->fn->insts.count - *(const u32 *)walk->state < MAX_GROWTH &&
           !(loop_hints(&walk->loop) & HINT_NO_UNROLL);
}

static Changed walk_within_growth(Job *job, void (*visit)(LoopWalk *walk)) {
    u32 size_at_start = job->fn->insts.count;
    return walk_loops(job, INNERMOST_ONLY, visit, &size_at_start);
}

static u32 copy_size(const SimpleLoop *loop, u32 limit) {
    u32 size = 0;
    loop_each_block (block, loop)
        if ((size += block_copy_size(loop->fn, block, limit)) > limit) return UNCOPYABLE;
    return size;
}

/* The values of the header's phis along one of its edges, through the cloner if there is one. */
static Ref *phi_values(LoopWalk *walk, u32 pred, Cloner *cloner) {
    U32Vec values = {0};
    ir_each_phi (phi, walk->fn, walk->loop.header) {
        Ref value = ir_arg(walk->fn, phi, pred);
        vec_push(&walk->arena, &values, cloner ? clone_value(cloner, value) : value);
    }
    return values.items;
}

static void map_phis(const LoopWalk *walk, Cloner *cloner, const Ref *values) {
    ir_each_phi (phi, walk->fn, walk->loop.header) cloner->values[phi] = *values++;
}

static void set_phi_operands(Function *fn, Block block, u32 pred, const Ref *values) {
    ir_each_phi (phi, fn, block) ir_set_arg(fn, phi, pred, *values++);
}

/* Puts a copy of the first iteration, which does not take the counted exit, before the loop. */
static void peel(LoopWalk *walk, const Trips *trips, u32 staying) {
    Function *fn = walk->fn;
    SimpleLoop *loop = &walk->loop;
    Cloner *cloner = walk_take_cloner(walk);
    map_phis(walk, cloner, phi_values(walk, loop->entry, NULL));
    clone_blocks(cloner, loop->blocks);
    const Ref *next = phi_values(walk, loop->back, cloner);
    Block header = cloner->blocks[loop->header];
    ir_keep_only_edge(fn, cloner->blocks[trips->exiting], staying);
    Edge back = ir_block(fn, header)->preds.items[0], entry = ir_block(fn, loop->header)->preds.items[loop->entry];
    ir_redirect_edge(fn, entry.block, entry.index, header);
    loop->entry = ir_redirect_edge(fn, back.block, back.index, loop->header);
    loop->back = !loop->entry;
    set_phi_operands(fn, loop->header, loop->entry, next);
    cloner_forget(cloner, loop->blocks);
}

/* What is left of an iteration once its counters are constants, or ivopts has made offsets of them. */
static u32 size_when_unrolled(Inductions *all, u32 size, bool stays_a_loop) {
    const Function *fn = all->loop.fn;
    u32 folded = 2; /* the test and its branch */
    loop_each_block (block, &all->loop) {
        ir_each_inst (ref, fn, block) {
            if (ir_op(fn, ref) == OP_PHI || ir_op(fn, ref) == OP_TRUNC) continue;
            const Affine *affine = affine_of(all, ref, VIEW_BITS);
            folded += affine && (stays_a_loop || (!affine->step.count && (affine->pointer || !affine->base.count)));
        }
    }
    return size > folded ? size - folded : 1;
}

static void unroll_fully(LoopWalk *walk) {
    Function *fn = walk->fn;
    u32 budget = ir_own_symbol(fn)->flags & FN_SMALL ? 0 : walk->costs->full_unroll_size;
    u32 size = copy_size(&walk->loop, walk->costs->full_unroll_size);
    if (size == UNCOPYABLE || !may_grow(walk)) return;
    Inductions *all = inductions_new(&walk->loop, &walk->arena);
    const Trips *trips = trips_of(all);
    if (!trips || trips->count.count || (u64)trips->count.constant > MAX_FULL_TRIPS) return;
    u32 count = (u32)trips->count.constant;
    if (count > MAX_EARLY_EXIT_TRIPS && loop_exits(&walk->loop, &walk->arena).count > 1) return;
    if (count > 1 && (count * size > MAX_DISCOUNT * budget || count * size_when_unrolled(all, size, false) > budget))
        return;
    if (!job_may_rewrite(walk->job)) return;
    walk_close_loops(walk, CLOSE_INNERMOST);
    u32 leaving = (u32)loop_exit_edge(&walk->loop, trips->exiting);
    for (u32 i = 1; i < count; i++) peel(walk, trips, !leaving);
    ir_keep_only_edge(fn, trips->exiting, leaving);
    walk_changed(walk, CHANGED_CFG);
}

Changed loop_unroll_fully(Job *job) {
    Changed changed = walk_within_growth(job, unroll_fully);
    if (changed == CHANGED_CFG) ir_remove_unreachable_blocks(job->fn, &job->scratch);
    return changed;
}

/* Fills `body` with `factor` iterations, as a loop that runs `count` of them. Returns what the phis would be next, and
 * leaves the last copy in the cloner. */
static const Ref *build_unrolled(LoopWalk *walk, Cloner *cloner, Block body, u32 factor, Ref count, Block after) {
    Function *fn = walk->fn;
    Block header = walk->loop.header;
    Builder *b = cloner->to;
    ir_build_at_end(b, body);
    b->fold = NULL; /* it would believe the phis, which lack their back edges yet */
    Ref *values = phi_values(walk, walk->loop.entry, NULL);
    u32 phis = 0;
    ir_each_phi (phi, fn, header) {
        Inst copy = {.op = OP_PHI, .type = ir_type(fn, phi)};
        ir_set_operands(fn, &copy, &values[phis], 1);
        values[phis++] = ir_insert(b, &copy);
    }
    const Ref *starts = values;
    for (u32 i = 0; i < factor; i++) {
        map_phis(walk, cloner, values);
        ir_each_inst (ref, fn, header)
            if (ir_op(fn, ref) != OP_PHI && ir_op(fn, ref) != OP_BRANCH) clone_inst(cloner, ref);
        values = phi_values(walk, walk->loop.back, cloner);
    }
    Ref done = ir_phi(fn, body, TYPE_I64),
        more = ir_binary_flags(b, OP_ADD, done, ir_const(fn, TYPE_I64, factor), FLAG_NUW);
    ir_branch(b, ir_icmp(b, ICMP_NE, more, count), body, after);
    ir_set_arg(fn, done, 0, ir_const(fn, TYPE_I64, 0));
    ir_set_arg(fn, done, 1, more);
    for (u32 i = 0; i < phis; i++) ir_set_arg(fn, starts[i], 1, values[i]);
    return values;
}

/*     preheader: if (count < factor) goto remainder
 *     body:      do factor iterations while (count & -factor are not done)
 *     after:     if (count % factor == 0) goto exit
 *     remainder: the loop as it was */
static void unroll_by(LoopWalk *walk, Inductions *all, u32 factor) {
    Function *fn = walk->fn;
    const SimpleLoop *loop = &walk->loop;
    Block exit = ir_succ(fn, loop->header, (u32)loop_exit_edge(loop, loop->header));
    Expander e = expander_in_preheader(fn, all);
    Ref count = expand_number(&e, all->trips.count, TYPE_I64);
    Block remainder = ir_split_edge(fn, loop->preheader, 0), body = ir_new_block(fn), after = ir_new_block(fn);
    ir_remove_terminator(fn, loop->preheader);
    Cloner *cloner = walk_take_cloner(walk);
    Builder *b = cloner->to;
    b->loc = e.b.loc;
    ir_build_at_end(b, loop->preheader);
    Ref whole = ir_binary_const(b, OP_AND, count, -(i64)factor);
    ir_branch(b, ir_icmp_const(b, ICMP_NE, whole, 0), body, remainder);
    const Ref *next = build_unrolled(walk, cloner, body, factor, whole, after);

    ir_build_at_end(b, after);
    ir_branch(b, ir_icmp(b, ICMP_EQ, whole, count), exit, remainder);
    ir_each_phi (phi, fn, exit) ir_set_arg(fn, phi, 1, clone_value(cloner, ir_arg(fn, phi, 0)));
    ir_each_phi (phi, fn, loop->header) {
        Ref resumed = ir_phi(fn, remainder, ir_type(fn, phi));
        ir_set_arg(fn, resumed, 0, loop_start_of(loop, phi));
        ir_set_arg(fn, resumed, 1, *next++);
        ir_set_arg(fn, phi, loop->entry, resumed);
    }
    cloner_forget(cloner, loop->blocks);
    /* The remainder is short, as ivopts should know, and after a factor of 2 it is no loop. */
    ir_inst(fn, ir_terminator(fn, loop->header))->likelihood = CERTAIN / 2;
    if (factor == 2) ir_keep_only_edge(fn, loop->header, ir_succ(fn, loop->header, 0) != exit);
    walk_changed(walk, CHANGED_CFG);
}

/* Beside a call or a division, the loop's own test costs nothing worth saving. */
static bool has_slow_instruction(const Function *fn, Block block) {
    ir_each_inst (ref, fn, block) {
        Op op = ir_op(fn, ref);
        if (op_has(op, MAY_TRAP) && op != OP_LOAD && op != OP_STORE) return true;
        if (op == OP_FDIV || op == OP_FREM || op == OP_SQRT || op == OP_MATH1 || op == OP_MATH2) return true;
    }
    return false;
}

/* In cycles, and never too many. */
static u32 least_latency(Op op) {
    if (op == OP_LOAD) return 4;
    if (op == OP_MUL || op == OP_FMUL) return 3;
    if (op == OP_FADD || op == OP_FSUB) return 2;
    return op != OP_TRUNC && op != OP_ZEXT && op != OP_PTRADD && op != OP_FREEZE;
}

/* The cycles from a phi of a one-block loop to its next value. */
static u32 recurrence_latency(LoopWalk *walk, Ref phi) {
    const Function *fn = walk->fn;
    Map ready = {0}; /* for what depends on the phi: its cycle, from 1 */
    map_put(&walk->arena, &ready, phi, 1);
    ir_each_inst (ref, fn, walk->loop.header) {
        if (ir_op(fn, ref) == OP_PHI) continue;
        u32 start = 0;
        ir_each_operand (operand, fn, ir_inst(fn, ref)) start = MAX(start, map_get(&ready, *operand));
        if (start) map_put(&walk->arena, &ready, ref, start + least_latency(ir_op(fn, ref)));
    }
    return MAX(map_get(&ready, loop_next_of(&walk->loop, phi)), 1U) - 1;
}

/* Where each iteration waits long for the one before, as in a hash, the counting runs meanwhile and costs nothing. */
static bool waits_for_itself(LoopWalk *walk, u32 size) {
    u32 width = walk->costs->issue_width, phis = 0;
    ir_each_phi (phi, walk->fn, walk->loop.header) {
        if (!width || ++phis > size) break;
        u32 latency = recurrence_latency(walk, phi);
        if (latency >= LONG_RECURRENCE && latency * width >= size) return true;
    }
    return false;
}

static void unroll_partly(LoopWalk *walk) {
    const SimpleLoop *loop = &walk->loop;
    const Costs *costs = walk->costs;
    u32 size = loop->blocks.count > 1 ? UNCOPYABLE : copy_size(loop, costs->partial_unroll_size);
    if (size == UNCOPYABLE || has_slow_instruction(walk->fn, loop->header) || !may_grow(walk)) return;
    if (waits_for_itself(walk, size)) return;
    walk_close_loops(walk, CLOSE_INNERMOST);
    Inductions *all = inductions_new(loop, &walk->arena);
    const Trips *trips = trips_of(all);
    if (!trips || expansion_cost(costs, &all->atoms, &trips->count) > MAX_COUNT_COST) return;
    size = size_when_unrolled(all, size, true);
    u32 factor = costs->max_unroll_factor;
    while (factor > 1 && (factor * size > costs->partial_unroll_size || 4 * (u64)factor > trips->most)) factor /= 2;
    if (factor > 1 && job_may_rewrite(walk->job)) unroll_by(walk, all, factor);
}

Changed loop_unroll_partly(Job *job) {
    if (ir_own_symbol(job->fn)->flags & FN_SMALL) return CHANGED_NOTHING;
    return walk_within_growth(job, unroll_partly);
}
