/* How a loop's loads and stores step through memory, which of them are fields of the same records, and when doing
 * several iterations at once would reorder two that touch the same bytes. */
#include "opt/vectorize/plan.h"

enum { MAX_ACCESSES = 48, MAX_HAZARDS = 8, MAX_FORCED_HAZARDS = 64, MAX_GAPPED_FIELDS = 4 };

static bool is_small(i64 value) { return fits_signed(value, 32); }
static bool has_constant_step(const Access *access) {
    return access->address && !access->address->step.count && is_small(access->address->step.constant);
}
static i64 step_of(const Access *access) { return access->address->step.constant; }
static Sum distance_between(const Access *from, const Access *to) {
    return sum_subtract(to->address->base, from->address->base);
}

static Pattern pattern_of(const Access *access) {
    if (!access->address) return PATTERN_GATHERED;
    const Sum *step = &access->address->step;
    if (sum_is(step, 0)) return PATTERN_UNIFORM;
    return sum_is(step, access->size)    ? PATTERN_CONSECUTIVE
           : sum_is(step, -access->size) ? PATTERN_REVERSED
                                         : PATTERN_STRIDED;
}

static bool add_access(Plan *plan, Node *node) {
    const Function *fn = plan->fn;
    if (plan->accesses.count == MAX_ACCESSES) return refuse_loop(plan, 0, "it has too many loads and stores");
    Access access = {
        .ref = node->ref, .stores = node->op == OP_STORE, .leader = node->access = (u8)plan->accesses.count};
    access.type = ir_type(fn, access.stores ? ir_arg(fn, node->ref, 1) : node->ref);
    access.size = ir_info(fn, access.type)->bits / 8;
    access.address = affine_of(plan->all, ir_arg(fn, node->ref, 0), VIEW_BITS);
    access.pattern = pattern_of(&access);
    access.is_conditional = !loop_always_runs(plan->loop, ir_inst(fn, node->ref)->block);
    if (!access.size || ir_type(fn, ir_arg(fn, node->ref, 0)) != TYPE_PTR)
        return refuse_loop(plan, node->ref, "it has a type that vectors do not hold");
    if (access.stores && (!has_constant_step(&access) || MAX(step_of(&access), -step_of(&access)) < access.size))
        return refuse_loop(plan, node->ref, "a store does not step through an array");
    vec_push(plan->arena, &plan->accesses, access);
    return true;
}

/* A load needs no mask if each iteration touches those bytes in any case. */
static bool cannot_trap(const Plan *plan, const Access *load) {
    vec_each (other, &plan->accesses)
        if (load->address && other->address && !other->is_conditional && other->size >= load->size &&
            sum_equal(&other->address->base, &load->address->base) &&
            sum_equal(&other->address->step, &load->address->step))
            return true;
    Location location = location_of(plan->fn, load->ref);
    return load->pattern == PATTERN_UNIFORM && location_is_dereferenceable(plan->fn, &location);
}

/* Fields. */

/* Whether `other` is the same kind of access, a whole number of elements away. */
static bool is_sibling(const Plan *plan, const Access *access, const Access *other, i64 *elements) {
    if (other->pattern != PATTERN_STRIDED || other->stores != access->stores || other->type != access->type)
        return false;
    if (other->is_conditional != access->is_conditional || !sum_equal(&other->address->step, &access->address->step))
        return false;
    if (access->is_conditional && ir_inst(plan->fn, access->ref)->block != ir_inst(plan->fn, other->ref)->block)
        return false;
    Sum distance = distance_between(access, other);
    *elements = distance.constant / access->size;
    return !distance.count && distance.constant % access->size == 0 &&
           other->address->pointer == access->address->pointer;
}

static Access *lowest_sibling(const Plan *plan, Access *access) {
    Access *lowest = access;
    i64 least = 0, elements;
    vec_each (other, &plan->accesses)
        if (is_sibling(plan, access, other, &elements) && elements < least) least = elements, lowest = other;
    return lowest;
}

/* A load may skip fields. If it skips the last, the last record may be cut short, and so is left to the scalar loop. */
static bool group_from(Plan *plan, Access *lowest, u32 count) {
    Access *members[MAX_FIELDS] = {lowest}, *leader = lowest;
    u32 found = 1;
    i64 field;
    vec_each (other, &plan->accesses) {
        if (!is_sibling(plan, lowest, other, &field) || field <= 0 || field >= count || members[field]) continue;
        members[field] = other;
        found++;
        if (lowest->stores == (other > leader)) leader = other;
    }
    if (found < count && (lowest->stores || lowest->is_conditional || count > MAX_GAPPED_FIELDS * found)) return false;
    plan->ends_in_scalars |= !members[count - 1];
    for (u32 i = 0; i < count; i++) {
        if (!members[i]) continue;
        members[i]->pattern = PATTERN_FIELDS;
        members[i]->leader = (u8)(leader - plan->accesses.items);
        members[i]->field = (u8)i, members[i]->field_count = (u8)count;
    }
    return true;
}

