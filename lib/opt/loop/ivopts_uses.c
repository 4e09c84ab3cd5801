/* Collects the uses of a loop's affine values, and proposes variables that could serve them. */
#include "opt/loop/ivopts.h"

enum { MAX_LIVE_INVARIANTS = 32 };

typedef struct Collector {
    Problem *p;
    Ref final_test; /* the latch's comparison, if only its branch uses it */
    u32 use_count;
    Ref invariants[MAX_LIVE_INVARIANTS]; /* that hold an integer register whatever is chosen */
    u32 invariant_count;
    u32 *uses_left;      /* by Ref */
    u32 live, most_live; /* integers of the loop that are not affine, as if its blocks ran in a row */
    bool always_calls;
} Collector;

static bool takes_address(Op op) {
    return op >= OP_LOAD && op <= OP_STORE_FIELDS && op != OP_GATHER && op != OP_SCATTER;
}

static bool is_scalar_integer(const Function *fn, Ref ref) {
    return ir_info_of(fn, ref)->kind == KIND_INT || ir_info_of(fn, ref)->kind == KIND_POINTER;
}

static bool can_join(Problem *p, const Group *group, const Group *new, Use *use) {
    if (group->kind != new->kind || group->type != new->type || group->follows_step != new->follows_step ||
        group->form.pointer != new->form.pointer || !sum_equal(&group->form.step, &new->form.step))
        return false;
    if (new->kind != USE_ADDRESS) return new->kind != USE_OUTSIDE && sum_equal(&group->form.base, &new->form.base);
    Sum distance = sum_subtract(new->form.base, group->form.base);
    use->offset = sum_take_size(&p->all->atoms, &distance);
    const TypeInfo *access = ir_info(p->fn, accessed_type(p->fn, use->user));
    return sum_is(&distance, 0) && p->costs->address(p->cpu, access, (AddressMode){0, use->offset}) < IMPOSSIBLE;
}

static void add_use(Collector *c, UseKind kind, Ref user, u32 operand, const Affine *form) {
    Problem *p = c->p;
    Function *fn = p->fn;
    if (++c->use_count > MAX_USES || p->groups.count > MAX_GROUPS) return;
    Block block = ir_inst(fn, user)->block;
    if (ir_op(fn, user) == OP_PHI) block = ir_pred(fn, block, operand);
    Group new = {.kind = kind, .form = *form, .type = ir_type(fn, ir_arg(fn, user, operand))};
    new.bits = ir_info(fn, new.type)->bits;
    new.form.base = sum_truncate(&p->all->atoms, form->base, new.bits);
    new.form.step = sum_truncate(&p->all->atoms, form->step, new.bits);
    new.follows_step = kind == USE_OUTSIDE ? block == p->loop->latch : user == c->final_test;
    Use use = {user, operand, .weight = loop_always_runs(p->loop, block) ? ALWAYS : ALWAYS / 2};
    if (kind == USE_OUTSIDE) use.weight = p->once * p->costs->outside_use_percent / 100;

    Group *group = p->groups.items, *end = group ? group + p->groups.count : NULL;
    while (group != end && !can_join(p, group, &new, &use)) group++;
    if (group == end) {
        vec_push(p->arena, &p->groups, new);
        group = &vec_last(&p->groups);
        use.offset = (Size){0};
    }
    if (group->last_block != block) group->weight = MIN(group->weight + use.weight, 2U * ALWAYS);
    group->last_block = block;
    vec_push(p->arena, &group->uses, use);
}

static void note_invariant(Collector *c, Ref ref) {
    if (ir_op(c->p->fn, ref) == OP_CONST || ir_op(c->p->fn, ref) == OP_SLOT) return;
    for (u32 i = 0; i < c->invariant_count; i++)
        if (c->invariants[i] == ref) return;
    if (c->invariant_count < MAX_LIVE_INVARIANTS) c->invariants[c->invariant_count++] = ref;
}

static const Affine *varying_form(Problem *p, Ref ref) {
    const Affine *form = loop_defines(p->loop, ref) ? affine_of(p->all, ref, VIEW_BITS) : NULL;
    return affine_varies(form) ? form : NULL;
}

