/* Prices each use with each candidate, and searches for the cheapest set of candidates. */
#include "base/bitset.h"
#include "opt/loop/ivopts.h"

enum {
    MAX_MOVES = 12,
    REGISTER_COST = 1,         /* breaks ties in favour of fewer registers */
    MAX_ENDLESS_STEP = 1 << 16 /* with such a step, 64 bits outlast any loop that runs to its end */
};

#define NO_PLAN ((Plan){.price = UNAFFORDABLE})

static Price price_of(Cost cost, Weight weight) {
    return cost >= IMPOSSIBLE ? UNAFFORDABLE : (Price)MIN((u64)cost * weight, (u64)UNAFFORDABLE);
}

static Cost cost_beside(const Problem *p, const Candidate *candidate, const Sum *sum) {
    return expansion_cost_after(p->costs, &p->all->atoms, sum, &candidate->form.base);
}

static Price setup_price(const Problem *p, const Candidate *candidate, const Sum *sum) {
    return price_of(cost_beside(p, candidate, sum), p->once);
}

static u64 magnitude(i64 value) { return value < 0 ? 0 - (u64)value : (u64)value; }
static Size size_plus(Size a, Size b) {
    return (Size){(i64)((u64)a.fixed + (u64)b.fixed), (i64)((u64)a.scaled + (u64)b.scaled)};
}

static Cost scaling_cost(const Problem *p, i64 ratio) {
    return ratio == 1 ? 0 : ratio == -1 || is_power_of_two((u64)ratio) ? INSTRUCTION_COST : p->costs->multiply;
}

/* Of invariant + ratio * candidate. */
static Cost combining_cost(const Problem *p, bool has_invariant, i64 ratio) {
    if (!has_invariant) return scaling_cost(p, ratio);
    bool is_one =
        ratio == -1 || (is_power_of_two((u64)ratio) && log2_floor((u64)ratio) <= p->costs->max_add_shift(p->cpu));
    return INSTRUCTION_COST + (is_one ? 0 : scaling_cost(p, ratio));
}

static bool is_immediate_addend(const Problem *p, Sum sum) {
    Size size = sum_take_size(&p->all->atoms, &sum);
    return !sum.count && p->costs->adds_immediate(p->cpu, size);
}

static Sum value_at_use(const Group *group, const Candidate *candidate) {
    return group->follows_step ? sum_add(candidate->form.base, candidate->form.step) : candidate->form.base;
}

static bool relate(Problem *p, const Group *group, const Candidate *candidate, Plan *plan) {
    const Atoms *atoms = &p->all->atoms;
    Sum step = sum_truncate(atoms, candidate->form.step, group->bits);
    if (candidate->bits < group->bits || !sum_ratio(&group->form.step, &step, &plan->ratio)) return false;
    /* A pointer stays derived from its own object, and no other. */
    if (group->form.pointer && candidate->form.pointer &&
        (group->form.pointer != candidate->form.pointer || plan->ratio != 1))
        return false;
    Sum current = value_at_use(group, candidate);
    plan->invariant = sum_truncate(atoms, sum_add_scaled(&group->form.base, &current, -plan->ratio), group->bits);
    return sum_is_known(&plan->invariant);
}

static Price access_price(const Problem *p, const Group *group, i64 scale, Size offset) {
    u64 total = 0;
    vec_each (use, &group->uses) {
        const TypeInfo *access = ir_info(p->fn, accessed_type(p->fn, use->user));
        Cost cost = p->costs->address(p->cpu, access, (AddressMode){scale, size_plus(offset, use->offset)});
        if ((total += price_of(cost, use->weight)) >= UNAFFORDABLE) return UNAFFORDABLE;
    }
    return (Price)total;
}

static bool can_post_increment(const Problem *p, const Group *group, const Plan *plan) {
    const Use *last = &vec_last(&group->uses);
    Sum step = group->form.step;
    Size amount = sum_take_size(&p->all->atoms, &step), offset = size_plus(plan->offset, last->offset);
    return p->costs->post_increments && !step.count && !offset.fixed && !offset.scaled &&
           ir_inst(p->fn, last->user)->block == p->loop->latch &&
           p->costs->post_increments(p->cpu, ir_info(p->fn, accessed_type(p->fn, last->user)), amount);
}

