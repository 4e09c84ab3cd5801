/* Compares, and what uses their flags. A compare is repeated at each user, so flags never outlive an instruction. */
#include "target/aarch64/vector.h"

enum { MAX_CHAINED = 3, IMMEDIATE_BITS = 12, CHAINED_IMMEDIATES = 32 };

static const u8 integer_conditions[] = {
    [ICMP_EQ] = CC_EQ,  [ICMP_NE] = CC_NE,  [ICMP_UGT] = CC_HI, [ICMP_UGE] = CC_HS, [ICMP_ULT] = CC_LO,
    [ICMP_ULE] = CC_LS, [ICMP_SGT] = CC_GT, [ICMP_SGE] = CC_GE, [ICMP_SLT] = CC_LT, [ICMP_SLE] = CC_LE,
};

static const u8 float_conditions[] = {
    [FCMP_OEQ] = CC_EQ, [FCMP_OGT] = CC_GT, [FCMP_OGE] = CC_GE, [FCMP_OLT] = CC_MI,
    [FCMP_OLE] = CC_LS, [FCMP_ORD] = CC_VC, [FCMP_UNO] = CC_VS, [FCMP_UGT] = CC_HI,
    [FCMP_UGE] = CC_PL, [FCMP_ULT] = CC_LT, [FCMP_ULE] = CC_LE, [FCMP_UNE] = CC_NE,
};

/* A compare that happens only on a condition, and otherwise makes its own hold or fail. */
typedef struct Chain {
    Condition on;
    bool else_holds;
} Chain;

static MInst chained(u32 op, u32 size, Chain chain, Condition own, i64 immediate) {
    enum { V = 1, C = 2, Z = 4, N = 8 };
    static const u8 making_true[] = {[CC_EQ] = Z, [CC_HS] = C, [CC_MI] = N, [CC_VS] = V,
                                     [CC_HI] = C, [CC_LT] = N, [CC_LE] = Z};
    return a64_with(op, size, chain.on, immediate << 4 | making_true[own ^ !chain.else_holds]);
}

/* The condition under which `value & mask` is not zero. */
static Condition test_mask(Selector *s, Ref value, u64 mask) {
    u32 size = mask >> 32 ? 8 : 4;
    Reg bits = select_use(s, value);
    if (a64_bitmask(mask, size) >= 0)
        a64_compute(s, a64_imm(A64_TST_IMM, size, (i64)mask), 0, bits, 0, 0);
    else
        a64_compute(s, a64(A64_TST, size), 0, bits, a64_constant(s, mask), 0);
    return CC_NE;
}

static bool is_testable(const Selector *s, Ref value) {
    return ir_op(s->fn, value) == OP_AND && a64_may_absorb(s, value) &&
           (ir_bits(s->fn, value) >= 32 || ir_is_const(s->fn, a64_arg(s, value, 1)));
}

static Condition test_and(Selector *s, Ref value) {
    Ref x = a64_arg(s, value, 0), y = a64_arg(s, value, 1);
    if (ir_is_const(s->fn, y)) return test_mask(s, x, ir_const_bits(s->fn, y));
    Modified right = a64_modified(s, y, false);
    a64_apply(s, a64_with(A64_TST, a64_size(s, value), right.kind, right.amount), 0, x, right.ref, 0);
    return CC_NE;
}

/* Equality can look at either extension. */
static bool compares_signed(const Selector *s, Predicate predicate, Ref x, Ref y) {
    if (!icmp_is_equality(predicate)) return icmp_is_signed(predicate);
    return (*a64_notes(s, x) | *a64_notes(s, y)) & SIGNED_TO;
}

static i64 constant_operand(const Selector *s, Ref constant, bool is_signed) {
    return is_signed || ir_bits(s->fn, constant) >= 32 ? ir_const_value(s->fn, constant)
                                                       : (i64)ir_const_bits(s->fn, constant);
}

/* `x < 4097` is `x <= 4096`, which has an immediate. */
static bool find_immediate(Predicate *predicate, i64 *bound) {
    if (a64_is_signed_addend(*bound)) return true;
    if (icmp_is_equality(*predicate) || !fits_signed(*bound, 32)) return false;
    bool lowers = !(*predicate & IF_LESS) != !(*predicate & IF_EQUAL);
    if (!a64_is_signed_addend(*bound + (lowers ? -1 : 1))) return false;
    *bound += lowers ? -1 : 1;
    *predicate ^= IF_EQUAL;
    return true;
}

