/* Loads and stores of vectors, masked and gathered ones too. Padding lanes never touch memory. */
#include "lower/vector.h"

static bool loads(const Inst *access) { return access->type != TYPE_VOID; }

Ref access_by_lanes(Lowering *l, const Inst *inst, Type type) {
    Refs elements = new_refs(l, lanes_in(l, type));
    for (u32 i = 0; i < elements.count; i++) {
        Size offset = bytes_at((u64)i * (bits_in(l, type) / 8));
        elements.items[i] = loads(inst) ? lower_load_at(l, inst, offset, element_in(l, type))
                                        : lower_store_at(l, inst, offset, vector_lane(l, inst->args[1], i));
    }
    return loads(inst) ? vector_build(l, type, elements) : NO_VALUE;
}

/* A piece seen with the widest lanes of which one is at most `bytes` long. */
static Type widest_view(Lowering *l, Type piece, u32 bytes) {
    u32 own = bits_in(l, piece), bits = 8 * MIN(1U << log2_floor(bytes), 8U);
    if (bits == own) return piece;
    Type element = element_in(l, piece) == TYPE_F32 ? TYPE_F64 : type_int(l->types, bits);
    Type view = vector_of(l, element, lanes_in(l, piece) * own / bits);
    return is_legal_type(l, view) ? view : piece;
}

/* The first `lanes` of a piece, as one shorter vector or as a few long lanes. Returns the piece if it loads. */
static Ref access_partly(Lowering *l, const Inst *inst, u64 start, Ref piece, u32 lanes) {
    Type type = type_of(l, piece), used = with_lanes(l, type, lanes);
    if (is_legal_type(l, used)) {
        if (!loads(inst)) return lower_store_at(l, inst, bytes_at(start), vector_slice(l, piece, 0, lanes));
        return vector_slice(l, lower_load_at(l, inst, bytes_at(start), used), 0, lanes_in(l, type));
    }
    for (u32 done = 0, bytes = lanes * bits_in(l, type) / 8; done < bytes;) {
        Type view = widest_view(l, type, bytes - done);
        u32 size = bits_in(l, view) / 8;
        Size offset = bytes_at(start + done);
        piece = cast(l, OP_BITCAST, piece, view);
        if (loads(inst)) {
            piece = vector_with_lane(l, piece, lower_load_at(l, inst, offset, element_in(l, view)), done / size);
        } else {
            lower_store_at(l, inst, offset, vector_lane(l, piece, done / size));
        }
        done += size;
    }
    return loads(inst) ? cast(l, OP_BITCAST, piece, type) : NO_VALUE;
}

Ref vector_access(Lowering *l, const Inst *inst, Type type) {
    Form form = form_of(l, type);
    if (form.kind != FORM_PIECES) return access_by_lanes(l, inst, type);
    Refs pieces = new_refs(l, form.count);
    for (u32 i = 0; i < form.count; i++) {
        Size start = ir_lanes_size(l->fn, type, (u64)i * form.lanes);
        u32 left = lanes_in(l, type) - i * form.lanes;
        Ref piece = loads(inst) ? ir_undef(l->fn, form.part) : part_of(l, inst->args[1], i);
        if (left < form.lanes) {
            pieces.items[i] = access_partly(l, inst, (u64)start.fixed, piece, left);
        } else {
            pieces.items[i] =
                loads(inst) ? lower_load_at(l, inst, start, form.part) : lower_store_at(l, inst, start, piece);
        }
    }
    return loads(inst) ? lower_bundle(l, type, pieces) : NO_VALUE;
}

static u32 mask_position(const Inst *inst) { return loads(inst) ? 1 : 2; }
static bool has_many_pointers(const Inst *inst) { return inst->op == OP_GATHER || inst->op == OP_SCATTER; }

