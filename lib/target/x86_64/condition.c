/* Compares, and what uses their flags. A compare is repeated at each user, so flags never outlive an instruction. */
#include "target/x86_64/select.h"

static const u8 integer_conditions[] = {
    [ICMP_EQ] = CC_E,   [ICMP_NE] = CC_NE, [ICMP_UGT] = CC_A,  [ICMP_UGE] = CC_AE, [ICMP_ULT] = CC_B,
    [ICMP_ULE] = CC_BE, [ICMP_SGT] = CC_G, [ICMP_SGE] = CC_GE, [ICMP_SLT] = CC_L,  [ICMP_SLE] = CC_LE,
};

static Condition test_bit(Selector *s, Ref value, Ref position) {
    Reg bits = select_use(s, value), number = select_use(s, position);
    EMIT(s, x86(X86_BT, x86_alu_size(s, value)), use(bits), use(number));
    return CC_B;
}

static Condition test_mask(Selector *s, Ref value, u64 mask) {
    u32 size = fits_unsigned(mask, 8) ? 1 : fits_unsigned(mask, 32) ? 4 : 8;
    bool reads_too_much = size > x86_size(s, value);
    Rm operand = reads_too_much ? in_register(select_use(s, value)) : x86_rm(s, value);
    if (size < 8 || fits_signed((i64)mask, 32)) {
        select_emit_m(s, x86_imm(X86_TEST_IMM, size, sign_extend(mask, 8 * size)), operand);
    } else if (is_power_of_two(mask)) {
        select_emit_m(s, x86_imm(X86_BT_IMM, 8, log2_floor(mask)), operand);
        return CC_B;
    } else {
        Reg wide = x86_constant(s, mask);
        EMIT_RM(s, x86(X86_TEST, 8), operand, use(wide));
    }
    return CC_NE;
}

/* The condition under which `left & right` is not zero. */
static Condition test_and(Selector *s, Ref left, Ref right) {
    if (select_is_private(s, left, OP_SHL) || select_can_fold_load(s, left)) SWAP(left, right);
    if (ir_is_const(s->fn, left)) SWAP(left, right);
    const Inst *first = select_inst(s, left), *second = select_inst(s, right);
    if (second->op == OP_CONST) {
        if (inst_const_bits(second) == 1 && select_is_private(s, left, OP_LSHR) && !ir_is_const(s->fn, first->args[1]))
            return test_bit(s, first->args[0], first->args[1]);
        if (select_is_private(s, left, OP_SHL) && ir_is_const_bits(s->fn, first->args[0], 1))
            return test_bit(s, right, first->args[1]);
        return test_mask(s, left, inst_const_bits(second));
    }
    if (select_is_private(s, right, OP_SHL) && ir_is_const_bits(s->fn, second->args[0], 1))
        return test_bit(s, left, second->args[1]);
    Reg reg = select_use(s, left);
    Rm other = x86_rm(s, right);
    EMIT_RM(s, x86(X86_TEST, x86_size(s, left)), other, use(reg));
    return CC_NE;
}

static Condition test_result(Selector *s, Ref value, Condition condition) {
    select_emit_m(s, x86(X86_TEST_RESULT, x86_size(s, value)), x86_rm(s, value));
    return condition;
}

static Condition compare_with_constant(Selector *s, Predicate predicate, Ref left, i64 bound) {
    if (!bound && icmp_is_equality(predicate)) {
        const Inst *inst = select_inst(s, left);
        Condition nonzero = select_is_private(s, left, OP_AND) ? test_and(s, inst->args[0], inst->args[1])
                                                               : test_result(s, left, CC_NE);
        return nonzero ^ (predicate == ICMP_EQ);
    }
    if ((!bound && predicate == ICMP_SLT) || (bound == -1 && predicate == ICMP_SLE)) return test_result(s, left, CC_S);
    if ((!bound && predicate == ICMP_SGE) || (bound == -1 && predicate == ICMP_SGT)) return test_result(s, left, CC_NS);
    select_emit_m(s, x86_imm(X86_CMP_IMM, x86_size(s, left), bound), x86_rm(s, left));
    return integer_conditions[predicate];
}

static Condition compare_integers(Selector *s, const Inst *inst) {
    Ref left = inst->args[0], right = inst->args[1];
    Predicate predicate = inst->predicate;
    if (!x86_is_immediate(s, right) && (x86_is_immediate(s, left) || select_can_fold_load(s, left))) {
        SWAP(left, right);
        predicate = predicate_swapped(predicate);
    }
    if (x86_is_immediate(s, right)) return compare_with_constant(s, predicate, left, ir_const_value(s->fn, right));
    Reg first = select_use(s, left);
    Rm second = x86_rm(s, right);
    EMIT_RM(s, x86(X86_CMP, x86_size(s, left)), second, use(first));
    return integer_conditions[predicate];
}

