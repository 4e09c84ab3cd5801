/* Operations that work lane by lane: on pieces that fill a register, by an expansion, or last of all on scalars.
 *
 *     add <6 x i32>  becomes two  add <4 x i32>,  the second with two padding lanes
 */
#include "lower/vector.h"

static u32 legal_sizes(const Lowering *l, Type element) {
    if (!l->legality->vector_sizes) return 0;
    if (info_of_type(l, element)->kind == KIND_POINTER) element = TYPE_I64;
    bool fits_a_lane = element < FIXED_TYPE_COUNT && bits_in(l, element) <= 64;
    return fits_a_lane ? l->legality->vector_sizes(l->job->cpu, element) : 0;
}

static Form in_pieces(Lowering *l, Type type, u32 piece_lanes) {
    u32 lanes = lanes_in(l, type);
    if (lanes == piece_lanes) return (Form){FORM_LEGAL, type, 1, lanes};
    return (Form){FORM_PIECES, with_lanes(l, type, piece_lanes), (lanes + piece_lanes - 1) / piece_lanes, piece_lanes};
}

Form vector_form(Lowering *l, Type type) {
    enum { PASSED_MASK_BITS = 128 };
    Type element = element_in(l, type);
    u32 lanes = lanes_in(l, type), rounded = 1U << log2_ceil(lanes);
    u32 sizes = legal_sizes(l, element == TYPE_I1 ? TYPE_I8 : element), largest = 1U << log2_floor(sizes);
    if (!sizes) return (Form){FORM_SCALARS, element, lanes, 1};
    if (element == TYPE_I1 && l->legality->has_predicates) return in_pieces(l, type, MIN(rounded, largest));
    if (element == TYPE_I1)
        return (Form){FORM_MASK, integers_like(l, type, MIN(MAX(PASSED_MASK_BITS / rounded, 8U), 64U)), 1, lanes};
    u32 lane_size = bits_in(l, element) / 8, large_enough = sizes & -(rounded * lane_size);
    return in_pieces(l, type, (large_enough ? large_enough & -large_enough : largest) / lane_size);
}

/* The types of an instruction's result and of its operands, or TYPE_NONE for those that are no vectors. */
typedef struct VectorTypes {
    Type of[4];
} VectorTypes;

static VectorTypes vector_types(const Lowering *l, const Inst *inst) {
    VectorTypes types = {{inst->type}};
    for (u32 i = 0; i < MIN(op_infos[inst->op].operands, 3); i++) types.of[i + 1] = type_of(l, inst->args[i]);
    for (u32 i = 0; i < COUNT_OF(types.of); i++)
        if (!is_vector(l, types.of[i])) types.of[i] = TYPE_NONE;
    return types;
}

static bool involves(Lowering *l, const Inst *inst, FormKind kind) {
    VectorTypes types = vector_types(l, inst);
    for (u32 i = 0; i < COUNT_OF(types.of); i++)
        if (types.of[i] && form_of(l, types.of[i]).kind == kind) return true;
    return false;
}

u32 vector_piece_lanes(Lowering *l, const Inst *inst) {
    VectorTypes types = vector_types(l, inst);
    u32 of_data = UINT32_MAX, of_predicates = 0;
    for (u32 i = 0; i < COUNT_OF(types.of); i++) {
        if (!types.of[i]) continue;
        if (!is_in_vector_registers(l, types.of[i])) return 0;
        u32 lanes = form_of(l, types.of[i]).lanes;
        if (bits_in(l, types.of[i]) == 1) {
            of_predicates = lanes;
        } else {
            of_data = MIN(of_data, lanes);
        }
    }
    u32 lanes = of_data == UINT32_MAX ? of_predicates : of_data;
    for (u32 i = 0; i < COUNT_OF(types.of); i++)
        if (types.of[i] && !is_legal_type(l, with_lanes(l, types.of[i], lanes))) return 0;
    return lanes;
}

bool vector_first_piece(Lowering *l, Inst *inst) {
    if ((inst->op == OP_ICMP || inst->op == OP_FCMP) && is_mask(l, inst->type)) {
        inst->op = inst->op == OP_ICMP ? OP_ICMP_MASK : OP_FCMP_MASK;
        inst->type = integers_like(l, inst->type, bits_of(l, inst->args[0]));
    }
    u32 lanes = vector_piece_lanes(l, inst);
    if (!lanes) return false;
    if (is_vector(l, inst->type)) inst->type = with_lanes(l, inst->type, lanes);
    for (u32 i = 0; i < op_infos[inst->op].operands; i++) {
        Type type = type_of(l, inst->args[i]);
        if (!is_vector(l, type)) continue;
        inst->args[i] = form_of(l, type).lanes == lanes ? part_of(l, inst->args[i], 0)
                                                        : ir_undef(l->fn, with_lanes(l, type, lanes));
    }
    return true;
}

