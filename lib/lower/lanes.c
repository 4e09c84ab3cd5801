/* What moves values between lanes: inserts, extracts, splats, shuffles and reductions. */
#include "lower/vector.h"

#include "target/costs.h"

enum { MOST_LANES_BY_SELECTS = 4 }; /* a variable lane of more scalars than this is found in memory */

static Ref lane_number(Lowering *l, u32 lane) { return constant(l, TYPE_I64, lane); }

Ref vector_lane(Lowering *l, Ref vector, u32 lane) {
    Type element = element_in(l, type_of(l, vector));
    return lower_emit(l, (Inst){.op = OP_EXTRACT_LANE, .type = element, .args = {vector, lane_number(l, lane)}});
}

Ref vector_with_lane(Lowering *l, Ref vector, Ref element, u32 lane) {
    return ir_ternary(&l->b, OP_INSERT_LANE, vector, element, lane_number(l, lane));
}

Ref vector_splat(Lowering *l, Type type, Ref element) {
    return lower_emit(l, (Inst){.op = OP_SPLAT, .type = type, .args = {element}});
}

/* The lanes in which to make a new mask. */
static Type mask_lanes_type(Lowering *l, Type type) {
    return l->mask_width ? integers_like(l, type, 8 * l->mask_width) : form_of(l, type).part;
}

Ref vector_build(Lowering *l, Type type, Refs elements) {
    Form form = form_of(l, type);
    if (form.kind == FORM_SCALARS) return lower_bundle(l, type, elements);
    if (form.kind == FORM_MASK) {
        Type lanes = mask_lanes_type(l, type);
        for (u32 i = 0; i < elements.count; i++)
            elements.items[i] = cast(l, OP_SEXT, elements.items[i], element_in(l, lanes));
        return mask_from_lanes(l, vector_build(l, lanes, elements));
    }
    Refs pieces = new_refs(l, form.count);
    for (u32 i = 0; i < form.count; i++) pieces.items[i] = ir_undef(l->fn, form.part);
    for (u32 i = 0; i < elements.count; i++) {
        Ref *piece = &pieces.items[i / form.lanes];
        if (ir_op(l->fn, elements.items[i]) != OP_UNDEF)
            *piece = vector_with_lane(l, *piece, elements.items[i], i % form.lanes);
    }
    return lower_bundle(l, type, pieces);
}

Ref vector_steps(Lowering *l, Type type) {
    u32 per_lane = ir_lane_words(info_of_type(l, type));
    u64 *words = new_words(l, per_lane * lanes_in(l, type));
    for (u32 i = 0; i < lanes_in(l, type); i++) words[(size_t)i * per_lane] = i & low_mask(bits_in(l, type));
    return ir_const_words(l->fn, type, words);
}

static Ref access_known_lane(Lowering *l, const Inst *inst, Form form, u32 lane) {
    Ref piece = part_of(l, inst->args[0], lane / form.lanes);
    bool is_scalar = form.kind == FORM_SCALARS;
    if (inst->op == OP_EXTRACT_LANE) return is_scalar ? piece : vector_lane(l, piece, lane % form.lanes);
    Refs pieces = lower_parts(l, inst->args[0]);
    pieces.items = arena_copy(l->arena, pieces.items, pieces.count * sizeof(Ref));
    pieces.items[lane / form.lanes] =
        is_scalar ? inst->args[1] : vector_with_lane(l, piece, inst->args[1], lane % form.lanes);
    return lower_bundle(l, inst->type, pieces);
}

static Ref access_by_selects(Lowering *l, const Inst *inst, Ref lane) {
    Refs elements = new_refs(l, lanes_in(l, type_of(l, inst->args[0])));
    Ref found = 0;
    for (u32 i = 0; i < elements.count; i++) {
        Ref own = vector_lane(l, inst->args[0], i), is_it = icmp_const(l, ICMP_EQ, lane, i);
        if (inst->op == OP_INSERT_LANE) {
            elements.items[i] = choose(l, is_it, inst->args[1], own);
        } else {
            found = i ? choose(l, is_it, own, found) : own;
        }
    }
    return found ? found : vector_build(l, inst->type, elements);
}

