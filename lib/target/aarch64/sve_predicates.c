/* Making, combining and testing predicates. */
#include "target/aarch64/vector.h"

enum { MAX_CLEAN_DEPTH = 3 };

static Ref all_true(Function *fn, u64 lanes) {
    return ir_const(fn, type_vector(&fn->module->types, TYPE_I1, lanes, true), 1);
}

/* Selection cannot add values, and shares and hoists only those of the IR. */
void sve_declare_constants(Function *fn) {
    for (u32 lanes = 2; lanes <= 16; lanes *= 2) all_true(fn, lanes);
}

Reg sve_all(Selector *s, Ref like) { return select_use(s, all_true(s->job->fn, ir_info_of(s->fn, like)->count)); }

MInst sve_constant(const TypeInfo *vector, u64 bits) {
    if (vector->bits > 1) return a64_imm(A64_SVE_CONSTANT, 8, (i64)a64_repeat(bits, vector->bits / 8));
    return bits ? a64(A64_P_PTRUE, sve_container(vector)) : a64(A64_P_PFALSE, 1);
}

static bool is_clean(const Selector *s, Ref mask, u32 depth) {
    const Inst *inst = select_inst(s, mask);
    if (sve_container_of(s, mask) == 1) return true;
    switch (inst->op) {
    case OP_CONST:
    case OP_ICMP:
    case OP_FCMP:
    case OP_TRUNC:
    case OP_XOR:
    case OP_LANE_MASK: return true;
    case OP_AND:
    case OP_OR: return depth && is_clean(s, inst->args[0], depth - 1) && is_clean(s, inst->args[1], depth - 1);
    default: return false;
    }
}

bool sve_is_clean(const Selector *s, Ref mask) { return is_clean(s, mask, MAX_CLEAN_DEPTH); }

/* "Less" is "greater" with the operands exchanged. */
u32 sve_compare_op(Op op, Predicate predicate) {
    static const u16 integers[16] = {[ICMP_EQ] = A64_Z_CMPEQ,  [ICMP_NE] = A64_Z_CMPNE,  [ICMP_UGT] = A64_Z_CMPHI,
                                     [ICMP_UGE] = A64_Z_CMPHS, [ICMP_SGT] = A64_Z_CMPGT, [ICMP_SGE] = A64_Z_CMPGE};
    static const u16 floats[16] = {[FCMP_OEQ] = A64_Z_FCMEQ,
                                   [FCMP_UNE] = A64_Z_FCMNE,
                                   [FCMP_OGT] = A64_Z_FCMGT,
                                   [FCMP_OGE] = A64_Z_FCMGE,
                                   [FCMP_UNO] = A64_Z_FCMUO};
    return (op == OP_ICMP ? integers : floats)[predicate & IF_LESS ? predicate_swapped(predicate) : predicate];
}

static bool compare(Selector *s, Ref ref, const Inst *inst, Reg active) {
    static const u16 with_immediate[16] = {[ICMP_EQ] = A64_Z_CMPEQ_IMM,  [ICMP_NE] = A64_Z_CMPNE_IMM,
                                           [ICMP_SGT] = A64_Z_CMPGT_IMM, [ICMP_SGE] = A64_Z_CMPGE_IMM,
                                           [ICMP_SLT] = A64_Z_CMPLT_IMM, [ICMP_SLE] = A64_Z_CMPLE_IMM};
    Ref x = inst->args[0], y = inst->args[1];
    u32 size = a64_size(s, x);
    if (inst->op == OP_ICMP && with_immediate[inst->predicate] && ir_is_const(s->fn, y) &&
        fits_signed(ir_const_value(s->fn, y), 5))
        return a64_compute(s, a64_imm(with_immediate[inst->predicate], size, ir_const_value(s->fn, y)),
                           select_def(s, ref), active, select_use(s, x), 0);
    if (inst->predicate & IF_LESS) SWAP(x, y);
    Reg left = select_use(s, x), right = select_use(s, y);
    return a64_compute(s, a64(sve_compare_op(inst->op, inst->predicate), size), select_def(s, ref), active, left,
                       right);
}

