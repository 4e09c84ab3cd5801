/* Where each vector instruction goes. */
#include "target/riscv/vector.h"

static Reg splat(Selector *s, const Inst *inst, Lanes lanes) {
    u32 op = rvv_has_floats(ir_info(s->fn, inst->type)) ? RVV_FMOVE : RVV_MOVE;
    return rvv_binary(s, lanes, op, 0, scalar_input(rvv_element(s, inst->args[0])));
}

Reg rvv_lanewise(Selector *s, Ref ref, Lanes lanes) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_ICMP:
    case OP_FCMP: return rvv_compare(s, inst, lanes);
    case OP_SPLAT: return splat(s, inst, lanes);
    case OP_STEP_VECTOR: return rvv_unary(s, lanes, RVV_STEPS, 0);
    case OP_LANE_MASK: return rvv_lane_mask(s, ref, lanes);
    case OP_ROUND: return rvv_round(s, inst, lanes);
    default: break;
    }
    if (inst->op >= OP_TRUNC && inst->op <= OP_SITOFP) return rvv_cast(s, inst, lanes);
    return lanes.class == CLASS_MASK ? rvv_mask_logic(s, inst, lanes) : rvv_arithmetic(s, inst, lanes);
}

static Reg compute(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_SELECT: return rvv_choice(s, ref);
    case OP_REDUCE:
    case OP_REDUCE_IN_ORDER: return rvv_reduce(s, inst);
    case OP_MASK_BITS: return rvv_mask_bits(s, inst);
    default: break;
    }
    Reg moved = rvv_rearrange(s, ref);
    return moved ? moved : rvv_lanewise(s, ref, rvv_lanes(s, inst->type, rvv_demanded(s, ref)));
}

void rvv_select(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);

    if (inst->op == OP_FREEZE) {
        rvv_make_zero(s, inst->type, select_def(s, ref));
    } else if (!rvv_select_memory(s, ref)) {
        Reg result = compute(s, ref);
        if (!result) job_refuse(s->job, inst);
        select_result(s, ref, result);
    }
}
