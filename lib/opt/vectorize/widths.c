/* Chooses the width of each node's lanes. C computes in `int` what often fits a byte, and narrow lanes are more lanes.
 *
 * A node may work at any width that holds either all the bits that its users demand, or its whole range. In the first
 * case the bits above them are garbage; in the second the lanes can be extended to the true value.
 *
 *     (u8)((77 * r + 150 * g + 29 * b) >> 8)    works in 16 bits
 */
#include "opt/vectorize/plan.h"

#include "analysis/known_bits.h"

/* Ranges. */

static Interval whole_range(u32 bits) {
    i64 greatest = (i64)(low_mask(bits) >> 1);
    return (Interval){-greatest - 1, greatest};
}

static Interval range_of(const Plan *plan, Ref value) {
    const Function *fn = plan->fn;
    const Node *node = node_of(plan, value);
    if (node) return node->range;
    if (ir_is_const(fn, value)) return (Interval){ir_const_value(fn, value), ir_const_value(fn, value)};
    u64 possible = ~known_bits(fn, value).zeros & low_mask(ir_bits(fn, value));
    if (!(possible >> (ir_bits(fn, value) - 1))) return (Interval){0, (i64)possible};
    return whole_range(ir_bits(fn, value) + 1 - known_sign_bits(fn, value));
}

static Interval either(Interval a, Interval b) { return (Interval){MIN(a.low, b.low), MAX(a.high, b.high)}; }
static Interval between(i64 a, i64 b) { return (Interval){MIN(a, b), MAX(a, b)}; }
static bool is_modest(Interval range) { return fits_signed(range.low, 32) && fits_signed(range.high, 32); }
static u32 bit_length(u64 value) { return value ? log2_floor(value) + 1 : 0; }
static u32 signed_bits(Interval range) { return 1 + bit_length((u64)MAX(range.high, 0) | (u64)~MIN(range.low, -1)); }
/* With no sign bit if none is needed. */
static u32 bits_to_hold(Interval range) { return range.low < 0 ? signed_bits(range) : bit_length((u64)range.high); }

/* The constant amount of a shift, or -1. */
static int shift_amount(const Plan *plan, const Node *node) {
    if (node->op < OP_SHL || node->op > OP_ASHR) return -1;
    Ref amount = ir_arg(plan->fn, node->ref, 1);
    bool is_known = ir_is_const(plan->fn, amount) && ir_const_bits(plan->fn, amount) < ir_bits(plan->fn, amount);
    return is_known ? (int)ir_const_bits(plan->fn, amount) : -1;
}

static Interval range_of_binary(const Plan *plan, const Node *node, Interval x, Interval y) {
    int shift = shift_amount(plan, node);
    bool is_natural = x.low >= 0 && y.low >= 0;
    if (node->op == OP_SHL && shift >= 0 && shift < 31) y = between((i64)1 << shift, (i64)1 << shift);
    switch (node->op) {
    case OP_ADD: return (Interval){x.low + y.low, x.high + y.high};
    case OP_SUB: return (Interval){x.low - y.high, x.high - y.low};
    case OP_SHL:
    case OP_MUL:
        if (node->op == OP_SHL && (shift < 0 || shift >= 31)) break;
        return either(between(x.low * y.low, x.low * y.high), between(x.high * y.low, x.high * y.high));
    case OP_AND:
        if (x.low < 0 && y.low < 0) break;
        return (Interval){0, MIN(x.low < 0 ? INT64_MAX : x.high, y.low < 0 ? INT64_MAX : y.high)};
    case OP_OR:
    case OP_XOR:
        return is_natural ? (Interval){0, (i64)low_mask(bits_to_hold(either(x, y)) | 1)}
                          : whole_range(signed_bits(either(x, y)));
    case OP_LSHR:
    case OP_ASHR:
        if (shift <= 0) break;
        if (node->op == OP_LSHR && x.low < 0)
            return (Interval){0, (i64)(low_mask(ir_bits(plan->fn, node->ref)) >> shift)};
        return (Interval){x.low >> shift, x.high >> shift};
    case OP_UMIN:
    case OP_UMAX:
        if (!is_natural) return either(x, y);
        /* fallthrough */
    case OP_SMIN:
    case OP_SMAX:
        if (node->op == OP_UMIN || node->op == OP_SMIN) return (Interval){MIN(x.low, y.low), MIN(x.high, y.high)};
        return (Interval){MAX(x.low, y.low), MAX(x.high, y.high)};
    default: break;
    }
    return whole_range(64);
}

