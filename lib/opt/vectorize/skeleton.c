/* The control flow around a vectorized loop.
 *
 *     preheader: if (too few iterations, an index that wraps, or a hazard) goto resume
 *     stages:    each runs if enough iterations are left for it, and folds its accumulators into scalars
 *                if (all are done) goto exit
 *     resume:    the scalar loop, from where the stages stopped
 */
#include "opt/vectorize/plan.h"

#include "opt/fold.h"

enum { USUALLY = CERTAIN - CERTAIN / 16, MOSTLY = CERTAIN - CERTAIN / 4 };

typedef struct Skeleton {
    Plan *plan;
    Function *fn;
    Expander expander;
    Builder b; /* at the end of what has been built */
    Block resume;
    Ref count, total; /* of all iterations, and of those that vectors may do */
    Ref done;
    Ref *carried;
    U32Vec branches; /* the blocks that end in one */
} Skeleton;

/* Goes on in a new block if the condition holds. */
static void leave_unless(Skeleton *s, Ref condition, Block elsewhere, u32 likelihood) {
    Block next = ir_new_block(s->fn);
    Ref branch = ir_branch(&s->b, condition, next, elsewhere);
    ir_inst(s->fn, branch)->likelihood = likelihood;
    vec_push(s->plan->arena, &s->branches, s->b.block);
    ir_build_at_end(&s->b, next);
}

static Type mask_type(const Skeleton *s, const Stage *stage) {
    return type_vector(&s->fn->module->types, TYPE_I1, stage->lanes, s->plan->is_scalable);
}

static Ref lanes_of(Skeleton *s, const Stage *stage) { return ir_lane_count(&s->b, mask_type(s, stage)); }

static Ref is_clear_of(Skeleton *s, const Hazard *hazard, bool may_be_poison) {
    Builder *b = &s->b;
    Ref n = ir_binary_const(b, OP_ADD, hazard->spans_loop ? s->count : lanes_of(s, &s->plan->stages[0]), -1);
    Ref distance = expand_number(&s->expander, sum_plus(hazard->distance, -hazard->low - 1), TYPE_I64);
    Ref above = ir_binary(b, OP_ADD, distance, ir_binary_const(b, OP_MUL, n, -hazard->low_step));
    Ref width = ir_binary_const(b, OP_MUL, n, hazard->high_step - hazard->low_step);
    if (may_be_poison) above = ir_unary(b, OP_FREEZE, above);
    return ir_icmp(b, ICMP_UGE, above, ir_binary_const(b, OP_ADD, width, hazard->high - hazard->low - 1));
}

/* Whether the index can take count - 1 steps before it meets the end of its range. */
static Ref holds(Skeleton *s, const Assumption *assumption) {
    Range range = range_of_width(view_extension(assumption->view), 32);
    i64 step = assumption->form.step.constant;
    Sum room = sum_scale(sum_plus(assumption->form.base, step > 0 ? -range.high : -range.low), step > 0 ? -1 : 1);
    Ref length = ir_unary(&s->b, OP_FREEZE, expand_number(&s->expander, room, TYPE_I64));
    Ref steps = ir_binary_const(&s->b, OP_UDIV, length, MAX(step, -step));
    return ir_icmp(&s->b, ICMP_ULE, ir_binary_const(&s->b, OP_ADD, s->count, -1), steps);
}

/* Where the count takes a division, a short loop is sent on its way before that. */
static Ref runs_at_least(Skeleton *s, u32 trips) {
    const Trips *known = &s->plan->all->trips;
    if (!sum_is_known(&known->distance) || known->stride.count || known->stride.constant == 1)
        return ir_icmp_const(&s->b, ICMP_UGE, s->count, trips);
    Ref distance = expand_number(&s->expander, known->distance, TYPE_I64);
    return ir_icmp_const(&s->b, ICMP_UGT, distance, known->stride.constant * (trips - 1));
}

