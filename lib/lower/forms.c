/* How each type is kept, and the bundles that stand for values of illegal types. */
#include "lower/vector.h"

enum { MAX_MEMBERS = 1 << 16 }; /* of an aggregate that is a value, and leaves of any value */

enum { PARTS_PER_INSTRUCTION = 8 }; /* that cost about as much */

static Form integer_form(Lowering *l, u32 bits) {
    if (bits % 64 == 0) return (Form){FORM_SPLIT, TYPE_I64, bits / 64, 1};
    return (Form){FORM_PROMOTED, bits < 32 ? TYPE_I32 : type_int(l->types, (u32)align_up(bits, 64)), 1, 1};
}

Form lower_find_form(Lowering *l, Type type) {
    const TypeInfo *info = info_of_type(l, type);
    const Form legal = {FORM_LEGAL, type, 1, (u32)info->count};
    switch (info->kind) {
    case KIND_INT: return integer_form(l, info->bits);
    case KIND_FLOAT: return (Form){FORM_SOFT, type_int(l->types, info->bits), 1, 1};
    case KIND_VECTOR: return info->scalable ? scalable_form(l, type) : vector_form(l, type);
    case KIND_ARRAY:
    case KIND_STRUCT:
        if (info->count > MAX_MEMBERS) return (Form){FORM_IMPOSSIBLE, type, 1, 1};
        return (Form){FORM_MEMBERS, TYPE_NONE, (u32)info->count, 1};
    default: return legal;
    }
}

static Type part_type(Lowering *l, Type type, Form form, u32 index) {
    if (form.kind == FORM_IMPOSSIBLE) lower_refuse(l);
    return form.kind == FORM_MEMBERS ? type_member(info_of_type(l, type), index).type : form.part;
}

Ref lower_bundle(Lowering *l, Type type, Refs parts) {
    if (is_legal_type(l, type)) return parts.items[0];
    lower_spend(l, parts.count / PARTS_PER_INSTRUCTION);
    vec_push(l->arena, &l->bundles, parts);
    return ir_new_inst(l->fn, &(Inst){.op = OP_NONE, .type = type, .index = l->bundles.count - 1});
}

Ref lower_wrap(Lowering *l, Type type, Ref only_part) {
    Refs parts = new_refs(l, 1);
    parts.items[0] = only_part;
    return lower_bundle(l, type, parts);
}

/* Part `index` of an OP_CONST or an OP_WIDE. */
static Ref constant_part(Lowering *l, Ref value, Form form, u32 index, Type part) {
    if (form.kind == FORM_SPLIT) return ir_const(l->fn, part, ir_const_word(l->fn, value, 0, index));
    if (ir_is_const(l->fn, value)) return ir_const(l->fn, part, ir_const_bits(l->fn, value));
    u32 per_lane = ir_lane_words(info_of_type(l, part)), first = index * form.lanes;
    u32 lanes = MIN(form.lanes, lanes_in(l, type_of(l, value)) - first);
    u64 *words = arena_array(l->arena, u64, (size_t)form.lanes * per_lane);
    for (u32 i = 0; i < form.lanes * per_lane; i++) /* padding repeats a lane, which keeps a splat one */
        words[i] = ir_const_word(l->fn, value, first + MIN(i / per_lane, lanes - 1), i % per_lane);
    return ir_const_words(l->fn, part, words);
}

static Ref split_constant(Lowering *l, Ref value) {
    Type type = type_of(l, value);
    Op op = ir_op(l->fn, value);
    Form form = form_of(l, type);
    ENSURE(l->job->env, op >= OP_CONST && op <= OP_UNDEF, "a value is legalized before its uses");
    Refs parts = new_refs(l, form.count);
    for (u32 i = 0; i < form.count; i++) {
        Type part = part_type(l, type, form, i);
        parts.items[i] = op >= OP_POISON ? ir_undef(l->fn, part) : constant_part(l, value, form, i, part);
    }
    return lower_bundle(l, type, parts);
}

Ref lower_bundle_of(Lowering *l, Ref value) {
    if (ir_op(l->fn, value) == OP_NONE) return value;
    Ref bundle = map_get(&l->bundle_of, value);
    if (bundle) return bundle;
    bundle = split_constant(l, value);
    map_put(l->arena, &l->bundle_of, value, bundle);
    return bundle;
}

Refs lower_parts(Lowering *l, Ref value) {
    Ref bundle = lower_bundle_of(l, value);
    return l->bundles.items[ir_inst(l->fn, bundle)->index];
}

void lower_leaf_types(Lowering *l, Type type, U32Vec *types) {
    Form form = form_of(l, type);
    if (types->count > MAX_MEMBERS) lower_refuse(l);
    if (form.kind == FORM_LEGAL) {
        vec_push(l->arena, types, type);
        return;
    }
    for (u32 i = 0; i < form.count; i++) lower_leaf_types(l, part_type(l, type, form, i), types);
}

static u32 in_passing_order(const Lowering *l, Form form, u32 index) {
    return form.kind == FORM_SPLIT && is_big_endian(l) ? form.count - 1 - index : index;
}

void lower_leaves(Lowering *l, Ref value, U32Vec *leaves) {
    Form form = form_of(l, type_of(l, value));
    if (form.kind == FORM_LEGAL) {
        vec_push(l->arena, leaves, value);
    } else if (form.kind == FORM_MASK) {
        lower_leaves(l, mask_as_lanes(l, value, bits_in(l, form.part) / 8), leaves);
    } else {
        for (u32 i = 0; i < form.count; i++) lower_leaves(l, part_of(l, value, in_passing_order(l, form, i)), leaves);
    }
}

Ref lower_from_leaves(Lowering *l, Type type, const Ref **next) {
    Form form = form_of(l, type);
    if (form.kind == FORM_LEGAL) return *(*next)++;
    if (form.kind == FORM_MASK) return mask_from_lanes(l, lower_from_leaves(l, form.part, next));
    Refs parts = new_refs(l, form.count);
    for (u32 i = 0; i < form.count; i++)
        parts.items[in_passing_order(l, form, i)] = lower_from_leaves(l, part_type(l, type, form, i), next);
    return lower_bundle(l, type, parts);
}

/* Room for a constant, of which the caller fills in the first lane. */
static u64 *blank_words(Lowering *l, Type type) {
    return arena_zeroed(l->arena, u64, (size_t)ir_lane_words(info_of_type(l, type)) * lanes_in(l, type) + 1);
}

static Ref repeat_first_lane(Lowering *l, Type type, u64 *words) {
    u32 per_lane = ir_lane_words(info_of_type(l, type));
    for (u32 i = per_lane; i < per_lane * lanes_in(l, type); i++) words[i] = words[i - per_lane];
    return ir_const_words(l->fn, type, words);
}

Ref lower_const_ones(Lowering *l, Type type, u32 from, u32 to) {
    if (to <= 64) return ir_const(l->fn, type, low_mask(to) & ~low_mask(from));
    u64 *words = blank_words(l, type);
    for (u32 at = 0; at < to; at += 64) words[at / 64] = low_mask(to - at) & ~low_mask(from > at ? from - at : 0);
    return repeat_first_lane(l, type, words);
}

Ref lower_const_shifted(Lowering *l, Type type, u64 value, u32 shift) {
    if (bits_in(l, type) <= 64) return ir_const(l->fn, type, value << shift);
    u64 *words = blank_words(l, type);
    words[shift / 64] = value << shift % 64;
    if (shift % 64) words[shift / 64 + 1] = value >> (64 - shift % 64);
    return repeat_first_lane(l, type, words);
}
