/* Subvectors, concatenations, splices, reversals and interleaving. On fixed vectors they are shuffles. On scalable ones
 * the target takes them, or they go through the stack. */
#include "lower/vector.h"

static u32 fields_in(const Lowering *l, const Inst *inst) {
    return lanes_in(l, inst->op == OP_INTERLEAVE ? type_of(l, inst->args[0]) : inst->type);
}

static Type field_in(const Lowering *l, Type fields) { return info_of_type(l, fields)->fields[0].type; }

static Ref shuffle_in_steps(Lowering *l, Ref x, Ref y, u32 count, i64 first, i64 step) {
    u64 *picks = new_words(l, count);
    for (u32 i = 0; i < count; i++) picks[i] = (u64)(first + i * step);
    return vector_shuffle(l, x, y, picks, count);
}

/* `count` fields from `first` on, side by side; it is a power of two. */
static Ref side_by_side(Lowering *l, Refs fields, u32 first, u32 count) {
    Type type = type_of(l, fields.items[0]);
    if (first >= fields.count) return ir_undef(l->fn, with_lanes(l, type, count * lanes_in(l, type)));
    if (count == 1) return fields.items[first];
    Ref low = side_by_side(l, fields, first, count / 2), high = side_by_side(l, fields, first + count / 2, count / 2);
    return shuffle_in_steps(l, low, high, count * lanes_in(l, type), 0, 1);
}

static Ref interleave_by_shuffles(Lowering *l, Refs fields) {
    u32 lanes = lanes_in(l, type_of(l, fields.items[0])), half = 1U << log2_floor(fields.count - 1);
    u64 *picks = new_words(l, fields.count * lanes);
    for (u32 i = 0; i < fields.count * lanes; i++) picks[i] = i % fields.count * lanes + i / fields.count;
    Ref low = side_by_side(l, fields, 0, half);
    return vector_shuffle(l, low, side_by_side(l, fields, half, half), picks, fields.count * lanes);
}

/* 0 for a splice at a variable offset. */
static Ref by_shuffles(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0], y = inst->args[1];
    u32 lanes = lanes_in(l, inst->type);
    switch (inst->op) {
    case OP_SUBVECTOR: return vector_slice(l, x, inst->index * lanes, lanes);
    case OP_CONCAT: return shuffle_in_steps(l, x, y, lanes, 0, 1);
    case OP_REVERSE: return shuffle_in_steps(l, x, 0, lanes, lanes - 1, -1);
    case OP_INTERLEAVE: return interleave_by_shuffles(l, lower_parts(l, x));
    case OP_SPLICE:
        if (!ir_is_const(l->fn, inst->args[2])) return 0;
        return shuffle_in_steps(l, x, y, lanes, (i64)MIN(ir_const_bits(l->fn, inst->args[2]), lanes), 1);
    default: break;
    }
    Refs fields = new_refs(l, lanes);
    for (u32 i = 0; i < fields.count; i++)
        fields.items[i] = shuffle_in_steps(l, x, 0, lanes_in(l, field_in(l, inst->type)), i, fields.count);
    return lower_bundle(l, inst->type, fields);
}

/* A vector, or each field of a struct, with lanes of another width. */
static Ref resized(Lowering *l, Ref value, u32 bits) {
    Type type = type_of(l, value);
    if (is_vector(l, type)) return resize(l, OP_ZEXT, value, integers_like(l, type, bits));
    Refs fields = new_refs(l, lanes_in(l, type));
    for (u32 i = 0; i < fields.count; i++) fields.items[i] = resized(l, part_of(l, value, i), bits);
    return ir_tuple(&l->b, fields);
}

static Ref on_whole_bytes(Lowering *l, const Inst *inst, u32 bits) {
    u32 rounded = MAX(1U << log2_ceil(bits), 8U);
    Inst wide = *inst;
    for (u32 i = 0; i < MIN(op_infos[inst->op].operands, 2); i++) wide.args[i] = resized(l, inst->args[i], rounded);
    if (inst->op == OP_DEINTERLEAVE) return resized(l, ir_deinterleave(&l->b, wide.args[0], fields_in(l, inst)), bits);
    wide.type = integers_like(l, inst->type, rounded);
    return resized(l, lower_emit(l, wide), bits);
}

/* SVE's predicates are interleaved with false to become svbool_t, and deinterleaved for the reverse. */
static Ref cast_mask(Lowering *l, Ref mask, Type type) {
    Inst cast = {.op = OP_MASK_CAST, .type = type, .args = {mask}};
    bool is_direct = is_legal_type(l, type) && is_legal_type(l, type_of(l, mask)) && is_legal(l, cast);
    return is_direct ? ir_insert(&l->b, &cast) : 0;
}

static Ref rearrange_truths(Lowering *l, const Inst *inst) {
    if (inst->op == OP_INTERLEAVE) {
        Refs fields = lower_parts(l, inst->args[0]);
        bool only_spreads = true;
        for (u32 i = 1; i < fields.count; i++) only_spreads &= ir_is_const_bits(l->fn, fields.items[i], 0);
        Ref spread = only_spreads ? cast_mask(l, fields.items[0], inst->type) : 0;
        if (spread) return spread;
    }
    Ref result = on_whole_bytes(l, inst, 1);
    Ref first = inst->op == OP_DEINTERLEAVE ? cast_mask(l, inst->args[0], field_in(l, inst->type)) : 0;
    return first ? ir_insert_member(&l->b, result, first, 0) : result;
}