/* A lane out of range gives poison, so any will do, but the access must stay inside the slot. */
static Ref access_in_memory(Lowering *l, const Inst *inst, Ref lane) {
    Type type = type_of(l, inst->args[0]);
    u32 lanes = lanes_in(l, type), size = bits_in(l, type) / 8;
    Inst slot = lower_temporary(l, type), element = slot;
    lower_store_at(l, &slot, bytes_at(0), inst->args[0]);
    Ref last = binary_const(l, OP_ADD, ir_lane_count(&l->b, type), -1);
    lane = binary(l, is_power_of_two(lanes) && !is_scalable(l, type) ? OP_AND : OP_UMIN, lane, last);
    Ref offset =
        is_power_of_two(size) ? binary_const(l, OP_SHL, lane, log2_floor(size)) : binary_const(l, OP_MUL, lane, size);
    element.args[0] = binary(l, OP_PTRADD, slot.args[0], offset);
    element.align_log2 = (u8)align_log2_at(slot.align_log2, bytes_at(size));
    if (inst->op == OP_EXTRACT_LANE) return lower_load_at(l, &element, bytes_at(0), inst->type);
    lower_store_at(l, &element, bytes_at(0), inst->args[1]);
    return lower_load_at(l, &slot, bytes_at(0), type);
}

static Ref access_truth(Lowering *l, const Inst *inst) {
    Type type = type_of(l, inst->args[0]);
    bool inserts = inst->op == OP_INSERT_LANE;
    Inst wide = *inst;
    wide.args[0] = is_mask(l, type) ? mask_as_lanes(l, inst->args[0], inserts ? l->mask_width : 0)
                                    : cast(l, OP_SEXT, inst->args[0], integers_like(l, type, 8));
    wide.type = type_of(l, wide.args[0]);
    if (!inserts) {
        wide.type = element_in(l, wide.type);
        return cast(l, OP_TRUNC, lower_emit(l, wide), TYPE_I1);
    }
    wide.args[1] = cast(l, OP_SEXT, inst->args[1], element_in(l, wide.type));
    Ref lanes = lower_emit(l, wide);
    return is_mask(l, type) ? mask_from_lanes(l, lanes) : icmp_const(l, ICMP_NE, lanes, 0);
}

Ref lower_lane_access(Lowering *l, const Inst *inst) {
    Type type = type_of(l, inst->args[0]);
    Form form = form_of(l, type);
    Ref lane = inst->args[inst->op == OP_INSERT_LANE ? 2 : 1];
    if (bits_in(l, type) == 1 && form.kind != FORM_SCALARS) return access_truth(l, inst);
    if (is_scalable(l, type)) {
        bool is_in_first = ir_is_const(l->fn, lane) && ir_const_bits(l->fn, lane) < form.lanes;
        if (form.kind == FORM_LEGAL || !is_in_first) return access_in_memory(l, inst, lane);
        return access_known_lane(l, inst, form, (u32)ir_const_bits(l->fn, lane));
    }
    if (ir_is_const(l->fn, lane) && ir_const_bits(l->fn, lane) >= lanes_in(l, type)) return ir_undef(l->fn, inst->type);
    if (ir_is_const(l->fn, lane) && form.kind != FORM_LEGAL)
        return access_known_lane(l, inst, form, (u32)ir_const_bits(l->fn, lane));
    bool is_few = form.kind == FORM_SCALARS && form.count <= MOST_LANES_BY_SELECTS;
    return is_few || bits_in(l, type) % 8 ? access_by_selects(l, inst, lane) : access_in_memory(l, inst, lane);
}

Ref lower_splat(Lowering *l, const Inst *inst) {
    Form form = form_of(l, inst->type);
    Ref element = inst->args[0];
    if (form.kind == FORM_MASK) {
        Type lanes = mask_lanes_type(l, inst->type);
        return mask_from_lanes(l, vector_splat(l, lanes, cast(l, OP_SEXT, element, element_in(l, lanes))));
    }
    if (form.kind == FORM_LEGAL && bits_in(l, inst->type) == 1)
        return icmp_const(l, ICMP_NE,
                          vector_splat(l, integers_like(l, inst->type, 8), cast(l, OP_ZEXT, element, TYPE_I8)), 0);
    if (form.kind == FORM_LEGAL) {
        if (is_scalable(l, inst->type)) return 0;
        Ref first = vector_with_lane(l, ir_undef(l->fn, inst->type), element, 0);
        return vector_shuffle(l, first, 0, new_words(l, form.lanes), form.lanes);
    }
    Refs pieces = new_refs(l, form.count);
    Ref piece = form.kind == FORM_SCALARS ? element : vector_splat(l, form.part, element);
    for (u32 i = 0; i < form.count; i++) pieces.items[i] = piece;
    return lower_bundle(l, inst->type, pieces);
}

Ref vector_shuffle(Lowering *l, Ref x, Ref y, const u64 *picks, u32 count) {
    Inst shuffle = {.op = OP_SHUFFLE, .type = with_lanes(l, type_of(l, x), count), .args = {x, y}};
    if (!y) shuffle.args[1] = ir_poison(l->fn, type_of(l, x));
    shuffle.words = ir_add_words(l->fn, picks, count);
    return lower_emit(l, shuffle);
}

