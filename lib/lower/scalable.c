/* Scalable vectors that are too long for the target, and what cannot be done on them as on fixed ones. The pieces of a
 * long one are all alike, so there are no padding lanes.
 *
 *     select <vscale x 8 x i1> m, x, y  on i32  becomes  select (subvector m, 0), x0, y0  and the same for part 1
 */
#include "lower/vector.h"

Form scalable_form(Lowering *l, Type type) {
    u32 count = lanes_in(l, type);
    Type asked = info_of_type(l, type)->lane_kind == KIND_POINTER ? integers_like(l, type, POINTER_BITS) : type;
    for (u32 lanes = count & -count; lanes && l->legality->keeps_scalable; lanes /= 2) {
        Type piece = lanes == count ? asked : with_lanes(l, asked, lanes);
        if (!l->legality->keeps_scalable(l->job->cpu, info_of_type(l, piece))) continue;
        if (lanes == count) return (Form){FORM_LEGAL, type, 1, lanes};
        return (Form){FORM_PIECES, with_lanes(l, type, lanes), count / lanes, lanes};
    }
    return (Form){FORM_IMPOSSIBLE, type, 1, 1};
}

Ref scalable_slice(Lowering *l, Ref vector, u32 lanes, u32 index) {
    Type type = type_of(l, vector), part = with_lanes(l, type, lanes);
    if (!is_legal_type(l, type)) return ir_subvector(&l->b, vector, part, index);
    u64 key = map_pair(vector, lanes_in(l, type) / lanes + index);
    Ref known = map_get(&l->slices, key);
    if (known && ir_inst(l->fn, known)->block == l->b.block) return known;
    Ref slice = ir_subvector(&l->b, vector, part, index);
    map_put(l->arena, &l->slices, key, slice);
    return slice;
}

Ref scalable_join(Lowering *l, Type type, Refs pieces) {
    Form form = form_of(l, type);
    if (form.kind == FORM_IMPOSSIBLE) lower_refuse(l);
    Refs joined = new_refs(l, form.count);
    while (pieces.count > form.count) {
        pieces.count /= 2;
        for (size_t i = 0; i < pieces.count; i++)
            pieces.items[i] = ir_concat(&l->b, pieces.items[2 * i], pieces.items[2 * i + 1]);
    }
    for (u32 i = 0, each = form.count / pieces.count; i < form.count; i++)
        joined.items[i] = vector_slice(l, pieces.items[i / each], i % each * form.lanes, form.lanes);
    return lower_bundle(l, type, joined);
}

static Ref recut_subvector(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    Inst source = *ir_inst(l->fn, x);
    Form from = form_of(l, source.type), to = form_of(l, inst->type);
    if (source.type == inst->type) return x;
    if (source.op == OP_CONST) return ir_const(l->fn, inst->type, inst_const_bits(&source));
    if (source.op == OP_UNDEF || source.op == OP_POISON) return ir_undef(l->fn, inst->type);
    if (to.kind == FORM_PIECES) {
        Refs pieces = new_refs(l, to.count);
        for (u32 i = 0; i < to.count; i++) pieces.items[i] = scalable_slice(l, x, to.lanes, inst->index * to.count + i);
        return lower_bundle(l, inst->type, pieces);
    }
    u32 parts = from.lanes / to.lanes, half = parts / 2;
    if (from.kind == FORM_PIECES)
        return scalable_slice(l, part_of(l, x, inst->index / parts), to.lanes, inst->index % parts);
    if (source.op == OP_CONCAT) return scalable_slice(l, source.args[inst->index / half], to.lanes, inst->index % half);
    if (parts == 2 || is_legal(l, *inst)) return 0;
    return scalable_slice(l, scalable_slice(l, x, from.lanes / 2, inst->index / half), to.lanes, inst->index % half);
}

Ref scalable_recut(Lowering *l, const Inst *inst) {
    if (inst->op == OP_SUBVECTOR) return recut_subvector(l, inst);
    if (is_legal_type(l, inst->type)) return 0;
    u32 each = form_of(l, type_of(l, inst->args[0])).count;
    Refs pieces = new_refs(l, 2 * each);
    for (u32 i = 0; i < pieces.count; i++) pieces.items[i] = part_of(l, inst->args[i / each], i % each);
    return scalable_join(l, inst->type, pieces);
}

static Ref lanes_before(Lowering *l, Form form, u32 piece) {
    return ir_size(&l->b, (Size){0, (i64)piece * form.lanes});
}

Ref scalable_steps(Lowering *l, Type type) {
    Form form = form_of(l, type);
    if (bits_in(l, type) == 1) return cast(l, OP_TRUNC, ir_steps(&l->b, integers_like(l, type, 8)), type);
    if (form.kind == FORM_LEGAL) return 0;
    Refs pieces = new_refs(l, form.count);
    Ref first = ir_steps(&l->b, form.part);
    for (u32 i = 0; i < form.count; i++) {
        Ref start = resize(l, OP_ZEXT, lanes_before(l, form, i), element_in(l, type));
        pieces.items[i] = binary(l, OP_ADD, first, vector_splat(l, form.part, start));
    }
    return lower_bundle(l, type, pieces);
}

