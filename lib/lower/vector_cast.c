/* Casts that change the width of a vector's lanes, by unpacking and packing only the pieces in use; and bitcasts.
 *
 *     sext <8 x i16> to <8 x i32>  becomes  unpack(x, from lane 0), unpack(x, from lane 4)
 */
#include "lower/vector.h"

/* The instruction that makes piece `index` of the result; its op is OP_NONE if none can. */
static Inst converting_piece(Lowering *l, const Inst *inst, u32 index) {
    Ref x = inst->args[0];
    Form from = form_of(l, type_of(l, x)), to = form_of(l, inst->type);
    u32 first = index * to.lanes, source = first / from.lanes;
    Inst piece = {.op = inst->op, .flags = inst->flags, .type = to.part, .args = {part_of(l, x, source)}};
    if (to.lanes == from.lanes) {
        piece.flags &= ~FLAG_EXACT;
        return piece;
    }
    piece.combiner = inst->op;
    if (to.lanes < from.lanes && bits_in(l, to.part) > bits_in(l, from.part)) {
        piece.op = OP_UNPACK;
        piece.index = first % from.lanes;
    } else if (to.lanes == 2 * from.lanes && 2 * bits_in(l, to.part) == bits_in(l, from.part)) {
        piece.op = OP_PACK;
        piece.args[1] = part_of(l, x, MIN(source + 1, from.count - 1));
    } else {
        piece.op = OP_NONE;
    }
    return piece;
}

static bool converts_directly(Lowering *l, const Inst *inst) {
    if (!is_in_vector_registers(l, inst->type) || !is_in_vector_registers(l, type_of(l, inst->args[0]))) return false;
    for (u32 i = 0; i < form_of(l, inst->type).count; i++) {
        Inst piece = converting_piece(l, inst, i);
        if (piece.op == OP_NONE || !is_legal(l, piece)) return false;
    }
    return true;
}

static Ref convert(Lowering *l, Op op, u32 flags, Ref x, Type type) {
    Inst inst = {.op = op, .flags = (u16)flags, .type = type, .args = {x}};
    return bits_of(l, x) == bits_in(l, type) ? cast(l, op, x, type) : vector_convert(l, &inst);
}

static Ref truncate_by_shuffle(Lowering *l, Ref x, Type type) {
    u32 ratio = bits_of(l, x) / bits_in(l, type), lanes = lanes_in(l, type);
    u64 *picks = new_words(l, lanes);
    for (u32 i = 0; i < lanes; i++) picks[i] = i * ratio + (is_big_endian(l) ? ratio - 1 : 0);
    return vector_shuffle(l, cast(l, OP_BITCAST, x, with_lanes(l, type, lanes * ratio)), 0, picks, lanes);
}

/* To twice the width, by interleaving each lane with its new high half. */
static Ref extend_by_shuffle(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0], high = x;
    if (inst->op == OP_ZEXT) high = constant(l, type_of(l, x), 0);
    if (inst->op == OP_SEXT && !(inst->flags & FLAG_EXACT))
        high = cast(l, OP_SEXT, icmp_const(l, ICMP_SLT, x, 0), type_of(l, x));
    u32 lanes = lanes_in(l, inst->type);
    u64 *picks = new_words(l, 2 * lanes);
    for (u32 i = 0; i < 2 * lanes; i++) picks[i] = i / 2 + (i % 2 ? lanes : 0);
    if (is_big_endian(l)) SWAP(x, high);
    return cast(l, OP_BITCAST, vector_shuffle(l, x, high, picks, 2 * lanes), inst->type);
}

static Ref resize_in_steps(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    u32 from = bits_of(l, x), step = inst->op == OP_TRUNC ? from / 2 : 2 * from;
    Inst first = *inst;
    first.type = integers_like(l, inst->type, step);
    if (!converts_directly(l, &first)) {
        if (inst->op == OP_TRUNC) return truncate_by_shuffle(l, x, inst->type);
        return convert(l, inst->op, inst->flags, extend_by_shuffle(l, &first), inst->type);
    }
    return convert(l, inst->op, inst->flags, vector_convert(l, &first), inst->type);
}

/* Changes the width as integers, or as floats where that is exact, and the kind at or near one width. */
static Ref convert_in_steps(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    Ref x = inst->args[0];
    u32 from = bits_of(l, x), to = bits_in(l, inst->type);
    if ((op == OP_SITOFP || op == OP_UITOFP) && from < to) {
        Type wider = integers_like(l, inst->type, 2 * from < to ? to / 2 : to);
        return cast(l, OP_SITOFP, cast(l, op == OP_SITOFP ? OP_SEXT : OP_ZEXT, x, wider), inst->type);
    }
    if ((op == OP_FPTOSI || op == OP_FPTOUI) && from > to) {
        Type wider = integers_like(l, inst->type, 2 * to < from ? from / 2 : from);
        return cast(l, OP_TRUNC, cast(l, OP_FPTOSI, x, wider), inst->type);
    }
    if (op >= OP_FPTOUI && op <= OP_FPTOSI_SAT && from < to) {
        Type wider = type_with_element(l->types, inst->type, from == 16 ? TYPE_F32 : TYPE_F64);
        return cast(l, op, cast(l, OP_FPEXT, x, wider), inst->type);
    }
    bool has_expansion = from == 16 || to == 16 || op == OP_FPTOUI_SAT || op == OP_FPTOSI_SAT;
    return has_expansion ? expand_conversion(l, inst) : 0;
}

