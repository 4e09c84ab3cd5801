/* Compares, as conditions of branches and as values, and selects, which skip over one instruction. */
#include "target/riscv/select.h"

typedef struct Compare {
    Predicate predicate;
    Ref x, y;
} Compare;

static Compare compare_of(const Selector *s, const Inst *inst) {
    if (ir_is_const(s->fn, inst->args[0]))
        return (Compare){predicate_swapped(inst->predicate), inst->args[1], inst->args[0]};
    return (Compare){inst->predicate, inst->args[0], inst->args[1]};
}

static Comparison inverted(Comparison c) { return (Comparison){c.condition ^ 1, c.left, c.right}; }

static Comparison of_registers(Predicate predicate, Reg x, Reg y) {
    if (icmp_is_equality(predicate)) return (Comparison){predicate == ICMP_EQ ? CC_EQ : CC_NE, x, y};
    Condition condition = (icmp_is_signed(predicate) ? CC_LT : CC_LTU) | (predicate & IF_EQUAL);
    bool swaps = !(predicate & IF_EQUAL) == !(predicate & IF_LESS);
    return (Comparison){condition, swaps ? y : x, swaps ? x : y};
}

/* Whether x is not zero. A mask too large for `andi` may be done by one shift. */
static Comparison is_nonzero(Selector *s, Ref x) {
    const Inst *inst = select_inst(s, x);
    u32 bits = ir_bits(s->fn, x);
    if (select_is_private(s, x, OP_AND) && ir_is_const(s->fn, inst->args[1]) && !rv_is_immediate(s, inst->args[1])) {
        u64 mask = ir_const_bits(s->fn, inst->args[1]);
        u32 low = trailing_zeros(mask), spare = 63 - log2_floor(mask);
        if (is_power_of_two(mask)) return (Comparison){CC_LT, rv_i(s, RV_SLLI, rv_use(s, inst->args[0]), spare), 0};
        if (is_power_of_two(mask + 1)) return (Comparison){CC_NE, rv_i(s, RV_SLLI, rv_use(s, inst->args[0]), spare), 0};
        if (bits >= 32 && (mask | low_mask(low)) == low_mask(bits))
            return (Comparison){CC_NE, rv_i(s, RV_SRLI + (bits == 32), rv_use(s, inst->args[0]), low), 0};
    }
    if (rv_is_extended(s, x, true) || rv_is_extended(s, x, false)) return (Comparison){CC_NE, rv_use(s, x), 0};
    return (Comparison){CC_NE, bits <= 8 ? rv_extended(s, x, false) : rv_i(s, RV_SLLI, rv_use(s, x), 64 - bits), 0};
}

static Comparison of_compare(Selector *s, Compare c) {
    if (ir_is_const(s->fn, c.y)) {
        i64 n = ir_const_value(s->fn, c.y);
        if ((n == 0 && (c.predicate == ICMP_NE || c.predicate == ICMP_UGT))) return is_nonzero(s, c.x);
        if ((n == 0 && c.predicate == ICMP_EQ) || (n == 1 && c.predicate == ICMP_ULT))
            return inverted(is_nonzero(s, c.x));
        if ((n == 1 && c.predicate == ICMP_SLT) || (n == -1 && c.predicate == ICMP_SGT))
            return of_registers(c.predicate | IF_EQUAL, rv_extended(s, c.x, true), 0);
    }
    bool is_signed = rv_compares_signed(s, c.predicate, c.x, c.y);
    Reg x = rv_extended(s, c.x, is_signed), y = rv_extended(s, c.y, is_signed);
    return of_registers(c.predicate, x, y);
}