static void build_guards(Skeleton *s) {
    const Plan *plan = s->plan;
    const Stage *last = &plan->stages[plan->stage_count - 1];
    if (!last->is_masked || plan->ends_in_scalars)
        leave_unless(s, runs_at_least(s, (last->is_masked ? 1 : last->lanes) + plan->ends_in_scalars), s->resume,
                     MOSTLY);
    vec_each (assumption, &plan->all->assumptions) leave_unless(s, holds(s, assumption), s->resume, USUALLY);
    vec_each (hazard, &plan->hazards)
        leave_unless(s, is_clear_of(s, hazard, plan->loop->blocks.count > 1), s->resume, USUALLY);
}

/* How a stage counts. The loop's block has its phis' first operands, and ends in a branch on poison so far. */
typedef struct Counting {
    const Stage *stage;
    StageBody body;
    Ref limit;    /* of the index, in a stage that is not masked */
    Ref progress; /* in a masked one: the phi of the mask, or of the iterations left */
} Counting;

static Ref new_phi(const Counting *c, Ref start) {
    Function *fn = c->body.body->fn;
    Ref phi = ir_phi(fn, c->body.body->block, ir_type(fn, start));
    ir_set_arg(fn, phi, 0, start);
    return phi;
}

static Ref lanes_from(const Skeleton *s, Builder *b, const Stage *stage, Ref index) {
    return ir_emit(b, (Inst){.op = OP_LANE_MASK, .type = mask_type(s, stage), .args = {index, s->total}});
}

static void begin_counting(const Skeleton *s, Counting *c) {
    StageBody *body = &c->body;
    body->index = new_phi(c, s->done);
    if (!c->stage->is_masked) return;
    if (!s->plan->costs->has_active_length) {
        body->active = c->progress = new_phi(c, lanes_from(s, body->setup, c->stage, s->done));
        return;
    }
    c->progress = new_phi(c, ir_binary(body->setup, OP_SUB, s->total, s->done));
    Ref length = ir_binary(body->body, OP_UMIN, c->progress, body->step);
    body->active = ir_length_mask(body->body, mask_type(s, c->stage), length, 0);
}

/* Returns whether to go round again. */
static Ref end_counting(const Skeleton *s, const Counting *c) {
    Builder plain = *c->body.body, *b = &plain;
    plain.fold = NULL; /* the selectors know these shapes */
    Ref next = ir_binary_flags(b, OP_ADD, c->body.index, c->body.step, FLAG_NUW | FLAG_NSW);
    ir_set_arg(s->fn, c->body.index, 1, next);
    if (!c->stage->is_masked) return ir_icmp(b, s->plan->is_scalable ? ICMP_SLT : ICMP_NE, next, c->limit);
    if (s->plan->costs->has_active_length) {
        Ref left = ir_binary_flags(b, OP_SUB, c->progress, c->body.step, FLAG_NSW);
        ir_set_arg(s->fn, c->progress, 1, left);
        return ir_icmp_const(b, ICMP_SGT, left, 0);
    }
    Ref mask = lanes_from(s, b, c->stage, next);
    ir_set_arg(s->fn, c->progress, 1, mask);
    return ir_lane(b, mask, ir_const(s->fn, TYPE_I64, 0));
}

/* Leaves the builder after the loop, and returns the index there. */
static Ref build_loop(Skeleton *s, Counting *c, u32 likelihood) {
    Function *fn = s->fn;
    Block before = s->b.block, block = ir_new_block(fn), after = ir_new_block(fn);
    ir_jump(&s->b, block);
    ir_build_at_end(&s->b, block);
    Ref branch = ir_branch(&s->b, ir_poison(fn, TYPE_I1), block, after);
    ir_inst(fn, branch)->loop_hints = HINT_NO_VECTORIZE | HINT_NO_UNROLL;
    ir_inst(fn, branch)->likelihood = likelihood;
    Builder setup = s->b, body = s->b;
    ir_build_before(&setup, ir_terminator(fn, before));
    ir_build_before(&body, branch);
    c->body.setup = &setup, c->body.body = &body;
    begin_counting(s, c);
    widen_body(s->plan, &s->expander, &c->body);
    body.loc = s->b.loc;
    Ref again = end_counting(s, c);
    ir_set_arg(fn, branch, 0, again);
    c->body.setup = c->body.body = NULL;
    ir_build_at_end(&s->b, after);
    return ir_arg(fn, c->body.index, 1);
}

