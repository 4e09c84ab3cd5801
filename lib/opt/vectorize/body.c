/* Builds one iteration of a vector loop as a single block: branches become masks, and their phis selects. */
#include "opt/vectorize/plan.h"

#include "analysis/known_bits.h"

typedef struct Counter {
    Ref phi, increment;
} Counter;

typedef struct Widener {
    Plan *plan;
    Function *fn;
    Expander *expander;
    const StageBody *stage;
    Builder *b;
    Map vectors;     /* by scalar and width */
    Map block_masks; /* of those blocks that do not always run */
    Vec(Counter) counters;
} Widener;

static Type vector_of(const Widener *w, Type element) {
    return type_vector(&w->fn->module->types, element, w->stage->lanes, w->plan->is_scalable);
}

/* The type of a scalar's lanes at a width. */
static Type lane_type(const Widener *w, Ref scalar, u32 bits) {
    return is_integer(w->plan, scalar) ? type_int(&w->fn->module->types, bits) : ir_type(w->fn, scalar);
}

static u32 own_bits(const Widener *w, const Node *node) {
    return is_integer(w->plan, node->ref) ? node->bits : ir_bits(w->fn, node->ref);
}

static void define(Widener *w, Ref scalar, Ref vector) {
    map_put(w->plan->arena, &w->vectors, map_pair(scalar, ir_bits(w->fn, vector)), vector);
}

static Ref new_phi(const Widener *w, Ref start) {
    Ref phi = ir_phi(w->fn, w->b->block, ir_type(w->fn, start));
    ir_set_arg(w->fn, phi, 0, start);
    return phi;
}

/* Values. */

static Ref broadcast(const Widener *w, Ref scalar, Type element) {
    Builder *setup = w->stage->setup;
    return ir_splat(setup, vector_of(w, element), ir_resize(setup, OP_ZEXT, scalar, element));
}

static Ref make_counter(Widener *w, Ref scalar, Type element) {
    Builder *setup = w->stage->setup;
    const Affine *affine = affine_of(w->plan->all, scalar, VIEW_BITS);
    Ref base = expand_number(w->expander, affine->base, element),
        step = expand_number(w->expander, affine->step, element);
    Ref skipped = ir_binary(setup, OP_MUL, ir_resize(setup, OP_ZEXT, w->stage->first, element), step);
    Ref spread = ir_binary(setup, OP_MUL, ir_steps(setup, vector_of(w, element)), broadcast(w, step, element));
    Ref start = ir_binary(setup, OP_ADD, spread, broadcast(w, ir_binary(setup, OP_ADD, base, skipped), element));
    Ref stride = ir_binary(setup, OP_MUL, ir_resize(setup, OP_ZEXT, w->stage->step, element), step);
    Counter counter = {new_phi(w, start), broadcast(w, stride, element)};
    vec_push(w->plan->arena, &w->counters, counter);
    return counter.phi;
}

/* Packing instructions saturate, so it pays to know when they will not. */
static Ref truncate(const Widener *w, Ref vector, Type type) {
    u32 bits = ir_info(w->fn, type)->bits, dropped = ir_bits(w->fn, vector) - bits;
    Inst inst = {.op = OP_TRUNC, .type = type, .args = {vector}};
    if (known_bits(w->fn, vector).zeros >> bits == low_mask(dropped)) inst.flags |= FLAG_NUW;
    if (known_sign_bits(w->fn, vector) > dropped) inst.flags |= FLAG_NSW;
    return ir_emit(w->b, inst);
}

static Ref vector_at(Widener *w, Ref scalar, u32 bits);
static Ref lanewise(Widener *w, const Node *node);

/* The last lane of the iteration before, and then all but the last of this one. */
static Ref make_recurrence(Widener *w, const Node *node) {
    Ref next = vector_at(w, loop_next_of(w->plan->loop, node->ref), own_bits(w, node));
    Ref before =
        new_phi(w, broadcast(w, w->stage->carried[trailing_zeros(node->follows)], ir_info_of(w->fn, next)->element));
    ir_set_arg(w->fn, before, 1, next);
    return ir_ternary(w->b, OP_SPLICE, before, next, ir_binary_const(w->stage->setup, OP_ADD, w->stage->step, -1));
}