static Ref access_one_lane(Lowering *l, const Inst *inst, Type element, u32 lane) {
    Inst access = *inst;
    Size offset = bytes_at(has_many_pointers(inst) ? 0 : (u64)lane * (bits_in(l, element) / 8));
    if (has_many_pointers(inst)) access.args[0] = vector_lane(l, inst->args[0], lane);
    if (loads(inst)) return lower_load_at(l, &access, offset, element);
    lower_store_at(l, &access, offset, vector_lane(l, inst->args[1], lane));
    return 0;
}

static Ref access_behind_branches(Lowering *l, const Inst *inst, Type type) {
    if (bits_in(l, type) % 8 && !has_many_pointers(inst)) return 0;
    note_scalarized(l);
    if (is_scalable(l, type)) return masked_access_in_loop(l, inst, type);
    Refs elements = new_refs(l, lanes_in(l, type));
    for (u32 i = 0; i < elements.count; i++) {
        Ref is_on = vector_lane(l, inst->args[mask_position(inst)], i);
        Ref other = loads(inst) ? vector_lane(l, inst->args[2], i) : 0;
        if (op_has(ir_op(l->fn, is_on), IS_FLOATING) && ir_op(l->fn, is_on) != OP_PARAM) {
            elements.items[i] =
                ir_is_const_bits(l->fn, is_on, 1) ? access_one_lane(l, inst, element_in(l, type), i) : other;
            continue;
        }
        Detour detour = lower_begin_if(l, is_on);
        elements.items[i] = lower_end_if(l, detour, access_one_lane(l, inst, element_in(l, type), i), other);
    }
    return loads(inst) ? vector_build(l, type, elements) : NO_VALUE;
}

static Ref without_padding(Lowering *l, Ref mask, u32 used) {
    Type type = type_of(l, mask);
    if (used >= lanes_in(l, type)) return mask;
    u64 *words = new_words(l, lanes_in(l, type));
    for (u32 i = 0; i < used; i++) words[i] = low_mask(bits_in(l, type));
    Ref frozen = unary(l, OP_FREEZE, mask);
    return binary(l, OP_AND, frozen, ir_const_words(l->fn, type, words));
}

static Ref access_by_pieces(Lowering *l, const Inst *inst, Type type) {
    u32 lanes = vector_piece_lanes(l, inst), total = lanes_in(l, type);
    Refs pieces = new_refs(l, (total + lanes - 1) / lanes);
    for (u32 i = 0; i < pieces.count; i++) {
        Inst piece = vector_piece(l, inst, i, lanes);
        Ref *mask = &piece.args[mask_position(inst)];
        *mask = without_padding(l, *mask, total - i * lanes);
        if (!has_many_pointers(inst)) {
            Size offset = ir_lanes_size(l->fn, type, (u64)i * lanes);
            piece.args[0] = ir_offset(&l->b, inst->args[0], offset, 0);
            piece.align_log2 = (u8)align_log2_at(inst->align_log2, offset);
        }
        pieces.items[i] = ir_insert(&l->b, &piece);
    }
    return loads(inst) ? vector_join(l, type, pieces) : NO_VALUE;
}

Ref lower_masked_access(Lowering *l, const Inst *inst) {
    Type type = loads(inst) ? inst->type : type_of(l, inst->args[1]);
    if (!is_in_vector_registers(l, type) || bits_in(l, type) == 1) return access_behind_branches(l, inst, type);
    bool is_whole = !has_many_pointers(inst) && ir_is_const_bits(l->fn, inst->args[mask_position(inst)], 1);
    if (is_whole && loads(inst)) return lower_load_at(l, inst, bytes_at(0), type);
    if (is_whole) return lower_store_at(l, inst, bytes_at(0), inst->args[1]);
    Inst legal = *inst;
    Ref *mask = &legal.args[mask_position(inst)];
    if (is_mask(l, type_of(l, *mask))) *mask = mask_as_lanes(l, *mask, bits_in(l, type) / 8);
    return is_legal(l, legal) ? access_by_pieces(l, &legal, type) : access_behind_branches(l, inst, type);
}