static bool is_private_compare(const Selector *s, Ref ref) {
    return select_is_private(s, ref, OP_ICMP) || select_is_private(s, ref, OP_FCMP);
}

static bool select_and(Selector *s, Ref ref, Ref x, Ref y) {
    if (is_private_compare(s, x) || a64_inverted(s, x)) SWAP(x, y);
    if (is_private_compare(s, y)) return compare(s, ref, select_inst(s, y), select_use(s, x));
    Ref inverted = a64_inverted(s, y);
    return a64_apply(s, a64(inverted ? A64_P_BIC : A64_P_AND, 1), select_def(s, ref), x, x, inverted ? inverted : y);
}

static bool within_lanes(Selector *s, u32 op, Ref ref, Ref x, Ref y) {
    Reg all = sve_all(s, x), left = select_use(s, x), right = select_use(s, y);
    return a64_compute(s, a64(op, 1), select_def(s, ref), all, left, right);
}

static bool select_low_bits(Selector *s, Ref ref, Ref x) {
    u32 size = a64_size(s, x);
    Reg top = a64_apply(s, a64_imm(A64_Z_LSL_IMM, size, 8 * size - 1), mir_new_reg(s->machine, CLASS_Z), x, 0, 0);
    return a64_compute(s, a64(A64_Z_CMPNE_IMM, size), select_def(s, ref), sve_all(s, x), top, 0);
}

bool sve_is_test(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    return inst->type == TYPE_I1 &&
           (inst->op == OP_EXTRACT_LANE || (inst->op == OP_REDUCE && inst->combiner != OP_XOR)) &&
           ir_info_of(s->fn, inst->args[0])->scalable && select_is_near(s, ref);
}

/* Emission drops a test of a predicate against itself when the flags come from making it. */
Condition sve_test(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref mask = inst->args[0];
    bool wants_all = inst->op == OP_REDUCE && inst->combiner == OP_AND;
    bool wants_first = inst->op == OP_EXTRACT_LANE && ir_op(s->fn, mask) != OP_LANE_MASK;
    Reg tested = select_use(s, mask),
        active = wants_all || wants_first || !sve_is_clean(s, mask) ? sve_all(s, mask) : tested;
    if (wants_all)
        active = tested = a64_compute(s, a64(A64_P_BIC, 1), mir_new_reg(s->machine, CLASS_P), active, active, tested);
    a64_compute(s, a64(A64_P_PTEST, 1), 0, active, tested, 0);
    return wants_all ? CC_EQ : wants_first ? CC_MI : CC_NE;
}

bool sve_select_predicate(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref x = inst->args[0], y = inst->args[1];
    if (ir_bits(s->fn, ref) != 1) return false;
    switch (inst->op) {
    case OP_ICMP:
    case OP_FCMP: return compare(s, ref, inst, sve_all(s, ref));
    case OP_TRUNC: return select_low_bits(s, ref, x);
    case OP_AND: return select_and(s, ref, x, y);
    case OP_OR: return a64_apply(s, a64(A64_P_SEL, 1), select_def(s, ref), x, x, y);
    case OP_XOR: return within_lanes(s, A64_P_EOR, ref, x, y);
    case OP_MASK_CAST: return within_lanes(s, A64_P_AND, ref, x, x);
    case OP_SELECT:
        if (ir_is_const_bits(s->fn, inst->args[2], 0)) return select_and(s, ref, x, y);
        return a64_apply(s, a64(A64_P_SEL, 1), select_def(s, ref), x, y, inst->args[2]);
    case OP_LANE_MASK: {
        Reg base = a64_use_or_zero(s, x), limit = a64_use_or_zero(s, y);
        return a64_compute(s, a64_with(A64_P_WHILELO, sve_container_of(s, ref), a64_size(s, x), 0), select_def(s, ref),
                           base, limit, 0);
    }
    case OP_EXTRACT_LANE:
    case OP_REDUCE: return a64_compute(s, a64_with(A64_CSET, 4, sve_test(s, ref), 0), select_def(s, ref), 0, 0, 0);
    default: return false;
    }
}
