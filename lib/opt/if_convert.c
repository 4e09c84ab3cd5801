/* Replaces short branches by selects, and joins two tests that lead to the same place into one. Inner branches go
 * first, so a nest can collapse in the one walk. */
#include "analysis/alias.h"
#include "opt/fold.h"
#include "opt/opt.h"
#include "target/costs.h"

enum {
    MAX_ARM_LENGTH = 8,
    MISPREDICTED_ONE_IN = 6, /* what a branch with no likelihood is supposed to cost */
    MAX_SECOND_TEST_COST = 2 * INSTRUCTION_COST,
    PREDICTABLE = CERTAIN / 16,
};

/* The way along one edge of a branch, through a block that can run in any case, or through none. */
typedef struct Arm {
    Block block;
    Edge exit;
    Ref store; /* that ends it, and cannot */
    Cost cost;
} Arm;

static Cost speculation_cost(const Job *job, Ref ref) {
    const Function *fn = job->fn;
    const Inst *inst = ir_inst(fn, ref);
    if (inst->op == OP_LOAD) {
        Location location = location_of(fn, ref);
        return location_is_dereferenceable(fn, &location) ? INSTRUCTION_COST : IMPOSSIBLE;
    }
    if (!op_is_pure(inst->op) || op_has(inst->op, MAY_TRAP) || ir_bits(fn, ref) > 64) return IMPOSSIBLE;
    switch (inst->op) {
    case OP_TRUNC:
    case OP_FREEZE:
    case OP_PTRTOINT:
    case OP_INTTOPTR: return 0;
    case OP_ZEXT: return INSTRUCTION_COST / 2;
    case OP_MUL: return job->target->costs->multiply;
    case OP_SELECT: return job->target->costs->select;
    case OP_FDIV:
    case OP_FREM:
    case OP_SQRT:
    case OP_MATH1:
    case OP_MATH2:
    case OP_ROUND:
    case OP_TLS_ADDRESS: return IMPOSSIBLE;
    default: return ir_info_of(fn, ref)->lane_kind == KIND_FLOAT ? 2 * INSTRUCTION_COST : INSTRUCTION_COST;
    }
}

/* Of all in the block before `end`. */
static Cost hoisting_cost(const Job *job, Block block, Ref end) {
    Cost cost = 0;
    u32 length = 0;
    for (Ref ref = ir_block(job->fn, block)->first; ref != end; ref = ir_inst(job->fn, ref)->next) {
        cost += speculation_cost(job, ref);
        if (cost >= IMPOSSIBLE || ++length > MAX_ARM_LENGTH) return IMPOSSIBLE;
    }
    return cost;
}

/* `ways_in` is 2 for a block that two tests, about to be merged, lead to. */
static Arm arm_along(const Job *job, Edge edge, u32 ways_in) {
    const Function *fn = job->fn;
    const BlockInfo *info = ir_block(fn, edge.block);
    if (info->preds.count != ways_in || ir_op(fn, info->last) != OP_JUMP) return (Arm){.exit = edge};
    Ref last = ir_inst(fn, info->last)->previous, store = ir_op(fn, last) == OP_STORE ? last : 0;
    return (Arm){edge.block, info->succs.items[0], store, hoisting_cost(job, edge.block, store ? store : info->last)};
}

static void hoist(Function *fn, Block from, Ref before) {
    if (!from) return;
    ir_each_inst (ref, fn, from)
        if (ref != ir_terminator(fn, from)) ir_move(fn, ref, ir_inst(fn, before)->block, before);
}

/* Where a select is a branch too, a minimum or a maximum is still worth making: only that form can be vectorized. */
static bool is_vector_extreme(const Job *job, Ref condition, Ref a, Ref b) {
    const Function *fn = job->fn;
    const Legality *legality = &job->target->legality;
    if (job->target->costs->mispredicted_branch || ir_op(fn, condition) != OP_ICMP) return false;
    if (!legality->vector_sizes || !legality->vector_sizes(job->cpu, TYPE_I32)) return false;
    Ref x = ir_arg(fn, condition, 0), y = ir_arg(fn, condition, 1);
    return (x == a && y == b) || (x == b && y == a);
}

