/* Whether a loop has a shape that can be vectorized, and what each of its instructions is to the vectorizer. */
#include "opt/vectorize/plan.h"

#include "analysis/known_bits.h"

enum { MAX_NODES = 400, MAX_BLOCKS = 24, MAX_CARRIED = 16 };

static bool has_lanes(Type type) {
    return (type >= TYPE_VOID && type <= TYPE_I64) || type == TYPE_F32 || type == TYPE_F64 || type == TYPE_PTR;
}

static const char *fault_of(const Function *fn, const Inst *inst) {
    Op op = inst->op;
    if (op == OP_CALL || op == OP_MATH1 || op == OP_MATH2) return "it has a call";
    if (op == OP_SWITCH) return "it has a switch";
    if (op == OP_ORDERED_LOAD || op == OP_ORDERED_STORE) return "it has a volatile or atomic access";
    bool is_known =
        (op >= OP_PHI && op <= OP_PTRADD) || op == OP_LOAD || op == OP_STORE || op == OP_JUMP || op == OP_BRANCH;
    if (!is_known) return "it has an instruction with no vector form";
    bool has_operand = op != OP_PHI && op != OP_JUMP;
    if (!has_lanes(inst->type) || (has_operand && !has_lanes(ir_type(fn, inst->args[op == OP_STORE]))))
        return "it has a type that vectors do not hold";
    return NULL;
}

bool has_plain_body(Plan *plan) {
    const SimpleLoop *loop = plan->loop;
    const Function *fn = plan->fn;
    if (loop->blocks.count > MAX_BLOCKS) return refuse_loop(plan, 0, "it has too many branches");
    u32 size = 0;
    loop_each_block (block, loop) {
        vec_each (succ, &ir_block(fn, block)->succs)
            if (block != loop->latch && !loop_has_block(loop, succ->block))
                return refuse_loop(plan, ir_terminator(fn, block), "it can end early");
    }
    loop_each_block (block, loop) {
        ir_each_inst (ref, fn, block) {
            const char *fault = fault_of(fn, ir_inst(fn, ref));
            if (fault) return refuse_loop(plan, ref, fault);
            if (++size > MAX_NODES) return refuse_loop(plan, 0, "it is too long");
        }
    }
    return true;
}

static bool is_resize(const Plan *plan, Ref ref) {
    Op op = ir_op(plan->fn, ref);
    return op >= OP_TRUNC && op <= OP_SEXT && is_integer(plan, ref) && is_integer(plan, ir_arg(plan->fn, ref, 0));
}

static Role role_of(Plan *plan, Ref ref) {
    const Inst *inst = ir_inst(plan->fn, ref);
    if (inst->op == OP_LOAD || inst->op == OP_STORE) return ROLE_ACCESS;
    if (inst->op == OP_JUMP || inst->op == OP_BRANCH) return ROLE_BRANCH;
    if (affine_varies(affine_of(plan->all, ref, VIEW_BITS))) return ROLE_COUNTER;
    if (inst->op == OP_PHI) return inst->block == plan->loop->header ? ROLE_ACCUMULATOR : ROLE_BLEND;
    return is_resize(plan, ref) ? ROLE_RESIZE : ROLE_LANEWISE;
}

/* Carried values. */

static Op combiner_of(const Inst *inst) {
    switch (inst->op) {
    case OP_SUB: return OP_ADD;
    case OP_FSUB: return OP_FADD;
    case OP_ADD:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX:
    case OP_FADD:
    case OP_FMUL:
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM: return inst->op;
    default: return OP_NONE;
    }
}

static bool may_reorder(const Inst *inst) {
    return (inst->op != OP_FADD && inst->op != OP_FSUB && inst->op != OP_FMUL) || inst->flags & FLAG_REASSOCIATE;
}

/* Updating an accumulator in any case shortens the chain from one iteration to the next:
 *
 *     c ? sum + x : sum        becomes        sum + (c ? x : 0)
 */