static Condition compare_registers(Selector *s, Predicate predicate, Ref x, Ref y) {
    bool is_signed = compares_signed(s, predicate, x, y);
    u32 size = a64_alu_size(s, x), bits = ir_bits(s->fn, x);
    bool is_narrow = bits < 32;
    if (!ir_is_const(s->fn, y) &&
        (is_narrow ? !a64_is_extended(s, x, is_signed, size)
                   : a64_modified(s, x, true).ref != x && a64_modified(s, y, true).ref == y)) {
        SWAP(x, y);
        predicate = predicate_swapped(predicate);
    }
    Reg left = a64_extended(s, x, is_signed, size);
    Modified right = {y, true, (u8)((is_signed ? SXTB : UXTB) + bits / 16), 0};
    if (!is_narrow) right = a64_modified(s, y, true);
    if (is_narrow && (bits == 1 || ir_is_const(s->fn, y) || a64_is_extended(s, y, is_signed, size)))
        a64_compute(s, a64(A64_CMP, size), 0, left, a64_extended(s, y, is_signed, size), 0);
    else
        a64_compute(s, a64_with(right.extends ? A64_CMP_EXT : A64_CMP, size, right.kind, right.amount), 0, left,
                    select_use(s, right.ref), 0);
    return integer_conditions[predicate];
}

static Condition compare_integers(Selector *s, Predicate predicate, Ref x, Ref y) {
    if (ir_is_const(s->fn, x)) {
        SWAP(x, y);
        predicate = predicate_swapped(predicate);
    }
    if (!ir_is_const(s->fn, y)) return compare_registers(s, predicate, x, y);
    bool is_signed = compares_signed(s, predicate, x, y);
    u32 size = a64_alu_size(s, x);
    i64 bound = constant_operand(s, y, is_signed);
    if (!bound && icmp_is_equality(predicate)) {
        if (is_testable(s, x)) return test_and(s, x) ^ (predicate == ICMP_EQ);
        if (!a64_is_extended(s, x, is_signed, size))
            return test_mask(s, x, low_mask(ir_bits(s->fn, x))) ^ (predicate == ICMP_EQ);
    }
    if (!find_immediate(&predicate, &bound)) return compare_registers(s, predicate, x, y);
    a64_compute(s, a64_imm(A64_CMP_IMM + (bound < 0), size, MAX(bound, -bound)), 0, a64_extended(s, x, is_signed, size),
                0, 0);
    return integer_conditions[predicate];
}

static Condition compare_in_chain(Selector *s, const Inst *inst, Chain chain) {
    Ref x = inst->args[0], y = inst->args[1];
    if (inst->op == OP_FCMP) {
        a64_apply(s, chained(A64_FCCMP, a64_size(s, x), chain, float_conditions[inst->predicate], 0), 0, x, y, 0);
        return float_conditions[inst->predicate];
    }
    Condition own = integer_conditions[inst->predicate];
    bool is_signed = compares_signed(s, inst->predicate, x, y);
    u32 size = a64_alu_size(s, x);
    Reg left = a64_extended(s, x, is_signed, size);
    i64 bound = ir_is_const(s->fn, y) ? constant_operand(s, y, is_signed) : CHAINED_IMMEDIATES;
    if (bound > -CHAINED_IMMEDIATES && bound < CHAINED_IMMEDIATES)
        a64_compute(s, chained(A64_CCMP_IMM + (bound < 0), size, chain, own, MAX(bound, -bound)), 0, left, 0, 0);
    else
        a64_compute(s, chained(A64_CCMP, size, chain, own, 0), 0, left, a64_extended(s, y, is_signed, size), 0);
    return own;
}