/* Choosing between floats is cheap only where the comparison is of floats too. */
static Cost select_cost(const Job *job, Ref condition, Ref a, Ref b) {
    const Function *fn = job->fn;
    const TypeInfo *info = ir_info_of(fn, a);
    if (a == b) return 0;
    if (ir_op(fn, a) == OP_UNDEF || ir_op(fn, b) == OP_UNDEF) return INSTRUCTION_COST / 2;
    if (info->kind >= KIND_VECTOR || info->bits > 64) return IMPOSSIBLE;
    if (info->kind != KIND_FLOAT) return is_vector_extreme(job, condition, a, b) ? 0 : job->target->costs->select;
    return ir_op(fn, condition) == OP_FCMP ? 2 * job->target->costs->select : IMPOSSIBLE;
}

static bool is_predictable(const Inst *branch) {
    return branch->likelihood && MIN(branch->likelihood, CERTAIN - branch->likelihood) < PREDICTABLE;
}

static bool pays_to_select(const Job *job, Ref branch, const Arm arms[2], Cost cost) {
    const Function *fn = job->fn;
    if (arms[0].exit.block != arms[1].exit.block || !arms[0].store != !arms[1].store) return false;
    Ref condition = ir_arg(fn, branch, 0);
    cost += arms[0].cost + arms[1].cost;
    Cost limit = job->target->costs->mispredicted_branch / MISPREDICTED_ONE_IN;
    if (arms[0].store) {
        Ref first = ir_arg(fn, arms[0].store, 1), second = ir_arg(fn, arms[1].store, 1);
        if (ir_arg(fn, arms[0].store, 0) != ir_arg(fn, arms[1].store, 0) || ir_type(fn, first) != ir_type(fn, second))
            return false;
        cost += select_cost(job, condition, first, second);
    }
    ir_each_phi (phi, fn, arms[0].exit.block) {
        if (cost > limit) break;
        cost += select_cost(job, condition, ir_arg(fn, phi, arms[0].exit.index), ir_arg(fn, phi, arms[1].exit.index));
    }
    return cost <= limit;
}

static Ref choose(Builder *b, Ref branch, Ref if_true, Ref if_false) {
    Inst select = {
        .op = OP_SELECT, .type = ir_type(b->fn, if_true), .args = {ir_arg(b->fn, branch, 0), if_true, if_false}};
    select.likelihood = ir_inst(b->fn, branch)->likelihood;
    return if_true == if_false ? if_true : ir_emit(b, select);
}

static void merge_stores(Builder *b, Ref branch, Ref kept, Ref other) {
    Function *fn = b->fn;
    Ref value = choose(b, branch, ir_arg(fn, kept, 1), ir_arg(fn, other, 1));
    Inst *store = ir_inst(fn, kept);
    store->args[1] = value;
    store->align_log2 = MIN(store->align_log2, ir_inst(fn, other)->align_log2);
    if (store->alias_tag != ir_inst(fn, other)->alias_tag) store->alias_tag = 0;
    ir_move(fn, kept, b->block, branch);
    ir_remove(fn, other);
}

static bool is_short(const Function *fn, Block block) {
    Ref ref = ir_first_non_phi(fn, block);
    for (u32 length = 0; ref && length <= MAX_ARM_LENGTH; length++) ref = ir_inst(fn, ref)->next;
    return !ref;
}

static bool make_selects(Job *job, Block head) {
    Function *fn = job->fn;
    Ref branch = ir_terminator(fn, head);
    Edge edges[2] = {ir_block(fn, head)->succs.items[0], ir_block(fn, head)->succs.items[1]};
    Arm arms[2] = {arm_along(job, edges[0], 1), arm_along(job, edges[1], 1)};
    if (!pays_to_select(job, branch, arms, 0) || !job_may_rewrite(job)) return false;
    Block join = arms[0].exit.block;
    Builder b = ir_builder_before(fn, branch);
    b.fold = fold_inst;
    hoist(fn, arms[0].block, branch);
    hoist(fn, arms[1].block, branch);
    if (arms[0].store) merge_stores(&b, branch, arms[0].store, arms[1].store);
    ir_each_phi (phi, fn, join)
        ir_set_arg(fn, phi, arms[0].exit.index,
                   choose(&b, branch, ir_arg(fn, phi, arms[0].exit.index), ir_arg(fn, phi, arms[1].exit.index)));
    ir_keep_only_edge(fn, head, 0);
    if (arms[1].block) ir_remove_block(fn, arms[1].block);
    if (arms[0].block) ir_merge_successor(fn, head);
    if (ir_block(fn, join)->preds.count == 1 && is_short(fn, join)) ir_merge_successor(fn, head);
    return true;
}

