/* Chooses the lane width of each mask, so that few packs and unpacks stand between compares and their users.
 *
 * A compare has the width of its operands, and a select or an extension wants that of its result. Logic, phis and
 * the other makers of masks are free to choose, and take the width that costs least given their neighbours'. A few
 * sweeps settle that in linear time. mask.c then converts each mask once per wanted width, right where it is made.
 *
 *     select (and (icmp <8 x i64>), (icmp <8 x i16>)), <8 x i16>  packs the first compare, and does the rest in i16
 */
#include "lower/vector.h"

enum { SWEEPS = 3 };

typedef struct Planner {
    Lowering *l;
    MaskPlan *plan;
    U32Vec makers, users; /* of masks, in the order of the blocks */
} Planner;

static u32 width_of_data(Lowering *l, Type type) {
    return is_in_vector_registers(l, type) && bits_in(l, type) > 1 ? bits_in(l, type) / 8 : 0;
}

/* Of the lanes in which the target does a test. Its operands are not lowered yet, so others stand in. */
static u32 width_of_test(Lowering *l, Inst test) {
    Type type = type_of(l, test.args[0]);
    u32 width = width_of_data(l, type);
    if (!width || test.op != OP_FCMP) return width;
    test.args[0] = test.args[1] = ir_undef(l->fn, type);
    return lower_action(l, test) == ACTION_WIDEN ? 2 * width : width;
}

/* The width that an instruction's own nature gives its result, or 0. */
static u32 fixed_width(Lowering *l, const Inst *inst) {
    bool tests_data = inst->op == OP_ICMP || inst->op == OP_FCMP || inst->op == OP_IS_CLASS || inst->op == OP_TRUNC ||
                      (inst->op >= OP_UADD_OVERFLOWS && inst->op <= OP_SMUL_OVERFLOWS);
    if (tests_data) return width_of_test(l, *inst);
    return inst->op == OP_CALL ? bits_in(l, form_of(l, inst->type).part) / 8 : 0;
}

static u32 wanted_width(const Planner *p, Ref user) {
    const Inst *inst = ir_inst(p->l->fn, user);
    if (inst->op == OP_MASKED_STORE || inst->op == OP_SCATTER) return width_of_data(p->l, type_of(p->l, inst->args[1]));
    if (inst->op == OP_CALL || inst->op == OP_BITCAST) return 0;
    return is_mask(p->l, inst->type) ? p->plan[user].width : width_of_data(p->l, inst->type);
}

static u32 registers(Lowering *l, Type mask, u32 width) { return form_of(l, integers_like(l, mask, 8 * width)).count; }

/* Each step costs an instruction for each register that it fills. */
static u32 conversion_cost(Lowering *l, Type mask, u32 from, u32 to) {
    u32 cost = 0;
    while (from && to && from != to) {
        from = from < to ? 2 * from : from / 2;
        cost += registers(l, mask, from);
    }
    return cost;
}

static u32 cost_at(const Planner *p, Ref ref, u32 width) {
    Lowering *l = p->l;
    Type type = type_of(l, ref);
    u32 wanted = p->plan[ref].wanted, cost = registers(l, type, width);
    if (wanted > width) cost += conversion_cost(l, type, width, 1U << log2_floor(wanted));
    if (wanted & (width - 1)) cost += conversion_cost(l, type, width, wanted & -wanted);
    ir_each_operand (operand, l->fn, ir_inst(l->fn, ref))
        cost += conversion_cost(l, type_of(l, *operand), p->plan[*operand].width, width);
    return cost;
}

/* A mask with no neighbour that has a width yet stays open. */
static void choose_width(Planner *p, Ref ref) {
    u32 neighbours = p->plan[ref].wanted, best = 0, least = UINT32_MAX;
    ir_each_operand (operand, p->l->fn, ir_inst(p->l->fn, ref)) neighbours |= p->plan[*operand].width;
    for (u32 width = 1; neighbours && width <= 8; width *= 2) {
        u32 cost = cost_at(p, ref, width);
        if (cost < least) best = width, least = cost;
    }
    p->plan[ref].width = (u8)best;
}

static void gather_wishes(Planner *p) {
    Function *fn = p->l->fn;
    vec_each (maker, &p->makers) p->plan[*maker].wanted = 0;
    vec_each (user, &p->users) {
        u32 width = wanted_width(p, *user);
        ir_each_operand (operand, fn, ir_inst(fn, *user))
            if (ir_inst(fn, *operand)->block && is_mask(p->l, type_of(p->l, *operand)))
                p->plan[*operand].wanted |= width;
    }
}

static bool is_mask_value(Lowering *l, Ref ref) {
    return type_of(l, ref) >= FIXED_TYPE_COUNT && bits_of(l, ref) == 1 && is_mask(l, type_of(l, ref));
}

static void find_masks(Planner *p, Blocks order) {
    Lowering *l = p->l;
    for (u32 i = 0; i < order.count; i++) {
        ir_each_inst (ref, l->fn, order.items[i]) {
            if (is_mask_value(l, ref)) vec_push(l->arena, &p->makers, ref);
            bool uses_mask = false;
            ir_each_operand (operand, l->fn, ir_inst(l->fn, ref)) uses_mask |= is_mask_value(l, *operand);
            if (uses_mask) vec_push(l->arena, &p->users, ref);
        }
    }
}

MaskPlan *plan_mask_widths(Lowering *l, Blocks order) {
    bool has_masks = false;
    for (Ref ref = 1; ref < l->fn->insts.count && !has_masks; ref++) has_masks = is_mask_value(l, ref);
    if (!has_masks) return NULL;
    Planner p = {.l = l, .plan = arena_zeroed(l->arena, MaskPlan, l->fn->insts.count)};
    find_masks(&p, order);
    for (u32 sweep = 0; sweep < SWEEPS; sweep++) {
        gather_wishes(&p);
        vec_each (maker, &p.makers) {
            p.plan[*maker].width = (u8)fixed_width(l, ir_inst(l->fn, *maker));
            if (!p.plan[*maker].width) choose_width(&p, *maker);
        }
    }
    gather_wishes(&p);
    return p.plan;
}
