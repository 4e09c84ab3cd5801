/* Vectors of i1 on targets without predicate registers, where they are integers of 0 and -1.
 *
 * Such a value has no one lane width. It is born with that of its compare and may be at hand in others too, and a `not`
 * only sets a flag, which a select honours by exchanging its arms. Nothing ever has to restore the sign bits.
 *
 *     select (icmp ne <2 x i8> a, b), c, d  becomes  blend (icmp.mask eq a, b), d, c
 */
#include "lower/vector.h"

enum { WIDTHS = 4 };

typedef struct Mask {
    Ref lanes[WIDTHS]; /* by log2 of the width; 0 where it has not been converted */
    Ref constant;      /* instead of those */
    u32 width;         /* the one that it was born with */
    bool inverted;
} Mask;

static Mask open_mask(Lowering *l, Ref value) {
    Op op = ir_op(l->fn, value);
    if (op >= OP_CONST && op <= OP_UNDEF) return (Mask){.constant = value};
    Ref bundle = lower_bundle_of(l, value);
    Mask mask = {.width = ir_inst(l->fn, bundle)->flags, .inverted = ir_inst(l->fn, bundle)->variant};
    memcpy(mask.lanes, lower_parts(l, bundle).items, sizeof mask.lanes);
    return mask;
}

static Ref close_mask(Lowering *l, const Mask *mask) {
    Type type = integers_like(l, type_of(l, mask->lanes[log2_floor(mask->width)]), 1);
    Ref bundle = lower_bundle(l, type, (Refs){arena_copy(l->arena, mask->lanes, sizeof mask->lanes), WIDTHS});
    ir_inst(l->fn, bundle)->flags = (u16)mask->width;
    ir_inst(l->fn, bundle)->variant = mask->inverted;
    return bundle;
}

static Ref new_mask(Lowering *l, Ref lanes, bool inverted) {
    Mask mask = {.width = bits_of(l, lanes) / 8, .inverted = inverted};
    mask.lanes[log2_floor(mask.width)] = lanes;
    return close_mask(l, &mask);
}

Ref mask_from_lanes(Lowering *l, Ref lanes) { return new_mask(l, lanes, false); }

static Ref constant_lanes(Lowering *l, Ref value, u32 width) {
    Type type = integers_like(l, type_of(l, value), 8 * width);
    if (ir_op(l->fn, value) != OP_WIDE) return constant(l, type, -(i64)ir_is_const_bits(l->fn, value, 1));
    u64 *words = new_words(l, lanes_in(l, type));
    for (u32 i = 0; i < lanes_in(l, type); i++) words[i] = ir_const_word(l->fn, value, i, 0) ? low_mask(8 * width) : 0;
    return ir_const_words(l->fn, type, words);
}

/* Converts from the nearest width on the way from the first one. The result ignores `inverted`. */
static Ref raw_lanes(Lowering *l, Mask *mask, u32 width) {
    if (mask->constant) return constant_lanes(l, mask->constant, width);
    u32 at = log2_floor(width), near = at;
    bool widens = width > mask->width;
    while (!mask->lanes[near]) near = widens ? near - 1 : near + 1;
    if (near == at) return mask->lanes[at];
    Inst resize = {
        .op = widens ? OP_SEXT : OP_TRUNC, .flags = widens ? FLAG_EXACT : FLAG_NSW, .args = {mask->lanes[near]}};
    resize.type = integers_like(l, type_of(l, resize.args[0]), 8 * width);
    return mask->lanes[at] = vector_convert(l, &resize);
}

/* Inverts on the narrower side of a conversion, where there are fewer registers. */
static Ref true_lanes(Lowering *l, Mask mask, u32 width) {
    if (!mask.inverted) return raw_lanes(l, &mask, width);
    if (width <= mask.width || mask.lanes[log2_floor(width)]) return invert(l, raw_lanes(l, &mask, width));
    return mask_as_lanes(l, mask_from_lanes(l, true_lanes(l, mask, mask.width)), width);
}

