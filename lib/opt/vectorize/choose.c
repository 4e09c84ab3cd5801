/* Prices a loop at each number of lanes, and chooses the stages. Lanes beyond one register are how iterations are
 * interleaved: legalization splits each vector into pieces, which are independent of one another. */
#include "opt/vectorize/plan.h"

enum {
    UNIT = INSTRUCTION_COST,
    LOOP_COST = 3 * UNIT,
    BRANCH_COST = 3 * UNIT, /* with its share of mispredictions */
    BY_LANE_COST = 3 * UNIT,
    LEAST_BYTES = 16, /* of a scalable register on a real machine */
    PERCENT_TO_WIDEN = 95,
    PERCENT_TO_VECTORIZE = 80,
};

typedef struct Pricer {
    const Plan *plan;
    Function *fn;
    u32 register_bits; /* per vscale, if the plan is scalable */
    u32 lanes;
    u32 true_lanes; /* on the shortest machine */
} Pricer;

static u32 pieces(const Pricer *p, u32 bits) { return MAX(p->lanes * bits / p->register_bits, 1U); }

/* Asking the target, about vectors of at most one register. */

static Type vector_type(const Pricer *p, Type element, u32 widest) {
    return type_vector(&p->fn->module->types, element, p->register_bits / widest, p->plan->is_scalable);
}

static Type lane_type(const Pricer *p, Type scalar, u32 bits) {
    return ir_info(p->fn, scalar)->kind == KIND_INT && scalar != TYPE_I1 ? type_int(&p->fn->module->types, bits)
                                                                         : scalar;
}

static bool has_predicates(const Pricer *p) {
    return p->plan->is_scalable || p->plan->job->target->legality.has_predicates;
}

static Ref some_mask(const Pricer *p, u32 bits) {
    return ir_undef(p->fn, vector_type(p, has_predicates(p) ? TYPE_I1 : lane_type(p, TYPE_I8, bits), bits));
}

static Action action_for(const Pricer *p, Inst inst) {
    const Job *job = p->plan->job;
    return job->target->legality.action(job->cpu, p->fn, &inst);
}

static Action lanewise_action(const Pricer *p, const Node *node, Op op) {
    Function *fn = p->fn;
    Type type = vector_type(p, lane_type(p, ir_type(fn, ir_arg(fn, node->ref, 0)), node->bits), node->bits);
    Inst inst = {.op = op, .variant = op == node->op ? node->variant : 0, .type = type};
    for (u32 i = 0; i < op_infos[op].operands; i++) {
        Ref operand = ir_arg(fn, node->ref, i);
        inst.args[i] = ir_is_const(fn, operand) ? ir_const(fn, type, ir_const_bits(fn, operand)) : ir_undef(fn, type);
    }
    bool has_uniform_amount = op >= OP_SHL && op <= OP_ASHR && !node_of(p->plan, ir_arg(fn, node->ref, 1));
    if (has_uniform_amount) inst.args[1] = ir_const(fn, type, 1);
    if (op == OP_ICMP || op == OP_FCMP) {
        inst.type = ir_type(fn, some_mask(p, node->bits));
        if (!has_predicates(p)) inst.op = op == OP_ICMP ? OP_ICMP_MASK : OP_FCMP_MASK;
        if (op == OP_FCMP) inst.predicate = FCMP_OGT;
    }
    return action_for(p, inst);
}

/* Instructions. */

/* How many a vector instruction becomes where the target lacks it; 0 if it goes lane by lane. */
static u32 expanded_length(Op op) {
    switch (op) {
    case OP_ICMP:
    case OP_FNEG:
    case OP_FABS: return 2;
    case OP_UMIN:
    case OP_UMAX:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS:
    case OP_COPYSIGN:
    case OP_UADD_SAT:
    case OP_USUB_SAT: return 3;
    case OP_FSHL:
    case OP_FSHR:
    case OP_MINNUM:
    case OP_MAXNUM: return 4;
    case OP_SADD_SAT:
    case OP_SSUB_SAT:
    case OP_BSWAP: return 7;
    case OP_CTPOP: return 14;
    default: return 0;
    }
}

