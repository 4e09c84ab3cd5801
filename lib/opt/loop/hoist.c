/* Moves invariant instructions and loads to the preheader, inner loops first, and keeps in a register what the loop
 * stores at a fixed address.
 *
 *     do p->sum += a[i] while (...)        becomes        s = p->sum; do s += a[i] while (...); p->sum = s
 */
#include "analysis/alias.h"
#include "opt/loop/loop.h"
#include "opt/ssa.h"

/* Each load is tested against each writer, and each promoted address against each access. */
enum { MAX_WRITERS = 64, MAX_ACCESSES = 256, MAX_PROMOTED = 12, MAX_PROMOTION_EXITS = 8 };

struct Hoister {
    Aliasing aliasing;
    SsaUpdater ssa;
    bool is_surveyed;         /* the rest is about the loop in hand */
    U32Vec writers, accesses; /* in its order; one too many if there are more */
    Map certain;              /* the accesses that run whenever the loop is entered */
    bool may_stop;            /* at a call that does not return */
};

static void survey(LoopWalk *walk) {
    Hoister *h = walk->state;
    const Function *fn = walk->fn;
    const SimpleLoop *loop = &walk->loop;
    h->writers = h->accesses = (U32Vec){0};
    h->certain = (Map){0};
    h->may_stop = false;
    h->is_surveyed = true;
    bool is_on_the_way = true; /* nothing so far can leave, stop or spin */
    loop_each_block (block, loop) {
        is_on_the_way &= loop_at(loop->loops, block) == loop->loop;
        ir_each_inst (ref, fn, block) {
            if (!op_has(ir_op(fn, ref), READS | WRITES | MAY_TRAP)) continue;
            u32 traits = ir_traits(fn, ref);
            if (traits & WRITES && h->writers.count <= MAX_WRITERS) vec_push(&walk->arena, &h->writers, ref);
            if (traits & (READS | WRITES) && h->accesses.count <= MAX_ACCESSES)
                vec_push(&walk->arena, &h->accesses, ref);
            h->may_stop |= may_not_return(fn, ref);
            is_on_the_way &= !h->may_stop;
            if (is_on_the_way && loop_always_runs(loop, block)) map_put(&walk->arena, &h->certain, ref, true);
        }
        if (h->writers.count > MAX_WRITERS && !is_on_the_way) return;
        const u32 *position = loop->loops->position; /* which a block that rotation has added lacks */
        vec_each (succ, &ir_block(fn, block)->succs)
            is_on_the_way &= loop_has_block(loop, succ->block) && position[succ->block] > position[block];
    }
}

/* It costs nothing where it stands, as part of an address or of a branch, so it moves only if a user does. */
static bool is_free(const Function *fn, Ref ref) {
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op == OP_PTRADD) return ir_is_const(fn, ir_arg(fn, ref, 1));
    return (inst->op == OP_ICMP || inst->op == OP_FCMP) && inst->type == TYPE_I1;
}

static bool has_outside_operands(const SimpleLoop *loop, Ref ref) {
    ir_each_operand (operand, loop->fn, ir_inst(loop->fn, ref))
        if (loop_defines(loop, ir_resolve(loop->fn, *operand))) return false;
    return true;
}

static bool is_invariant(const SimpleLoop *loop, Ref ref) {
    return !loop_defines(loop, ref) || (is_free(loop->fn, ref) && has_outside_operands(loop, ref));
}

static void move_out(LoopWalk *walk, Ref ref) {
    if (!loop_defines(&walk->loop, ref)) return;
    ir_move(walk->fn, ref, walk->loop.preheader, ir_terminator(walk->fn, walk->loop.preheader));
    walk_changed(walk, CHANGED_CODE);
}

static bool is_unwritten(Hoister *h, const Location *location) {
    if (h->writers.count > MAX_WRITERS) return false;
    vec_each (writer, &h->writers)
        if (may_write(&h->aliasing, *writer, location)) return false;
    return true;
}

