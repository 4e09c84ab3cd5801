/* Between NEON lanes and scalars. */
#include "target/aarch64/vector.h"

static u32 lane_of(const Selector *s, Ref index) { return (u32)ir_const_bits(s->fn, index); }

Reg neon_extract(Selector *s, Reg result, Type element, Reg vector, u32 lane) {
    u32 size = ir_info(s->fn, element)->bits / 8;
    if (a64_is_integer(s, element)) return a64_compute(s, a64_imm(A64_V_UMOV, size, lane), result, vector, 0, 0);
    if (lane) return a64_compute(s, a64_imm(A64_V_DUP_SCALAR, size, lane), result, vector, 0, 0);
    select_copy(s, result, vector);
    return result;
}

/* Where a scalar is: in a lane, or in an integer register. */
typedef struct Element {
    Reg reg;
    bool is_in_lane;
    u32 lane;
} Element;

static Element element_of(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_EXTRACT_LANE && select_is_near(s, ref) && !ir_info_of(s->fn, inst->args[0])->scalable)
        return (Element){select_use(s, inst->args[0]), true, lane_of(s, inst->args[1])};
    return (Element){a64_use_or_zero(s, ref), !a64_is_integer(s, inst->type), 0};
}

static void select_splat(Selector *s, Ref ref) {
    Ref scalar = a64_arg(s, ref, 0);
    MInst inst = neon(s, A64_V_LD1R, ir_type(s->fn, ref));
    if (select_can_fold_load(s, scalar)) {
        Rm place = based(select_use(s, a64_arg(s, scalar, 0)), 0);
        EMIT_RM(s, inst, place, def(select_def(s, ref)));
        return;
    }
    Element element = element_of(s, scalar);
    inst.op = element.is_in_lane ? A64_V_DUP_LANE : A64_V_DUP;
    inst.immediate = element.lane;
    a64_compute(s, inst, select_def(s, ref), element.reg, 0, 0);
}

static void start_vector(Selector *s, Ref ref, Ref scalar) {
    u32 size = a64_size(s, scalar), whole = a64_alu_size(s, scalar);
    if (select_can_fold_load(s, scalar)) {
        Address address = a64_address(s, a64_arg(s, scalar, 0), size);
        a64_access(s, a64(A64_LDR_F, size), def(select_def(s, ref)), address);
    } else if (a64_is_integer(s, ir_type(s->fn, scalar))) {
        a64_apply(s, a64_with(A64_FMOV_IN, whole, whole, 0), select_def(s, ref), scalar, 0, 0);
    } else {
        Reg value = select_use(s, scalar);
        select_copy(s, select_def(s, ref), value);
    }
}

static void select_insert(Selector *s, Ref ref, const Inst *inst) {
    u32 lane = lane_of(s, inst->args[2]);
    if (!lane && a64_is_unspecified(s, inst->args[0])) {
        start_vector(s, ref, inst->args[1]);
        return;
    }
    Reg old = select_use(s, inst->args[0]);
    Element element = element_of(s, inst->args[1]);
    a64_update(s, a64_with(element.is_in_lane ? A64_V_INS_LANE : A64_V_INS, a64_size(s, ref), element.lane, lane),
               select_def(s, ref), old, element.reg, 0, 0);
}

/* One that combines all lanes, or else neighbours. */
u32 neon_reduction_op(Op combiner, const TypeInfo *vector) {
    static const u16 pairwise[OP_COUNT] = {
        [OP_ADD] = A64_V_ADDP,       [OP_UMIN] = A64_V_UMINP,     [OP_UMAX] = A64_V_UMAXP,
        [OP_SMIN] = A64_V_SMINP,     [OP_SMAX] = A64_V_SMAXP,     [OP_FADD] = A64_V_FADDP,
        [OP_MINNUM] = A64_V_FMINNMP, [OP_MAXNUM] = A64_V_FMAXNMP, [OP_MINIMUM] = A64_V_FMINP,
        [OP_MAXIMUM] = A64_V_FMAXP,
    };
    u32 op = pairwise[combiner];
    if (vector->count == 1 || !(a64_rows[op].sizes & vector->bits / 8)) return 0;
    if (vector->count == 2 || vector->lane_kind == KIND_FLOAT) return op;
    return combiner == OP_ADD ? A64_V_ADDV : A64_V_UMINV + combiner - OP_UMIN;
}

static void select_reduction(Selector *s, Ref ref, const Inst *inst) {
    Type type = ir_type(s->fn, inst->args[0]);
    const TypeInfo *info = ir_info(s->fn, type);
    MInst step = neon(s, neon_reduction_op(inst->combiner, info), type);
    bool is_across = a64_rows[step.op].form == FORM_ACROSS;
    Reg vector = select_use(s, inst->args[0]);
    for (u64 lanes = is_across ? 2 : info->count; lanes > 1; lanes /= 2)
        vector = a64_compute(s, step, select_temp(s, type), vector, is_across ? 0 : vector, 0);
    neon_extract(s, select_def(s, ref), inst->type, vector, 0);
}

bool neon_select_lanes(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_SPLAT: select_splat(s, ref); break;
    case OP_INSERT_LANE: select_insert(s, ref, inst); break;
    case OP_EXTRACT_LANE:
        neon_extract(s, select_def(s, ref), inst->type, select_use(s, inst->args[0]), lane_of(s, inst->args[1]));
        break;
    case OP_SHUFFLE: neon_select_shuffle(s, ref); break;
    case OP_REDUCE: select_reduction(s, ref, inst); break;
    default: return false;
    }
    return true;
}