Ref vector_convert(Lowering *l, const Inst *inst) {
    if (!converts_directly(l, inst)) return inst->op <= OP_SEXT ? resize_in_steps(l, inst) : convert_in_steps(l, inst);
    Refs pieces = new_refs(l, form_of(l, inst->type).count);
    for (u32 i = 0; i < pieces.count; i++) pieces.items[i] = lower_emit(l, converting_piece(l, inst, i));
    return lower_bundle(l, inst->type, pieces);
}

/* Pieces that do not pair up are cut to the lanes of the shorter, of which the wider type decides. */
Ref scalable_convert(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    if (converts_directly(l, inst)) return vector_convert(l, inst);
    u32 from = bits_of(l, x), to = bits_in(l, inst->type);
    bool has_pieces = !is_legal_type(l, inst->type) || !is_legal_type(l, type_of(l, x));
    if (inst->op <= OP_SEXT && (from > 2 * to || to > 2 * from)) {
        Type step = integers_like(l, inst->type, inst->op == OP_TRUNC ? from / 2 : 2 * from);
        return cast(l, inst->op, cast(l, inst->op, x, step), inst->type);
    }
    if (has_pieces) return vector_piece_lanes(l, inst) ? vector_by_pieces(l, inst) : 0;
    return inst->op <= OP_SEXT ? 0 : convert_in_steps(l, inst);
}

static u32 total_bits(const Lowering *l, Type type) { return bits_in(l, type) * lanes_in(l, type); }

/* Lane 0 is at the lowest address, so on a big-endian target it holds the highest bits. */
static u32 lane_rank(const Lowering *l, u32 lane, u32 lanes) { return is_big_endian(l) ? lanes - 1 - lane : lane; }

/* The view with the fewest lanes through which a vector's bits reach the integer registers. */
static Type word_view(Lowering *l, Type type) {
    u32 total = total_bits(l, type), bits = MIN(total & -total, 64U);
    if (!is_in_vector_registers(l, type) || bits_in(l, type) == 1) return type;
    Type view = vector_of(l, type_int(l->types, bits), total / bits);
    return is_in_vector_registers(l, view) ? view : type;
}

static Ref to_integer(Lowering *l, Ref value) {
    Type type = type_of(l, value), integer = type_int(l->types, total_bits(l, type));
    if (!is_vector(l, type)) return cast(l, OP_BITCAST, value, integer);
    Ref result = bits_in(l, type) == 1 ? mask_to_integer(l, value) : 0;
    if (result) return result;
    type = word_view(l, type);
    value = cast(l, OP_BITCAST, value, type);
    result = constant(l, integer, 0);
    for (u32 i = 0, lanes = lanes_in(l, type); i < lanes; i++) {
        Ref lane = cast(l, OP_ZEXT, as_integer(l, vector_lane(l, value, i)), integer);
        result =
            binary(l, OP_OR, result, binary_const(l, OP_SHL, lane, (i64)lane_rank(l, i, lanes) * bits_in(l, type)));
    }
    return result;
}

static Ref from_integer(Lowering *l, Ref bits, Type type) {
    if (!is_vector(l, type)) return cast(l, OP_BITCAST, bits, type);
    Ref mask = bits_in(l, type) == 1 ? mask_from_integer(l, bits, type) : 0;
    if (mask) return mask;
    Type view = word_view(l, type), narrow = type_int(l->types, bits_in(l, view));
    Refs elements = new_refs(l, lanes_in(l, view));
    for (u32 i = 0; i < elements.count; i++) {
        Ref shifted = binary_const(l, OP_LSHR, bits, (i64)lane_rank(l, i, elements.count) * bits_in(l, view));
        elements.items[i] = cast(l, OP_BITCAST, cast(l, OP_TRUNC, shifted, narrow), element_in(l, view));
    }
    return cast(l, OP_BITCAST, vector_build(l, view, elements), type);
}

static bool holds_data(Lowering *l, Type type) { return is_in_vector_registers(l, type) && bits_in(l, type) > 1; }

/* A float goes straight to or from lane 0 of a vector of its kind. */
static bool has_own_lane(Lowering *l, Type scalar, Type vector) {
    return info_of_type(l, scalar)->kind == KIND_FLOAT && holds_data(l, vector) &&
           holds_data(l, vector_of(l, scalar, 1));
}

Ref vector_bitcast(Lowering *l, Ref value, Type type) {
    Type source = type_of(l, value);
    if (is_scalable(l, type)) return scalable_bitcast(l, value, type);
    Form from = form_of(l, source), to = form_of(l, type);
    if (holds_data(l, source) && holds_data(l, type)) {
        bool is_refused = from.kind == FORM_LEGAL && to.kind == FORM_LEGAL;
        if (is_refused || total_bits(l, from.part) != total_bits(l, to.part))
            return lower_through_memory(l, value, type);
        Refs pieces = new_refs(l, to.count);
        for (u32 i = 0; i < to.count; i++) pieces.items[i] = cast(l, OP_BITCAST, part_of(l, value, i), to.part);
        return lower_bundle(l, type, pieces);
    }
    if (has_own_lane(l, type, source)) return vector_lane(l, cast(l, OP_BITCAST, value, vector_of(l, type, 1)), 0);
    if (has_own_lane(l, source, type))
        return cast(l, OP_BITCAST, vector_with_lane(l, ir_undef(l->fn, vector_of(l, source, 1)), value, 0), type);
    if (is_vector(l, source) && is_vector(l, type) && lanes_in(l, source) == lanes_in(l, type))
        return scalarize(l, &(Inst){.op = OP_BITCAST, .type = type, .args = {value}});
    if (total_bits(l, type) > MAX_INT_BITS)
        return bits_in(l, type) % 8 || bits_in(l, source) % 8 ? 0 : lower_through_memory(l, value, type);
    return from_integer(l, to_integer(l, value), type);
}