Inst vector_piece(Lowering *l, const Inst *inst, u32 index, u32 lanes) {
    Inst piece = *inst;
    if (is_vector(l, inst->type)) piece.type = with_lanes(l, inst->type, lanes);
    for (u32 i = 0; i < op_infos[inst->op].operands; i++) {
        Ref whole = inst->args[i];
        if (!is_vector(l, type_of(l, whole))) continue;
        bool is_cut_so = form_of(l, type_of(l, whole)).lanes == lanes;
        piece.args[i] = is_cut_so ? part_of(l, whole, index) : vector_slice(l, whole, index * lanes, lanes);
    }
    return piece;
}

Ref vector_join(Lowering *l, Type type, Refs pieces) {
    if (form_of(l, type).part == type_of(l, pieces.items[0])) return lower_bundle(l, type, pieces);
    if (is_scalable(l, type)) return scalable_join(l, type, pieces);
    u64 *picks = new_words(l, lanes_in(l, type));
    for (u32 i = 0; i < lanes_in(l, type); i++) picks[i] = i;
    return shuffle_pieces(l, type, pieces, picks);
}

static Ref pad_with_ones(Lowering *l, Ref piece, u32 used) {
    u32 lanes = lanes_in(l, type_of(l, piece));
    u64 *picks = new_words(l, lanes);
    for (u32 i = 0; i < lanes; i++) picks[i] = i < used ? i : lanes + i;
    return vector_shuffle(l, piece, constant(l, type_of(l, piece), 1), picks, lanes);
}

Ref vector_by_pieces(Lowering *l, const Inst *inst) {
    u32 lanes = vector_piece_lanes(l, inst), total = lanes_in(l, inst->type);
    Refs pieces = new_refs(l, (total + lanes - 1) / lanes);
    for (u32 i = 0; i < pieces.count; i++) {
        Inst piece = vector_piece(l, inst, i, lanes);
        if (op_has(inst->op, MAY_TRAP) && total - i * lanes < lanes && !ir_is_const(l->fn, piece.args[1]))
            piece.args[1] = pad_with_ones(l, piece.args[1], total - i * lanes);
        pieces.items[i] = lower_emit(l, piece);
    }
    return vector_join(l, inst->type, pieces);
}

void note_scalarized(Lowering *l) {
    job_count(l->job, "scalarized", 1);
    job_remark(l->job, "legalize", l->source.loc, "'%s' is done lane by lane", op_name(l->source.op));
}

Ref scalarize(Lowering *l, const Inst *inst) {
    if (!is_vector(l, inst->type) || inst->op > OP_FCMP_MASK) return 0;
    note_scalarized(l);
    if (is_scalable(l, inst->type)) return lanewise_in_loop(l, inst);
    bool gives_mask = inst->op == OP_ICMP_MASK || inst->op == OP_FCMP_MASK;
    Type element = element_in(l, inst->type);
    Refs results = new_refs(l, lanes_in(l, inst->type));
    for (u32 lane = 0; lane < results.count; lane++) {
        Inst scalar = *inst;
        scalar.type = gives_mask ? TYPE_I1 : element;
        if (gives_mask) scalar.op = inst->op == OP_ICMP_MASK ? OP_ICMP : OP_FCMP;
        for (u32 i = 0; i < op_infos[inst->op].operands; i++)
            if (is_vector(l, type_of(l, inst->args[i]))) scalar.args[i] = vector_lane(l, inst->args[i], lane);
        results.items[lane] = cast(l, OP_SEXT, lower_emit(l, scalar), element);
    }
    return vector_build(l, inst->type, results);
}

static bool changes_width(const Lowering *l, const Inst *inst) {
    if (inst->op < OP_TRUNC || inst->op > OP_SITOFP) return false;
    u32 from = bits_of(l, inst->args[0]), to = bits_in(l, inst->type);
    return from != to && from > 1 && to > 1;
}

