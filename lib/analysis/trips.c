/* Trip counts, from an exit that compares an affine value with an invariant, and from the branches before the loop. */
#include "analysis/affine.h"

#include "analysis/known_bits.h"

enum { MAX_GUARD_BLOCKS = 16, MAX_GUARDS = 8, MAX_EXITS_TRIED = 4 };

/* x < y or x <= y, between two sums in the view of the predicate. */
typedef struct Inequality {
    Predicate predicate;
    Sum x, y;
} Inequality;

static Inequality inequality(Predicate predicate, Sum x, Sum y) {
    return predicate & IF_LESS ? (Inequality){predicate, x, y} : (Inequality){predicate_swapped(predicate), y, x};
}

static View view_of(Predicate predicate) { return icmp_is_signed(predicate) ? VIEW_SIGNED : VIEW_UNSIGNED; }

/* What is at least zero exactly when the inequality holds, if neither side can wrap. */
static Sum slack(const Atoms *atoms, const Inequality *claim, bool may_be_negative) {
    i64 least = may_be_negative || icmp_is_signed(claim->predicate) ? INT64_MIN : 0;
    if (!range_is_within(sum_range(atoms, &claim->x), least, INT64_MAX) ||
        !range_is_within(sum_range(atoms, &claim->y), least, INT64_MAX))
        return UNKNOWN_SUM;
    return sum_plus(sum_subtract(claim->y, claim->x), claim->predicate & IF_EQUAL ? 0 : -1);
}

static bool is_nonnegative(const Atoms *atoms, Sum sum) {
    return range_is_within(sum_range(atoms, &sum), 0, INT64_MAX);
}

typedef struct Goal {
    Inequality claim;
    Sum slack;
    u32 guards_seen;
} Goal;

static bool follows_from_compare(Inductions *all, Ref test, bool outcome, const Goal *goal) {
    const Function *fn = all->loop.fn;
    Predicate predicate = outcome ? ir_inst(fn, test)->predicate : icmp_inverse(ir_inst(fn, test)->predicate);
    Ref left = ir_arg(fn, test, 0), right = ir_arg(fn, test, 1);
    if (predicate == ICMP_NE && ir_is_const_bits(fn, right, 0)) predicate = ICMP_UGT;
    if (icmp_is_equality(predicate)) return false;
    const Affine *x = affine_of(all, left, view_of(predicate)), *y = affine_of(all, right, view_of(predicate));
    if (!x || !y) return false;
    Inequality fact = inequality(predicate, x->base, y->base);
    const Inequality *claim = &goal->claim;
    if ((fact.predicate & ~claim->predicate) == 0 && view_of(fact.predicate) == view_of(claim->predicate) &&
        sum_equal(&fact.x, &claim->x) && sum_equal(&fact.y, &claim->y))
        return true;
    if (!sum_is_known(&goal->slack)) return false;
    /* In a narrow comparison that was branched on, both sides are exact. */
    return is_nonnegative(&all->atoms, sum_subtract(goal->slack, slack(&all->atoms, &fact, ir_bits(fn, left) < 64)));
}

static bool follows_from(Inductions *all, Ref condition, bool outcome, Goal *goal) {
    const Function *fn = all->loop.fn;
    if (goal->guards_seen++ >= MAX_GUARDS) return false;
    Op op = ir_op(fn, condition);
    if (op == OP_ICMP) return follows_from_compare(all, condition, outcome, goal);
    bool is_select = op == OP_SELECT && ir_is_const_bits(fn, ir_arg(fn, condition, outcome ? 2 : 1), !outcome);
    if (!is_select && op != (outcome ? OP_AND : OP_OR)) return false;
    return follows_from(all, ir_arg(fn, condition, 0), outcome, goal) ||
           follows_from(all, ir_arg(fn, condition, is_select && !outcome ? 2 : 1), outcome, goal);
}