static Ref make_vector(Widener *w, Ref scalar, u32 bits) {
    const Node *node = node_of(w->plan, scalar);
    Type element = lane_type(w, scalar, bits), type = vector_of(w, element);
    if (!node) return broadcast(w, scalar, element);
    if (node->role == ROLE_COUNTER) return make_counter(w, scalar, element);
    if (node->role == ROLE_RESIZE) {
        Ref source = ir_arg(w->fn, scalar, 0);
        return ir_cast(w->b, node->op, vector_at(w, source, MIN(bits, ir_bits(w->fn, source))), type);
    }
    Ref own = map_get(&w->vectors, map_pair(scalar, own_bits(w, node)));
    if (!own) {
        ENSURE(w->fn->module->env, node->is_late || node->role == ROLE_RECURRENCE, "a vector is made before its users");
        define(w, scalar, own = node->is_late ? lanewise(w, node) : make_recurrence(w, node));
    }
    return bits < own_bits(w, node) ? truncate(w, own, type)
                                    : ir_cast(w->b, node->range.low < 0 ? OP_SEXT : OP_ZEXT, own, type);
}

/* Recurs only through resizes and late nodes. */
static Ref vector_at(Widener *w, Ref scalar, u32 bits) {
    Ref known = map_get(&w->vectors, map_pair(scalar, bits));
    if (!known) define(w, scalar, known = make_vector(w, scalar, bits));
    return known;
}

static Ref operand_of(Widener *w, const Node *node, u32 index) {
    Ref operand = ir_arg(w->fn, node->ref, index);
    return vector_at(w, operand, operand_bits(w->plan, node, operand));
}

/* Masks. One of 0 has every lane set. */

/* The second may be poison where the first is clear. */
static Ref both(const Widener *w, Ref first, Ref second) {
    return first && second ? ir_select(w->b, first, second, ir_const(w->fn, ir_type(w->fn, first), 0)) : first | second;
}

static Ref edge_mask(Widener *w, Edge from) {
    Ref mask = map_get(&w->block_masks, from.block), branch = ir_terminator(w->fn, from.block);
    if (ir_op(w->fn, branch) == OP_JUMP) return mask;
    Ref condition = vector_at(w, ir_arg(w->fn, branch, 0), 1);
    return both(w, mask, from.index ? ir_binary_const(w->b, OP_XOR, condition, 1) : condition);
}

static void make_block_mask(Widener *w, Block block) {
    if (loop_always_runs(w->plan->loop, block)) return;
    Ref mask = 0;
    for (u32 i = 0; i < ir_block(w->fn, block)->preds.count; i++) {
        Ref own = edge_mask(w, ir_block(w->fn, block)->preds.items[i]);
        mask = mask ? ir_binary(w->b, OP_OR, mask, own) : own;
    }
    map_put(w->plan->arena, &w->block_masks, block, mask);
}

/* The lanes in which an instruction that may trap is to run. */
static Ref running_lanes(const Widener *w, Ref scalar, bool is_conditional) {
    Ref mask = is_conditional ? map_get(&w->block_masks, ir_inst(w->fn, scalar)->block) : 0, active = w->stage->active;
    return mask && active ? ir_binary(w->b, OP_AND, ir_unary(w->b, OP_FREEZE, mask), active) : mask | active;
}

static Ref blend(Widener *w, const Node *node) {
    Block block = ir_inst(w->fn, node->ref)->block;
    Ref result = operand_of(w, node, 0);
    for (u32 i = 1; i < ir_block(w->fn, block)->preds.count; i++) {
        Ref mask = edge_mask(w, ir_block(w->fn, block)->preds.items[i]);
        result = ir_select(w->b, mask, operand_of(w, node, i), result);
    }
    return result;
}

/* Arithmetic. */

static Ref half_of_pairs(const Widener *w, Ref shorts, bool is_high) {
    Type pairs = type_vector(&w->fn->module->types, TYPE_I32, w->stage->lanes / 2, w->plan->is_scalable);
    Ref both_halves = ir_cast(w->b, OP_BITCAST, shorts, pairs);
    return ir_binary_const(w->b, OP_ASHR, is_high ? both_halves : ir_binary_const(w->b, OP_SHL, both_halves, 16), 16);
}

static Ref add_product_pairs(Widener *w, const Carried *reduction) {
    const Node *product = node_of(w->plan, reduction->paired);
    Ref x = operand_of(w, product, 0), y = operand_of(w, product, 1), products[2];
    Builder *b = w->b;
    Ref (*fold)(Builder *, Inst *) = b->fold;
    b->fold = NULL; /* the selector knows this shape */
    for (u32 i = 0; i < 2; i++) {
        Ref left = half_of_pairs(w, x, i);
        products[i] = ir_binary(b, OP_MUL, left, half_of_pairs(w, y, i));
    }
    Ref sum = ir_binary(b, OP_ADD, vector_at(w, reduction->phi, 32), ir_binary(b, OP_ADD, products[0], products[1]));
    b->fold = fold;
    return sum;
}