static void make_update_unconditional(Plan *plan, Ref phi) {
    Function *fn = plan->fn;
    Ref choice = loop_next_of(plan->loop, phi);
    if (ir_op(fn, choice) != OP_SELECT || !loop_defines(plan->loop, choice)) return;
    u32 kept = ir_arg(fn, choice, 1) == phi ? 1 : 2;
    Inst select = *ir_inst(fn, choice), update = *ir_inst(fn, ir_arg(fn, choice, 3 - kept));
    if (ir_arg(fn, choice, kept) != phi || !combiner_of(&update) || !may_reorder(&update)) return;
    if (update.args[1] == phi && op_has(update.op, COMMUTES)) SWAP(update.args[0], update.args[1]);
    if (update.args[0] != phi || (update.op >= OP_FSUB && update.op != OP_FMUL)) return;
    if (!job_may_rewrite(plan->job)) return;
    Builder b = ir_builder_before(fn, choice);
    select.args[kept] = ir_neutral(fn, combiner_of(&update), update.type);
    select.args[3 - kept] = update.args[1];
    update.args[1] = ir_insert(&b, &select);
    Inst *changed = ir_inst(fn, choice);
    changed->op = update.op, changed->flags = update.flags & FLAG_REASSOCIATE, changed->detail = 0;
    memcpy(changed->args, update.args, sizeof update.args);
}

static u32 carried_bit(const Plan *plan, const Carried *carried) { return 1U << (carried - plan->carried.items); }

static bool depends_on(const Plan *plan, Ref ref, const Carried *carried) {
    const Node *node = node_of(plan, ref);
    return node && node->follows & carried_bit(plan, carried);
}

/* Each choice goes on with the chain, or sets a flag: `if (a[i] < 0) found = true`. */
static bool extend_by_choice(const Plan *plan, Refs choices, Carried *reduction) {
    for (u32 i = 0; i < choices.count; i++) {
        Ref choice = choices.items[i];
        if (depends_on(plan, choice, reduction) || choice == reduction->chosen) continue;
        bool is_flag = ir_info_of(plan->fn, choice)->kind == KIND_INT &&
                       ir_type(plan->fn, choice) == ir_type(plan->fn, reduction->phi);
        if (reduction->combiner || node_of(plan, choice) || !is_flag || !known_well_defined(plan->fn, choice))
            return false;
        reduction->combiner = OP_SELECT, reduction->chosen = choice;
    }
    return true;
}

/* For a node that uses the accumulator, however indirectly. */
static bool extend_chain(Plan *plan, Node *node, Carried *reduction) {
    const Function *fn = plan->fn;
    const Inst *inst = ir_inst(fn, node->ref);
    Refs operands = ir_operands(fn, inst);
    u32 links = 0;
    for (u32 i = 0; i < operands.count; i++) links += depends_on(plan, operands.items[i], reduction);
    if (node->is_link) return false;
    node->is_link = true;
    if (node->ref == reduction->phi) return true;
    if (inst->op == OP_SELECT && depends_on(plan, inst->args[0], reduction)) return false;
    if (inst->op == OP_SELECT) return extend_by_choice(plan, (Refs){operands.items + 1, 2}, reduction);
    if (node->role == ROLE_BLEND) return extend_by_choice(plan, operands, reduction);
    if (node->role == ROLE_RESIZE) return ir_bits(fn, node->ref) >= ir_bits(fn, reduction->phi);
    Op combiner = combiner_of(inst);
    if (!combiner || links != 1 || (combiner != inst->op && !depends_on(plan, inst->args[0], reduction))) return false;
    if (reduction->combiner && reduction->combiner != combiner) return false;
    if (combiner >= OP_UMIN && inst->type != ir_type(fn, reduction->phi)) return false;
    reduction->combiner = combiner;
    return may_reorder(inst) || refuse_loop(plan, node->ref, "a floating-point reduction may not be reordered");
}

/* `most = x > most ? x : most` gives the same in any order if there is no NaN and the sign of zero does not matter. */
static Op float_extreme(const Plan *plan, const Carried *carried) {
    const Function *fn = plan->fn;
    Ref choice = loop_next_of(plan->loop, carried->phi);
    const Inst *select = ir_inst(fn, choice);
    if (select->op != OP_SELECT || ir_op(fn, select->args[0]) != OP_FCMP) return OP_NONE;
    const Inst *test = ir_inst(fn, select->args[0]);
    u32 flags = select->flags | test->flags, order = test->predicate & (IF_LESS | IF_GREATER);
    bool in_order = test->args[0] == select->args[1] && test->args[1] == select->args[2];
    if (!in_order && (test->args[0] != select->args[2] || test->args[1] != select->args[1])) return OP_NONE;
    if (!(test->flags & FLAG_NO_NAN) || !(flags & FLAG_NO_SIGNED_ZERO) || !is_power_of_two(order)) return OP_NONE;
    vec_each (node, &plan->nodes) {
        bool is_expected = node->ref == carried->phi || node->ref == choice || node->ref == select->args[0];
        if (node->follows & carried_bit(plan, carried) && (!is_expected || node->is_link)) return OP_NONE;
    }
    return (order == IF_LESS) == in_order ? OP_MINNUM : OP_MAXNUM;
}