static Ref merged(const Skeleton *s, Block join, Ref skipped, Ref finished) {
    if (ir_block(s->fn, join)->preds.count == 1) return finished;
    Ref phi = ir_phi(s->fn, join, ir_type(s->fn, skipped));
    ir_set_arg(s->fn, phi, 0, skipped);
    ir_set_arg(s->fn, phi, 1, finished);
    return phi;
}

/* A carried value after the stage. */
static Ref as_scalar(Skeleton *s, const Counting *c, u32 index) {
    Builder *b = &s->b;
    const Carried *carried = &s->plan->carried.items[index];
    Ref vector = c->body.results[index];
    if (carried->chosen) {
        Ref has_changed = ir_icmp(b, ICMP_NE, vector, ir_splat(b, ir_type(s->fn, vector), s->carried[index]));
        return ir_select(b, ir_reduce(b, OP_OR, has_changed, 0), carried->chosen, s->carried[index]);
    }
    u32 flags = op_allowed_flags(carried->combiner) & REORDERING_FLAGS;
    if (carried->combiner)
        return ir_binary_flags(b, carried->combiner, s->carried[index], ir_reduce(b, carried->combiner, vector, flags),
                               flags);
    Ref used = c->stage->is_masked ? ir_binary(b, OP_SUB, s->total, c->body.index) : c->body.step;
    Ref last = ir_lane(b, vector, ir_binary_const(b, OP_ADD, used, -1));
    return ir_cast(b, node_of(s->plan, carried->phi)->range.low < 0 ? OP_SEXT : OP_ZEXT, last,
                   ir_type(s->fn, carried->phi));
}

/* Returns whether the stage has an iteration to do. */
static Ref find_limit(Skeleton *s, Counting *c) {
    Builder *b = &s->b;
    if (c->stage->is_masked) return ir_icmp(b, ICMP_NE, s->done, s->total);
    if (!s->plan->is_scalable) {
        c->limit = ir_binary_const(b, OP_AND, s->total, -(i64)c->stage->lanes);
        return ir_icmp(b, ICMP_NE, s->done, c->limit);
    }
    c->limit = ir_binary_const(b, OP_ADD, ir_binary(b, OP_SUB, s->total, c->body.step), 1);
    return ir_icmp(b, ICMP_SLT, s->done, c->limit);
}

static void build_stage(Skeleton *s, const Stage *stage) {
    const Plan *plan = s->plan;
    Counting c = {stage, .body = {.lanes = stage->lanes, .first = s->done, .step = lanes_of(s, stage)}};
    c.body.carried = s->carried;
    Ref *results = c.body.results = arena_array(plan->arena, Ref, plan->carried.count);
    Block join = ir_new_block(s->fn);
    Ref has_work = find_limit(s, &c);
    if (plan->stage_count > 1) leave_unless(s, has_work, join, MOSTLY);
    Ref reached = build_loop(s, &c, stage == plan->stages ? USUALLY : CERTAIN / 2);
    for (u32 i = 0; i < plan->carried.count; i++) results[i] = as_scalar(s, &c, i);
    ir_jump(&s->b, join);
    ir_build_at_end(&s->b, join);
    for (u32 i = 0; i < plan->carried.count; i++) s->carried[i] = merged(s, join, s->carried[i], results[i]);
    s->done = stage->is_masked ? s->total : plan->is_scalable ? merged(s, join, s->done, reached) : c.limit;
}

static Ref final_value(Skeleton *s, Ref value) {
    const Plan *plan = s->plan;
    if (!node_of(plan, value)) return value;
    const Carried *carried = carried_from(plan, value);
    if (carried) return s->carried[carried - plan->carried.items];
    const Affine *affine = affine_of(plan->all, value, VIEW_BITS);
    Expander e = expander_before(s->fn, plan->all, s->b.before);
    return expand_sum(&e, affine_at_exit(plan->all, affine), affine->pointer, ir_type(s->fn, value));
}