Ref mask_as_lanes(Lowering *l, Ref value, u32 width) {
    Mask mask = open_mask(l, value);
    return true_lanes(l, mask, width ? width : MAX(mask.width, 1U));
}

Ref mask_prepare(Lowering *l, Ref value, u32 widths) {
    Mask mask = open_mask(l, value);
    if (mask.constant) return value;
    for (u32 width = mask.width; width <= 8; width *= 2)
        if (widths & width) raw_lanes(l, &mask, width);
    for (u32 width = mask.width; width; width /= 2)
        if (widths & width) raw_lanes(l, &mask, width);
    return close_mask(l, &mask);
}

static u32 common_width(const Lowering *l, const Mask *x, const Mask *y) {
    if (l->mask_width) return l->mask_width;
    return x->width && y->width ? MIN(x->width, y->width) : MAX(x->width | y->width, 1U);
}

static Ref lower_logic(Lowering *l, const Inst *inst) {
    Mask x = open_mask(l, inst->args[0]), y = open_mask(l, inst->args[1]);
    Op op = inst->op;
    u32 width = common_width(l, &x, &y);
    if (op == OP_XOR && !x.constant && ir_is_const_bits(l->fn, inst->args[1], 1)) {
        x.inverted = !x.inverted;
        return close_mask(l, &x);
    }
    Ref left = raw_lanes(l, &x, width), right = raw_lanes(l, &y, width);
    if (op == OP_XOR) return new_mask(l, binary(l, op, left, right), x.inverted != y.inverted);
    if (!x.inverted && !y.inverted) return mask_from_lanes(l, binary(l, op, left, right));
    if (x.inverted && y.inverted) return new_mask(l, binary(l, op == OP_AND ? OP_OR : OP_AND, left, right), true);
    /* Both a & ~b and ~(a | ~b) are an and-not, which every target has. */
    if (x.inverted == (op == OP_AND)) SWAP(left, right);
    return new_mask(l, binary(l, OP_AND, left, invert(l, right)), op == OP_OR);
}

Ref expand_blend(Lowering *l, const Inst *inst) {
    bool has_pointers = info_of_type(l, inst->type)->lane_kind == KIND_POINTER;
    Ref mask = inst->args[0];
    Ref set = cast(l, has_pointers ? OP_PTRTOINT : OP_BITCAST, inst->args[1], type_of(l, mask));
    Ref clear = cast(l, has_pointers ? OP_PTRTOINT : OP_BITCAST, inst->args[2], type_of(l, mask));
    set = binary(l, OP_AND, unary(l, OP_FREEZE, set), mask);
    clear = unary(l, OP_FREEZE, clear);
    clear = ir_is_const_bits(l->fn, clear, 0) ? clear : binary(l, OP_AND, clear, invert(l, mask));
    return cast(l, has_pointers ? OP_INTTOPTR : OP_BITCAST, binary(l, OP_OR, set, clear), inst->type);
}

static Ref blend(Lowering *l, Ref condition, Ref if_true, Ref if_false) {
    Mask mask = open_mask(l, condition);
    if (mask.inverted) SWAP(if_true, if_false);
    Inst inst = {.op = OP_BLEND, .type = type_of(l, if_true), .args = {0, if_true, if_false}};
    inst.args[0] = raw_lanes(l, &mask, bits_of(l, if_true) / 8);
    bool has_zero_arm = ir_is_const_bits(l->fn, if_true, 0) || ir_is_const_bits(l->fn, if_false, 0);
    return has_zero_arm ? expand_blend(l, &inst) : lower_emit(l, inst);
}