static bool is_division(Op op) { return op >= OP_UDIV && op <= OP_SREM; }

static Cost scalar_cost(const Function *fn, const Node *node) {
    if (is_division(node->op)) return (ir_is_const(fn, ir_arg(fn, node->ref, 1)) ? 4 : 10) * UNIT;
    if (node->op == OP_FDIV || node->op == OP_SQRT) return 4 * UNIT;
    if (node->role == ROLE_BRANCH) return BRANCH_COST;
    return node->role == ROLE_RESIZE || node->op == OP_PHI || node->op == OP_PTRADD ? 0 : UNIT;
}

static Cost by_lanes(const Pricer *p, const Node *node) {
    return p->plan->is_scalable ? IMPOSSIBLE : p->lanes * (scalar_cost(p->fn, node) + BY_LANE_COST);
}

static Cost resize_cost(const Pricer *p, u32 from, u32 to) {
    Cost cost = 0;
    for (u32 bits = MIN(from, to); bits < MAX(from, to); bits *= 2) cost += pieces(p, 2 * bits) * UNIT;
    return cost;
}

/* Between integers and floats of one width. */
static bool converts(const Pricer *p, Op op, u32 bits) {
    Type integers = vector_type(p, lane_type(p, TYPE_I8, bits), bits);
    Type floats = vector_type(p, bits == 32 ? TYPE_F32 : TYPE_F64, bits);
    bool makes_float = op == OP_SITOFP || op == OP_UITOFP;
    Inst inst = {.op = op, .type = makes_float ? floats : integers};
    inst.args[0] = ir_undef(p->fn, makes_float ? integers : floats);
    return action_for(p, inst) == ACTION_LEGAL;
}

/* A target that converts 32-bit integers to floats is taken to convert them to doubles, and floats to doubles. */
static Cost conversion_cost(const Pricer *p, const Node *node) {
    enum { UNSIGNED_LENGTH = 7 };
    Op op = node->op;
    u32 from = MAX(ir_bits(p->fn, ir_arg(p->fn, node->ref, 0)), 8U), widest = MAX(from, node->bits);
    Cost each = pieces(p, widest) * UNIT, resizing = resize_cost(p, from, node->bits);
    if (op == OP_FPTRUNC || op == OP_FPEXT) return converts(p, OP_SITOFP, 32) ? each + resizing : by_lanes(p, node);
    bool makes_float = op == OP_SITOFP || op == OP_UITOFP, saturates = op == OP_FPTOSI_SAT || op == OP_FPTOUI_SAT;
    u32 integer_bits = makes_float ? from : node->bits, float_bits = makes_float ? node->bits : from;
    Op with_sign = makes_float ? OP_SITOFP : OP_FPTOSI;
    if (integer_bits > float_bits) return by_lanes(p, node);
    if (converts(p, integer_bits < float_bits && !saturates ? with_sign : op, float_bits)) return each + resizing;
    if (integer_bits == 64 || !converts(p, with_sign, 32)) return by_lanes(p, node);
    return (op == with_sign || (integer_bits < 32 && !saturates) ? each : UNSIGNED_LENGTH * each) + resizing;
}

static Cost lanewise_cost(const Pricer *p, const Node *node) {
    Function *fn = p->fn;
    Op op = node->op;
    u32 count = pieces(p, node->bits);
    if (op >= OP_FPTRUNC && op <= OP_SITOFP) return conversion_cost(p, node);
    if (op >= OP_FREEZE && op != OP_PTRADD) return op <= OP_SEXT && op != OP_FREEZE ? count * UNIT : 0;
    if (op == OP_SELECT || ir_type(fn, ir_arg(fn, node->ref, 0)) == TYPE_I1)
        return count * (has_predicates(p) ? UNIT : 3 * UNIT / 2);
    if (op == OP_PTRADD || ir_type(fn, ir_arg(fn, node->ref, 0)) == TYPE_PTR) return count * 2 * UNIT;
    if (op >= OP_UADD_OVERFLOWS && op <= OP_SMUL_OVERFLOWS) return by_lanes(p, node);
    Cost each = scalar_cost(fn, node);
    if (is_division(op) && ir_is_const(fn, ir_arg(fn, node->ref, 1))) {
        op = is_power_of_two(ir_const_bits(fn, ir_arg(fn, node->ref, 1))) ? OP_ADD
             : op == OP_SDIV || op == OP_SREM                             ? OP_SMULH
                                                                          : OP_UMULH;
        each += 2 * UNIT;
    }
    if (op == OP_MUL && node->bits == 64 && !p->plan->is_scalable) each = 6 * UNIT;
    Action action = lanewise_action(p, node, op);
    if (action == ACTION_LEGAL) return count * each;
    if (action == ACTION_WIDEN) return count * (2 * each + 4 * UNIT);
    return expanded_length(op) ? count * expanded_length(op) * UNIT : by_lanes(p, node);
}

