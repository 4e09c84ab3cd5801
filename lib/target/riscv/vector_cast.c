/* Casts of vectors, and rounding. An instruction between two widths is configured for the narrower, except for an
 * extension of integers. */
#include "target/riscv/vector.h"

static Reg truncated(Selector *s, Ref x, Lanes lanes) {
    const Inst *shift = select_inst(s, x);
    bool shifts = (shift->op == OP_LSHR || shift->op == OP_ASHR) && select_is_private(s, x, shift->op) &&
                  rvv_is_uniform(s, shift->args[1]);
    if (!shifts) return rvv_binary(s, lanes, RVV_NSRL, select_use(s, x), immediate_input(0));
    u32 op = shift->op == OP_LSHR ? RVV_NSRL : RVV_NSRA;
    Reg wide = select_use(s, shift->args[0]);
    return rvv_binary(s, lanes, op, wide, rvv_input(s, op, shift->args[1]));
}

/* `op` is one of those that keep the width. */
static Reg converted(Selector *s, Operation operation, u32 from_log2, Lanes lanes) {
    if (from_log2 > lanes.shape.size_log2) operation.op += RVV_NCVT_TO_U - RVV_CVT_TO_U;
    if (from_log2 < lanes.shape.size_log2) {
        operation.op += RVV_WCVT_TO_U - RVV_CVT_TO_U;
        lanes.shape.size_log2 = (u8)from_log2;
    }
    return rvv_emit_operation(s, lanes, operation);
}

static Operation to_integers(const Selector *s, Reg x, bool is_signed, RoundingMode mode) {
    if (mode == RM_ZERO && !cpu_has(s->cpu, AVOIDS_RTZ)) return (Operation){.op = RVV_CVT_RTZ_U + is_signed, .x = x};
    return (Operation){
        RVV_CVT_TO_U + is_signed, x, {.immediate = mode}, .flags = mode == RM_DYNAMIC ? 0 : V_OWN_ROUNDING};
}

static Reg to_integer(Selector *s, const Inst *inst, u32 from_log2, Lanes lanes) {
    Ref source = inst->args[0];
    RoundingMode mode = RM_ZERO;
    if (ir_op(s->fn, source) == OP_ROUND && select_is_near(s, source)) {
        mode = rv_rounding_mode(select_inst(s, source)->rounding);
        source = select_inst(s, source)->args[0];
    }
    Reg x = select_use(s, source);
    Reg result =
        converted(s, to_integers(s, x, inst->op == OP_FPTOSI || inst->op == OP_FPTOSI_SAT, mode), from_log2, lanes);
    if (inst->op == OP_FPTOSI || inst->op == OP_FPTOUI) return result;
    /* The machine saturates, but a NaN must give 0. */
    Reg is_nan = rvv_binary(s, with_class(with_size(lanes, from_log2), CLASS_MASK), RVV_FNE, x, vector_input(x));
    return rvv_emit_operation(s, lanes, (Operation){RVV_MERGE, result, immediate_input(0), .mask = is_nan});
}

Reg rvv_cast(Selector *s, const Inst *inst, Lanes lanes) {
    Ref x = inst->args[0];
    u32 from_log2 = shape_of_info(ir_info_of(s->fn, x)).size_log2;
    switch (inst->op) {
    case OP_TRUNC: return truncated(s, x, lanes);
    case OP_ZEXT:
    case OP_SEXT:
        return rvv_unary(s, lanes,
                         (inst->op == OP_ZEXT ? RVV_ZEXT2 : RVV_SEXT2) + lanes.shape.size_log2 - from_log2 - 1,
                         select_use(s, x));
    case OP_FPTRUNC: return rvv_unary(s, lanes, RVV_FTRUNCATE, select_use(s, x));
    case OP_FPEXT:
        return rvv_unary(s, with_class(with_size(lanes, from_log2), lanes.class), RVV_FEXTEND, select_use(s, x));
    case OP_UITOFP:
    case OP_SITOFP:
        return converted(s, (Operation){.op = RVV_CVT_FROM_U + (inst->op == OP_SITOFP), .x = select_use(s, x)},
                         from_log2, lanes);
    default: return to_integer(s, inst, from_log2, lanes);
    }
}

/* Lanes too large for an integer are whole already. */
Reg rvv_round(Selector *s, const Inst *inst, Lanes lanes) {
    Reg x = select_use(s, inst->args[0]), limit = rv_least_whole_float(s, 1U << lanes.shape.size_log2);
    Reg magnitude = rvv_binary(s, lanes, RVV_FSGNJX, x, vector_input(x));
    Reg is_small = rvv_binary(s, with_class(lanes, CLASS_MASK), RVV_FLT, magnitude, scalar_input(limit));
    Operation conversion = to_integers(s, x, true, rv_rounding_mode(inst->rounding));
    conversion.mask = is_small;
    Reg whole = rvv_unary(s, lanes, RVV_CVT_FROM_S, rvv_emit_operation(s, lanes, conversion));
    return rvv_emit_operation(s, lanes, (Operation){RVV_FSGNJ, whole, vector_input(x), x, is_small, V_KEEPS_MASKED});
}