static void exit_if_done(Skeleton *s) {
    Block exit = loop_exit(s->plan->loop), leaving = ir_new_block(s->fn);
    leave_unless(s, ir_icmp(&s->b, ICMP_NE, s->done, s->count), leaving, 0);
    Builder rest = s->b;
    ir_build_at_end(&s->b, leaving);
    u32 place = ir_jump(&s->b, exit);
    ir_build_before(&s->b, ir_terminator(s->fn, leaving));
    ir_each_phi (phi, s->fn, exit) {
        Ref value = final_value(s, ir_arg(s->fn, phi, 0));
        ir_set_arg(s->fn, phi, place, value);
    }
    s->b = rest;
}

static Ref resumed_value(Skeleton *s, Ref phi) {
    const Plan *plan = s->plan;
    const Node *node = node_of(plan, phi);
    if (node->role != ROLE_COUNTER) return s->carried[trailing_zeros(node->follows)];
    const Affine *affine = affine_of(plan->all, phi, VIEW_BITS);
    Type type = affine->pointer ? TYPE_I64 : ir_type(s->fn, phi);
    Ref step = expand_number(&s->expander, affine->step, type);
    Ref travelled = ir_binary(&s->b, OP_MUL, ir_resize(&s->b, OP_ZEXT, s->done, type), step);
    return ir_binary(&s->b, affine->pointer ? OP_PTRADD : OP_ADD, loop_start_of(plan->loop, phi), travelled);
}

static void resume_in_scalars(Skeleton *s) {
    Function *fn = s->fn;
    const SimpleLoop *loop = s->plan->loop;
    u32 place = ir_jump(&s->b, s->resume);
    ir_build_before(&s->b, ir_terminator(fn, s->b.block));
    ir_each_phi (phi, fn, loop->header) {
        Ref resumed = resumed_value(s, phi), merge = ir_phi(fn, s->resume, ir_type(fn, phi));
        for (u32 i = 0; i <= place; i++) ir_set_arg(fn, merge, i, i == place ? resumed : loop_start_of(loop, phi));
        ir_set_arg(fn, phi, loop->entry, merge);
    }
    Inst *branch = ir_inst(fn, ir_terminator(fn, loop->latch));
    branch->loop_hints = HINT_NO_VECTORIZE | HINT_NO_UNROLL;
    branch->likelihood = loop_exit_edge(loop, loop->latch) ? MOSTLY : CERTAIN - MOSTLY;
}

void build_vector_loops(Plan *plan) {
    Function *fn = plan->fn;
    const SimpleLoop *loop = plan->loop;
    Skeleton s = {plan, fn, expander_in_preheader(fn, plan->all), .resume = ir_split_edge(fn, loop->preheader, 0)};
    s.b = ir_builder_at_end(fn, ir_split_edge(fn, loop->preheader, 0));
    s.b.loc = ir_inst(fn, ir_terminator(fn, loop->latch))->loc;
    s.b.fold = fold_inst;
    ir_remove_terminator(fn, s.b.block);
    s.count = expand_number(&s.expander, plan->all->trips.count, TYPE_I64);
    s.total = ir_binary_const(&s.b, OP_ADD, s.count, -(i64)plan->ends_in_scalars);
    s.done = ir_const(fn, TYPE_I64, 0);
    s.carried = arena_array(plan->arena, Ref, plan->carried.count);
    for (u32 i = 0; i < plan->carried.count; i++) s.carried[i] = loop_start_of(loop, plan->carried.items[i].phi);

    build_guards(&s);
    for (u32 i = 0; i < plan->stage_count; i++) build_stage(&s, &plan->stages[i]);
    if (!plan->ends_in_scalars) exit_if_done(&s);
    resume_in_scalars(&s);
    vec_each (block, &s.branches) {
        Ref condition = ir_arg(fn, ir_terminator(fn, *block), 0);
        if (ir_is_const(fn, condition)) ir_keep_only_edge(fn, *block, !ir_const_bits(fn, condition));
    }
}