static u64 *run_of_lanes(Lowering *l, u32 first, u32 count, u32 end) {
    u64 *picks = new_words(l, count);
    for (u32 i = 0; i < count; i++) picks[i] = first + i < end ? first + i : POISON_LANE;
    return picks;
}

Ref vector_slice(Lowering *l, Ref vector, u32 first, u32 count) {
    u32 lanes = lanes_in(l, type_of(l, vector));
    if (!first && count == lanes) return vector;
    if (is_scalable(l, type_of(l, vector))) return scalable_slice(l, vector, count, first / count);
    return vector_shuffle(l, vector, 0, run_of_lanes(l, first, count, lanes), count);
}

/* Piece `index` of the sources, had they been cut into pieces of `lanes`. */
static Ref recut(Lowering *l, Refs sources, u32 index, u32 lanes) {
    Type type = type_of(l, sources.items[0]);
    u32 own = lanes_in(l, type), first = index * lanes;
    if (first / own >= sources.count) return ir_undef(l->fn, with_lanes(l, type, lanes));
    if (lanes <= own) {
        Ref source = sources.items[first / own];
        bool is_uniform = ir_is_const(l->fn, source);
        if (is_uniform) return ir_const(l->fn, with_lanes(l, type, lanes), ir_const_bits(l->fn, source));
        return vector_slice(l, source, first % own, lanes);
    }
    Ref low = recut(l, sources, 2 * index, lanes / 2), high = recut(l, sources, 2 * index + 1, lanes / 2);
    return vector_shuffle(l, low, high, run_of_lanes(l, 0, lanes, ir_op(l->fn, high) == OP_UNDEF ? lanes / 2 : lanes),
                          lanes);
}

/* One piece of a result, from its sources in turn. Each pick is marked off as it is served. */
static Ref shuffle_one_piece(Lowering *l, Type type, Refs sources, u64 *wanted) {
    u32 lanes = lanes_in(l, type);
    u64 *picks = run_of_lanes(l, 0, lanes, 0);
    Ref so_far = 0;
    for (u32 first = 0; first < lanes; first++) {
        if (wanted[first] == POISON_LANE) continue;
        u64 index = wanted[first] / lanes;
        for (u32 i = first; i < lanes; i++) {
            if (wanted[i] / lanes != index) continue;
            picks[i] = wanted[i] % lanes + (so_far ? lanes : 0);
            wanted[i] = POISON_LANE;
        }
        Ref source = recut(l, sources, (u32)index, lanes);
        if (so_far) {
            source = vector_shuffle(l, so_far, source, picks, lanes);
            for (u32 i = 0; i < lanes; i++) picks[i] = picks[i] == POISON_LANE ? POISON_LANE : i;
        }
        so_far = source;
    }
    for (u32 i = 0; i < lanes; i++)
        if (picks[i] != POISON_LANE && picks[i] != i) return vector_shuffle(l, so_far, 0, picks, lanes);
    return so_far ? so_far : ir_undef(l->fn, type);
}

/* Where each pick lies at a place of its own in its source, as a field of RGB pixels does, blends can bring them into
 * one vector with no lane moving. That pays where a shuffle of two vectors is dear. Returns 0 if it does not apply. */
static Ref blend_and_permute(Lowering *l, Type type, Refs sources, const u64 *wanted) {
    enum { SOURCES = 3 };
    u32 lanes = lanes_in(l, type), changes = 0;
    const Costs *costs = l->job->target->costs;
    if (!costs || !costs->vectors.shuffle) return 0;
    u64 *in_place = run_of_lanes(l, 0, lanes, 0), *picks = new_words(l, lanes);
    for (u32 i = 0; i < lanes; i++) {
        if (wanted[i] == POISON_LANE || in_place[wanted[i] % lanes] != POISON_LANE) return 0;
        picks[i] = wanted[i] % lanes;
        in_place[picks[i]] = wanted[i];
        changes += !i || wanted[i] / lanes != wanted[i - 1] / lanes;
    }
    if (changes != SOURCES) return 0;
    return vector_shuffle(l, shuffle_one_piece(l, type, sources, in_place), 0, picks, lanes);
}

Ref shuffle_pieces(Lowering *l, Type type, Refs sources, const u64 *picks) {
    Form form = form_of(l, type);
    Refs pieces = new_refs(l, form.count);
    u64 *wanted = new_words(l, form.lanes);
    for (u32 piece = 0, lane = 0; piece < form.count; piece++) {
        for (u32 i = 0; i < form.lanes; i++, lane++) wanted[i] = lane < lanes_in(l, type) ? picks[lane] : POISON_LANE;
        Ref blended = blend_and_permute(l, form.part, sources, wanted);
        pieces.items[piece] = blended ? blended : shuffle_one_piece(l, form.part, sources, wanted);
    }
    return lower_bundle(l, type, pieces);
}