/* Two comparisons of one value with constants often fold into one. */
static bool test_one_value(const Function *fn, Ref a, Ref b) {
    if (ir_op(fn, a) != OP_ICMP || ir_op(fn, b) != OP_ICMP || ir_arg(fn, a, 0) != ir_arg(fn, b, 0)) return false;
    return ir_is_const(fn, ir_arg(fn, a, 1)) && ir_is_const(fn, ir_arg(fn, b, 1)) &&
           !icmp_is_equality(ir_inst(fn, a)->predicate) && !icmp_is_equality(ir_inst(fn, b)->predicate);
}

static Ref negated_if(Builder *b, Ref condition, bool negate) {
    return negate ? ir_binary_const(b, OP_XOR, condition, 1) : condition;
}

/* Successor `onward` of the head is a second test, whose successor `shared` is the head's other one. */
static bool merge_tests(Job *job, Block head, u32 onward, u32 shared) {
    Function *fn = job->fn;
    Block second = ir_succ(fn, head, onward);
    const BlockInfo *info = ir_block(fn, second);
    Ref first_branch = ir_terminator(fn, head), second_branch = info->last;
    if (info->preds.count != 1 || ir_op(fn, second_branch) != OP_BRANCH) return false;
    Edge from_head = ir_block(fn, head)->succs.items[!onward], from_second = info->succs.items[shared];
    if (from_head.block != from_second.block) return false;
    Cost cost = hoisting_cost(job, second, second_branch);
    if (cost > MAX_SECOND_TEST_COST) return false;
    ir_each_phi (phi, fn, from_head.block)
        if (ir_arg(fn, phi, from_head.index) != ir_arg(fn, phi, from_second.index)) return false;
    if (!test_one_value(fn, ir_arg(fn, first_branch, 0), ir_arg(fn, second_branch, 0))) {
        Arm arms[2] = {arm_along(job, from_second, 2), arm_along(job, info->succs.items[!shared], 1)};
        if (is_predictable(ir_inst(fn, first_branch)) || is_predictable(ir_inst(fn, second_branch)) ||
            !pays_to_select(job, second_branch, arms, cost + job->target->costs->select))
            return false;
    }
    if (!job_may_rewrite(job)) return false;

    hoist(fn, second, first_branch);
    Builder b = ir_builder_before(fn, first_branch);
    b.fold = fold_inst;
    Ref goes_on = negated_if(&b, ir_arg(fn, first_branch, 0), onward);
    Ref both = ir_select(&b, goes_on, ir_arg(fn, second_branch, 0), ir_const(fn, TYPE_I1, !shared));
    ir_set_arg(fn, second_branch, 0, both);
    ir_inst(fn, second_branch)->likelihood = 0;
    ir_keep_only_edge(fn, head, onward);
    ir_merge_successor(fn, head);
    return true;
}

Changed opt_if_convert(Job *job) {
    Function *fn = job->fn;
    Blocks order = ir_reverse_postorder(fn, &job->scratch);
    bool changed = false;
    for (u32 i = order.count; i--;) {
        Block head = order.items[i];
        if (ir_op(fn, ir_terminator(fn, head)) != OP_BRANCH) continue;
        for (u32 shape = 0; shape < 4; shape++) changed |= merge_tests(job, head, shape / 2, shape % 2);
        if (!is_predictable(ir_inst(fn, ir_terminator(fn, head)))) changed |= make_selects(job, head);
    }
    return changed ? CHANGED_CFG : CHANGED_NOTHING;
}