static bool chooses(const Node *node) { return node->op == OP_SELECT || node->role == ROLE_BLEND; }

/* It may be more than the type holds. */
static Interval exact_range(const Plan *plan, const Node *node, bool knows_all) {
    const Function *fn = plan->fn;
    if (node->role == ROLE_RECURRENCE && knows_all)
        return either(range_of(plan, loop_start_of(plan->loop, node->ref)),
                      range_of(plan, loop_next_of(plan->loop, node->ref)));
    if (node->role != ROLE_LANEWISE && node->role != ROLE_RESIZE && node->role != ROLE_BLEND) return whole_range(64);
    Refs operands = ir_operands(fn, ir_inst(fn, node->ref));
    Ref last = operands.items[operands.count - 1];
    if (ir_info_of(fn, last)->kind != KIND_INT) return whole_range(64);
    Interval y = range_of(plan, last);
    if (chooses(node)) {
        for (u32 i = node->op == OP_SELECT; i + 1 < operands.count; i++)
            y = either(y, range_of(plan, operands.items[i]));
        return y;
    }
    if (node->op == OP_ZEXT && y.low < 0) return (Interval){0, (i64)low_mask(ir_bits(fn, last))};
    if (node->op >= OP_TRUNC && node->op <= OP_SEXT) return y;
    if (!is_modest(y)) return whole_range(64);
    if (node->op == OP_ABS) return (Interval){0, MAX(-y.low, y.high)};
    Interval x = operands.count == 2 ? range_of(plan, operands.items[0]) : whole_range(64);
    return is_modest(x) ? range_of_binary(plan, node, x, y) : whole_range(64);
}

static void find_ranges(Plan *plan, bool knows_all) {
    vec_each (node, &plan->nodes) {
        const TypeInfo *info = ir_info_of(plan->fn, node->ref);
        if (info->kind != KIND_INT) continue;
        Interval range = exact_range(plan, node, knows_all);
        node->range = signed_bits(range) <= info->bits ? range : whole_range(info->bits);
    }
}

/* Demands. */

Span vector_operands(const Plan *plan, const Node *node) {
    switch (node->role) {
    case ROLE_COUNTER:
    case ROLE_RECURRENCE:
    case ROLE_ACCUMULATOR: return (Span){0, 0};
    case ROLE_BRANCH: return (Span){0, node->op == OP_BRANCH};
    case ROLE_ACCESS:
        return node->op == OP_STORE ? (Span){1, 2}
                                    : (Span){0, plan->accesses.items[node->access].pattern == PATTERN_GATHERED};
    default: return (Span){0, ir_operands(plan->fn, ir_inst(plan->fn, node->ref)).count};
    }
}

/* Each bit of the result depends on no higher bit of an operand. */
static bool is_modular(const Plan *plan, const Node *node) {
    Op op = node->op;
    return (op >= OP_ADD && op <= OP_MUL) || (op >= OP_AND && op <= OP_XOR) || chooses(node) ||
           node->role == ROLE_RESIZE || (op == OP_SHL && shift_amount(plan, node) >= 0);
}

static void demand(const Plan *plan, Ref value, u32 bits) {
    Node *node = node_of(plan, value);
    if (node) node->demanded = (u8)MAX(node->demanded, MIN(bits, ir_bits(plan->fn, value)));
}