static Condition compare(Selector *s, const Inst *inst) {
    Ref x = inst->args[0], y = inst->args[1];
    u32 size = a64_size(s, x);
    switch (inst->op) {
    case OP_ICMP: return compare_integers(s, inst->predicate, x, y);
    case OP_FCMP:
        if (ir_is_const_bits(s->fn, y, 0))
            a64_apply(s, a64(A64_FCMP_ZERO, size), 0, x, 0, 0);
        else
            a64_apply(s, a64(A64_FCMP, size), 0, x, y, 0);
        return float_conditions[inst->predicate];
    case OP_UADD_OVERFLOWS: a64_apply(s, a64(A64_CMN, size), 0, x, y, 0); return CC_HS;
    case OP_SADD_OVERFLOWS: a64_apply(s, a64(A64_CMN, size), 0, x, y, 0); return CC_VS;
    case OP_USUB_OVERFLOWS: a64_apply(s, a64(A64_CMP, size), 0, x, y, 0); return CC_LO;
    default: a64_apply(s, a64(A64_CMP, size), 0, x, y, 0); return CC_VS;
    }
}

/* `first` and, or or, the compare `last`. */
typedef struct Logic {
    Ref first, last;
    bool is_or;
} Logic;

static bool ends_chain(const Selector *s, Ref ref) {
    return select_is_private(s, ref, OP_ICMP) || select_is_private(s, ref, OP_FCMP);
}

static bool is_in_flags(const Selector *s, Ref ref, u32 depth);

static Logic logic_of(const Selector *s, Ref ref, u32 depth) {
    const Inst *inst = select_inst(s, ref);
    Logic logic = {inst->args[0], inst->args[1], inst->op == OP_OR};
    if (inst->op == OP_SELECT && ir_is_const_bits(s->fn, inst->args[1], 1))
        logic = (Logic){inst->args[0], inst->args[2], true};
    else if (inst->op == OP_SELECT ? !ir_is_const_bits(s->fn, inst->args[2], 0)
                                   : inst->op != OP_AND && inst->op != OP_OR)
        return (Logic){0};
    if (!ends_chain(s, logic.last)) SWAP(logic.first, logic.last);
    return depth && ends_chain(s, logic.last) && is_in_flags(s, logic.first, depth - 1) ? logic : (Logic){0};
}

static bool is_in_flags(const Selector *s, Ref ref, u32 depth) {
    return select_should_repeat_compare(s, ref, IMMEDIATE_BITS) ||
           (select_has_one_use(s, ref) && select_is_near(s, ref) && logic_of(s, ref, depth).last);
}

bool a64_is_in_flags(const Selector *s, Ref ref) {
    return ir_type(s->fn, ref) == TYPE_I1 && is_in_flags(s, ref, MAX_CHAINED);
}

/* For a compare, or logic that ends in one. */
static Condition evaluate(Selector *s, Ref ref, u32 depth) {
    Logic logic = logic_of(s, ref, depth);
    if (!logic.last) return compare(s, select_inst(s, ref));
    Condition first = evaluate(s, logic.first, depth - 1);
    return compare_in_chain(s, select_inst(s, logic.last), (Chain){first ^ logic.is_or, logic.is_or});
}

static bool strip_inversion(const Selector *s, Ref *ref) {
    if (ir_op(s->fn, *ref) != OP_XOR || !ir_is_const_bits(s->fn, a64_arg(s, *ref, 1), 1)) return false;
    *ref = a64_arg(s, *ref, 0);
    return true;
}

Condition a64_condition(Selector *s, Ref ref) {
    bool inverted = strip_inversion(s, &ref);
    if (a64_is_in_flags(s, ref)) return evaluate(s, ref, MAX_CHAINED) ^ inverted;
    return (sve_is_test(s, ref) ? sve_test(s, ref) : test_mask(s, ref, 1)) ^ inverted;
}

static void branch_on(Selector *s, MInst inst, Ref value) {
    Reg reg = value ? select_use(s, value) : 0;
    inst.flags = MI_BRANCH;
    a64_compute(s, inst, 0, reg, 0, 0);
}

static void branch_on_bit(Selector *s, Ref value, u32 bit, bool if_set) {
    Modified shift = a64_modified(s, value, false);
    if (shift.kind == LSR && bit + shift.amount < ir_bits(s->fn, value)) value = shift.ref, bit += shift.amount;
    branch_on(s, a64_with(A64_TBZ + if_set, bit < 32 ? 4 : 8, bit, 0), value);
}