/* Accesses. */

static bool takes_masked(const Pricer *p, const Access *access, Op op) {
    u32 bits = 8 * (u32)access->size, widest = op == OP_GATHER ? 64 : bits;
    Inst inst = {
        .op = op, .align_log2 = (u8)log2_floor((u64)access->size), .type = vector_type(p, access->type, widest)};
    inst.args[0] = ir_undef(p->fn, op == OP_GATHER ? vector_type(p, TYPE_PTR, 64) : TYPE_PTR);
    inst.args[1] = some_mask(p, widest);
    inst.args[2] = ir_undef(p->fn, inst.type);
    return (op != OP_GATHER || has_predicates(p)) && action_for(p, inst) == ACTION_LEGAL;
}

static bool takes_fields(const Pricer *p, const Access *access) {
    Function *fn = p->fn;
    u32 bits = 8 * (u32)access->size;
    Type field = vector_type(p, access->type, bits), mask = vector_type(p, TYPE_I1, bits);
    Records records = {ir_undef(fn, TYPE_PTR), access->is_conditional ? ir_undef(fn, mask) : ir_const(fn, mask, 1), 0,
                       log2_floor((u64)access->size)};
    if (access->pattern != PATTERN_FIELDS) records.stride = ir_undef(fn, TYPE_I64);
    if (!has_predicates(p) && (access->is_conditional || records.stride)) return false;
    return action_for(p, ir_load_of_fields(fn, records, field, MAX(access->field_count, 1))) == ACTION_LEGAL;
}

static Cost shuffle_cost(const Pricer *p, const Access *access) {
    const VectorCosts *costs = p->plan->costs;
    return costs->shuffle ? costs->shuffle(p->plan->job->cpu, 8 * (u32)access->size) : UNIT;
}

static Cost scattered_cost(const Pricer *p, const Access *access) {
    if (access->pattern != PATTERN_GATHERED && takes_fields(p, access)) return p->true_lanes * UNIT;
    if (takes_masked(p, access, OP_GATHER)) return (p->true_lanes + 2 * pieces(p, 64)) * UNIT;
    bool has_mask = access->is_conditional || p->plan->is_scalable || access->pattern == PATTERN_GATHERED;
    return has_mask ? IMPOSSIBLE : p->lanes * (BY_LANE_COST + access->stores * UNIT);
}

static Cost access_cost(const Pricer *p, const Access *access) {
    u32 count = pieces(p, 8 * (u32)access->size);
    switch (access->pattern) {
    case PATTERN_UNIFORM: return 0;
    case PATTERN_STRIDED:
    case PATTERN_GATHERED: return scattered_cost(p, access);
    case PATTERN_FIELDS:
        if (takes_fields(p, access)) return count * 3 * UNIT / 2;
        if (p->plan->is_scalable || access->is_conditional) return scattered_cost(p, access);
        return count * (UNIT + (access->field_count - 1) * shuffle_cost(p, access));
    default: break;
    }
    Cost cost = count * (UNIT + (access->pattern == PATTERN_REVERSED ? shuffle_cost(p, access) : 0));
    if (!access->is_conditional || has_predicates(p)) return cost;
    return takes_masked(p, access, OP_MASKED_LOAD) ? cost + count * (access->stores ? 4 : 1) * UNIT
                                                   : p->lanes * 3 * BY_LANE_COST;
}

/* The whole loop. */