/* Whether it holds whenever the loop is entered. Sums from narrow values are compared as plain numbers. */
static bool holds_on_entry(Inductions *all, Predicate predicate, Sum x, Sum y, u32 bits) {
    const SimpleLoop *loop = &all->loop;
    Goal goal = {.claim = inequality(predicate, x, y)};
    goal.slack = slack(&all->atoms, &goal.claim, bits < 64);
    if (is_nonnegative(&all->atoms, goal.slack)) return true;
    Block block = loop->preheader;
    for (u32 steps = 0; block && steps < MAX_GUARD_BLOCKS; steps++) {
        const Edges *preds = &ir_block(loop->fn, block)->preds;
        if (preds->count != 1) {
            block = block < loop->tree->count ? loop->tree->nodes[block].idom : 0;
            continue;
        }
        Edge edge = preds->items[0];
        Ref branch = ir_terminator(loop->fn, block = edge.block);
        if (ir_op(loop->fn, branch) == OP_BRANCH && follows_from(all, ir_arg(loop->fn, branch, 0), !edge.index, &goal))
            return true;
    }
    return false;
}

/* The loop goes on while `value predicate limit`. */
typedef struct ExitTest {
    Predicate predicate;
    Ref value, limit;
    u32 bits;
    const Affine *low; /* of the value */
    Sum step;
    i64 sign; /* of the step */
} ExitTest;

/* Whether the value is the increment of a phi, and promises not to wrap. */
static bool is_flagged_increment(const SimpleLoop *loop, const ExitTest *test, View view) {
    const Inst *inst = ir_inst(loop->fn, test->value);
    u32 flag = view == VIEW_SIGNED ? FLAG_NSW : inst->op == OP_PTRADD ? FLAG_INBOUNDS : test->sign > 0 ? FLAG_NUW : 0;
    if ((inst->op != OP_ADD && inst->op != OP_PTRADD) || !(inst->flags & flag)) return false;
    Ref phi = ir_arg(loop->fn, test->value, 0);
    return ir_op(loop->fn, phi) == OP_PHI && ir_inst(loop->fn, phi)->block == loop->header &&
           loop_next_of(loop, phi) == test->value;
}

/* Whether the step that takes the value past the limit stays within its type. */
static bool stops_before_wrapping(Inductions *all, const ExitTest *test, Sum limit) {
    View view = view_of(test->predicate);
    bool is_strict = !(test->predicate & IF_EQUAL);
    if (is_strict && sum_is(&test->step, test->sign)) return true;
    if (test->bits == 64 && is_flagged_increment(&all->loop, test, view)) return true;
    Sum beyond = sum_plus(sum_add(limit, test->step), is_strict ? -test->sign : 0);
    Range width = range_of_width(view_extension(view), MIN(test->bits, 60U));
    return test->sign > 0 ? holds_on_entry(all, ICMP_SLE, beyond, sum_constant(width.high), 0) &&
                                (test->bits < 64 || view == VIEW_SIGNED || is_nonnegative(&all->atoms, limit))
                          : holds_on_entry(all, ICMP_SGE, beyond, sum_constant(width.low), 0);
}

