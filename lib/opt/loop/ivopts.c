/* Chooses the induction variables of each innermost loop by the target's costs, and rewrites the loop with them.
 *
 *     do *d++ = *x++ while (++i < n); use(x)
 *     becomes
 *     D = d + 4 * n; X = x + 4 * n; j = -n; do D[j] = X[j] while (++j); use(X)
 *
 * It leaves addresses as ptradd(ptradd(invariant, scaled variable), constant), and ends the latch with the increments,
 * the test and the branch, which is what selection folds. The old variables are left dead. */
#include "opt/loop/ivopts.h"

typedef struct Ivopts {
    u32 *use_counts;
    Ref first_new;
    u64 before, after;
} Ivopts;

static Ref current_value(const Group *group, const Candidate *candidate) {
    return group->follows_step ? candidate->next : candidate->phi;
}

/* The invariant of a BY_RATIO plan, or 0 if it adds nothing. */
static Ref expand_invariant(Expander *e, const Group *group, const Candidate *candidate, const Plan *plan) {
    if (group->form.pointer && !candidate->form.pointer) return expand_pointer(e, plan->invariant, group->form.pointer);
    if (sum_is(&plan->invariant, 0)) return 0;
    return expand_number(e, plan->invariant, group->form.pointer ? TYPE_I64 : group->type);
}

static Ref combine(Expander *e, const Group *group, const Candidate *candidate, const Plan *plan, Ref invariant) {
    Ref variable = current_value(group, candidate);
    if (group->form.pointer && candidate->form.pointer)
        return invariant ? expand_binary(e, OP_PTRADD, variable, invariant) : variable;
    return expand_add_scaled(e, invariant, expand_resize(e, variable, group->form.pointer ? TYPE_I64 : group->type),
                             plan->ratio);
}

/* Modulo 2^64, by Newton's method: each round doubles the bits that are right. */
static u64 inverse_of_odd(u64 odd) {
    u64 inverse = odd;
    for (u32 bits = 3; bits < 64; bits *= 2) inverse *= 2 - odd * inverse;
    return inverse;
}

static Ref expand_by_iteration(Expander *e, const Group *group, const Candidate *candidate, const Plan *plan) {
    Function *fn = e->b.fn;
    i64 step = candidate->form.step.constant;
    u32 shift = trailing_zeros((u64)step);
    Ref iteration = expand_resize(e, current_value(group, candidate), TYPE_I64);
    if (!sum_is(&plan->invariant, 0))
        iteration = expand_binary(e, OP_SUB, iteration, expand_number(e, plan->invariant, TYPE_I64));
    if (shift) iteration = expand_binary(e, OP_ASHR, iteration, ir_const(fn, TYPE_I64, shift));
    Type type = group->form.pointer ? TYPE_I64 : group->type;
    iteration = expand_resize(e, iteration, type);
    Sum factor = sum_scale(group->form.step, (i64)inverse_of_odd((u64)(step >> shift)));
    if (factor.count) iteration = expand_binary(e, OP_MUL, iteration, expand_number(e, factor, type));
    Ref base = sum_is(&group->form.base, 0) ? 0 : expand_sum(e, group->form.base, group->form.pointer, group->type);
    return expand_add_scaled(e, base, iteration, factor.count ? 1 : factor.constant);
}

static void rewrite_outside(Problem *p, const Group *group, const Candidate *candidate, const Plan *plan) {
    Function *fn = p->fn;
    Ref phi = group->uses.items[0].user, value = 0;
    Expander e = expander_before(fn, p->all, ir_first_non_phi(fn, ir_inst(fn, phi)->block));
    if (plan->method == BY_COUNT)
        value = expand_sum(&e, plan->invariant, group->form.pointer, group->type);
    else if (plan->method == BY_ITERATION)
        value = expand_by_iteration(&e, group, candidate, plan);
    else
        value = combine(&e, group, candidate, plan, expand_invariant(&e, group, candidate, plan));
    ir_replace(fn, phi, value);
}