/* An unordered result sets the zero, parity and carry flags, so it looks like "below". */
static Condition compare_floats(Selector *s, const Inst *inst) {
    static const u8 conditions[] = {
        [FCMP_OEQ] = CC_E_AND_NP, [FCMP_OGT] = CC_A, [FCMP_OGE] = CC_AE, [FCMP_ONE] = CC_NE, [FCMP_ORD] = CC_NP,
        [FCMP_UNE] = CC_NE_OR_P,  [FCMP_ULT] = CC_B, [FCMP_ULE] = CC_BE, [FCMP_UEQ] = CC_E,  [FCMP_UNO] = CC_P,
    };
    Ref left = inst->args[0], right = inst->args[1];
    Predicate predicate = inst->predicate;
    if (predicate == FCMP_OLT || predicate == FCMP_OLE || predicate == FCMP_UGT || predicate == FCMP_UGE) {
        SWAP(left, right);
        predicate = predicate_swapped(predicate);
    }
    if (ir_type(s->fn, left) == TYPE_F80) {
        x87_push(s, right);
        x87_push(s, left);
        select_emit(s, x86(X86_FUCOMIP, 0), NULL, 0);
        select_emit(s, x86(X86_FPOP, 0), NULL, 0);
    } else {
        Reg first = select_use(s, left);
        Rm second = x86_rm(s, right);
        EMIT_RM(s, x86(X86_UCOMISS + (ir_type(s->fn, left) == TYPE_F64), 0), second, use(first));
    }
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE) {
        EMIT(s, x86(X86_TEST_RESULT, 4), use(x86_constant(s, predicate == FCMP_TRUE)));
        return CC_NE;
    }
    return conditions[predicate];
}

static Condition test_overflow(Selector *s, const Inst *inst) {
    u32 size = x86_size(s, inst->args[0]);
    Reg left = select_use(s, inst->args[0]), right = select_use(s, inst->args[1]), result = x86_gpr(s);
    if (inst->op == OP_UMUL_OVERFLOWS) {
        Reg high = x86_gpr(s);
        EMIT(s, x86(X86_MUL_WIDE, size), use_or_memory(right), use_in(left, RAX), def_in(result, RAX),
             def_in(high, RDX));
    } else if (inst->op == OP_USUB_OVERFLOWS || inst->op == OP_SSUB_OVERFLOWS) {
        EMIT(s, x86(X86_CMP, size), use(left), use_or_memory(right));
    } else {
        EMIT(s, x86(inst->op == OP_SMUL_OVERFLOWS ? X86_IMUL : X86_ADD, size), tied(result), use(left),
             use_or_memory(right));
    }
    return inst->op == OP_UADD_OVERFLOWS || inst->op == OP_USUB_OVERFLOWS ? CC_B : CC_O;
}

static Condition compare(Selector *s, const Inst *inst) {
    return inst->op == OP_ICMP   ? compare_integers(s, inst)
           : inst->op == OP_FCMP ? compare_floats(s, inst)
                                 : test_overflow(s, inst);
}

Condition x86_condition(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool inverted = inst->op == OP_XOR && ir_is_const_bits(s->fn, inst->args[1], 1);
    if (inverted) ref = inst->args[0];
    if (select_should_repeat_compare(s, ref, 32)) return compare(s, select_inst(s, ref)) ^ inverted;
    EMIT(s, x86_imm(X86_TEST_IMM, 1, 1), use_or_memory(select_use(s, ref)));
    return CC_NE ^ inverted;
}

static void conditionally(Selector *s, u32 op, u32 size, Condition condition, Reg result, Reg otherwise, Reg value) {
    MInst inst = {.op = (u16)op, .size = (u8)size, .variant = condition, .flags = op == X86_CMOV ? MI_COMMUTES : 0};
    if (op == X86_SETCC)
        EMIT(s, inst, tied(result), use(otherwise));
    else
        EMIT(s, inst, tied(result), use(otherwise), op == X86_CMOV ? use_or_memory(value) : use(value));
}

/* The byte goes into a cleared register, which leaves it clean and waits for no earlier value. */
void x86_select_flag(Selector *s, Ref ref) {
    Reg zero = x86_constant(s, 0), result = select_def(s, ref);
    Condition condition = compare(s, select_inst(s, ref));
    if (condition < CC_NE_OR_P) {
        conditionally(s, X86_SETCC, 1, condition, result, zero, 0);
        return;
    }
    bool needs_both = condition == CC_E_AND_NP;
    Reg by_zero = x86_gpr(s), by_parity = x86_gpr(s);
    conditionally(s, X86_SETCC, 1, needs_both ? CC_E : CC_NE, by_zero, zero, 0);
    EMIT(s, ((MInst){.op = X86_SETCC, .size = 1, .variant = needs_both ? CC_NP : CC_P}), def(by_parity));
    EMIT(s, x86(needs_both ? X86_AND : X86_OR, 1), tied(result), use(by_zero), use(by_parity));
}

void x86_select_choice(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool is_integer = x86_is_integer(s, inst->type);
    if (!is_integer && x86_select_float_choice(s, ref)) return;
    bool overwrites_true = select_prefers_overwriting(s, inst->args[1], inst->args[2]);
    Reg if_true = select_use(s, inst->args[1]), if_false = select_use(s, inst->args[2]), result = select_def(s, ref);
    Condition condition = x86_condition(s, inst->args[0]);
    if (condition == CC_E_AND_NP || (overwrites_true && condition != CC_NE_OR_P)) {
        SWAP(if_true, if_false);
        condition ^= 1;
    }
    u32 size = is_integer ? x86_alu_size(s, ref) : x86_size_of(s, inst->type);
    if (is_integer && condition == CC_NE_OR_P) {
        Reg partial = x86_gpr(s);
        conditionally(s, X86_CMOV, size, CC_NE, partial, if_false, if_true);
        if_false = partial;
        condition = CC_P;
    }
    conditionally(s, is_integer ? X86_CMOV : X86_CMOV_VECTOR, size, condition, result, if_false, if_true);
}