static Plan price_address(Problem *p, const Group *group, const Candidate *candidate, Plan plan) {
    bool is_bare = sum_is(&plan.invariant, 0) && candidate->form.pointer;
    Price price = access_price(p, group, 0, plan.offset);
    if (is_bare) {
        plan.absorbs_step = can_post_increment(p, group, &plan);
    } else {
        price += price_of(combining_cost(p, true, plan.ratio), group->weight);
        price = MIN(price, access_price(p, group, plan.ratio, plan.offset));
        if (plan.ratio != 1)
            price = MIN(price,
                        price_of(scaling_cost(p, plan.ratio), group->weight) + access_price(p, group, 1, plan.offset));
        const Atom *base = sum_lone_atom(&plan.invariant) ? atom_at(&p->all->atoms, plan.invariant.atoms[0]) : NULL;
        plan.needs_register = !base || ir_op(p->fn, base->value) != OP_SLOT;
    }
    plan.price = price + setup_price(p, candidate, &plan.invariant);
    return plan;
}

/* The constant part goes into the invariant or into each access, whichever is cheaper. */
static Plan plan_address(Problem *p, const Group *group, const Candidate *candidate) {
    Plan plan = {.method = BY_RATIO};
    if (!relate(p, group, candidate, &plan)) return NO_PLAN;
    Plan apart = plan;
    apart.offset = sum_take_size(&p->all->atoms, &apart.invariant);
    apart = price_address(p, group, candidate, apart);
    if ((!apart.offset.fixed && !apart.offset.scaled) || apart.price < price_of(INSTRUCTION_COST, group->weight))
        return apart;
    plan = price_address(p, group, candidate, plan);
    return plan.price < apart.price ? plan : apart;
}

static Plan plan_value(Problem *p, const Group *group, const Candidate *candidate) {
    Plan plan = {.method = BY_RATIO};
    if (!relate(p, group, candidate, &plan)) return NO_PLAN;
    bool has_invariant = !sum_is(&plan.invariant, 0);
    Cost cost = combining_cost(p, has_invariant, plan.ratio);
    if (group->kind == USE_INDEX && !has_invariant) cost = combining_cost(p, true, plan.ratio) - INSTRUCTION_COST;
    if (!cost && group->bits < candidate->bits) cost = p->costs->truncate;
    plan.needs_register = group->kind != USE_OUTSIDE && !is_immediate_addend(p, plan.invariant);
    plan.price = price_of(cost, group->weight) + setup_price(p, candidate, &plan.invariant);
    return plan;
}

/* Each way runs once, in the exit block, so none needs anything in the loop but the candidate. */
static Plan plan_outside(Problem *p, const Group *group, const Candidate *candidate) {
    Atoms *atoms = &p->all->atoms;
    Plan plan = {.method = BY_RATIO};
    const Sum *step = &candidate->form.step;
    Cost cost = IMPOSSIBLE;
    if (relate(p, group, candidate, &plan)) {
        cost = combining_cost(p, !sum_is(&plan.invariant, 0), plan.ratio);
        cost += cost_beside(p, candidate, &plan.invariant);
    } else if (candidate->bits == 64 && !step->count && magnitude(step->constant) <= MAX_ENDLESS_STEP) {
        plan = (Plan){.method = BY_ITERATION, .invariant = value_at_use(group, candidate)};
        cost = 3 * INSTRUCTION_COST + p->costs->multiply + cost_beside(p, candidate, &plan.invariant) +
               cost_beside(p, candidate, &group->form.base) + cost_beside(p, candidate, &group->form.step);
    }
    Block exit = ir_inst(p->fn, group->uses.items[0].user)->block;
    if (p->trips && ir_pred(p->fn, exit, 0) == p->trips->exiting) {
        Sum last = sum_truncate(atoms, affine_at_exit(p->all, &group->form), group->bits);
        Cost closed = cost_beside(p, candidate, &last);
        /* A variable that has counted to zero adds nothing. */
        if (closed < IMPOSSIBLE && (cost >= IMPOSSIBLE || !last.count || candidate->origin == COUNT_TO_ZERO)) {
            plan = (Plan){.method = BY_COUNT, .invariant = last};
            cost = closed;
        }
    }
    plan.price = price_of(cost, group->weight);
    return plan;
}