static void rewrite_test(Problem *p, const Group *group, const Candidate *candidate, const Plan *plan) {
    Function *fn = p->fn;
    Expander e = expander_in_preheader(fn, p->all);
    AtomId pointer = candidate->form.pointer, lone = sum_lone_atom(&plan->invariant);
    /* Often the limit is simply the end pointer that the program had. */
    if (pointer && lone && ir_type(fn, atom_at(e.atoms, lone)->value) == candidate->type) pointer = lone;
    Ref limit = expand_sum(&e, plan->invariant, pointer, candidate->type);
    Predicate stays = plan->method == TEST_EQUAL ? ICMP_NE : ICMP_ULT;
    Inst *test = ir_inst(fn, p->trips->test);
    test->predicate = loop_exit_edge(p->loop, p->trips->exiting) ? stays : icmp_inverse(stays);
    test->flags = 0;
    test->args[0] = current_value(group, candidate);
    test->args[1] = limit;
}

/* Values for the phis of the header are computed before `steps`, the first increment. */
static void rewrite_inside(Problem *p, const Group *group, const Candidate *candidate, const Plan *plan, Ref steps) {
    Function *fn = p->fn;
    Expander outside = expander_in_preheader(fn, p->all);
    Ref invariant = expand_invariant(&outside, group, candidate, plan), value = 0;
    Block computed_in = 0;
    vec_each (use, &group->uses) {
        Ref position = use->user;
        bool is_phi = ir_op(fn, position) == OP_PHI;
        if (is_phi) {
            Block pred = ir_pred(fn, ir_inst(fn, position)->block, use->operand);
            position = pred == p->loop->latch ? steps : ir_terminator(fn, pred);
        }
        Expander e = expander_before(fn, p->all, position);
        if (e.b.block != computed_in) value = combine(&e, group, candidate, plan, invariant);
        computed_in = is_phi ? 0 : e.b.block;
        Size offset = {(i64)((u64)plan->offset.fixed + (u64)use->offset.fixed),
                       (i64)((u64)plan->offset.scaled + (u64)use->offset.scaled)};
        ir_set_arg(fn, use->user, use->operand, ir_offset(&e.b, value, offset, 0));
    }
}

static Ref build_variable(Problem *p, Candidate *candidate, Ref position) {
    Function *fn = p->fn;
    Expander e = expander_in_preheader(fn, p->all);
    Ref start = expand_sum(&e, candidate->form.base, candidate->form.pointer, candidate->type);
    Sum rest = candidate->form.step;
    Size size = sum_take_size(e.atoms, &rest);
    Builder b = ir_builder_before(fn, position);
    /* A multiple of vscale stays beside the increment where selection can fold it. */
    if (size.scaled && !rest.count && p->costs->adds_immediate(p->cpu, size)) e = expander_before(fn, p->all, position);
    Ref step = expand_number(&e, candidate->form.step, candidate->form.pointer ? TYPE_I64 : candidate->type);
    candidate->phi = ir_phi(fn, p->loop->header, candidate->type);
    candidate->next = ir_binary(&b, candidate->form.pointer ? OP_PTRADD : OP_ADD, candidate->phi, step);
    ir_set_arg(fn, candidate->phi, p->loop->entry, start);
    ir_set_arg(fn, candidate->phi, p->loop->back, candidate->next);
    return candidate->next;
}

/* Returns the first increment. That of the tested variable is the last, so that its flags reach the branch. */
static Ref build_variables(Problem *p, const Solution *solution) {
    Function *fn = p->fn;
    Ref position = ir_terminator(fn, p->loop->latch), first = 0;
    u32 tested = 0;
    for (u32 g = 0; g < p->groups.count; g++) {
        const Group *group = &p->groups.items[g];
        if (!group->follows_step || group->kind == USE_OUTSIDE) continue;
        tested = 1U << solution->candidate_of[g];
        position = group->uses.items[0].user;
        ir_move(fn, position, p->loop->latch, ir_terminator(fn, p->loop->latch));
    }
    for (u32 rest = solution->chosen & ~tested; rest || tested;) {
        u32 *from = rest ? &rest : &tested;
        Ref next = build_variable(p, &p->candidates.items[trailing_zeros(*from)], position);
        *from &= *from - 1;
        if (!first) first = next;
    }
    return first;
}