static Cost node_cost(const Pricer *p, const Node *node) {
    switch (node->role) {
    case ROLE_ACCESS: return access_cost(p, &p->plan->accesses.items[node->access]);
    case ROLE_LANEWISE: return lanewise_cost(p, node);
    case ROLE_BLEND: return pieces(p, node->bits) * ir_inst(p->fn, node->ref)->list.count * UNIT;
    case ROLE_RECURRENCE: return pieces(p, node->bits) * 2 * UNIT;
    case ROLE_BRANCH: return UNIT;
    default: return 0;
    }
}

/* Each origin is converted once to each width that some user wants; a counter is made anew at each. */
static Cost operand_cost(const Pricer *p, const Node *node, u8 *widths_made) {
    const Plan *plan = p->plan;
    Cost cost = 0;
    for (Span span = vector_operands(plan, node); span.first < span.end; span.first++) {
        Ref operand = ir_arg(p->fn, node->ref, span.first);
        const Node *origin = origin_of(plan, operand);
        u32 bits = ir_bits(p->fn, operand) == 1 ? node->bits : operand_bits(plan, node, operand);
        if (!origin || !bits || widths_made[origin - plan->nodes.items] & bits) continue;
        widths_made[origin - plan->nodes.items] |= (u8)bits;
        cost += origin->role == ROLE_COUNTER ? pieces(p, bits) * UNIT : resize_cost(p, origin->bits, bits);
    }
    return cost;
}

static bool makes_code(const Node *node) { return node->demanded && node->role != ROLE_RESIZE; }

static Cost iteration_cost(const Pricer *p) {
    const Plan *plan = p->plan;
    u8 *widths_made = arena_zeroed(plan->arena, u8, plan->nodes.count);
    Cost cost = LOOP_COST;
    vec_each (node, &plan->nodes)
        if (makes_code(node))
            cost = MIN(cost + node_cost(p, node) + operand_cost(p, node, widths_made), (Cost)IMPOSSIBLE);
    return cost;
}

/* The most vector registers in use at once. */
static u32 pressure(const Pricer *p) {
    const Plan *plan = p->plan;
    bool *is_live = arena_zeroed(plan->arena, bool, plan->nodes.count);
    u32 live = 0, most = 0, throughout = 0;
    for (u32 i = plan->nodes.count; i--;) {
        const Node *node = &plan->nodes.items[i];
        if (!makes_code(node)) continue;
        if (node->role == ROLE_COUNTER || node->role == ROLE_ACCUMULATOR) throughout += pieces(p, node->bits);
        if (is_live[i]) live -= pieces(p, node->bits);
        u32 converted = 0;
        for (Span span = vector_operands(plan, node); span.first < span.end; span.first++) {
            const Node *origin = origin_of(plan, ir_arg(p->fn, node->ref, span.first));
            if (!origin || origin->role == ROLE_COUNTER || origin->is_link) continue;
            if (ir_bits(p->fn, origin->ref) == 1 && has_predicates(p)) continue;
            if (origin->bits < node->bits) converted += pieces(p, node->bits) - pieces(p, origin->bits);
            if (!is_live[origin - plan->nodes.items]) live += pieces(p, origin->bits);
            is_live[origin - plan->nodes.items] = true;
        }
        most = MAX(most, live + converted);
    }
    return most + throughout;
}

static Cost cost_as_scalars(const Plan *plan) {
    Cost cost = UNIT; /* the loop's test, shared by unrolling */
    vec_each (node, &plan->nodes) {
        bool always_runs = loop_always_runs(plan->loop, ir_inst(plan->fn, node->ref)->block);
        if (node->demanded) cost += scalar_cost(plan->fn, node) / (always_runs ? 1 : 2);
    }
    return cost;
}

static u32 widest_lanes(const Plan *plan) {
    u32 widest = 0;
    vec_each (node, &plan->nodes)
        if (makes_code(node) && node->role != ROLE_COUNTER) widest = MAX(widest, node->bits);
    return widest;
}

static bool has_pointer_counter(const Plan *plan) {
    vec_each (node, &plan->nodes)
        if (node->demanded && node->role == ROLE_COUNTER && !is_integer(plan, node->ref)) return true;
    return false;
}