static u64 *picks_of(Lowering *l, const Inst *inst) {
    Words words = ir_words(l->fn, inst);
    return arena_copy(l->arena, words.items, words.count * sizeof(u64));
}

static Ref shuffle_by_lanes(Lowering *l, const Inst *inst) {
    u64 *picks = picks_of(l, inst);
    u32 lanes = lanes_in(l, type_of(l, inst->args[0]));
    Refs elements = new_refs(l, lanes_in(l, inst->type));
    note_scalarized(l);
    for (u32 i = 0; i < elements.count; i++)
        elements.items[i] = picks[i] == POISON_LANE
                                ? ir_undef(l->fn, element_in(l, inst->type))
                                : vector_lane(l, inst->args[picks[i] / lanes], (u32)(picks[i] % lanes));
    return vector_build(l, inst->type, elements);
}

Ref lower_shuffle(Lowering *l, const Inst *inst) {
    Type type = type_of(l, inst->args[0]);
    Form form = form_of(l, type);
    u32 lanes = lanes_in(l, type), count = lanes_in(l, inst->type);
    if (form.kind == FORM_SCALARS) return shuffle_by_lanes(l, inst);
    u64 *picks = picks_of(l, inst);
    if (form.kind == FORM_MASK) {
        Ref x = mask_as_lanes(l, inst->args[0], l->mask_width);
        return mask_from_lanes(l,
                               vector_shuffle(l, x, mask_as_lanes(l, inst->args[1], bits_of(l, x) / 8), picks, count));
    }
    Refs sources = new_refs(l, 2 * form.count);
    for (u32 i = 0; i < sources.count; i++) sources.items[i] = part_of(l, inst->args[i / form.count], i % form.count);
    for (u32 i = 0; i < count; i++)
        if (picks[i] != POISON_LANE && picks[i] >= lanes) picks[i] += form.count * form.lanes - lanes;
    return shuffle_pieces(l, inst->type, sources, picks);
}

/* What `recut` makes: an aligned part of one vector, or two side by side. */
static bool is_recut(const Lowering *l, const Inst *inst) {
    Words picks = ir_words(l->fn, inst);
    u32 lanes = lanes_in(l, type_of(l, inst->args[0]));
    u64 first = picks.items[0];
    if (picks.count > 2 * lanes || first % picks.count || first >= lanes) return false;
    for (u32 i = 0; i < picks.count; i++)
        if (picks.items[i] != first + i && (i < lanes || picks.items[i] != POISON_LANE)) return false;
    return true;
}

Ref expand_shuffle(Lowering *l, const Inst *inst) {
    Type type = type_of(l, inst->args[0]);
    if (type != inst->type && !is_recut(l, inst)) return lower_shuffle(l, inst);
    if (bits_in(l, type) > 1) return shuffle_by_lanes(l, inst);
    Type bytes = integers_like(l, type, 8);
    Ref x = cast(l, OP_ZEXT, inst->args[0], bytes), y = cast(l, OP_ZEXT, inst->args[1], bytes);
    return icmp_const(l, ICMP_NE, vector_shuffle(l, x, y, picks_of(l, inst), lanes_in(l, inst->type)), 0);
}

static Ref combine(Lowering *l, const Inst *reduction, Ref x, Ref y) {
    return ir_binary_flags(&l->b, reduction->combiner, x, y, reduction->flags);
}

static Ref reduce_again(Lowering *l, Inst reduction, Ref vector) {
    reduction.args[0] = vector;
    return lower_emit(l, reduction);
}

Ref lower_reduction(Lowering *l, const Inst *inst) {
    bool in_order = inst->op == OP_REDUCE_IN_ORDER;
    Ref vector = inst->args[in_order];
    Type type = type_of(l, vector);
    u32 lanes = lanes_in(l, type);
    if (is_scalable(l, type)) return scalable_reduce(l, inst);
    if (!in_order && is_mask(l, type)) return mask_reduce(l, inst->combiner, vector);
    Ref result = in_order ? inst->args[0] : 0;
    if (in_order || lanes == 1 || !is_in_vector_registers(l, type)) {
        for (u32 i = 0; i < lanes; i++)
            result = result ? combine(l, inst, result, vector_lane(l, vector, i)) : vector_lane(l, vector, i);
        return result;
    }
    u32 head = 1U << log2_floor(lanes - 1);
    Ref low = vector_slice(l, vector, 0, head), high = vector_slice(l, vector, head, lanes - head);
    if (2 * head == lanes) return reduce_again(l, *inst, combine(l, inst, low, high));
    result = reduce_again(l, *inst, low);
    return combine(l, inst, result, reduce_again(l, *inst, high));
}
