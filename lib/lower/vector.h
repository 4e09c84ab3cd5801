/* The vector side of the legalizer. Operations are expanded on their own types and cut into pieces last, so that
 * no work is done on padding lanes. */
#pragma once

#include "ir/lanes.h"
#include "lower/lowering.h"

/* vector.c */
Form vector_form(Lowering *l, Type type);
/* Turns an instruction into what its first piece would be; false if it has no pieces. Builds nothing. */
bool vector_first_piece(Lowering *l, Inst *inst);
/* The lanes in each piece of an instruction, or 0. */
u32 vector_piece_lanes(Lowering *l, const Inst *inst);
Inst vector_piece(Lowering *l, const Inst *inst, u32 index, u32 lanes);
Ref vector_join(Lowering *l, Type type, Refs pieces);
Ref vector_by_pieces(Lowering *l, const Inst *inst);
Ref lower_vector(Lowering *l, const Inst *inst);
Ref expand_vector(Lowering *l, const Inst *inst);
Ref widen_vector(Lowering *l, const Inst *inst);
Ref scalarize(Lowering *l, const Inst *inst);
/* Counts a last resort. */
void note_scalarized(Lowering *l);

/* lanes.c */
Ref vector_lane(Lowering *l, Ref vector, u32 lane);
Ref vector_with_lane(Lowering *l, Ref vector, Ref element, u32 lane);
Ref vector_build(Lowering *l, Type type, Refs elements);
Ref vector_splat(Lowering *l, Type type, Ref element);
Ref vector_steps(Lowering *l, Type type);
/* Lanes past the end are poison. */
Ref vector_slice(Lowering *l, Ref vector, u32 first, u32 count);
Ref vector_shuffle(Lowering *l, Ref x, Ref y, const u64 *picks, u32 count);
/* Picks number the lanes of all the sources, which have one legal type. */
Ref shuffle_pieces(Lowering *l, Type type, Refs sources, const u64 *picks);
Ref lower_shuffle(Lowering *l, const Inst *inst);
Ref expand_shuffle(Lowering *l, const Inst *inst);
Ref lower_lane_access(Lowering *l, const Inst *inst);
Ref lower_splat(Lowering *l, const Inst *inst);
Ref lower_reduction(Lowering *l, const Inst *inst);

/* vector_cast.c */
Ref vector_convert(Lowering *l, const Inst *inst);
Ref scalable_convert(Lowering *l, const Inst *inst);
Ref vector_bitcast(Lowering *l, Ref value, Type type);

/* vector_memory.c */
Ref vector_access(Lowering *l, const Inst *inst, Type type);
Ref access_by_lanes(Lowering *l, const Inst *inst, Type type);
Ref lower_masked_access(Lowering *l, const Inst *inst);

/* scalable.c */
Form scalable_form(Lowering *l, Type type);
/* Part `index` of those of `lanes`. */
Ref scalable_slice(Lowering *l, Ref vector, u32 lanes, u32 index);
Ref scalable_join(Lowering *l, Type type, Refs pieces);
/* For OP_SUBVECTOR and OP_CONCAT; 0 unless the types are illegal or there is a shorter way. */
Ref scalable_recut(Lowering *l, const Inst *inst);
Ref scalable_steps(Lowering *l, Type type);
Ref scalable_lane_mask(Lowering *l, const Inst *inst);
Ref scalable_reduce(Lowering *l, const Inst *inst);
Ref scalable_bitcast(Lowering *l, Ref value, Type type);
/* A load or a store of a legal type that the target lacks. */
Ref scalable_expand_access(Lowering *l, const Inst *inst, Type type);

/* lane_loop.c: a loop over lanes that are kept in slots, those of i1 as bytes. */
typedef struct LaneLoop {
    Repeat repeat;
    Ref lane, count;
} LaneLoop;

LaneLoop lanes_begin(Lowering *l, Type shape);
void lanes_end(Lowering *l, LaneLoop loop);
Ref lanes_slot(Lowering *l, Type type);
Ref lanes_spill(Lowering *l, Ref vector);
Ref lanes_reload(Lowering *l, Ref slot, Type type);
Ref lanes_get(Lowering *l, Ref slot, Type element, Ref lane);
void lanes_set(Lowering *l, Ref slot, Ref element, Ref lane);
Ref lanewise_in_loop(Lowering *l, const Inst *inst);
Ref reduce_in_loop(Lowering *l, const Inst *inst);
Ref masked_access_in_loop(Lowering *l, const Inst *inst, Type type);
Ref truths_access_in_loop(Lowering *l, const Inst *inst, Type type);

/* rearrange.c and fields.c. These two return 0 if the instruction is legal. */
Ref lower_rearrangement(Lowering *l, const Inst *inst);
Ref lower_fields(Lowering *l, const Inst *inst);
/* Joins each interleave and deinterleave with a load or a store of the whole. */
void fuse_interleaving(Lowering *l);

/* mask.c. A width is that of a lane, in bytes; 0 stands for whichever is at hand. */
Ref mask_from_lanes(Lowering *l, Ref lanes);
Ref mask_as_lanes(Lowering *l, Ref value, u32 width);
/* The same mask, converted here to each of `widths` for its users to share. */
Ref mask_prepare(Lowering *l, Ref value, u32 widths);
Ref lower_mask(Lowering *l, const Inst *inst);
Ref mask_reduce(Lowering *l, Op combiner, Ref value);
/* These two have the meaning of a bitcast, and return 0 if going lane by lane is all there is. */
Ref mask_to_integer(Lowering *l, Ref value);
Ref mask_from_integer(Lowering *l, Ref bits, Type type);
Ref expand_mask_bits(Lowering *l, Ref lanes);
Ref expand_blend(Lowering *l, const Inst *inst);
Ref expand_lane_mask(Lowering *l, const Inst *inst);

/* vselect.c. Null if the function has no masks. */
MaskPlan *plan_mask_widths(Lowering *l, Blocks order);

static inline bool is_mask(Lowering *l, Type type) { return form_of(l, type).kind == FORM_MASK; }
static inline bool is_in_vector_registers(Lowering *l, Type type) {
    FormKind kind = form_of(l, type).kind;
    return is_vector(l, type) && (kind == FORM_LEGAL || kind == FORM_PIECES);
}
static inline Type vector_of(Lowering *l, Type element, u32 lanes) {
    return type_vector(l->types, element, lanes, false);
}
static inline Type with_lanes(Lowering *l, Type type, u32 lanes) { return ir_with_lanes(l->fn, type, lanes); }
static inline u64 *new_words(Lowering *l, u32 count) { return arena_zeroed(l->arena, u64, count); }
static inline Refs pieces_of(Lowering *l, Ref value) {
    if (!is_legal_type(l, type_of(l, value))) return lower_parts(l, value);
    return (Refs){arena_copy(l->arena, &value, sizeof value), 1};
}