static void find_demands(Plan *plan) {
    const Function *fn = plan->fn;
    vec_each (carried, &plan->carried) {
        demand(plan, carried->phi, 64);
        demand(plan, loop_next_of(plan->loop, carried->phi), 64);
    }
    for (u32 i = plan->nodes.count; i--;) {
        Node *node = &plan->nodes.items[i];
        if (node->op == OP_STORE || (node->op == OP_BRANCH && ir_inst(fn, node->ref)->block != plan->loop->latch))
            node->demanded = 64;
        if (!node->demanded) continue;
        int shift = shift_amount(plan, node);
        u32 bits = is_modular(plan, node) ? node->demanded : shift >= 0 ? node->demanded + (u32)shift : 64;
        for (Span span = vector_operands(plan, node); span.first < span.end; span.first++)
            demand(plan, ir_arg(fn, node->ref, span.first), bits);
    }
}

/* Widths. */

Node *origin_of(const Plan *plan, Ref value) {
    Node *node = node_of(plan, value);
    while (node && node->role == ROLE_RESIZE) node = node_of(plan, ir_arg(plan->fn, node->ref, 0));
    return node;
}

static bool compares(const Node *node) { return node->op == OP_ICMP || (node->op >= OP_UMIN && node->op <= OP_SMAX); }

static bool may_narrow(const Plan *plan, const Node *node) {
    if (node->role != ROLE_LANEWISE && node->role != ROLE_BLEND) return false;
    if (!is_integer(plan, ir_arg(plan->fn, node->ref, node->op == OP_SELECT))) return false;
    return is_modular(plan, node) || compares(node) || node->op == OP_ABS || shift_amount(plan, node) >= 0;
}

u32 operand_bits(const Plan *plan, const Node *node, Ref operand) {
    return is_integer(plan, operand) && may_narrow(plan, node) ? node->bits : ir_bits(plan->fn, operand);
}

static Interval range_of_operands(const Plan *plan, const Node *node) {
    Interval range = range_of(plan, ir_arg(plan->fn, node->ref, 0));
    return compares(node) ? either(range, range_of(plan, ir_arg(plan->fn, node->ref, 1))) : range;
}

static u32 least_bits(const Plan *plan, const Node *node) {
    int shift = shift_amount(plan, node);
    if (is_modular(plan, node)) return MAX(MIN(node->demanded, bits_to_hold(node->range)), (u32)(shift + 1));
    Interval operands = range_of_operands(plan, node);
    if (node->op == OP_ABS) return signed_bits(operands);
    if (compares(node)) return bits_to_hold(operands);
    u32 exact = node->op == OP_LSHR && operands.low < 0 ? 64 : MAX(bits_to_hold(operands), (u32)shift + 1);
    return MIN(exact, node->demanded + (u32)shift);
}

/* The narrowest lanes in which an operand is at hand, or 0. Going below that would only add conversions. */
static u32 bits_at_hand(const Plan *plan, const Node *node, bool of_masks) {
    u32 least = 0;
    for (Span span = vector_operands(plan, node); span.first < span.end; span.first++) {
        const Node *origin = origin_of(plan, ir_arg(plan->fn, node->ref, span.first));
        if (!origin || origin->role == ROLE_COUNTER || (ir_bits(plan->fn, origin->ref) == 1) != of_masks) continue;
        least = least ? MIN(least, origin->bits) : origin->bits;
    }
    return least;
}

/* Lanes that hold no negative value are unsigned if they use their top bit, and else signed, which more targets have.
 */
static void choose_signedness(const Plan *plan, Node *node) {
    Interval operands = range_of_operands(plan, node);
    if (operands.low < 0) return;
    bool is_signed = signed_bits(operands) <= node->bits;
    if (node->op == OP_ASHR) node->op = OP_LSHR;
    if (node->op == OP_ICMP && !icmp_is_equality(node->variant))
        node->variant = (u8)((node->variant & ~IS_SIGNED) | (is_signed ? IS_SIGNED : 0));
    if (node->op == OP_UMIN || node->op == OP_SMIN) node->op = is_signed && node->bits > 8 ? OP_SMIN : OP_UMIN;
    if (node->op == OP_UMAX || node->op == OP_SMAX) node->op = is_signed && node->bits > 8 ? OP_SMAX : OP_UMAX;
}

