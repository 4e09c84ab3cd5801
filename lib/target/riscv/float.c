/* Scalar floats. A half has no arithmetic: its bits only rest in a float register. */
#include "target/riscv/select.h"

/* `op` is the one for `float`. */
static u32 for_type(u32 op, Type type) { return op + (type == TYPE_F64); }

static Reg float_r(Selector *s, u32 op, Reg x, Reg y) {
    Reg result = rv_fpr(s);
    EMIT(s, rv(op, 0), def(result), use(x), use(y));
    return result;
}

Reg rv_float_constant(Selector *s, i64 bits, u32 size) {
    return select_invariant(s, (MInst){.op = RV_FLOAT_CONSTANT, .size = (u8)size, .immediate = bits}, CLASS_FPR);
}

/* 2^52 or 2^23. */
Reg rv_least_whole_float(Selector *s, u32 size) {
    return rv_float_constant(s, size == 8 ? 0x4330000000000000 : 0x4b000000, size);
}

Reg rv_float_bits(Selector *s, Reg value, Type type) { return rv_i(s, for_type(RV_FMV_X_W, type), value, 0); }

/* The convention wants ones above a half. */
Reg rv_float_of_bits(Selector *s, Reg bits, Type type) {
    if (type == TYPE_F16) bits = rv_r(s, RV_OR, bits, rv_constant(s, -0x10000));
    return float_r(s, for_type(RV_FMV_W_X, type), bits, 0);
}

Reg rv_float_test(Selector *s, Ref ref, bool *is_inverted) {
    const Inst *inst = select_inst(s, ref);
    Type type = ir_type(s->fn, inst->args[0]);
    Predicate predicate = inst->predicate;
    if ((*is_inverted = predicate & IF_UNORDERED)) predicate = fcmp_inverse(predicate);
    if (predicate == FCMP_FALSE) return rv_held(s, 0);
    Reg x = select_use(s, inst->args[0]), y = select_use(s, inst->args[1]);
    u32 equal = for_type(RV_FEQ_S, type), less = for_type(RV_FLT_S, type);
    if (predicate == FCMP_OEQ) return rv_r(s, equal, x, y);
    if (predicate == FCMP_ORD) {
        Reg first = rv_r(s, equal, x, x);
        return x == y ? first : rv_r(s, RV_AND, first, rv_r(s, equal, y, y));
    }
    if (predicate == FCMP_ONE) {
        Reg first = rv_r(s, less, x, y);
        return rv_r(s, RV_OR, first, rv_r(s, less, y, x));
    }
    if (predicate & IF_GREATER) SWAP(x, y);
    return rv_r(s, predicate & IF_EQUAL ? for_type(RV_FLE_S, type) : less, x, y);
}

static Reg binary(Selector *s, const Inst *inst, u32 op) {
    Reg x = select_use(s, inst->args[0]), y = select_use(s, inst->args[1]);
    return float_r(s, for_type(op, inst->type), x, y);
}

static Reg without_negation(Selector *s, Ref ref, bool *is_negated) {
    if (ir_op(s->fn, ref) != OP_FNEG) return select_use(s, ref);
    *is_negated ^= true;
    return select_use(s, select_inst(s, ref)->args[0]);
}

static Reg fused(Selector *s, Type type, const Ref *factors, bool negates_product, Ref addend, bool negates_addend) {
    static const u16 ops[2][2] = {{RV_FMADD_S, RV_FMSUB_S}, {RV_FNMSUB_S, RV_FNMADD_S}};
    Reg x = without_negation(s, factors[0], &negates_product), y = without_negation(s, factors[1], &negates_product);
    Reg z = without_negation(s, addend, &negates_addend), result = rv_fpr(s);
    EMIT(s, rv(for_type(ops[negates_product][negates_addend], type), 0), def(result), use(x), use(y), use(z));
    return result;
}

static Reg add_or_subtract(Selector *s, const Inst *inst) {
    bool subtracts = inst->op == OP_FSUB;
    int side = select_fusable_product(s, inst);
    if (side < 0) return binary(s, inst, subtracts ? RV_FSUB_S : RV_FADD_S);
    return fused(s, inst->type, select_inst(s, inst->args[side])->args, subtracts && side, inst->args[!side],
                 subtracts && !side);
}

static Reg on_itself(Selector *s, const Inst *inst, u32 op) {
    Reg x = select_use(s, inst->args[0]);
    return float_r(s, for_type(op, inst->type), x, x);
}

