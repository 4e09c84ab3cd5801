/* The loop vectorizer. It puts vector loops before a counted innermost loop, which is left to do what they cannot.
 *
 *     do z[i] = x[i] + y[i] while (++i < n)
 *
 * becomes, if z is not just ahead of x or y, a loop of 32 floats a round, one of 8, and then the loop as it was. */
#include "opt/vectorize/plan.h"

/* Of instructions in one function: among thousands of loops, few can be hot. */
enum { MAX_GROWTH = 16384 };

typedef struct Vectorizer {
    Aliasing aliasing;
    u32 size_at_start;
} Vectorizer;

static bool is_counted(Plan *plan) {
    const Trips *trips = trips_of(plan->all);
    if (!trips || trips->exiting != plan->loop->latch)
        return refuse_loop(plan, 0, "the number of iterations is not known when it starts");
    plan->all->may_assume = true;
    return trips->most > 1 || refuse_loop(plan, 0, "it runs only once");
}

static bool make_plan(LoopWalk *walk, Plan *plan) {
    const Vectorizer *vectorizer = walk->state;
    u32 hints = loop_hints(plan->loop);
    plan->is_forced = hints & HINT_VECTORIZE;
    if (hints & HINT_NO_VECTORIZE) return refuse_loop(plan, 0, "its hint forbids it");
    if (!plan->is_forced && ir_own_symbol(plan->fn)->flags & (FN_SMALL | FN_COLD))
        return refuse_loop(plan, 0, "the function is cold, or optimized for size");
    if (!plan->is_forced && plan->fn->insts.count - vectorizer->size_at_start > MAX_GROWTH)
        return refuse_loop(plan, 0, "the function has grown too much");
    if (!has_plain_body(plan)) return false;
    plan->all = inductions_new(plan->loop, plan->arena);
    if (!is_counted(plan) || !find_roles(plan) || !find_accesses(plan)) return false;
    walk_close_loops(walk, CLOSE_INNERMOST);
    check_results(plan);
    choose_widths(plan);
    return choose_stages(plan);
}

static void explain(const Plan *plan) {
    const Function *fn = plan->fn;
    Loc loc = ir_inst(fn, ir_terminator(fn, plan->loop->latch))->loc;
    if (plan->refusal) {
        if (plan->culprit && ir_inst(fn, plan->culprit)->loc) loc = ir_inst(fn, plan->culprit)->loc;
        job_remark(plan->job, "vectorize", loc, "left alone: %s", plan->refusal);
        return;
    }
    u32 lanes = plan->stages[0].lanes;
    job_remark(plan->job, "vectorize", loc,
               "%s%u lanes, %s, run-time checks: %u; %u iterations cost %.1f instructions instead of %.1f",
               plan->is_scalable ? "vscale x " : "", lanes,
               plan->stages[plan->stage_count - 1].is_masked ? "masked to the end" : "with a remainder",
               plan->hazards.count + plan->all->assumptions.count, lanes, (double)plan->vector_cost / INSTRUCTION_COST,
               (double)plan->scalar_cost * lanes / INSTRUCTION_COST);
}

static void vectorize(LoopWalk *walk) {
    Vectorizer *vectorizer = walk->state;
    Plan plan = {
        walk->job, walk->fn, &walk->arena, &walk->loop, &walk->costs->vectors, .aliasing = &vectorizer->aliasing};
    bool is_planned = make_plan(walk, &plan);
    if (is_planned && !job_may_rewrite(walk->job)) return;
    if (job_wants_remarks(walk->job)) explain(&plan);
    if (!is_planned) return;
    build_vector_loops(&plan);
    job_count(walk->job, "vectorized", 1);
    walk_changed(walk, CHANGED_CFG);
}

Changed loop_vectorize(Job *job) {
    const Legality *legality = &job->target->legality;
    if (!job->target->costs->vectors.registers || !legality->vector_sizes ||
        !legality->vector_sizes(job->cpu, TYPE_I32))
        return CHANGED_NOTHING;
    Vectorizer vectorizer = {aliasing_make(job->fn, &job->scratch), job->fn->insts.count};
    Changed changed = walk_loops(job, INNERMOST_ONLY, vectorize, &vectorizer);
    if (changed == CHANGED_CFG) ir_remove_unreachable_blocks(job->fn, &job->scratch);
    return changed;
}