static void choose_width(const Plan *plan, Node *node) {
    const Function *fn = plan->fn;
    u32 own = node->op == OP_STORE ? ir_bits(fn, ir_arg(fn, node->ref, 1)) : ir_bits(fn, node->ref);
    if (may_narrow(plan, node)) {
        u32 wanted = MAX(MAX(least_bits(plan, node), bits_at_hand(plan, node, false)), 8U);
        node->bits = (u8)MIN(1U << log2_ceil(wanted), ir_bits(fn, ir_arg(fn, node->ref, node->op == OP_SELECT)));
        if (!is_modular(plan, node)) choose_signedness(plan, node);
    } else if (node->role == ROLE_RECURRENCE && is_integer(plan, node->ref)) {
        node->bits = (u8)(1U << log2_ceil(MAX(bits_to_hold(node->range), 8U)));
    } else if (own == 1 && node->role == ROLE_LANEWISE && ir_bits(fn, ir_arg(fn, node->ref, 0)) > 1) {
        node->bits = (u8)ir_bits(fn, ir_arg(fn, node->ref, 0));
    } else if (own == 1 || (node->role == ROLE_LANEWISE && node->op <= OP_SEXT && node->op >= OP_ZEXT)) {
        node->bits = (u8)MIN(MAX(bits_at_hand(plan, node, true), 8U), own == 1 ? 64 : own);
    } else {
        node->bits = (u8)own;
    }
    if (node->op == OP_UITOFP && is_integer(plan, ir_arg(fn, node->ref, 0)) && range_of_operands(plan, node).low >= 0)
        node->op = OP_SITOFP;
}

static bool fits_short(const Plan *plan, Ref value) { return signed_bits(range_of(plan, value)) <= 16; }

/* sum += x * y, with 16-bit factors and a 32-bit sum. */
static void pair_products(Plan *plan, Carried *reduction) {
    const Function *fn = plan->fn;
    Ref sum = loop_next_of(plan->loop, reduction->phi);
    if (!reduction->combiner || ir_type(fn, sum) != TYPE_I32 || ir_op(fn, sum) != OP_ADD) return;
    u32 side = ir_arg(fn, sum, 0) == reduction->phi;
    Ref product = ir_arg(fn, sum, side);
    if (ir_arg(fn, sum, !side) != reduction->phi || ir_op(fn, product) != OP_MUL || !node_of(plan, product)) return;
    if (node_of(plan, product)->role != ROLE_LANEWISE || !fits_short(plan, ir_arg(fn, product, 0)) ||
        !fits_short(plan, ir_arg(fn, product, 1)))
        return;
    vec_each (node, &plan->nodes)
        for (Span span = vector_operands(plan, node); node->demanded && node->ref != sum && span.first < span.end;
             span.first++)
            if (ir_arg(fn, node->ref, span.first) == product) return;
    reduction->paired = product;
    node_of(plan, product)->bits = node_of(plan, sum)->bits = node_of(plan, reduction->phi)->bits = 16;
}

void choose_widths(Plan *plan) {
    find_ranges(plan, false);
    bool has_recurrence = false;
    vec_each (carried, &plan->carried) has_recurrence |= !carried->combiner;
    if (has_recurrence) find_ranges(plan, true);
    find_demands(plan);
    vec_each (node, &plan->nodes)
        if (node->demanded && node->role != ROLE_BRANCH) choose_width(plan, node);
    if (!plan->costs->adds_product_pairs) return;
    vec_each (reduction, &plan->carried) pair_products(plan, reduction);
}