Ref scalable_lane_mask(Lowering *l, const Inst *inst) {
    Form form = form_of(l, inst->type);
    Inst mask = *inst;
    if (bits_of(l, inst->args[0]) > 64) {
        Ref left = binary(l, OP_USUB_SAT, inst->args[1], inst->args[0]);
        return ir_length_mask(&l->b, inst->type, binary_const(l, OP_UMIN, left, INT64_MAX), 0);
    }
    for (u32 i = 0; i < 2; i++) mask.args[i] = cast(l, OP_ZEXT, inst->args[i], TYPE_I64);
    if (mask.args[0] != inst->args[0]) return lower_emit(l, mask);
    if (form.kind == FORM_PIECES) {
        Refs pieces = new_refs(l, form.count);
        mask.type = form.part;
        for (u32 i = 0; i < form.count; i++) {
            if (i) mask.args[1] = binary(l, OP_USUB_SAT, inst->args[1], lanes_before(l, form, i));
            pieces.items[i] = lower_emit(l, mask);
        }
        return lower_bundle(l, inst->type, pieces);
    }
    Type lanes = integers_like(l, inst->type, form.lanes * MAX_VSCALE <= UINT16_MAX ? 16 : 32);
    Ref left = binary(l, OP_USUB_SAT, inst->args[1], inst->args[0]);
    left = cast(l, OP_TRUNC, binary(l, OP_UMIN, left, lanes_before(l, form, 1)), element_in(l, lanes));
    Ref limit = vector_splat(l, lanes, left);
    return icmp(l, ICMP_ULT, ir_steps(&l->b, lanes), limit);
}

static Ref reduce_truths(Lowering *l, Op combiner, Ref mask) {
    bool is_parity = combiner == OP_ADD || combiner == OP_XOR;
    bool wants_any = combiner == OP_OR || combiner == OP_UMAX || combiner == OP_SMIN;
    Op plain = is_parity ? OP_XOR : wants_any ? OP_OR : OP_AND;
    if (combiner != plain) return ir_reduce(&l->b, plain, mask, 0);
    Ref bytes = cast(l, OP_ZEXT, mask, integers_like(l, type_of(l, mask), 8));
    return cast(l, OP_TRUNC, ir_reduce(&l->b, plain, bytes, 0), TYPE_I1);
}

Ref scalable_reduce(Lowering *l, const Inst *inst) {
    bool in_order = inst->op == OP_REDUCE_IN_ORDER;
    Ref vector = inst->args[in_order];
    Form form = form_of(l, type_of(l, vector));
    if (form.kind == FORM_LEGAL)
        return inst->type == TYPE_I1 ? reduce_truths(l, inst->combiner, vector) : reduce_in_loop(l, inst);
    Inst piece = *inst;
    if (in_order) {
        for (u32 i = 0; i < form.count; i++) {
            piece.args[1] = part_of(l, vector, i);
            piece.args[0] = lower_emit(l, piece);
        }
        return piece.args[0];
    }
    piece.args[0] = part_of(l, vector, 0);
    for (u32 i = 1; i < form.count; i++)
        piece.args[0] = ir_binary_flags(&l->b, inst->combiner, piece.args[0], part_of(l, vector, i), inst->flags);
    return lower_emit(l, piece);
}

Ref scalable_bitcast(Lowering *l, Ref value, Type type) {
    Form from = form_of(l, type_of(l, value)), to = form_of(l, type);
    if (from.count == 1 || from.count != to.count) return lower_through_memory(l, value, type);
    Refs pieces = new_refs(l, to.count);
    for (u32 i = 0; i < to.count; i++) pieces.items[i] = cast(l, OP_BITCAST, part_of(l, value, i), to.part);
    return lower_bundle(l, type, pieces);
}

/* Bytes need no alignment. */
Ref scalable_expand_access(Lowering *l, const Inst *inst, Type type) {
    u32 bits = bits_in(l, type);
    if (bits == 1) return truths_access_in_loop(l, inst, type);
    if (bits == 8) return 0;
    if (info_of_type(l, type)->lane_kind == KIND_POINTER) {
        Type integers = integers_like(l, type, bits);
        if (inst->type != TYPE_VOID) return cast(l, OP_INTTOPTR, lower_load_at(l, inst, bytes_at(0), integers), type);
        return lower_store_at(l, inst, bytes_at(0), cast(l, OP_PTRTOINT, inst->args[1], integers));
    }
    Type bytes = type_vector(l->types, TYPE_I8, lanes_in(l, type) * bits / 8, true);
    if (inst->type != TYPE_VOID) return cast(l, OP_BITCAST, lower_load_at(l, inst, bytes_at(0), bytes), type);
    return lower_store_at(l, inst, bytes_at(0), cast(l, OP_BITCAST, inst->args[1], bytes));
}