static bool count_ordered(Inductions *all, const ExitTest *test, Trips *trips) {
    Atoms *atoms = &all->atoms;
    View view = view_of(test->predicate);
    if (!(test->predicate & (test->sign > 0 ? IF_LESS : IF_GREATER))) return false;
    const Affine *bound = affine_of(all, test->limit, view);
    const Affine *exact = test->bits < 64 ? affine_of(all, test->value, view) : NULL;
    if (exact && !sum_equal(&exact->step, &test->step)) exact = NULL;
    if (!bound || (!exact && !stops_before_wrapping(all, test, bound->base))) return false;

    Sum earlier = sum_subtract(exact ? exact->base : test->low->base, test->step);
    if (!exact) earlier = sum_extend(atoms, view_extension(view), earlier, test->bits);
    Sum end = sum_plus(bound->base, test->predicate & IF_EQUAL ? test->sign : 0);
    bool is_guarded = holds_on_entry(all, test->predicate, earlier, bound->base, test->bits);
    Sum first = sum_add(earlier, test->step);
    if (!is_guarded) {
        if (test->bits == 64 && test->predicate & IF_EQUAL) return false;
        if (!exact) first = sum_extend(atoms, view_extension(view), test->low->base, test->bits);
        bool is_signed = test->bits < 64 || view == VIEW_SIGNED;
        Op further = test->sign > 0 ? (is_signed ? OP_SMAX : OP_UMAX) : (is_signed ? OP_SMIN : OP_UMIN);
        end = sum_extreme(atoms, further, end, first);
        earlier = sum_subtract(first, test->step);
    }
    trips->distance = sum_scale(sum_subtract(end, earlier), test->sign);
    trips->count = sum_plus(sum_divide(atoms, sum_plus(trips->distance, -1), trips->stride, false), 1);
    trips->view = view;
    trips->tested = (Affine){first, test->step, 0};
    trips->holds_a_step_earlier = is_guarded && !exact;
    return true;
}

static bool is_multiple(const Atoms *atoms, const Sum *sum, i64 power_of_two) {
    u32 wanted = trailing_zeros((u64)power_of_two);
    if (!sum_is_known(sum) || trailing_zeros((u64)sum->constant) < wanted) return false;
    for (u32 i = 0; i < sum->count; i++) {
        const Atom *atom = atom_at(atoms, sum->atoms[i]);
        bool is_integer = !atom->op && ir_info_of(atoms->fn, atom->value)->kind == KIND_INT;
        u32 zeros = is_integer ? trailing_zeros(~known_bits(atoms->fn, atom->value).zeros) : 0;
        if (zeros + trailing_zeros((u64)sum->factors[i]) < wanted) return false;
    }
    return true;
}

static bool count_until_equal(Inductions *all, ExitTest *test, Trips *trips) {
    Atoms *atoms = &all->atoms;
    if (test->step.count) return false;
    i64 stride = trips->stride.constant;
    const Affine *bound = affine_of(all, test->limit, VIEW_BITS);
    Sum gap = sum_scale(sum_subtract(bound->base, test->low->base), test->sign);
    if (stride == 1 && test->bits < 64) {
        /* A value that starts on the near side of its limit meets it with no wrap. */
        Trips ordered = *trips;
        for (u32 sign = 0; sign <= IS_SIGNED; sign += IS_SIGNED) {
            test->predicate = sign | (test->sign > 0 ? IF_LESS : IF_GREATER);
            const Affine *limit = affine_of(all, test->limit, view_of(test->predicate));
            Sum earlier = sum_subtract(test->low->base, test->step);
            earlier = sum_extend(atoms, view_extension(view_of(test->predicate)), earlier, test->bits);
            if (limit && holds_on_entry(all, test->predicate, earlier, limit->base, test->bits) &&
                count_ordered(all, test, &ordered)) {
                *trips = ordered;
                return true;
            }
        }
    }
    gap = sum_extend(atoms, OP_ZEXT, gap, test->bits);
    bool lands = gap.count ? is_power_of_two((u64)stride) && is_multiple(atoms, &gap, stride)
                           : (u64)gap.constant % (u64)stride == 0;
    /* A value that cannot wrap and that alone ends the loop must land on its limit. */
    if (!lands && !(trips->is_only_way_out && (is_flagged_increment(&all->loop, test, VIEW_SIGNED) ||
                                               is_flagged_increment(&all->loop, test, VIEW_UNSIGNED))))
        return false;
    if (test->bits == 64 && trips->is_only_way_out)
        trips->count = sum_divide(atoms, sum_plus(gap, stride), trips->stride, true);
    else
        trips->count = sum_plus(sum_divide(atoms, gap, trips->stride, true), 1);
    return !sum_is(&trips->count, 0);
}