Comparison rv_condition(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool is_inverted = inst->op == OP_XOR && ir_is_const_bits(s->fn, inst->args[1], 1) && select_is_near(s, ref);
    if (is_inverted) inst = select_inst(s, ref = inst->args[0]);
    Comparison c;
    if (inst->op == OP_ICMP && select_should_repeat_compare(s, ref, 1)) {
        c = of_compare(s, compare_of(s, inst));
    } else if (select_is_private(s, ref, OP_FCMP)) {
        bool is_opposite;
        Reg flag = rv_float_test(s, ref, &is_opposite);
        c = (Comparison){is_opposite ? CC_EQ : CC_NE, flag, 0};
    } else {
        c = is_nonzero(s, ref);
    }
    return is_inverted ? inverted(c) : c;
}

static Reg negated_if(Selector *s, bool negates, Reg flag) { return negates ? rv_i(s, RV_XORI, flag, 1) : flag; }

static Reg flag_of(Selector *s, Comparison c) {
    if (c.condition >= CC_LT)
        return negated_if(s, c.condition & 1, rv_r(s, c.condition >= CC_LTU ? RV_SLTU : RV_SLT, c.left, c.right));
    Reg difference = c.right ? rv_r(s, RV_XOR, c.left, c.right) : c.left;
    return c.condition == CC_EQ ? rv_i(s, RV_SLTIU, difference, 1) : rv_r(s, RV_SLTU, 0, difference);
}

/* 0 if no immediate helps. */
static Reg flag_with_immediate(Selector *s, Compare c) {
    bool is_signed = rv_compares_signed(s, c.predicate, c.x, c.y);
    i64 n = is_signed ? ir_const_value(s->fn, c.y) : (i64)ir_const_bits(s->fn, c.y);
    if (!n || !rv_fits(n) || !rv_fits(-n) || !rv_fits(n + 1)) return 0;
    if (icmp_is_equality(c.predicate)) {
        bool is_word = ir_type(s->fn, c.x) == TYPE_I32;
        Reg difference = rv_i(s, RV_ADDI + is_word, is_word ? rv_use(s, c.x) : rv_extended(s, c.x, is_signed), -n);
        return flag_of(s, of_registers(c.predicate, difference, 0));
    }
    bool is_greater = c.predicate & IF_GREATER, takes_next = is_greater == !(c.predicate & IF_EQUAL);
    if ((takes_next && n == -1 && !icmp_is_signed(c.predicate)) ||
        (is_greater && takes_next && select_hoists_constants(s)))
        return 0;
    Reg less =
        rv_i(s, icmp_is_signed(c.predicate) ? RV_SLTI : RV_SLTIU, rv_extended(s, c.x, is_signed), n + takes_next);
    return negated_if(s, is_greater, less);
}

Reg rv_flag(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_FCMP) {
        bool is_inverted;
        Reg flag = rv_float_test(s, ref, &is_inverted);
        return negated_if(s, is_inverted, flag);
    }
    Compare c = compare_of(s, inst);
    Reg flag = ir_is_const(s->fn, c.y) ? flag_with_immediate(s, c) : 0;
    return flag ? flag : flag_of(s, of_compare(s, c));
}

/* The instruction that a select may skip. */
typedef struct Skipped {
    u32 op;
    Reg x, y;
    i64 immediate;
} Skipped;

static Skipped moving(Reg reg) { return (Skipped){RV_ADDI, reg, 0, 0}; }

static Reg keep_if(Selector *s, Comparison c, Reg kept, Skipped otherwise) {
    kept = rv_held(s, kept);
    Reg result = mir_new_reg(s->machine, s->machine->classes.items[kept]);
    MInst inst = {.op = RV_SELECT, .variant = c.condition, .extra = otherwise.op, .immediate = otherwise.immediate};
    EMIT(s, inst, tied(result), use(kept), use(c.left), use(c.right), use(otherwise.x), use(otherwise.y));
    return result;
}

static bool is_skippable(const Selector *s, Ref arm, Ref select) {
    Op op = ir_op(s->fn, arm);
    return rv_is_arithmetic(op) && select_has_one_use(s, arm) && select_is_local(s, arm) && rv_conforms(s, arm, select);
}