static bool holds_register(const Problem *p, Ref ref) {
    return loop_defines(p->loop, ref) && ir_type(p->fn, ref) != TYPE_I1;
}

static void collect_from(Collector *c, Ref user) {
    Problem *p = c->p;
    const Function *fn = p->fn;
    Op op = ir_op(fn, user);
    bool is_header_phi = op == OP_PHI && ir_inst(fn, user)->block == p->loop->header;
    if (varying_form(p, user)) return;
    for (u32 i = op == OP_CALL && ir_callee(fn, user); i < ir_operands(fn, ir_inst(fn, user)).count; i++) {
        Ref operand = ir_arg(fn, user, i);
        if (!is_scalar_integer(fn, operand)) continue;
        const Affine *form = varying_form(p, operand);
        bool is_exit = p->trips && user == p->trips->test;
        UseKind kind = is_exit ? USE_EXIT : op == OP_PTRADD && i ? USE_INDEX : USE_VALUE;
        if (form)
            add_use(c, takes_address(op) && !i ? USE_ADDRESS : kind, user, i, form);
        else if (!is_header_phi && !is_exit && !loop_defines(p->loop, operand))
            note_invariant(c, operand);
        if (!form && !is_header_phi && holds_register(p, operand) && !--c->uses_left[operand] && c->live) c->live--;
    }
    c->live += is_scalar_integer(fn, user) && holds_register(p, user);
    c->most_live = MAX(c->most_live, c->live);
}

static bool is_private_test(const Problem *p, Ref test, Block block, const u32 *use_counts) {
    return ir_op(p->fn, test) == OP_ICMP && ir_inst(p->fn, test)->block == block && use_counts[test] == 1;
}

static u32 expected_trips(Problem *p) {
    const Trips *trips = trips_of(p->all);
    u64 expected = p->costs->assumed_trips;
    const Inst *branch = ir_inst(p->fn, ir_terminator(p->fn, p->loop->latch));
    int leaving = loop_exit_edge(p->loop, p->loop->latch);
    if (leaving >= 0 && branch->likelihood)
        expected = CERTAIN / (leaving ? CERTAIN - branch->likelihood : branch->likelihood);
    if (trips) expected = trips->is_only_way_out && !trips->count.count ? trips->most : MIN(expected, trips->most);
    return (u32)MIN(expected, (u64)ALWAYS);
}

bool ivopts_find_uses(Problem *p, u32 *use_counts) {
    const Function *fn = p->fn;
    const SimpleLoop *loop = p->loop;
    ir_each_phi (phi, fn, loop->header) p->variable_count += varying_form(p, phi) != NULL;
    if (!p->variable_count) return false;
    p->expected_trips = expected_trips(p);
    p->once = ALWAYS / p->expected_trips;
    p->trips = trips_of(p->all);
    if (p->trips && !is_private_test(p, p->trips->test, p->trips->exiting, use_counts)) p->trips = NULL;

    Collector c = {.p = p, .uses_left = use_counts};
    Ref branch = ir_terminator(fn, loop->latch);
    if (ir_op(fn, branch) == OP_BRANCH && is_private_test(p, ir_arg(fn, branch, 0), loop->latch, use_counts))
        c.final_test = ir_arg(fn, branch, 0);
    loop_each_block (block, loop) {
        ir_each_inst (ref, fn, block) {
            collect_from(&c, ref);
            c.always_calls |= ir_op(fn, ref) == OP_CALL && loop_always_runs(loop, block);
        }
        if (c.use_count > MAX_USES || p->groups.count > MAX_GROUPS) return false;
    }
    Blocks exits = loop_exits(loop, p->arena);
    for (u32 i = 0; i < exits.count; i++) {
        ir_each_phi (phi, fn, exits.items[i]) {
            const Affine *form = varying_form(p, ir_arg(fn, phi, 0));
            if (form) add_use(&c, USE_OUTSIDE, phi, 0, form);
        }
    }
    u32 registers = c.always_calls ? p->costs->preserved_integer_registers : p->costs->integer_registers;
    p->free_registers =
        registers - MIN(registers, c.invariant_count + (c.always_calls ? c.most_live / 2 : c.most_live + 1));
    return p->groups.count && c.use_count <= MAX_USES && p->groups.count <= MAX_GROUPS;
}