static bool can_hoist(LoopWalk *walk, Ref ref) {
    Hoister *h = walk->state;
    const Function *fn = walk->fn;
    const Inst *inst = ir_inst(fn, ref);
    if (!op_is_pure(inst->op) && inst->op != OP_LOAD && inst->op != OP_CALL) return false;
    ir_each_operand (operand, fn, inst)
        if (!is_invariant(&walk->loop, ir_resolve(fn, *operand))) return false;
    if (op_has(inst->op, MAY_TRAP) && !h->is_surveyed) survey(walk);
    if (inst->op == OP_LOAD) {
        Location location = location_of(fn, ref);
        return (map_get(&h->certain, ref) || location_is_dereferenceable(fn, &location)) && is_unwritten(h, &location);
    }
    u32 traits = ir_traits(fn, ref);
    if (traits & (WRITES | HAS_EFFECT | IS_PINNED) || (traits & READS && h->writers.count)) return false;
    return !is_free(fn, ref) && (!(traits & MAY_TRAP) || map_get(&h->certain, ref));
}

static void try_hoisting(LoopWalk *walk, Ref ref) {
    Function *fn = walk->fn;
    if (!can_hoist(walk, ref) || !job_may_rewrite(walk->job)) return;
    for (u32 i = 0; i < ir_operands(fn, ir_inst(fn, ref)).count; i++) move_out(walk, ir_arg(fn, ref, i));
    move_out(walk, ref);
}

static void hoist_from(LoopWalk *walk, Block block) {
    ir_each_inst (ref, walk->fn, block) try_hoisting(walk, ref);
}

void hoist_from_header(LoopWalk *walk) {
    ((Hoister *)walk->state)->is_surveyed = false;
    hoist_from(walk, walk->loop.header);
}

static void hoist_invariants(LoopWalk *walk) {
    const SimpleLoop *loop = &walk->loop;
    loop_each_block (block, loop) {
        if (loop_at(loop->loops, block) != loop->loop) continue;
        /* From a rare block, hoisting would add work and hold a register for nothing. */
        const float *frequency = loop_always_runs(loop, block) ? NULL : job_frequencies(walk->job)->of_block;
        if (!frequency || frequency[block] >= frequency[loop->preheader]) hoist_from(walk, block);
    }
}

/* The loads and stores of one place, which nothing else in the loop writes. */
typedef struct Promotion {
    Inst store; /* one of them, with what all have in common */
    Type type;
    U32Vec members;
    bool has_load, can_load_early, can_store_late;
} Promotion;

static bool is_same_place(const Function *fn, Ref access, const Location *place, Type type) {
    Op op = ir_op(fn, access);
    if ((op != OP_LOAD && op != OP_STORE) || ir_type(fn, op == OP_LOAD ? access : ir_arg(fn, access, 1)) != type)
        return false;
    Location other = location_of(fn, access);
    return locations_share_base(&other, place) && other.offset == place->offset;
}

static bool is_written_otherwise(LoopWalk *walk, const Location *place, Type type) {
    Hoister *h = walk->state;
    vec_each (writer, &h->writers)
        if (may_write(&h->aliasing, *writer, place) && !is_same_place(walk->fn, *writer, place, type)) return true;
    return false;
}

static bool plan_promotion(LoopWalk *walk, Ref store, Promotion *plan) {
    Hoister *h = walk->state;
    const Function *fn = walk->fn;
    *plan = (Promotion){.store = *ir_inst(fn, store), .type = ir_type(fn, ir_arg(fn, store, 1))};
    if (type_is_aggregate(ir_info(fn, plan->type))) return false;
    Location place = location_of(fn, store);
    if (is_written_otherwise(walk, &place, plan->type)) return false;
    bool is_certainly_stored = false, is_read_otherwise = false;
    vec_each (access, &h->accesses) {
        if (!loop_defines(&walk->loop, *access) || !is_same_place(fn, *access, &place, plan->type)) continue;
        const Inst *inst = ir_inst(fn, *access);
        vec_push(&walk->arena, &plan->members, *access);
        if (inst->alias_tag != plan->store.alias_tag) plan->store.alias_tag = place.tag = 0;
        plan->store.align_log2 = MIN(plan->store.align_log2, inst->align_log2);
        plan->has_load |= inst->op == OP_LOAD;
        plan->can_load_early |= map_get(&h->certain, *access);
        is_certainly_stored |= inst->op == OP_STORE && map_get(&h->certain, *access);
    }
    if (!place.tag && is_written_otherwise(walk, &place, plan->type)) return false;
    vec_each (access, &h->accesses)
        is_read_otherwise =
            is_read_otherwise || (loop_defines(&walk->loop, *access) && may_read(&h->aliasing, *access, &place) &&
                                  !is_same_place(fn, *access, &place, plan->type));
    plan->can_load_early |= location_is_dereferenceable(fn, &place);
    /* A store that the program would not have made could race with another thread. */
    bool is_own = ir_op(fn, place.base) == OP_SLOT && alias_is_private(&h->aliasing, place.base);
    plan->can_store_late = !is_read_otherwise && !h->may_stop && (is_certainly_stored || is_own);
    return plan->can_load_early && (plan->has_load || plan->can_store_late);
}