static bool is_reduction(Plan *plan, Carried *carried) {
    carried->combiner = float_extreme(plan, carried);
    if (carried->combiner) return true;
    vec_each (node, &plan->nodes)
        if (node->follows & carried_bit(plan, carried) && !extend_chain(plan, node, carried)) return false;
    return carried->combiner &&
           (!carried->chosen || known_well_defined(plan->fn, loop_start_of(plan->loop, carried->phi)));
}

/* Its vector is made from that of the next value, so what uses it earlier must be free to wait. */
static bool is_recurrence(Plan *plan, const Carried *carried) {
    const Node *next = node_of(plan, loop_next_of(plan->loop, carried->phi));
    Node *phi = node_of(plan, carried->phi);
    phi->role = ROLE_RECURRENCE;
    if (ir_type(plan->fn, phi->ref) == TYPE_I1 || (next && next->follows)) return false;
    for (Node *node = phi + 1; next && node < next; node++) {
        if (!(node->follows & carried_bit(plan, carried))) continue;
        if ((node->role != ROLE_LANEWISE && node->role != ROLE_RESIZE) || op_has(node->op, MAY_TRAP)) return false;
        node->is_late = true;
    }
    return true;
}

static bool add_node(Plan *plan, Ref ref) {
    const Function *fn = plan->fn;
    Node node = {ref, role_of(plan, ref), ir_op(fn, ref), .variant = ir_inst(fn, ref)->variant};
    if (node.role == ROLE_ACCUMULATOR) {
        if (plan->carried.count == MAX_CARRIED) return refuse_loop(plan, ref, "it carries too many values");
        node.follows = (u16)(1U << plan->carried.count);
        vec_push(plan->arena, &plan->carried, (Carried){.phi = ref});
    } else if (node.role != ROLE_COUNTER && plan->carried.count) {
        ir_each_operand (operand, fn, ir_inst(fn, ref)) {
            const Node *source = node_of(plan, *operand);
            if (source) node.follows |= source->follows;
        }
    }
    vec_push(plan->arena, &plan->nodes, node);
    map_put(plan->arena, &plan->node_places, ref, plan->nodes.count);
    return true;
}

static bool has_inner_cycle(const Plan *plan, Block block) {
    vec_each (pred, &ir_block(plan->fn, block)->preds)
        if (!node_of(plan, ir_terminator(plan->fn, pred->block))) return block != plan->loop->header;
    return false;
}

bool find_roles(Plan *plan) {
    Function *fn = plan->fn;
    ir_each_phi (phi, fn, plan->loop->header) make_update_unconditional(plan, phi);
    loop_each_block (block, plan->loop) {
        if (has_inner_cycle(plan, block)) return refuse_loop(plan, 0, "it has a cycle inside");
        ir_each_inst (ref, fn, block)
            if (!add_node(plan, ref)) return false;
    }
    vec_each (carried, &plan->carried) {
        bool is_cycle = depends_on(plan, loop_next_of(plan->loop, carried->phi), carried);
        if (is_cycle ? !is_reduction(plan, carried) : !is_recurrence(plan, carried))
            return !plan->refusal && refuse_loop(plan, carried->phi, "an iteration needs a value from the one before");
    }
    return true;
}

const Carried *carried_from(const Plan *plan, Ref value) {
    vec_each (carried, &plan->carried)
        if (loop_next_of(plan->loop, carried->phi) == value) return carried;
    return NULL;
}

/* What cannot be had after the vector loops comes from a last iteration in the scalar one. */
void check_results(Plan *plan) {
    ir_each_phi (phi, plan->fn, loop_exit(plan->loop)) {
        Ref value = ir_arg(plan->fn, phi, 0);
        const Node *node = node_of(plan, value);
        if (!node || carried_from(plan, value)) continue;
        Sum last = node->role == ROLE_COUNTER ? affine_at_exit(plan->all, affine_of(plan->all, value, VIEW_BITS))
                                              : UNKNOWN_SUM;
        plan->ends_in_scalars |= !sum_is_known(&last);
    }
}