static void rewrite(Problem *p, const Solution *solution) {
    Plan *plans = arena_array(p->arena, Plan, p->groups.count);
    for (u32 g = 0; g < p->groups.count; g++)
        plans[g] = ivopts_plan(p, &p->groups.items[g], &p->candidates.items[solution->candidate_of[g]]);
    Ref steps = build_variables(p, solution);
    for (u32 g = 0; g < p->groups.count; g++) {
        const Group *group = &p->groups.items[g];
        const Candidate *candidate = &p->candidates.items[solution->candidate_of[g]];
        if (group->kind == USE_OUTSIDE)
            rewrite_outside(p, group, candidate, &plans[g]);
        else if (plans[g].method == TEST_EQUAL || plans[g].method == TEST_BELOW)
            rewrite_test(p, group, candidate, &plans[g]);
        else
            rewrite_inside(p, group, candidate, &plans[g], steps);
    }
}

static const char *describe(const Candidate *candidate) {
    if (candidate->origin == FROM_PHI) return candidate->form.pointer ? "an original pointer" : "an original counter";
    if (candidate->origin == FROM_USE) return candidate->form.pointer ? "a new pointer" : "a new counter";
    if (candidate->origin == SHARED_INDEX) return "a shared index";
    return candidate->form.step.constant < 0 ? "an index that counts down to zero" : "an index that counts up to zero";
}

static void remark(Job *job, const Problem *p, const Solution *solution) {
    Buffer chosen = buffer_make(p->arena);
    for (u32 rest = solution->chosen; rest; rest &= rest - 1)
        buffer_printf(&chosen, "%s%s", chosen.size ? ", " : "", describe(&p->candidates.items[trailing_zeros(rest)]));
    u32 uses[USE_VALUE + 1] = {0};
    vec_each (group, &p->groups) uses[group->kind] += group->uses.count;
    const double unit = INSTRUCTION_COST * ALWAYS;
    job_remark(job, "ivopts", ir_inst(p->fn, ir_terminator(p->fn, p->loop->latch))->loc,
               "induction variables: %u before, %u after (%s); an iteration costs %.2f instructions instead of %.2f, "
               "over %u expected; uses: %u address, %u exit test, %u other, %u after the loop",
               p->variable_count, count_ones(solution->chosen), buffer_as_str(&chosen).data,
               (double)solution->price / unit, (double)solution->original_price / unit, p->expected_trips,
               uses[USE_ADDRESS], uses[USE_EXIT], uses[USE_INDEX] + uses[USE_VALUE], uses[USE_OUTSIDE]);
}

static void optimize_loop(LoopWalk *walk) {
    Ivopts *pass = walk->state;
    Function *fn = walk->fn;
    if (ir_op(fn, ir_block(fn, walk->loop.header)->first) != OP_PHI) return;
    if (!pass->use_counts) {
        walk_close_loops(walk, CLOSE_INNERMOST);
        pass->use_counts = ir_count_uses(fn, &walk->job->scratch);
        pass->first_new = fn->insts.count;
    }
    ivopts_share_starts(walk, pass->first_new);
    Problem p = {
        fn, &walk->loop, walk->costs, walk->job->cpu, &walk->arena, .all = inductions_new(&walk->loop, &walk->arena)};
    p.all->first_transparent = pass->first_new;
    Solution solution;
    bool is_solved = ivopts_find_uses(&p, pass->use_counts);
    if (is_solved) ivopts_propose_candidates(&p);
    is_solved = is_solved && ivopts_choose(&p, &solution) && job_may_rewrite(walk->job);
    pass->before += p.variable_count;
    pass->after += is_solved ? count_ones(solution.chosen) : p.variable_count;
    if (!is_solved) return;
    if (job_wants_remarks(walk->job)) remark(walk->job, &p, &solution);
    rewrite(&p, &solution);
    walk_changed(walk, CHANGED_CODE);
}

/* Removes the phis that closing the loops put in blocks with one predecessor. */
static void reopen_loops(Function *fn) {
    ir_each_block (block, fn)
        if (ir_block(fn, block)->preds.count == 1)
            ir_each_phi (phi, fn, block) ir_replace(fn, phi, ir_arg(fn, phi, 0));
}

Changed loop_ivopts(Job *job) {
    Ivopts pass = {0};
    Changed changed = walk_loops(job, INNERMOST_ONLY, optimize_loop, &pass);
    if (!pass.use_counts) return changed;
    reopen_loops(job->fn);
    job_count(job, "induction-variables-before", pass.before);
    job_count(job, "induction-variables-after", pass.after);
    return MAX(changed, CHANGED_CODE);
}