static Candidate *propose(Problem *p, Affine form, Type type, Origin origin) {
    Candidate new = {.type = type, .bits = ir_info(p->fn, type)->bits, .origin = origin};
    new.form.base = sum_truncate(&p->all->atoms, form.base, new.bits);
    new.form.step = sum_truncate(&p->all->atoms, form.step, new.bits);
    new.form.pointer = form.pointer;
    if (!sum_is_known(&new.form.base) || !sum_is_known(&new.form.step)) return NULL;
    vec_each (known, &p->candidates)
        if (known->type == type && known->form.pointer == form.pointer &&
            sum_equal(&known->form.base, &new.form.base) && sum_equal(&known->form.step, &new.form.step))
            return known;
    if (p->candidates.count == MAX_CANDIDATES) return NULL;
    vec_push(p->arena, &p->candidates, new);
    return &vec_last(&p->candidates);
}

/* An index from zero, and one that reaches zero as the loop ends. */
static void propose_indices(Problem *p, Sum step, bool from_zero) {
    if (from_zero) propose(p, (Affine){.step = step}, TYPE_I64, SHARED_INDEX);
    if (!p->trips) return;
    Sum steps = sum_plus(p->trips->count, p->trips->exiting == p->loop->latch ? 0 : -1);
    propose(p, (Affine){sum_scale(sum_multiply(&p->all->atoms, steps, step), -1), step, 0}, TYPE_I64, COUNT_TO_ZERO);
}

static bool is_masked(const Function *fn, Ref access) {
    Op op = ir_op(fn, access);
    return op != OP_LOAD && op != OP_STORE &&
           !ir_is_const_bits(fn, ir_arg(fn, access, op == OP_MASKED_STORE ? 2 : 1), 1);
}

static void propose_for_addresses(Problem *p, const Group *group) {
    const Use *first = &group->uses.items[0], *last = &vec_last(&group->uses);
    Candidate *pointer = propose(p, group->form, group->type, FROM_USE);

    if (pointer && first->weight == ALWAYS && !is_masked(p->fn, first->user)) pointer->is_dereferenced = true;
    if (p->costs->post_increments && last != first) {
        Affine form = group->form;
        form.base = sum_add(form.base, sum_of_size(&p->all->atoms, last->offset));
        propose(p, form, group->type, FROM_USE);
    }
    /* Targets scale an index by the size of an element, if at all. */
    Sum step = group->form.step;
    const TypeInfo *access = ir_info(p->fn, accessed_type(p->fn, first->user));
    i64 size = ir_info(p->fn, access->element)->size.fixed;
    if (p->costs->address(p->cpu, access, (AddressMode){.scale = size}) >= IMPOSSIBLE &&
        p->costs->address(p->cpu, access, (AddressMode){.scale = 1}) < IMPOSSIBLE)
        size = 1;
    i64 *amount = step.count ? &step.factors[0] : &step.constant;
    if (step.count + (step.constant != 0) == 1 && size > 1 && *amount % size == 0) *amount /= size;
    propose_indices(p, step, true);
}

void ivopts_propose_candidates(Problem *p) {
    ir_each_phi (phi, p->fn, p->loop->header) {
        const Affine *form = varying_form(p, phi);
        const Candidate *own = form ? propose(p, *form, ir_type(p->fn, phi), FROM_PHI) : NULL;
        if (own) p->originals |= 1U << (own - p->candidates.items);
    }
    propose_indices(p, sum_constant(-1), false);
    vec_each (group, &p->groups)
        if (group->kind == USE_ADDRESS) propose_for_addresses(p, group);
    vec_each (group, &p->groups) {
        if (group->kind == USE_ADDRESS || group->kind == USE_OUTSIDE) continue;
        Affine form = group->form;
        if (group->follows_step) form.base = sum_subtract(form.base, form.step);
        propose(p, form, group->type, FROM_USE);
    }
}