/* Whether the candidate cannot come round to its last value early. */
static bool takes_distinct_values(const Problem *p, const Group *tested, const Candidate *candidate) {
    i64 ratio = 0;
    if (candidate->bits >= tested->bits && sum_ratio(&candidate->form.step, &tested->form.step, &ratio) &&
        magnitude(ratio) == 1)
        return true;
    Range range = sum_range(&p->all->atoms, &candidate->form.step);
    if (!range.is_bounded || (range.low <= 0 && range.high >= 0)) return false;
    u64 largest = MAX(magnitude(range.low), magnitude(range.high));
    if (candidate->bits == 64 && p->trips->is_only_way_out && largest <= MAX_ENDLESS_STEP) return true;
    return p->trips->most <= low_mask(candidate->bits) / largest;
}

static Plan price_limit(const Problem *p, const Group *group, const Candidate *candidate, Plan plan) {
    const Sum *limit = &plan.invariant;
    bool is_zero_test = plan.method == TEST_EQUAL && sum_is(limit, 0) && group->follows_step;
    plan.absorbs_step = is_zero_test && p->costs->branches_on_count && sum_is(&candidate->form.step, -1);
    plan.needs_register = limit->count || (limit->constant && !p->costs->compares_immediate(p->cpu, limit->constant));
    plan.price =
        price_of(is_zero_test ? p->costs->zero_test : p->costs->compare, ALWAYS) + setup_price(p, candidate, limit);
    return plan;
}

/* Unlike a test for equality, this one needs no division to find its limit. */
static Plan plan_test_below(Problem *p, const Group *group, const Candidate *candidate) {
    const Trips *trips = p->trips;
    i64 ratio = 0;
    if (!group->follows_step || !candidate->is_dereferenced || !trips->is_only_way_out ||
        !sum_ratio(&candidate->form.step, &trips->stride, &ratio) || ratio < 0)
        return NO_PLAN;
    Plan plan = {.method = TEST_BELOW, .invariant = sum_add_scaled(&candidate->form.base, &trips->distance, ratio)};
    return sum_is_known(&plan.invariant) ? price_limit(p, group, candidate, plan) : NO_PLAN;
}

static Plan plan_exit(Problem *p, const Group *group, const Candidate *candidate) {
    Function *fn = p->fn;
    Plan best = plan_value(p, group, candidate); /* the test as it is */
    Ref limit = ir_arg(fn, p->trips->test, !p->trips->operand);
    bool is_immediate = ir_is_const(fn, limit) && p->costs->compares_immediate(p->cpu, ir_const_value(fn, limit));
    best.price += price_of(p->costs->compare + (best.needs_register && !is_immediate ? REGISTER_COST : 0), ALWAYS);
    best.needs_register |= !is_immediate;

    if (takes_distinct_values(p, group, candidate)) {
        Affine tested = {value_at_use(group, candidate), candidate->form.step, 0};
        Plan plan = {.method = TEST_EQUAL};
        plan.invariant = sum_truncate(&p->all->atoms, affine_at_exit(p->all, &tested), candidate->bits);
        if (sum_is_known(&plan.invariant)) plan = price_limit(p, group, candidate, plan);
        if (sum_is_known(&plan.invariant) && plan.price < best.price) best = plan;
    }
    Plan below = plan_test_below(p, group, candidate);
    return below.price < best.price ? below : best;
}

Plan ivopts_plan(Problem *p, const Group *group, const Candidate *candidate) {
    switch (group->kind) {
    case USE_ADDRESS: return plan_address(p, group, candidate);
    case USE_EXIT: return plan_exit(p, group, candidate);
    case USE_OUTSIDE: return plan_outside(p, group, candidate);
    default: return plan_value(p, group, candidate);
    }
}

/* What the search needs of a Plan. */
typedef struct Offer {
    Price price;
    u8 invariant; /* equal ones, which share a register, have the same number; 0 for none */
    bool absorbs_step;
} Offer;

typedef struct Search {
    const Problem *p;
    Offer (*offers)[MAX_CANDIDATES]; /* by group and candidate */
    u8 step_invariant[MAX_CANDIDATES];
    u32 hashes[UINT8_MAX + 1], hash_count;
} Search;

static u8 number_invariant(Search *search, const Sum *sum) {
    u32 hash = sum_hash(sum);
    for (u32 i = 1; i <= search->hash_count; i++)
        if (search->hashes[i] == hash) return (u8)i;
    if (search->hash_count < UINT8_MAX) search->hashes[++search->hash_count] = hash;
    return (u8)search->hash_count;
}