static bool branch_without_flags(Selector *s, const Inst *inst, bool inverted) {
    Ref x = inst->args[0];
    if (inst->op != OP_ICMP || !ir_is_const(s->fn, inst->args[1])) return false;
    Predicate predicate = inverted ? icmp_inverse(inst->predicate) : inst->predicate;
    i64 bound = ir_const_value(s->fn, inst->args[1]);
    if (bound == -1 ? predicate == ICMP_SGT || predicate == ICMP_SLE
                    : !bound && (predicate == ICMP_SLT || predicate == ICMP_SGE)) {
        branch_on_bit(s, x, ir_bits(s->fn, x) - 1, predicate & IF_LESS);
        return true;
    }
    if (bound || !icmp_is_equality(predicate)) return false;
    if (is_testable(s, x)) {
        Ref mask = a64_arg(s, x, 1);
        if (ir_is_const(s->fn, mask) && is_power_of_two(ir_const_bits(s->fn, mask))) {
            branch_on_bit(s, a64_arg(s, x, 0), log2_floor(ir_const_bits(s->fn, mask)), predicate == ICMP_NE);
            return true;
        }
    }
    if (!a64_is_extended(s, x, false, 4) && !a64_is_extended(s, x, true, 4)) return false;
    branch_on(s, a64(A64_CBZ + (predicate == ICMP_NE), a64_alu_size(s, x)), x);
    return true;
}

static void select_branch(Selector *s, Ref condition) {
    Ref bare = condition;
    bool inverted = strip_inversion(s, &bare), is_compare = a64_is_in_flags(s, bare);
    if (is_compare && branch_without_flags(s, select_inst(s, bare), inverted)) return;
    if (is_compare || sve_is_test(s, bare))
        branch_on(s, a64_with(A64_B_IF, 8, a64_condition(s, condition), 0), 0);
    else
        branch_on_bit(s, bare, 0, !inverted);
}

/* The second arm of a CSEL, which it can increment, invert or negate. */
typedef struct Arm {
    u32 op;
    Ref ref; /* 0 for zero */
} Arm;

static Arm arm_of(const Selector *s, Ref ref, Ref other) {
    const Inst *inst = select_inst(s, ref);
    if (ir_bits(s->fn, ref) == 1) return ir_is_const_bits(s->fn, ref, 1) ? (Arm){A64_CSINC, 0} : (Arm){A64_CSEL, ref};
    if (inst->op == OP_CONST) {
        u64 value = (u64)ir_const_value(s->fn, ref);
        if (value == 1 || value == UINT64_MAX) return (Arm){value == 1 ? A64_CSINC : A64_CSINV, 0};
        if (a64_is_value(s, other, (i64)(value - 1))) return (Arm){A64_CSINC, other};
        if (a64_is_value(s, other, (i64)~value)) return (Arm){A64_CSINV, other};
        if (a64_is_value(s, other, (i64)-value)) return (Arm){A64_CSNEG, other};
    }
    if ((inst->op == OP_ADD || inst->op == OP_PTRADD) && select_is_private(s, ref, inst->op) &&
        a64_is_value(s, inst->args[1], 1))
        return (Arm){A64_CSINC, inst->args[0]};
    if (a64_inverted(s, ref)) return (Arm){A64_CSINV, a64_inverted(s, ref)};
    return a64_negated(s, ref) ? (Arm){A64_CSNEG, a64_negated(s, ref)} : (Arm){A64_CSEL, ref};
}

typedef struct Choice {
    MInst inst;
    Reg first, second;
} Choice;

/* The condition is still to be xor-ed into the instruction's `variant`. */
static Choice integer_choice(Selector *s, Ref ref, Ref if_true, Ref if_false) {
    Arm arm = arm_of(s, if_false, if_true);
    bool swaps = arm.op == A64_CSEL && arm_of(s, if_true, if_false).op != A64_CSEL;
    if (swaps) arm = arm_of(s, if_true, if_false);
    Choice choice = {a64_with(arm.op, a64_alu_size(s, ref), swaps, 0), a64_use_or_zero(s, swaps ? if_false : if_true),
                     ZERO};
    if (arm.ref) choice.second = a64_use_or_zero(s, arm.ref);
    return choice;
}

static void finish_choice(Selector *s, Ref ref, Choice choice, Condition condition) {
    choice.inst.variant ^= condition;
    a64_compute(s, choice.inst, select_def(s, ref), choice.first, choice.second, 0);
}