static Ref lower_select(Lowering *l, const Inst *inst) {
    Ref condition = inst->args[0];
    if (!is_mask(l, inst->type)) return blend(l, condition, inst->args[1], inst->args[2]);
    bool is_scalar = type_of(l, condition) == TYPE_I1;
    Mask x = open_mask(l, inst->args[1]), y = open_mask(l, inst->args[2]);
    u32 width = common_width(l, &x, &y);
    Ref yes = true_lanes(l, x, width), no = true_lanes(l, y, width);
    return mask_from_lanes(l, is_scalar ? choose(l, condition, yes, no) : blend(l, condition, yes, no));
}

static Ref lower_compare(Lowering *l, const Inst *inst) {
    if (bits_of(l, inst->args[0]) == 1 || !is_legal(l, *inst)) return 0;
    Inst compare = *inst;
    compare.op = inst->op == OP_ICMP ? OP_ICMP_MASK : OP_FCMP_MASK;
    compare.type = integers_like(l, inst->type, bits_of(l, inst->args[0]));
    return mask_from_lanes(l, lower_emit(l, compare));
}

static Ref zero_extend(Lowering *l, Mask mask, u32 width) {
    Ref lanes = raw_lanes(l, &mask, width);
    return mask.inverted ? binary_const(l, OP_ADD, lanes, 1) : negate(l, lanes);
}

Ref lower_mask(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    u32 width = bits_in(l, inst->type) / 8;
    switch (inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR: return lower_logic(l, inst);
    case OP_ICMP:
    case OP_FCMP: return lower_compare(l, inst);
    case OP_SELECT: return lower_select(l, inst);
    case OP_SEXT: return mask_as_lanes(l, x, width);
    case OP_ZEXT: return zero_extend(l, open_mask(l, x), width);
    case OP_FREEZE: /* a poison lane may be neither 0 nor -1 */
        return icmp_const(l, ICMP_SLT, unary(l, OP_FREEZE, mask_as_lanes(l, x, l->mask_width)), 0);
    default: return 0;
    }
}

/* Lane i has bit i alone, or bit i from the top. */
static Ref lane_weights(Lowering *l, Type type, bool reversed) {
    u32 lanes = lanes_in(l, type);
    u64 *words = new_words(l, lanes);
    for (u32 i = 0; i < lanes; i++) words[i] = (u64)1 << (reversed ? lanes - 1 - i : i);
    return ir_const_words(l->fn, type, words);
}

static Ref reduce(Lowering *l, Op combiner, Ref vector) {
    Type element = element_in(l, type_of(l, vector));
    return lower_emit(l, (Inst){.op = OP_REDUCE, .combiner = combiner, .type = element, .args = {vector}});
}

static Ref sum_of_weights(Lowering *l, Ref lanes, bool reversed) {
    Type type = type_of(l, lanes);
    type = integers_like(l, type, MAX(MAX(bits_in(l, type), 8U), 1U << log2_ceil(lanes_in(l, type))));
    lanes = unary(l, OP_FREEZE, cast(l, OP_SEXT, lanes, type));
    return reduce(l, OP_ADD, binary(l, OP_AND, lanes, lane_weights(l, type, reversed)));
}

Ref expand_mask_bits(Lowering *l, Ref lanes) { return cast(l, OP_ZEXT, sum_of_weights(l, lanes, false), TYPE_I64); }

static Inst mask_bits(Ref piece) { return (Inst){.op = OP_MASK_BITS, .type = TYPE_I64, .args = {piece}}; }

/* A mask's lanes, packed until they fit one register if they can. */
static Ref fewest_pieces(Lowering *l, Mask *mask) {
    u32 width = MAX(mask->width, 1U);
    Type type = type_of(l, raw_lanes(l, mask, width));
    while (width > 1 && form_of(l, integers_like(l, type, 8 * width)).count > 1) width /= 2;
    return raw_lanes(l, mask, width);
}

static bool has_mask_bits(Lowering *l, Ref lanes) {
    return form_of(l, type_of(l, lanes)).lanes <= 64 && is_legal(l, mask_bits(part_of(l, lanes, 0)));
}