static u64 offer_rank(const Offer *offer) {
    u64 rank = (u64)offer->price + (offer->invariant ? REGISTER_COST * ALWAYS : 0);
    return offer->absorbs_step ? rank : rank + INSTRUCTION_COST * ALWAYS;
}

/* Each group takes its best offer from the set; a candidate that none takes is dropped. */
static Solution evaluate(const Search *search, u32 set) {
    const Problem *p = search->p;
    Solution solution = {0};
    u64 invariants[(UINT8_MAX + 1) / 64] = {0};
    u32 absorbed = 0, registers = 0;
    for (u32 g = 0; g < p->groups.count; g++) {
        const Offer *offers = search->offers[g];
        u32 best = trailing_zeros(set);
        for (u32 rest = set & (set - 1); rest; rest &= rest - 1)
            if (offer_rank(&offers[trailing_zeros(rest)]) < offer_rank(&offers[best])) best = trailing_zeros(rest);
        solution.candidate_of[g] = (u8)best;
        solution.chosen |= 1U << best;
        solution.price += offers[best].price;
        absorbed |= (u32)offers[best].absorbs_step << best;
        registers += offers[best].invariant && bitset_insert(invariants, offers[best].invariant);
    }
    u32 variables = 0;
    for (u32 rest = solution.chosen; rest; rest &= rest - 1, variables++) {
        u32 c = trailing_zeros(rest);
        solution.price += p->candidates.items[c].price + (absorbed >> c & 1 ? 0 : INSTRUCTION_COST * ALWAYS);
        registers += search->step_invariant[c] && bitset_insert(invariants, search->step_invariant[c]);
    }
    /* A spilled invariant is loaded; a spilled variable is stored as well. */
    registers += variables;
    u32 spills = registers - MIN(registers, p->free_registers) + variables - MIN(variables, p->free_registers);
    solution.price += (u64)(registers * REGISTER_COST + spills * p->costs->spill) * ALWAYS;
    return solution;
}

static void consider(const Search *search, u32 set, Solution *best) {
    Solution other = evaluate(search, set);
    if (other.price < best->price) *best = other;
}

/* Adds, drops or exchanges one candidate while that helps. */
static Solution descend(const Search *search, Solution best) {
    for (u32 moves = 0; moves < MAX_MOVES; moves++) {
        u32 set = best.chosen;
        u64 before = best.price;
        for (u32 c = 0; c < search->p->candidates.count; c++) {
            if (set != 1U << c) consider(search, set ^ 1U << c, &best);
            if (set >> c & 1) continue;
            for (u32 rest = set; rest; rest &= rest - 1) consider(search, (set ^ (rest & -rest)) | 1U << c, &best);
        }
        if (best.price == before) break;
    }
    return best;
}

static void collect_offers(Problem *p, Search *search) {
    for (u32 c = 0; c < p->candidates.count; c++) {
        Candidate *candidate = &p->candidates.items[c];
        candidate->price = price_of(expansion_cost(p->costs, &p->all->atoms, &candidate->form.base), p->once) +
                           setup_price(p, candidate, &candidate->form.step);
        if (!is_immediate_addend(p, candidate->form.step))
            search->step_invariant[c] = number_invariant(search, &candidate->form.step);
        for (u32 g = 0; g < p->groups.count; g++) {
            Plan plan = ivopts_plan(p, &p->groups.items[g], candidate);
            u8 invariant =
                plan.needs_register && plan.price < UNAFFORDABLE ? number_invariant(search, &plan.invariant) : 0;
            search->offers[g][c] = (Offer){MIN(plan.price, (Price)UNAFFORDABLE), invariant, plan.absorbs_step};
        }
    }
}

bool ivopts_choose(Problem *p, Solution *solution) {
    if (!p->originals) return false;
    Search search = {p, .offers = arena_alloc(p->arena, p->groups.count * sizeof *search.offers)};
    collect_offers(p, &search);
    Solution original = evaluate(&search, p->originals), single = {.price = UINT64_MAX};
    for (u32 c = 0; c < p->candidates.count; c++) consider(&search, 1U << c, &single);
    /* The best set is usually near one of two extremes: a variable for each use, or one for all. */
    *solution = descend(&search, original);
    if (single.chosen != solution->chosen && single.chosen != original.chosen) single = descend(&search, single);
    if (single.price < solution->price) *solution = single;
    solution->original_price = original.price;
    return solution->price < UNAFFORDABLE;
}