static void promote(LoopWalk *walk, Promotion *plan, Blocks exits) {
    Function *fn = walk->fn;
    SsaUpdater *ssa = &((Hoister *)walk->state)->ssa;
    Ref pointer = ir_resolve(fn, plan->store.args[0]);
    move_out(walk, pointer);
    Builder b = ir_builder_before(fn, ir_terminator(fn, walk->loop.preheader));
    Ref initial = ir_load(&b, plan->type, pointer, plan->store.align_log2);
    ir_inst(fn, initial)->alias_tag = plan->store.alias_tag;
    ssa_begin(ssa, plan->type);
    ssa_define(ssa, walk->loop.preheader, initial);
    vec_each (access, &plan->members)
        if (ir_op(fn, *access) == OP_STORE) ssa_define(ssa, ir_inst(fn, *access)->block, ir_arg(fn, *access, 1));

    Block stored_in = 0;
    Ref stored = 0;
    vec_each (access, &plan->members) {
        Block block = ir_inst(fn, *access)->block;
        if (ir_op(fn, *access) == OP_LOAD) {
            ir_replace(fn, *access, block == stored_in ? stored : ssa_value_at_start(ssa, block));
            continue;
        }
        stored_in = block;
        stored = ir_arg(fn, *access, 1);
        if (plan->can_store_late) ir_remove(fn, *access);
    }
    for (u32 i = 0; plan->can_store_late && i < exits.count; i++) {
        plan->store.args[0] = pointer;
        plan->store.args[1] = ssa_value_at_start(ssa, exits.items[i]);
        ir_build_before(&b, ir_first_non_phi(fn, exits.items[i]));
        ir_insert(&b, &plan->store);
    }
    walk_changed(walk, CHANGED_CODE);
}

static void promote_stores(LoopWalk *walk) {
    Hoister *h = walk->state;
    if (h->writers.count > MAX_WRITERS || h->accesses.count > MAX_ACCESSES) return;
    u32 promoted = 0;
    vec_each (writer, &h->writers) {
        Promotion plan;
        if (ir_op(walk->fn, *writer) != OP_STORE || !is_invariant(&walk->loop, ir_arg(walk->fn, *writer, 0))) continue;
        if (!plan_promotion(walk, *writer, &plan)) continue;
        Blocks exits = loop_exits(&walk->loop, &walk->arena);
        plan.can_store_late &= exits.count && exits.count <= MAX_PROMOTION_EXITS;
        if ((plan.can_store_late || plan.has_load) && job_may_rewrite(walk->job)) promote(walk, &plan, exits);
        if (++promoted == MAX_PROMOTED) return;
    }
}

static void hoist(LoopWalk *walk) {
    survey(walk);
    hoist_invariants(walk);
    promote_stores(walk);
}

static void hoist_setups(LoopWalk *walk) {
    const SimpleLoop *loop = &walk->loop;
    const Function *fn = walk->fn;
    if (loop->loop->is_innermost) return;
    const float *frequency = job_frequencies(walk->job)->of_block;
    loop_each_block (block, loop) {
        if (loop_at(loop->loops, block) != loop->loop || ir_op(fn, ir_terminator(fn, block)) != OP_JUMP) continue;
        if (loop_at(loop->loops, ir_succ(fn, block, 0))->depth <= loop->loop->depth) continue;
        if (frequency[block] < frequency[loop->preheader]) continue;
        ir_each_inst (ref, fn, block)
            if (op_is_pure(ir_op(fn, ref)) && !op_has(ir_op(fn, ref), MAY_TRAP)) try_hoisting(walk, ref);
    }
}

/* What widening, unrolling and ivopts compute before an inner loop is often the same on each trip of the outer one. */
Changed loop_hoist_setups(Job *job) { return walk_loops(job, INNER_FIRST, hoist_setups, NULL); }

Hoister *hoister_new(Job *job) {
    Hoister *hoister = arena_new(&job->scratch, Hoister);
    hoister->aliasing = aliasing_make(job->fn, &job->scratch);
    hoister->ssa = ssa_updater_make(job->fn, &job->scratch);
    return hoister;
}

Changed loop_hoist(Job *job) { return walk_loops(job, INNER_FIRST, hoist, hoister_new(job)); }