/* Takes back the last instruction of an arm that nothing else needs. */
static Skipped skipped_arm(Selector *s, Ref arm, Ref select) {
    MFunction *machine = s->machine;
    if (!rv_is_integer(s, ir_type(s->fn, arm))) {
        Reg value = select_use(s, arm);
        return (Skipped){RV_FSGNJ_D, value, value, 0};
    }
    if (rv_is_immediate(s, arm) && rv_conforms(s, arm, select))
        return (Skipped){RV_ADDI, 0, 0, rv_constant_value(s, arm)};
    if (!is_skippable(s, arm, select)) return moving(rv_conforming(s, arm, select));
    u32 before = machine->insts.count;
    Reg value = rv_arithmetic(s, arm);
    if (machine->insts.count == before || vec_last(&machine->insts).op >= RV_LUI) return moving(value);
    MInst last = vec_pop(&machine->insts);
    const MOperand *operands = mir_operands(machine, &last);
    return (Skipped){last.op, operands[1].reg, last.count > 2 ? operands[2].reg : 0, last.immediate};
}

static bool should_keep(const Selector *s, Ref arm, Ref other, Ref select) {
    if (rv_is_immediate(s, arm) != rv_is_immediate(s, other)) return rv_is_immediate(s, other);
    if (is_skippable(s, arm, select) != is_skippable(s, other, select)) return is_skippable(s, other, select);
    return select_prefers_overwriting(s, arm, other);
}

/* Where the condition is in a register anyway, or is an i1 like the arms, arithmetic needs no branch. */
static Reg choice_without_branch(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref condition = inst->args[0], x = inst->args[1], y = inst->args[2];
    if (inst->type == TYPE_I1 && (ir_is_const_bits(s->fn, y, 0) || ir_is_const_bits(s->fn, x, 1))) {
        bool is_and = ir_is_const_bits(s->fn, y, 0);
        Reg flag = rv_extended(s, condition, false);
        return rv_r(s, is_and ? RV_AND : RV_OR, flag, is_and ? rv_use(s, x) : rv_extended(s, y, false));
    }
    if (ir_op(s->fn, condition) == OP_ICMP || !rv_is_integer(s, inst->type)) return 0;
    bool is_zero_if_true = ir_is_const_bits(s->fn, x, 0);
    if (!is_zero_if_true && !ir_is_const_bits(s->fn, y, 0)) return 0;
    Reg flag = rv_extended(s, condition, false);
    Reg mask = is_zero_if_true ? rv_i(s, RV_ADDI, flag, -1) : rv_r(s, RV_SUB, 0, flag);
    return rv_r(s, RV_AND, mask, rv_conforming(s, is_zero_if_true ? y : x, ref));
}

Reg rv_choice(Selector *s, Ref ref) {
    Reg result = choice_without_branch(s, ref);
    if (result) return result;
    const Inst *inst = select_inst(s, ref);
    bool keeps_first = should_keep(s, inst->args[1], inst->args[2], ref);
    Ref arm = inst->args[keeps_first ? 1 : 2];
    Comparison c = rv_condition(s, inst->args[0]);
    Reg kept = rv_conforms(s, arm, ref) ? select_use_here(s, arm) : rv_conforming(s, arm, ref);
    return keep_if(s, keeps_first ? c : inverted(c), kept, skipped_arm(s, inst->args[keeps_first ? 2 : 1], ref));
}

/* A minimum or a maximum. */
Reg rv_extreme(Selector *s, Ref ref) {
    static const u8 predicates[] = {ICMP_ULE, ICMP_UGE, ICMP_SLE, ICMP_SGE};
    const Inst *inst = select_inst(s, ref);
    Predicate predicate = predicates[inst->op - OP_UMIN];
    Ref kept = inst->args[0], other = inst->args[1];
    if (!ir_is_const(s->fn, other) && select_prefers_overwriting(s, other, kept)) SWAP(kept, other);
    bool is_signed = rv_compares_signed(s, predicate, kept, other);
    Reg x = rv_extended(s, kept, is_signed), y = rv_extended(s, other, is_signed);
    return keep_if(s, of_registers(predicate, x, y), x, moving(y));
}
