/* What moves values between SVE lanes, or between lanes and scalars. Whole containers move. */
#include "target/aarch64/vector.h"

static bool is_predicate(const Selector *s, Ref ref) { return ir_bits(s->fn, ref) == 1; }

/* The lanes before `end`, an i64, or the first alone if that is 0. */
static Reg lanes_before(Selector *s, Ref like, Ref end) {
    Reg limit = end ? select_use(s, end) : a64_constant(s, 1);
    return a64_compute(s, a64_with(A64_P_WHILELO, sve_container_of(s, like), 8, 0), mir_new_reg(s->machine, CLASS_P),
                       ZERO, limit, 0);
}

static bool select_extract(Selector *s, Ref ref, Ref vector, Ref lane) {
    u32 container = sve_container_of(s, vector);
    Type type = ir_type(s->fn, ref);
    Reg source = select_use(s, vector);
    if (ir_is_const(s->fn, lane) && ir_const_bits(s->fn, lane) < 16 / container)
        return neon_extract(s, select_def(s, ref), type, source,
                            (u32)ir_const_bits(s->fn, lane) * container / a64_size(s, ref));
    MInst next = a64(a64_is_integer(s, type) ? A64_Z_LASTA : A64_Z_LASTA_F, container);
    return a64_compute(s, next, select_def(s, ref), lanes_before(s, vector, lane), source, 0);
}

static bool select_first_insert(Selector *s, Ref ref, Ref vector, Ref scalar) {
    Reg first = lanes_before(s, ref, 0), old = select_use(s, vector), value = select_use(s, scalar);
    MInst copy = a64(a64_is_integer(s, ir_type(s->fn, scalar)) ? A64_Z_CPY : A64_Z_CPY_F, a64_size(s, ref));
    return a64_update(s, copy, select_def(s, ref), old, first, value, 0);
}

static bool select_splice(Selector *s, Ref ref, const Inst *inst) {
    Reg skipped = lanes_before(s, ref, inst->args[2]), all = sve_all(s, ref);
    Reg kept = a64_compute(s, a64(A64_P_BIC, 1), mir_new_reg(s->machine, CLASS_P), all, all, skipped);
    Reg x = select_use(s, inst->args[0]), y = select_use(s, inst->args[1]);
    return a64_update(s, a64(A64_Z_SPLICE, sve_container_of(s, ref)), select_def(s, ref), x, kept, y, 0);
}

u32 sve_reduction_op(Op combiner) {
    static const u16 ops[OP_COUNT] = {
        [OP_ADD] = A64_Z_UADDV,      [OP_AND] = A64_Z_ANDV,       [OP_OR] = A64_Z_ORV,
        [OP_XOR] = A64_Z_EORV,       [OP_UMIN] = A64_Z_UMINV,     [OP_UMAX] = A64_Z_UMAXV,
        [OP_SMIN] = A64_Z_SMINV,     [OP_SMAX] = A64_Z_SMAXV,     [OP_FADD] = A64_Z_FADDV,
        [OP_MINNUM] = A64_Z_FMINNMV, [OP_MAXNUM] = A64_Z_FMAXNMV, [OP_MINIMUM] = A64_Z_FMINV,
        [OP_MAXIMUM] = A64_Z_FMAXV,
    };
    return ops[combiner];
}

/* Whether this is what the instruction puts in place of inactive lanes. */
static bool is_ignored(const Selector *s, Op combiner, Ref value, bool in_order) {
    if (!ir_is_const(s->fn, value)) return false;
    u64 bits = ir_const_bits(s->fn, value), sign = (u64)1 << (ir_bits(s->fn, value) - 1);
    switch (combiner) {
    case OP_ADD:
    case OP_OR:
    case OP_XOR:
    case OP_UMAX: return !bits;
    case OP_AND:
    case OP_UMIN: return bits == (sign | (sign - 1));
    case OP_SMIN: return bits == sign - 1;
    case OP_SMAX: return bits == sign;
    default: return combiner == OP_FADD && bits == (in_order ? sign : 0);
    }
}

static bool select_count(Selector *s, Ref ref, Ref mask) {
    Reg counted = select_use(s, mask);
    return a64_compute(s, a64(A64_P_CNTP, sve_container_of(s, mask)), select_def(s, ref), counted, counted, 0);
}

static bool select_reduction(Selector *s, Ref ref, const Inst *inst) {
    bool in_order = inst->op == OP_REDUCE_IN_ORDER;
    Ref vector = inst->args[in_order], mask = a64_arg(s, vector, 0);
    u32 size = a64_size(s, ref);
    if (is_predicate(s, vector)) return inst->combiner == OP_XOR && select_count(s, ref, vector);
    if (inst->combiner == OP_ADD && select_is_private(s, vector, OP_ZEXT) && is_predicate(s, mask))
        return select_count(s, ref, mask);
    bool is_masked = select_is_private(s, vector, OP_SELECT) && ir_info_of(s->fn, mask)->scalable &&
                     is_ignored(s, inst->combiner, a64_arg(s, vector, 2), in_order) &&
                     size == sve_container_of(s, vector);
    Reg active = is_masked ? select_use(s, mask) : sve_all(s, vector);
    Reg lanes = select_use(s, is_masked ? a64_arg(s, vector, 1) : vector);
    if (in_order)
        return a64_update(s, a64(A64_Z_FADDA, size), select_def(s, ref), select_use(s, inst->args[0]), active, lanes,
                          0);
    Reg total =
        a64_compute(s, a64(sve_reduction_op(inst->combiner), size), mir_new_reg(s->machine, CLASS_D), active, lanes, 0);
    return neon_extract(s, select_def(s, ref), inst->type, total, 0);
}

static bool move_containers(Selector *s, Ref ref, u32 on_data, u32 on_predicates) {
    MInst inst = a64(is_predicate(s, ref) ? on_predicates : on_data, sve_container_of(s, ref));
    return a64_apply(s, inst, select_def(s, ref), a64_arg(s, ref, 0), a64_arg(s, ref, 1), 0);
}

bool sve_select_lanes(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref x = inst->args[0];
    switch (inst->op) {
    case OP_SPLAT:
        return a64_apply(s, a64(a64_is_integer(s, ir_type(s->fn, x)) ? A64_Z_DUP : A64_Z_DUP_LANE, a64_size(s, ref)),
                         select_def(s, ref), x, 0, 0);
    case OP_STEP_VECTOR:
        EMIT(s, ((MInst){.op = A64_Z_INDEX, .size = (u8)sve_container_of(s, ref), .flags = MI_REPEATABLE}),
             def(select_def(s, ref)));
        return true;
    case OP_EXTRACT_LANE: return !is_predicate(s, x) && select_extract(s, ref, x, inst->args[1]);
    case OP_INSERT_LANE: return select_first_insert(s, ref, x, inst->args[1]);
    case OP_SPLICE: return select_splice(s, ref, inst);
    case OP_REDUCE:
    case OP_REDUCE_IN_ORDER: return select_reduction(s, ref, inst);
    case OP_REVERSE: return move_containers(s, ref, A64_Z_REV, A64_P_REV);
    case OP_CONCAT:
    case OP_PACK: return move_containers(s, ref, A64_Z_UZP1, A64_P_UZP1);
    case OP_SUBVECTOR: return move_containers(s, ref, A64_Z_UUNPKLO + inst->index, A64_P_PUNPKLO + inst->index);
    case OP_UNPACK:
        return move_containers(s, ref, (inst->combiner == OP_SEXT ? A64_Z_SUNPKLO : A64_Z_UUNPKLO) + (inst->index != 0),
                               0);
    default: return false;
    }
}