/* A scalable vector may be longer than any distance, so a loop with a known one gets fixed vectors. */
static u32 choose_registers(Plan *plan, Pricer *p) {
    const Legality *legality = &plan->job->target->legality;
    Types *types = &plan->fn->module->types;
    plan->is_scalable =
        plan->costs->scalable_bytes && plan->most_lanes == UINT32_MAX && legality->keeps_scalable &&
        legality->keeps_scalable(plan->job->cpu, type_info(types, type_vector(types, TYPE_I8, 16, true)));
    if (plan->is_scalable) return 8U * plan->costs->scalable_bytes;
    u32 sizes = legality->vector_sizes(plan->job->cpu, TYPE_I32);
    p->register_bits = 8 * (sizes & 2 * LEAST_BYTES && !legality->has_predicates ? 2 * LEAST_BYTES : LEAST_BYTES);
    Ref operand = ir_undef(plan->fn, vector_type(p, TYPE_I32, 32));
    Inst add = {.op = OP_ADD, .type = ir_type(plan->fn, operand), .args = {operand, operand}};
    return action_for(p, add) == ACTION_LEGAL ? p->register_bits : 8 * LEAST_BYTES;
}

static u32 cheapest_lanes(Plan *plan, Pricer *p, u32 widest) {
    u32 scale = plan->is_scalable ? 8 * LEAST_BYTES / p->register_bits : 1, best = 0;
    u64 most = MIN(plan->all->trips.most - plan->ends_in_scalars, (u64)plan->most_lanes);
    u32 least = p->register_bits / widest;
    while (!plan->is_scalable && least > MAX(most, 2U)) least /= 2;
    for (p->lanes = least; pieces(p, widest) <= plan->costs->max_interleave; p->lanes *= 2) {
        p->true_lanes = p->lanes * scale;
        if (p->true_lanes > most && (best || !plan->is_scalable)) break;
        if (best && pressure(p) > plan->costs->registers) break;
        Cost cost = iteration_cost(p);
        if (best && (u64)cost * best * 100 > (u64)plan->vector_cost * p->lanes * PERCENT_TO_WIDEN) continue;
        best = p->lanes, plan->vector_cost = cost;
    }
    p->true_lanes = (u32)MIN((u64)best * scale, most);
    return best;
}

static void add_stage(Plan *plan, u32 lanes, bool is_masked) {
    plan->stages[plan->stage_count++] = (Stage){lanes, is_masked};
}

static void add_stages(Plan *plan, u32 lanes, u32 in_one_register) {
    enum { LEAST_FOR_TWO = 16, LEAST_FOR_EIGHTH = 64 };
    if (!plan->is_scalable) {
        u32 shorter = lanes / (lanes >= LEAST_FOR_EIGHTH ? 8 : 4);
        const Sum *count = &plan->all->trips.count;
        add_stage(plan, lanes, false);
        if (lanes >= LEAST_FOR_TWO &&
            (count->count || ((u64)count->constant - plan->ends_in_scalars) % lanes >= shorter))
            add_stage(plan, shorter, false);
    } else if (plan->costs->has_active_length || lanes == in_one_register) {
        add_stage(plan, lanes, true);
    } else {
        add_stage(plan, lanes, false);
        add_stage(plan, in_one_register, true);
    }
}

bool choose_stages(Plan *plan) {
    u32 widest = widest_lanes(plan);
    if (!widest) return refuse_loop(plan, 0, "it has nothing to do in vectors");
    if (has_pointer_counter(plan)) return refuse_loop(plan, 0, "it uses an address as data");
    Pricer p = {.plan = plan, .fn = plan->fn};
    p.register_bits = choose_registers(plan, &p);
    u32 lanes = cheapest_lanes(plan, &p, widest);
    plan->scalar_cost = cost_as_scalars(plan);
    if (!lanes) return refuse_loop(plan, 0, "it has too few iterations");
    if (!plan->is_forced && (u64)plan->vector_cost * 100 > (u64)plan->scalar_cost * p.true_lanes * PERCENT_TO_VECTORIZE)
        return refuse_loop(plan, 0, "vectors would not be faster");
    add_stages(plan, lanes, p.register_bits / widest);
    return true;
}