static void group_fields(Plan *plan) {
    vec_each (access, &plan->accesses) {
        if (!has_constant_step(access) || step_of(access) % access->size) continue;
        i64 count = step_of(access) / access->size;
        while (count > 1 && count <= MAX_FIELDS && access->pattern == PATTERN_STRIDED &&
               group_from(plan, lowest_sibling(plan, access), (u32)count))
            continue;
    }
}

/* Dependences. */

static Location all_that_it_touches(const Plan *plan, const Access *access) {
    const Function *fn = plan->fn;
    Ref root =
        access->address ? atom_at(&plan->all->atoms, access->address->pointer)->value : ir_arg(fn, access->ref, 0);
    Location whole = location_at(fn, root, UNKNOWN_SIZE, ir_inst(fn, access->ref)->alias_tag);
    whole.index = access->ref; /* so that offsets are not compared */
    return whole;
}

static bool add_hazard(Plan *plan, Hazard hazard, Ref culprit) {
    if (!sum_is_known(&hazard.distance) || !is_small(hazard.distance.constant))
        return refuse_loop(plan, culprit, "a store may overlap another access, and that cannot be tested");
    hazard.low -= hazard.distance.constant, hazard.high -= hazard.distance.constant;
    hazard.distance.constant = 0;
    vec_each (known, &plan->hazards) {
        if (known->low_step != hazard.low_step || known->high_step != hazard.high_step ||
            known->spans_loop != hazard.spans_loop || !sum_equal(&known->distance, &hazard.distance))
            continue;
        known->low = MIN(known->low, hazard.low), known->high = MAX(known->high, hazard.high);
        return true;
    }
    vec_push(plan->arena, &plan->hazards, hazard);
    return plan->hazards.count <= (plan->is_forced ? MAX_FORCED_HAZARDS : MAX_HAZARDS) ||
           refuse_loop(plan, 0, "too many pairs of accesses may overlap");
}

/* `first` is made for all lanes before `second`. That is wrong where it touches, `lag` or more iterations on, what
 * `second` touches now. */
static bool order_in_step(Plan *plan, const Access *first, const Access *second, i64 lag) {
    Sum distance = distance_between(first, second);
    i64 step = step_of(first), below = second->size, above = first->size;
    if (step < 0) {
        step = -step, distance = sum_scale(distance, -1);
        SWAP(below, above);
    }
    if (distance.count || !is_small(distance.constant))
        return add_hazard(plan, (Hazard){distance, lag * step - below, above, 0, step, false}, second->ref);
    i64 nearest = distance.constant < above ? lag : MAX(lag, (distance.constant - above) / step + 1);
    if (nearest * step - below < distance.constant) plan->most_lanes = MIN(plan->most_lanes, (u32)nearest);
    return plan->most_lanes > 1 ||
           refuse_loop(plan, second->ref, "an iteration needs memory that the one before touches");
}

static bool keep_apart(Plan *plan, const Access *a, const Access *b) {
    Hazard hazard = {distance_between(a, b), -b->size, a->size, .spans_loop = true};
    hazard.low_step = MIN(step_of(a), 0) - MAX(step_of(b), 0);
    hazard.high_step = MAX(step_of(a), 0) - MIN(step_of(b), 0);
    return add_hazard(plan, hazard, b->ref);
}

static bool check_pair(Plan *plan, const Access *earlier, const Access *later) {
    if ((!earlier->stores && !later->stores) || earlier->leader == later->leader) return true;
    Location a = all_that_it_touches(plan, earlier), b = all_that_it_touches(plan, later);
    if (!may_alias(plan->aliasing, &a, &b)) return true;
    if (!has_constant_step(earlier) || !has_constant_step(later))
        return refuse_loop(plan, later->ref, "a store may overlap another access, and that cannot be tested");
    if (step_of(earlier) != step_of(later)) return keep_apart(plan, earlier, later);
    return earlier->leader < later->leader ? order_in_step(plan, earlier, later, 1)
                                           : order_in_step(plan, later, earlier, 0);
}

bool find_accesses(Plan *plan) {
    vec_each (node, &plan->nodes)
        if (node->role == ROLE_ACCESS && !add_access(plan, node)) return false;
    vec_each (access, &plan->accesses) {
        if (access->is_conditional && !access->stores && cannot_trap(plan, access)) access->is_conditional = false;
        if (access->is_conditional && access->pattern == PATTERN_UNIFORM)
            return refuse_loop(plan, access->ref, "a load from a fixed address has a condition");
    }
    group_fields(plan);
    plan->most_lanes = UINT32_MAX;
    vec_each (later, &plan->accesses)
        for (const Access *earlier = plan->accesses.items; earlier < later; earlier++)
            if (!check_pair(plan, earlier, later)) return false;
    return true;
}