/* Fields that fit one wide lane together are its parts. */
static Ref interleave_by_shifts(Lowering *l, const Inst *inst, Type field) {
    u32 count = fields_in(l, inst), bits = bits_in(l, field);
    if (!is_power_of_two(count) || count * bits > 64 || is_big_endian(l)) return 0;
    Type records = integers_like(l, field, count * bits);
    if (!is_in_vector_registers(l, records)) return 0;
    if (inst->op == OP_INTERLEAVE) {
        Ref all = constant(l, records, 0);
        for (u32 i = 0; i < count; i++) {
            Ref own = as_integer(l, unary(l, OP_FREEZE, part_of(l, inst->args[0], i)));
            all = binary(l, OP_OR, all, binary_const(l, OP_SHL, cast(l, OP_ZEXT, own, records), (i64)i * bits));
        }
        return cast(l, OP_BITCAST, all, inst->type);
    }
    Ref all = cast(l, OP_BITCAST, unary(l, OP_FREEZE, inst->args[0]), records);
    Refs fields = new_refs(l, count);
    for (u32 i = 0; i < count; i++) {
        Ref shifted = binary_const(l, OP_LSHR, all, (i64)i * bits);
        fields.items[i] = cast(l, OP_BITCAST, cast(l, OP_TRUNC, shifted, integers_like(l, field, bits)), field);
    }
    return lower_bundle(l, inst->type, fields);
}

static Records every_record(Lowering *l, Ref pointer, Type field) {
    Ref mask = constant(l, integers_like(l, field, 1), 1);
    return (Records){pointer, mask, .align_log2 = MIN(trailing_zeros(bits_in(l, field) / 8), 3U)};
}

static Ref interleave_scalable(Lowering *l, const Inst *inst) {
    bool joins = inst->op == OP_INTERLEAVE;
    Type field = field_in(l, joins ? type_of(l, inst->args[0]) : inst->type);
    Ref result = interleave_by_shifts(l, inst, field);
    if (result) return result;
    Records records = every_record(l, joins ? lanes_slot(l, inst->type) : lanes_spill(l, inst->args[0]), field);
    if (!joins) return lower_emit(l, ir_load_of_fields(l->fn, records, field, fields_in(l, inst)));
    lower_emit(l, ir_store_of_fields(l->fn, records, lower_parts(l, inst->args[0])));
    return lanes_reload(l, records.pointer, inst->type);
}

static Ref reverse_scalable(Lowering *l, const Inst *inst) {
    Form form = form_of(l, inst->type);
    if (form.kind == FORM_PIECES) {
        Refs pieces = new_refs(l, form.count);
        for (u32 i = 0; i < form.count; i++)
            pieces.items[form.count - 1 - i] = unary(l, OP_REVERSE, part_of(l, inst->args[0], i));
        return lower_bundle(l, inst->type, pieces);
    }
    Size last = ir_lanes_size(l->fn, inst->type, form.lanes);
    last.fixed -= bits_in(l, inst->type) / 8;
    Records records = every_record(l, ir_offset(&l->b, lanes_spill(l, inst->args[0]), last, 0), inst->type);
    records.stride = constant(l, TYPE_I64, last.fixed);
    return lower_emit(l, ir_load_of_fields(l->fn, records, inst->type, 1));
}

/* For a subvector, a concatenation or a splice. */
static Ref through_memory(Lowering *l, const Inst *inst) {
    Type type = type_of(l, inst->args[0]);
    u32 lanes = lanes_in(l, type), size = bits_in(l, type) / 8;
    Inst slot = lower_temporary(l, with_lanes(l, type, inst->args[1] ? 2 * lanes : lanes));
    lower_store_at(l, &slot, bytes_at(0), inst->args[0]);
    if (inst->args[1]) lower_store_at(l, &slot, ir_lanes_size(l->fn, type, lanes), inst->args[1]);
    if (inst->op == OP_SPLICE) {
        Ref skipped = binary(l, OP_UMIN, inst->args[2], ir_lane_count(&l->b, type));
        slot.args[0] = binary(l, OP_PTRADD, slot.args[0], binary_const(l, OP_MUL, skipped, size));
        slot.align_log2 = (u8)align_log2_at(slot.align_log2, bytes_at(size));
    }
    return lower_load_at(l, &slot, ir_lanes_size(l->fn, type, (u64)inst->index * lanes_in(l, inst->type)), inst->type);
}

static void require_possible(Lowering *l, Type type) {
    if (form_of(l, is_vector(l, type) ? type : field_in(l, type)).kind == FORM_IMPOSSIBLE) lower_refuse(l);
}

Ref lower_rearrangement(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    Type source = type_of(l, inst->args[0]);
    u32 bits = bits_in(l, op == OP_INTERLEAVE ? inst->type : source);
    bool interleaves = op == OP_INTERLEAVE || op == OP_DEINTERLEAVE, scales = is_scalable(l, source);
    require_possible(l, source);
    require_possible(l, inst->type);
    Ref result = !scales ? by_shuffles(l, inst) : op <= OP_CONCAT ? scalable_recut(l, inst) : 0;
    if (result) return result;
    if (scales && !interleaves && is_legal_type(l, source) && is_legal(l, *inst)) return 0;
    if (bits % 8) return scales ? rearrange_truths(l, inst) : on_whole_bytes(l, inst, bits);
    if (interleaves) return interleave_scalable(l, inst);
    return op == OP_REVERSE ? reverse_scalable(l, inst) : through_memory(l, inst);
}