static bool is_link(const Plan *plan, Ref ref) { return node_of(plan, ref) && node_of(plan, ref)->is_link; }

static bool may_trap(const Widener *w, const Node *node) {
    if (!op_has(node->op, MAY_TRAP)) return false;
    Ref divisor = ir_arg(w->fn, node->ref, 1);
    return !ir_is_const(w->fn, divisor) || !ir_const_bits(w->fn, divisor) || ir_const_value(w->fn, divisor) == -1;
}

static Ref lanewise(Widener *w, const Node *node) {
    Inst inst = *ir_inst(w->fn, node->ref);
    inst.op = node->op, inst.variant = node->variant;
    inst.flags &= node->is_link ? REORDERING_FLAGS : FAST_MATH_FLAGS;
    if (inst.op == OP_SELECT) inst.likelihood = 0;
    inst.type = vector_of(w, lane_type(w, node->ref, node->bits));
    for (u32 i = 0; i < op_infos[inst.op].operands; i++) inst.args[i] = operand_of(w, node, i);
    if (node->is_link && op_has(inst.op, COMMUTES) && is_link(w->plan, ir_arg(w->fn, node->ref, 1)))
        SWAP(inst.args[0], inst.args[1]); /* two-address instructions overwrite the first */
    Ref running = may_trap(w, node) ? running_lanes(w, node->ref, true) : 0;
    if (running) inst.args[1] = ir_select(w->b, running, inst.args[1], ir_const(w->fn, inst.type, 1));
    return ir_emit(w->b, inst);
}

/* Accesses. */

static Ref address_of(const Widener *w, const Access *access, i64 offset) {
    const Affine *affine = access->address;
    Ref base = expand_pointer(w->expander, sum_plus(affine->base, offset), affine->pointer);
    Ref travelled = ir_binary(w->b, OP_MUL, w->stage->index, expand_number(w->expander, affine->step, TYPE_I64));
    return ir_binary(w->b, OP_PTRADD, base, travelled);
}

static u8 alignment_of(const Widener *w, const Access *access) {
    return (u8)MIN(ir_inst(w->fn, access->ref)->align_log2, log2_floor((u64)access->size));
}

static Ref stored_value(Widener *w, const Access *access) { return operand_of(w, node_of(w->plan, access->ref), 1); }

/* `value` is 0 for a load. */
static Ref access_vector(Widener *w, const Access *access, Ref address, Ref mask, Ref value) {
    Inst inst = {.align_log2 = alignment_of(w, access),
                 .type = value ? TYPE_VOID : vector_of(w, access->type),
                 .args = {address, value}};
    inst.op = value ? OP_STORE : OP_LOAD;
    if (!mask) return ir_insert(w->b, &inst);
    inst.op = value ? OP_MASKED_STORE : access->pattern == PATTERN_GATHERED ? OP_GATHER : OP_MASKED_LOAD;
    inst.args[1] = value ? value : mask;
    inst.args[2] = value ? mask : ir_poison(w->fn, inst.type);
    return ir_insert(w->b, &inst);
}

static Ref reversed(const Widener *w, Ref vector) { return vector ? ir_unary(w->b, OP_REVERSE, vector) : 0; }

static void access_backwards(Widener *w, const Access *access, Ref mask) {
    Ref length = ir_binary_const(w->stage->setup, OP_MUL, w->stage->step, -access->size);
    Ref lowest = ir_binary(w->b, OP_PTRADD, address_of(w, access, access->size), length);
    Ref value = access->stores ? reversed(w, stored_value(w, access)) : 0;
    Ref loaded = access_vector(w, access, lowest, reversed(w, mask), value);
    if (!access->stores) define(w, access->ref, reversed(w, loaded));
}

/* For fields, and for one strided access, which is a record of one field. */
static void access_records(Widener *w, const Access *leader, Ref mask) {
    u32 count = MAX(leader->field_count, 1);
    Records records = {address_of(w, leader, -leader->field * leader->size), mask,
                       expand_number(w->expander, leader->address->step, TYPE_I64), alignment_of(w, leader)};
    Ref fields[MAX_FIELDS];
    if (leader->stores) {
        vec_each (member, &w->plan->accesses)
            if (member->leader == leader->leader) fields[member->field] = stored_value(w, member);
        ir_emit(w->b, ir_store_of_fields(w->fn, records, (Refs){fields, count}));
        return;
    }
    Ref loaded = ir_emit(w->b, ir_load_of_fields(w->fn, records, vector_of(w, leader->type), count));
    vec_each (member, &w->plan->accesses)
        if (member->leader == leader->leader)
            define(w, member->ref, count > 1 ? ir_extract(w->b, loaded, member->field) : loaded);
}