/* What does not work lane by lane is rewritten in one way, whether its types or the target are the cause. */
static bool rewrite_across_lanes(Lowering *l, const Inst *inst, Ref *result) {
    switch (inst->op) {
    case OP_EXTRACT_LANE:
    case OP_INSERT_LANE: *result = lower_lane_access(l, inst); break;
    case OP_SPLAT: *result = lower_splat(l, inst); break;
    case OP_REDUCE:
    case OP_REDUCE_IN_ORDER: *result = lower_reduction(l, inst); break;
    case OP_STEP_VECTOR: *result = (is_scalable(l, inst->type) ? scalable_steps : vector_steps)(l, inst->type); break;
    case OP_LANE_MASK: *result = expand_lane_mask(l, inst); break;
    case OP_MASK_BITS: *result = expand_mask_bits(l, inst->args[0]); break;
    case OP_BITCAST: *result = vector_bitcast(l, inst->args[0], inst->type); break;
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_GATHER:
    case OP_SCATTER: *result = lower_masked_access(l, inst); break;
    default: return false;
    }
    return true;
}

static Ref swap_bytes(Lowering *l, Ref x) {
    Type type = type_of(l, x);
    u32 size = bits_in(l, type) / 8, count = size * lanes_in(l, type);
    u64 *picks = new_words(l, count);
    for (u32 i = 0; i < count; i++) picks[i] = i ^ (size - 1);
    Ref bytes = cast(l, OP_BITCAST, x, vector_of(l, TYPE_I8, count));
    return cast(l, OP_BITCAST, vector_shuffle(l, bytes, 0, picks, count), type);
}

/* Where a lane's low bit is the answer, or the operands are truth values. */
static Ref expand_on_truths(Lowering *l, const Inst *inst) {
    Ref x = inst->args[0];
    switch (inst->op) {
    case OP_TRUNC: return icmp_const(l, ICMP_NE, binary_const(l, OP_AND, x, 1), 0);
    case OP_ZEXT:
    case OP_SEXT: {
        Ref zero = constant(l, inst->type, 0);
        return choose(l, x, constant(l, inst->type, inst->op == OP_SEXT ? -1 : 1), zero);
    }
    case OP_SELECT: {
        Ref taken = binary(l, OP_AND, x, unary(l, OP_FREEZE, inst->args[1])),
            other = unary(l, OP_FREEZE, inst->args[2]);
        return binary(l, OP_OR, taken, binary(l, OP_AND, invert(l, x), other));
    }
    default: return inst->op >= OP_AND && inst->op <= OP_XOR ? 0 : lower_widen(l, inst);
    }
}

static Ref expand_lanewise(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    if (op == OP_SELECT && type_of(l, inst->args[0]) == TYPE_I1) return expand_select(l, inst);
    if (op == OP_SELECT) return bits_in(l, inst->type) == 1 ? expand_on_truths(l, inst) : 0;
    if (op == OP_FREEZE) return inst->args[0];
    if (op == OP_BLEND) return expand_blend(l, inst);
    if (!inst->args[0]) return 0;
    if (bits_of(l, inst->args[0]) == 1 || (op == OP_TRUNC && bits_in(l, inst->type) == 1))
        return expand_on_truths(l, inst);
    if (changes_width(l, inst)) return (is_scalable(l, inst->type) ? scalable_convert : vector_convert)(l, inst);
    if (is_conversion(op)) return expand_conversion(l, inst);
    if (op == OP_ICMP || op == OP_FCMP) return expand_compare(l, inst);
    if (op >= OP_FADD && op <= OP_IS_CLASS) return expand_float(l, inst);
    if (op == OP_BSWAP && !info_of_type(l, inst->type)->scalable) return swap_bytes(l, inst->args[0]);
    return expand_integer(l, inst);
}

Ref expand_vector(Lowering *l, const Inst *inst) {
    Ref result;
    if (rewrite_across_lanes(l, inst, &result)) return result;
    if (inst->op == OP_SHUFFLE) return expand_shuffle(l, inst);
    if (op_has(inst->op, READS | WRITES)) return expand_access(l, inst);
    result = expand_lanewise(l, inst);
    return result ? result : scalarize(l, inst);
}

Ref widen_vector(Lowering *l, const Inst *inst) {
    Ref result = lower_widen(l, inst);
    return result ? result : expand_vector(l, inst);
}

Ref lower_vector(Lowering *l, const Inst *inst) {
    Ref result;
    if (involves(l, inst, FORM_IMPOSSIBLE)) return 0;
    if (rewrite_across_lanes(l, inst, &result)) return result;
    if (inst->op == OP_SHUFFLE) return lower_shuffle(l, inst);
    if (involves(l, inst, FORM_SCALARS)) return scalarize(l, inst);
    if (involves(l, inst, FORM_MASK)) {
        result = lower_mask(l, inst);
        if (result) return result;
    }
    switch (changes_width(l, inst) ? ACTION_EXPAND : lower_action(l, *inst)) {
    case ACTION_LEGAL: return vector_by_pieces(l, inst);
    case ACTION_WIDEN: return widen_vector(l, inst);
    default: return expand_vector(l, inst);
    }
}