static Reg rounded(Selector *s, const Inst *inst) {
    bool is_double = inst->type == TYPE_F64;
    u8 size = is_double ? 8 : 4;
    Reg limit = rv_least_whole_float(s, size), result = rv_fpr(s), spare = rv_fpr(s);
    Reg is_small = rv_r(s, RV_FLT_S + is_double, on_itself(s, inst, RV_FSGNJX_S), limit),
        x = select_use(s, inst->args[0]);
    MInst round = {.op = RV_ROUND, .size = size, .variant = rv_rounding_mode(inst->rounding)};
    EMIT(s, round, tied(result), use(x), use(is_small), early(def(spare)));
    return result;
}

static Reg to_integer(Selector *s, const Inst *inst) {
    static const u16 ops[2][2] = {{RV_TO_WU_S, RV_TO_W_S}, {RV_TO_LU_S, RV_TO_L_S}};
    Ref source = inst->args[0];
    Type type = ir_type(s->fn, source);
    RoundingMode mode = RM_ZERO;
    if (ir_op(s->fn, source) == OP_ROUND && select_is_near(s, source)) {
        mode = rv_rounding_mode(select_inst(s, source)->rounding);
        source = select_inst(s, source)->args[0];
    }
    Reg x = select_use(s, source);
    Reg result = rv_i(
        s, for_type(ops[inst->type == TYPE_I64][inst->op == OP_FPTOSI || inst->op == OP_FPTOSI_SAT], type), x, mode);
    if (inst->op == OP_FPTOSI || inst->op == OP_FPTOUI) return result;
    /* The machine saturates, but a NaN must give 0. */
    return rv_r(s, RV_AND, result, rv_r(s, RV_SUB, 0, rv_r(s, for_type(RV_FEQ_S, type), x, x)));
}

static Reg from_integer(Selector *s, const Inst *inst) {
    static const u16 ops[2][2] = {{RV_FROM_WU_S, RV_FROM_W_S}, {RV_FROM_LU_S, RV_FROM_L_S}};
    Type source = ir_type(s->fn, inst->args[0]);
    bool is_signed = inst->op == OP_SITOFP;
    Reg x = source < TYPE_I32 ? rv_extended(s, inst->args[0], is_signed) : rv_use(s, inst->args[0]);
    return float_r(s, for_type(ops[source == TYPE_I64][is_signed], inst->type), x, 0);
}

/* `fclass` has the NaNs last, where the IR has them first. */
static Reg test_class(Selector *s, const Inst *inst) {
    u32 wanted = (inst->index >> 2 & 0xff) | (inst->index & 3) << 8;
    Reg class = rv_i(s, for_type(RV_FCLASS_S, ir_type(s->fn, inst->args[0])), select_use(s, inst->args[0]), 0);
    return rv_r(s, RV_SLTU, 0, rv_i(s, RV_ANDI, class, wanted));
}

Reg rv_float(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref x = inst->args[0];
    switch (inst->op) {
    case OP_FADD:
    case OP_FSUB: return add_or_subtract(s, inst);
    case OP_FMUL: return binary(s, inst, RV_FMUL_S);
    case OP_FDIV: return binary(s, inst, RV_FDIV_S);
    case OP_COPYSIGN: return binary(s, inst, RV_FSGNJ_S);
    case OP_MINNUM: return binary(s, inst, RV_FMIN_S);
    case OP_MAXNUM: return binary(s, inst, RV_FMAX_S);
    case OP_FMA: return fused(s, inst->type, inst->args, false, inst->args[2], false);
    case OP_FNEG: return on_itself(s, inst, RV_FSGNJN_S);
    case OP_FABS: return on_itself(s, inst, RV_FSGNJX_S);
    case OP_SQRT: return float_r(s, for_type(RV_FSQRT_S, inst->type), select_use(s, x), 0);
    case OP_FPEXT: return float_r(s, RV_FCVT_D_S, select_use(s, x), 0);
    case OP_FPTRUNC: return float_r(s, RV_FCVT_S_D, select_use(s, x), 0);
    case OP_ROUND: return rounded(s, inst);
    case OP_IS_CLASS: return test_class(s, inst);
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_FPTOSI_SAT:
    case OP_FPTOUI_SAT: return to_integer(s, inst);
    case OP_SITOFP:
    case OP_UITOFP: return from_integer(s, inst);
    case OP_BITCAST:
        return rv_is_integer(s, inst->type) ? rv_float_bits(s, select_use(s, x), ir_type(s->fn, x))
                                            : rv_float_of_bits(s, rv_use(s, x), inst->type);
    default: return 0;
    }
}