static void access_uniform(Widener *w, const Access *access) {
    Ref address = expand_pointer(w->expander, access->address->base, access->address->pointer);
    define(w, access->ref,
           broadcast(w, ir_load(w->stage->setup, access->type, address, alignment_of(w, access)), access->type));
}

static void widen_access(Widener *w, const Node *node) {
    const Access *access = &w->plan->accesses.items[node->access];
    if (access->leader != node->access) return;
    Ref mask = running_lanes(w, node->ref, access->is_conditional);
    Ref full_mask = mask ? mask : ir_const(w->fn, vector_of(w, TYPE_I1), 1);
    bool has_strides = w->plan->is_scalable && w->plan->costs->has_active_length;
    if (access->pattern == PATTERN_UNIFORM) {
        access_uniform(w, access);
    } else if (access->pattern == PATTERN_GATHERED) {
        define(w, node->ref, access_vector(w, access, operand_of(w, node, 0), full_mask, 0));
    } else if (access->pattern == PATTERN_REVERSED && !has_strides) {
        access_backwards(w, access, mask);
    } else if (access->pattern != PATTERN_CONSECUTIVE) {
        access_records(w, access, full_mask);
    } else {
        Ref value = access->stores ? stored_value(w, access) : 0;
        Ref loaded = access_vector(w, access, address_of(w, access, 0), mask, value);
        if (!access->stores) define(w, node->ref, loaded);
    }
}

/* The loop. */

static void start_reduction(Widener *w, const Carried *reduction) {
    Type type = vector_of(w, ir_type(w->fn, reduction->phi));
    if (reduction->paired) type = ir_with_lanes(w->fn, type, w->stage->lanes / 2);
    Ref so_far = w->stage->carried[reduction - w->plan->carried.items];
    bool has_neutral = !reduction->chosen && reduction->combiner != OP_MINNUM && reduction->combiner != OP_MAXNUM;
    Ref start = has_neutral ? ir_neutral(w->fn, reduction->combiner, type) : ir_splat(w->stage->setup, type, so_far);
    define(w, reduction->phi, new_phi(w, start));
}

static Ref finish_carrying(Widener *w, const Carried *reduction) {
    if (!reduction->combiner)
        return vector_at(w, loop_next_of(w->plan->loop, reduction->phi), own_bits(w, node_of(w->plan, reduction->phi)));
    u32 bits = ir_bits(w->fn, reduction->phi);
    Ref phi = vector_at(w, reduction->phi, bits);
    Ref next = reduction->paired ? add_product_pairs(w, reduction)
                                 : vector_at(w, loop_next_of(w->plan->loop, reduction->phi), bits);
    if (w->stage->active) next = ir_select(w->b, w->stage->active, next, phi);
    ir_set_arg(w->fn, phi, 1, next);
    return next;
}

static bool is_paired(const Plan *plan, Ref ref) {
    vec_each (reduction, &plan->carried)
        if (reduction->paired && (ref == reduction->paired || ref == loop_next_of(plan->loop, reduction->phi)))
            return true;
    return false;
}

static void widen_node(Widener *w, const Node *node) {
    const Inst *inst = ir_inst(w->fn, node->ref);
    w->b->loc = inst->loc;
    if (!inst->previous) make_block_mask(w, inst->block);
    bool leads_fields = node->role == ROLE_ACCESS && w->plan->accesses.items[node->access].pattern == PATTERN_FIELDS;
    if ((!node->demanded && !leads_fields) || node->is_late || is_paired(w->plan, node->ref)) return;
    if (node->role == ROLE_ACCESS) widen_access(w, node);
    if (node->role == ROLE_BLEND) define(w, node->ref, blend(w, node));
    if (node->role == ROLE_LANEWISE) define(w, node->ref, lanewise(w, node));
}

void widen_body(Plan *plan, Expander *expander, const StageBody *stage) {
    Widener w = {plan, plan->fn, expander, stage, .b = stage->body};
    vec_each (carried, &plan->carried)
        if (carried->combiner) start_reduction(&w, carried);
    vec_each (node, &plan->nodes) widen_node(&w, node);
    for (u32 i = 0; i < plan->carried.count; i++) stage->results[i] = finish_carrying(&w, &plan->carried.items[i]);
    vec_each (counter, &w.counters)
        ir_set_arg(w.fn, counter->phi, 1, ir_binary(w.b, OP_ADD, counter->phi, counter->increment));
}
