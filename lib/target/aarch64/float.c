/* Scalar floating point. */
#include "target/aarch64/select.h"

static bool strip_negation(const Selector *s, Ref *ref) {
    if (ir_op(s->fn, *ref) != OP_FNEG || !select_is_near(s, *ref)) return false;
    *ref = a64_arg(s, *ref, 0);
    return true;
}

static void fuse(Selector *s, Ref ref, Ref x, Ref y, Ref addend, bool negates_product, bool negates_addend) {
    negates_product ^= strip_negation(s, &x);
    negates_product ^= strip_negation(s, &y);
    negates_addend ^= strip_negation(s, &addend);
    a64_apply(s, a64(A64_FMADD + negates_product + 2 * negates_addend, a64_size(s, ref)), select_def(s, ref), x, y,
              addend);
}

static bool select_contraction(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    int side = select_fusable_product(s, inst);
    if (side < 0) return false;
    const Inst *product = select_inst(s, inst->args[side]);
    bool subtracts = inst->op == OP_FSUB;
    fuse(s, ref, product->args[0], product->args[1], inst->args[!side], subtracts && side, subtracts && !side);
    return true;
}

static void select_copy_sign(Selector *s, Ref ref) {
    u32 size = a64_size(s, ref);
    Reg sign_bit = select_invariant(s, a64_imm(A64_FLOAT_CONSTANT, size, (i64)((u64)1 << (8 * size - 1))), CLASS_D);
    Reg magnitude = select_use(s, a64_arg(s, ref, 0)), sign = select_use(s, a64_arg(s, ref, 1));
    a64_update(s, a64(A64_V_BIT, 1), select_def(s, ref), magnitude, sign, sign_bit, 0);
}

static void select_to_integer(Selector *s, Ref ref, bool is_signed) {
    Ref source = a64_arg(s, ref, 0);
    u32 op = A64_FCVTZU + is_signed, rounding = select_inst(s, source)->rounding;
    if (is_signed && select_is_private(s, source, OP_ROUND) && rounding <= ROUND_CEIL) {
        op = A64_FCVTMS + rounding;
        source = a64_arg(s, source, 0);
    }
    a64_apply(s, a64_with(op, a64_size(s, source), a64_alu_size(s, ref), 0), select_def(s, ref), source, 0, 0);
}

static void select_from_integer(Selector *s, Ref ref, bool is_signed) {
    Ref source = a64_arg(s, ref, 0);
    u32 size = a64_alu_size(s, source);
    Reg value = a64_extended(s, source, is_signed, size);
    a64_compute(s, a64_with(A64_UCVTF + is_signed, a64_size(s, ref), size, 0), select_def(s, ref), value, 0, 0);
}

static MInst direct_inst(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = a64_size(s, ref), whole = a64_alu_size(s, ref);
    switch (inst->op) {
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV: return a64(A64_FADD + inst->op - OP_FADD, size);
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM: return a64(A64_FMINNM + inst->op - OP_MINNUM, size);
    case OP_FNEG: return a64(A64_FNEG, size);
    case OP_FABS: return a64(A64_FABS, size);
    case OP_SQRT: return a64(A64_FSQRT, size);
    case OP_ROUND: return a64(A64_FRINTM + inst->rounding, size);
    case OP_FPEXT:
    case OP_FPTRUNC: return a64_with(A64_FCVT, size, a64_size(s, inst->args[0]), 0);
    case OP_BITCAST: return a64_with(a64_is_integer(s, inst->type) ? A64_FMOV_OUT : A64_FMOV_IN, whole, whole, 0);
    default: return (MInst){0};
    }
}

bool a64_select_float(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_FMA: fuse(s, ref, inst->args[0], inst->args[1], inst->args[2], false, false); return true;
    case OP_COPYSIGN: select_copy_sign(s, ref); return true;
    case OP_FPTOUI:
    case OP_FPTOUI_SAT: select_to_integer(s, ref, false); return true;
    case OP_FPTOSI:
    case OP_FPTOSI_SAT: select_to_integer(s, ref, true); return true;
    case OP_UITOFP:
    case OP_SITOFP: select_from_integer(s, ref, inst->op == OP_SITOFP); return true;
    default: break;
    }
    if ((inst->op == OP_FADD || inst->op == OP_FSUB) && select_contraction(s, ref)) return true;
    MInst direct = direct_inst(s, ref);
    return direct.op && a64_apply(s, direct, select_def(s, ref), inst->args[0], inst->args[1], 0);
}