static bool read_test(Inductions *all, Block block, Trips *trips, ExitTest *test) {
    const Function *fn = all->loop.fn;
    trips->test = ir_arg(fn, ir_terminator(fn, block), 0);
    if (ir_op(fn, trips->test) != OP_ICMP) return false;
    const Affine *x = affine_of(all, ir_arg(fn, trips->test, 0), VIEW_BITS);
    const Affine *y = x ? affine_of(all, ir_arg(fn, trips->test, 1), VIEW_BITS) : NULL;
    if (!y || affine_varies(x) == affine_varies(y)) return false;
    trips->operand = affine_varies(y);
    test->predicate = ir_inst(fn, trips->test)->predicate;
    if (loop_exit_edge(&all->loop, block) == 0) test->predicate = icmp_inverse(test->predicate);
    if (trips->operand) test->predicate = predicate_swapped(test->predicate);
    test->value = ir_arg(fn, trips->test, trips->operand);
    test->limit = ir_arg(fn, trips->test, !trips->operand);
    test->bits = ir_bits(fn, test->value);
    test->low = trips->operand ? y : x;
    test->step = sum_truncate(&all->atoms, test->low->step, test->bits);
    Range range = sum_range(&all->atoms, &test->step);
    test->sign = range_is_within(range, 1, INT32_MAX) ? 1 : range_is_within(range, INT32_MIN, -1) ? -1 : 0;
    trips->stride = sum_scale(test->step, test->sign);
    return test->sign && test->predicate != ICMP_EQ && (test->bits <= 60 || test->bits == 64);
}

static bool has_one_way_out(const SimpleLoop *loop) {
    u32 exits = 0;
    loop_each_block (block, loop) {
        vec_each (succ, &ir_block(loop->fn, block)->succs) exits += !loop_has_block(loop, succ->block);
        if (exits > 1) return false;
        ir_each_inst (ref, loop->fn, block)
            if (may_not_return(loop->fn, ref)) return false;
    }
    return true;
}

static bool count_exit(Inductions *all, Block block) {
    Trips *trips = &all->trips;
    *trips = (Trips){.exiting = block, .distance = UNKNOWN_SUM};
    ExitTest test;
    if (!read_test(all, block, trips, &test)) return false;
    trips->is_only_way_out = has_one_way_out(&all->loop);
    bool is_counted =
        test.predicate == ICMP_NE ? count_until_equal(all, &test, trips) : count_ordered(all, &test, trips);
    if (!is_counted || !sum_is_known(&trips->count) || sum_is(&trips->count, 0)) return false;
    Range range = sum_range(&all->atoms, &trips->count);
    trips->most = test.bits < 64 ? ((u64)1 << test.bits) + 1 : UINT64_MAX;
    if (range_is_within(range, test.bits < 64 || sum_is_known(&trips->distance) ? INT64_MIN : 1, INT64_MAX))
        trips->most = MIN(trips->most, (u64)MAX(range.high, 1));
    return true;
}

static bool count_some_exit(Inductions *all) {
    const SimpleLoop *loop = &all->loop;
    u32 tried = 0;
    for (Block block = loop->latch; loop_has_block(loop, block); block = loop->tree->nodes[block].idom) {
        if (loop_at(loop->loops, block) != loop->loop || loop_exit_edge(loop, block) < 0) continue;
        if (count_exit(all, block)) return true;
        if (++tried == MAX_EXITS_TRIED) break;
    }
    return false;
}

const Trips *trips_of(Inductions *all) {
    if (all->state == TRIPS_UNASKED) {
        all->state = TRIPS_IN_PROGRESS;
        all->state = count_some_exit(all) ? TRIPS_KNOWN : TRIPS_UNKNOWN;
        vec_each (key, &all->premature) map_put(all->arena, &all->known, *key, 0);
    }
    return all->state == TRIPS_KNOWN ? &all->trips : NULL;
}