/* Lane i in bit i. */
static Ref gather_bits(Lowering *l, Ref lanes) {
    Form form = form_of(l, type_of(l, lanes));
    u32 count = lanes_in(l, type_of(l, lanes));
    Type whole = type_int(l->types, (u32)align_up(count, 64));
    Ref bits = constant(l, whole, 0);
    for (u32 i = 0; i < form.count; i++) {
        Ref own = cast(l, OP_ZEXT, lower_emit(l, mask_bits(part_of(l, lanes, i))), whole);
        bits = binary(l, OP_OR, bits, binary_const(l, OP_SHL, own, (i64)i * form.lanes));
    }
    return cast(l, OP_TRUNC, bits, type_int(l->types, count));
}

Ref mask_to_integer(Lowering *l, Ref value) {
    Type type = type_of(l, value);
    if (form_of(l, type).kind == FORM_SCALARS) return 0;
    Mask mask = is_mask(l, type) ? open_mask(l, value) : (Mask){0};
    Ref lanes = is_mask(l, type) ? fewest_pieces(l, &mask) : value, bits;
    if (has_mask_bits(l, lanes)) {
        bits = gather_bits(l, lanes);
        if (is_big_endian(l)) bits = unary(l, OP_BITREVERSE, bits);
    } else if (lanes_in(l, type) <= 64) {
        bits = cast(l, OP_TRUNC, sum_of_weights(l, lanes, is_big_endian(l)), type_int(l->types, lanes_in(l, type)));
    } else {
        return 0;
    }
    return mask.inverted ? invert(l, bits) : bits;
}

Ref mask_from_integer(Lowering *l, Ref bits, Type type) {
    if (form_of(l, type).kind == FORM_SCALARS || lanes_in(l, type) > 64) return 0;
    Type lanes = integers_like(l, type, MAX(8 * MAX(l->mask_width, 1U), 1U << log2_ceil(lanes_in(l, type))));
    Ref weights = lane_weights(l, lanes, is_big_endian(l));
    Ref everywhere = vector_splat(l, lanes, cast(l, OP_ZEXT, bits, element_in(l, lanes)));
    return icmp(l, ICMP_EQ, binary(l, OP_AND, everywhere, weights), weights);
}

Ref mask_reduce(Lowering *l, Op combiner, Ref value) {
    if (combiner == OP_ADD || combiner == OP_XOR)
        return cast(l, OP_TRUNC, reduce(l, OP_ADD, mask_as_lanes(l, value, 0)), TYPE_I1);
    Mask mask = open_mask(l, value);
    bool wants_any = combiner == OP_OR || combiner == OP_UMAX || combiner == OP_SMIN,
         asks_any = wants_any != mask.inverted;
    Ref lanes = fewest_pieces(l, &mask);
    Ref summary = has_mask_bits(l, lanes) ? gather_bits(l, lanes) : reduce(l, asks_any ? OP_UMAX : OP_UMIN, lanes);
    return icmp_const(l, wants_any ? ICMP_NE : ICMP_EQ, summary, asks_any ? 0 : -1);
}

Ref expand_lane_mask(Lowering *l, const Inst *inst) {
    if (is_scalable(l, inst->type)) return scalable_lane_mask(l, inst);
    u32 count = lanes_in(l, inst->type), bits = 1U << log2_ceil(log2_floor(count) + 2);
    Type lanes = integers_like(l, inst->type, MAX(bits, 8 * MAX(l->mask_width, 1U)));
    Ref left = cast(l, OP_ZEXT, binary(l, OP_USUB_SAT, inst->args[1], inst->args[0]), TYPE_I64);
    Ref limit = vector_splat(l, lanes, cast(l, OP_TRUNC, binary_const(l, OP_UMIN, left, count), element_in(l, lanes)));
    return icmp(l, ICMP_SLT, vector_steps(l, lanes), limit);
}