static void select_choice(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 class = a64_class_of(s, inst->type);
    Choice choice = {.inst = a64(A64_FCSEL, inst->type == TYPE_F32 ? 4 : 8)};
    if (class == CLASS_GPR) {
        choice = integer_choice(s, ref, inst->args[1], inst->args[2]);
    } else {
        choice.first = select_use(s, inst->args[1]);
        choice.second = select_use(s, inst->args[2]);
    }
    Condition condition = a64_condition(s, inst->args[0]);
    if (class <= CLASS_D)
        finish_choice(s, ref, choice, condition);
    else
        a64_update(s, a64_with(A64_MOVE_IF, class, condition, 0), select_def(s, ref), choice.second, choice.first, 0,
                   0);
}

static void select_min_max(Selector *s, Ref ref, Predicate takes_left) {
    Ref x = a64_arg(s, ref, 0), y = a64_arg(s, ref, 1);
    u32 size = a64_size(s, ref);
    if (icmp_is_signed(takes_left) && a64_is_value(s, y, 0)) {
        a64_apply(s, a64_with(takes_left == ICMP_SLT ? A64_AND : A64_BIC, size, ASR, 8 * size - 1), select_def(s, ref),
                  x, x, 0);
        return;
    }
    Choice choice = {a64(A64_CSEL, size), select_use(s, x), select_use(s, y)};
    a64_compute(s, a64(A64_CMP, size), 0, choice.first, choice.second, 0);
    finish_choice(s, ref, choice, integer_conditions[takes_left]);
}

static void select_abs(Selector *s, Ref ref) {
    Ref x = a64_arg(s, ref, 0);
    u32 size = a64_size(s, ref);
    bool subtracts = select_is_private(s, x, OP_SUB);
    Reg value = subtracts ? a64_apply(s, a64(A64_SUBS, size), a64_gpr(s), a64_arg(s, x, 0), a64_arg(s, x, 1), 0)
                          : select_use(s, x);
    if (!subtracts) a64_compute(s, a64(A64_CMP_IMM, size), 0, value, 0, 0);
    finish_choice(s, ref, (Choice){a64(A64_CSNEG, size), value, value}, CC_PL);
}

static bool set_if(Selector *s, u32 op, Ref ref, Condition condition) {
    return a64_compute(s, a64_with(op, a64_alu_size(s, ref), condition, 0), select_def(s, ref), 0, 0, 0);
}

static bool select_flag(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 bits = ir_bits(s->fn, inst->args[0]);
    if (inst->op == OP_ICMP && inst->predicate == ICMP_SLT && a64_is_value(s, inst->args[1], 0))
        return a64_apply(s, a64_with(A64_UBFX, bits > 32 ? 8 : 4, 1, bits - 1), select_def(s, ref), inst->args[0], 0,
                         0);
    return set_if(s, A64_CSET, ref, evaluate(s, ref, MAX_CHAINED));
}

bool a64_select_conditional(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->type == TYPE_I1 && logic_of(s, ref, MAX_CHAINED).last) return select_flag(s, ref);
    switch (inst->op) {
    case OP_BRANCH: select_branch(s, inst->args[0]); return true;
    case OP_ICMP:
    case OP_FCMP:
    case OP_UADD_OVERFLOWS:
    case OP_SADD_OVERFLOWS:
    case OP_USUB_OVERFLOWS:
    case OP_SSUB_OVERFLOWS: return select_flag(s, ref);
    case OP_ZEXT:
    case OP_SEXT:
        return a64_is_in_flags(s, inst->args[0]) &&
               set_if(s, inst->op == OP_SEXT ? A64_CSETM : A64_CSET, ref, a64_condition(s, inst->args[0]));
    case OP_SELECT: select_choice(s, ref); return true;
    case OP_UMIN: select_min_max(s, ref, ICMP_ULT); return true;
    case OP_UMAX: select_min_max(s, ref, ICMP_UGT); return true;
    case OP_SMIN: select_min_max(s, ref, ICMP_SLT); return true;
    case OP_SMAX: select_min_max(s, ref, ICMP_SGT); return true;
    case OP_ABS: select_abs(s, ref); return true;
    default: return false;
    }
}
