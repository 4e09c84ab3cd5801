/* Compares, and what uses their condition code. A compare is repeated at each user, so the code is never kept. */
#include "target/s390x/select.h"

enum { BRANCH_IMMEDIATE_BITS = 8, CC_NOT_ZERO = CC_ALWAYS ^ CC_EQUAL, CC_CARRY = CC_HIGH | CC_OVERFLOW };

/* Either the code has been set and `op` is S390_J, or `op` is a branch that compares these by itself. */
typedef struct Test {
    u32 op;
    u8 condition;
    Reg left, right;
    i64 immediate;
} Test;

/* Of integers, with any constant on the right. Narrow ones are extended as `is_signed` says. */
typedef struct Comparison {
    Ref left, right;
    u32 outcomes;
    u32 bits;
    bool is_signed, branches;
} Comparison;

static Test on_code(u32 condition) { return (Test){.op = S390_J, .condition = (u8)condition}; }
static bool is_equality(u32 outcomes) { return icmp_is_equality(outcomes); }

static u8 code_of(u32 outcomes) {
    return (outcomes & IF_EQUAL ? CC_EQUAL : 0) | (outcomes & IF_LESS ? CC_LOW : 0) |
           (outcomes & IF_GREATER ? CC_HIGH : 0) | (outcomes & IF_UNORDERED ? CC_OVERFLOW : 0);
}

/* The rows of a compare come in the order: signed 32, signed 64, unsigned 32, unsigned 64. */
static u32 variety(const Comparison *c, bool is_signed) { return (is_signed ? 0 : 2) + (c->bits == 64); }

static Reg compared(Selector *s, const Comparison *c, Ref ref) {
    return c->bits < 32 ? s390_extended(s, ref, c->is_signed) : select_use(s, ref);
}

/* Sets the code to CC_EQUAL if none of these bits is set. False if they are not all in one halfword. */
static bool test_under_mask(Selector *s, Ref value, u64 mask) {
    static const u16 by_halfword[] = {S390_TMLL, S390_TMLH, S390_TMHL, S390_TMHH};
    u32 byte = trailing_zeros(mask) / 8, halfword = byte / 2;
    if (!mask || mask >> 16 * halfword > UINT16_MAX) return false;
    Ref pointer = select_inst(s, value)->args[0];
    if (mask >> 8 * byte <= UINT8_MAX && select_can_fold_load(s, value) && s390_suits_address(s, pointer, S390_TM)) {
        Rm address = displaced(s390_address(s, pointer, S390_TM), (i32)(s390_size(s, value) - 1 - byte));
        select_emit_m(s, s390_imm(S390_TM, (i64)(mask >> 8 * byte)), address);
    } else {
        EMIT(s, s390_imm(by_halfword[halfword], (i64)(mask >> 16 * halfword)), use(select_use(s, value)));
    }
    return true;
}

static bool test_bits(Selector *s, const Comparison *c, i64 bound, Test *test) {
    const Inst *inst = select_inst(s, c->left);
    bool lacks_extension =
        c->bits < 32 && !(s390_extension(s, c->left) & (c->is_signed ? SIGN_EXTENDED : ZERO_EXTENDED));
    if (!bound && is_equality(c->outcomes)) {
        *test = on_code(c->outcomes == IF_EQUAL ? CC_EQUAL : CC_NOT_ZERO);
        if (select_is_private(s, c->left, OP_AND) && ir_is_const(s->fn, inst->args[1]))
            return test_under_mask(s, inst->args[0], ir_const_bits(s->fn, inst->args[1]));
        return lacks_extension && test_under_mask(s, c->left, low_mask(c->bits));
    }
    bool asks_if_negative = !bound && c->outcomes == IF_LESS, asks_if_not = bound == -1 && c->outcomes == IF_GREATER;
    *test = on_code(asks_if_not ? CC_EQUAL : CC_NOT_ZERO);
    return c->is_signed && lacks_extension && (asks_if_negative || asks_if_not) &&
           test_under_mask(s, c->left, (u64)1 << (c->bits - 1));
}

static bool fits(i64 bound, u32 bits, bool is_signed) {
    return is_signed ? fits_signed(bound, bits) : fits_unsigned((u64)bound, bits);
}

/* Whether some compare holds the bound in so many bits, and whether that is the signed one. */
static bool find_immediate(const Comparison *c, i64 *bound, u32 bits, bool *is_signed) {
    *is_signed = c->is_signed;
    if (fits(*bound, bits, *is_signed)) return true;
    if (!is_equality(c->outcomes)) return false;
    *is_signed = !c->is_signed;
    i64 other = c->bits == 32 && !*is_signed ? (i64)(u32)*bound : *bound;
    if (!fits(other, bits, *is_signed)) return false;
    *bound = other;
    return true;
}

static bool compare_in_memory(Selector *s, const Comparison *c, i64 bound) {
    static const u16 rows[2][4] = {{S390_CLI, S390_CLHHSI, S390_CLFHSI, S390_CLGHSI},
                                   {0, S390_CHHSI, S390_CHSI, S390_CGHSI}};
    Ref pointer = select_inst(s, c->left)->args[0];
    bool is_signed;
    if (!select_can_fold_load(s, c->left) || !find_immediate(c, &bound, MIN(c->bits, 16U), &is_signed)) return false;
    u32 op = rows[is_signed][log2_floor(c->bits / 8)];
    if (!op || !s390_suits_address(s, pointer, op)) return false;
    select_emit_m(s, s390_imm(op, bound), s390_address(s, pointer, op));
    return true;
}

static Test compare_registers(Selector *s, const Comparison *c) {
    static const u16 rows[] = {S390_CR, S390_CGR, S390_CLR, S390_CLGR};
    u32 kind = variety(c, c->is_signed), op = rows[kind];
    Reg left = compared(s, c, c->left);
    Rm right = c->bits < 32 ? in_register(compared(s, c, c->right)) : s390_operand(s, c->right, op);
    if (c->branches && right.reg) return (Test){S390_CRJ + kind, code_of(c->outcomes), left, right.reg, 0};
    s390_compare(s, op, left, right);
    return on_code(code_of(c->outcomes));
}

static Test compare_with_constant(Selector *s, Comparison *c) {
    static const u16 rows[] = {S390_CFI, S390_CGFI, S390_CLFI, S390_CLGFI};
    i64 bound = c->is_signed ? ir_const_value(s->fn, c->right) : (i64)ir_const_bits(s->fn, c->right);
    Test test;
    if (test_bits(s, c, bound, &test)) return test;
    if (compare_in_memory(s, c, bound)) return on_code(code_of(c->outcomes));
    if (c->outcomes == IF_LESS && bound == (c->is_signed ? INT8_MAX : UINT8_MAX) + 1) bound--, c->outcomes |= IF_EQUAL;
    bool is_signed;
    if (c->branches && find_immediate(c, &bound, BRANCH_IMMEDIATE_BITS, &is_signed))
        return (Test){S390_CIJ + variety(c, is_signed), code_of(c->outcomes), compared(s, c, c->left), 0, bound};
    bool is_at_hand = c->branches && c->bits >= 32 && select_hoists_constants(s);
    if (is_at_hand || !find_immediate(c, &bound, 32, &is_signed)) return compare_registers(s, c);
    u32 op = rows[variety(c, is_signed)];
    if (fits_signed(bound, 16) && (is_signed || is_equality(c->outcomes))) op = c->bits == 64 ? S390_CGHI : S390_CHI;
    EMIT(s, s390_imm(op, bound), use(compared(s, c, c->left)));
    return on_code(code_of(c->outcomes));
}

static Test compare_integers(Selector *s, const Inst *inst, bool branches) {
    Comparison c = {inst->args[0],
                    inst->args[1],
                    inst->predicate & ~IS_SIGNED,
                    ir_bits(s->fn, inst->args[0]),
                    icmp_is_signed(inst->predicate),
                    branches};
    if (!ir_is_const(s->fn, c.right) && (ir_is_const(s->fn, c.left) || select_can_fold_load(s, c.left))) {
        SWAP(c.left, c.right);
        c.outcomes = predicate_swapped(c.outcomes);
    }
    if (is_equality(c.outcomes)) c.is_signed = c.bits >= 32 || s390_extension(s, c.left) == SIGN_EXTENDED;
    return ir_is_const(s->fn, c.right) ? compare_with_constant(s, &c) : compare_registers(s, &c);
}

static Test compare_floats(Selector *s, const Inst *inst) {
    Ref left = inst->args[0], right = inst->args[1];
    Predicate predicate = inst->predicate;
    if (select_can_fold_load(s, left) && !ir_is_const_bits(s->fn, right, 0)) {
        SWAP(left, right);
        predicate = predicate_swapped(predicate);
    }
    Type type = ir_type(s->fn, left);
    Reg first = select_use(s, left);
    if (ir_is_const_bits(s->fn, right, 0)) {
        EMIT(s, s390(s390_for_float(S390_LTEBR, type)), def(select_temp(s, type)), use(first));
    } else {
        u32 op = s390_for_float(S390_CEBR, type);
        s390_compare(s, op, first, s390_operand(s, right, op));
    }
    return on_code(code_of(predicate));
}

static Test test_overflow(Selector *s, const Inst *inst) {
    bool is_wide = ir_bits(s->fn, inst->args[0]) == 64;
    Reg left = select_use(s, inst->args[0]), right = select_use(s, inst->args[1]);
    u32 op;
    switch (inst->op) {
    case OP_USUB_OVERFLOWS:
        s390_compare(s, is_wide ? S390_CLGR : S390_CLR, left, in_register(right));
        return on_code(CC_LOW);
    case OP_UADD_OVERFLOWS: op = is_wide ? S390_ALGRK : S390_ALRK; break;
    case OP_SADD_OVERFLOWS: op = is_wide ? S390_AGRK : S390_ARK; break;
    case OP_SSUB_OVERFLOWS: op = is_wide ? S390_SGRK : S390_SRK; break;
    default: op = is_wide ? S390_MSGRKC : S390_MSRKC;
    }
    EMIT(s, s390(op), def(s390_gpr(s)), use(left), use(right));
    return on_code(inst->op == OP_UADD_OVERFLOWS ? CC_CARRY : CC_OVERFLOW);
}

/* The instruction has a bit for each sign of each class, from zeros at the top to signalling NaNs. */
static Test test_class(Selector *s, const Inst *inst) {
    static const u16 by_class[] = {0x003, 0x00c, 0x010, 0x100, 0x040, 0x400, 0x800, 0x080, 0x200, 0x020};
    i32 classes = 0;
    for (u32 i = 0; i < COUNT_OF(by_class); i++) classes |= inst->index >> i & 1 ? by_class[i] : 0;
    Reg value = select_use(s, inst->args[0]);
    EMIT_RM(s, s390(s390_for_float(S390_TCEB, ir_type(s->fn, inst->args[0]))), based(0, classes), use(value));
    return on_code(CC_LOW);
}

static Test compare(Selector *s, const Inst *inst, bool branches) {
    switch (inst->op) {
    case OP_ICMP: return compare_integers(s, inst, branches);
    case OP_FCMP: return compare_floats(s, inst);
    case OP_IS_CLASS: return test_class(s, inst);
    default: return test_overflow(s, inst);
    }
}

bool s390_is_test(const Selector *s, Ref ref) {
    return select_should_repeat_compare(s, ref, BRANCH_IMMEDIATE_BITS) || select_is_private(s, ref, OP_IS_CLASS);
}

/* What reads the code must come next, so have its registers ready. */
static Test test_truth(Selector *s, Ref ref, bool branches) {
    const Inst *inst = select_inst(s, ref);
    bool inverted = inst->op == OP_XOR && ir_is_const_bits(s->fn, inst->args[1], 1);
    if (inverted) ref = inst->args[0];
    Test test = on_code(CC_NOT_ZERO);
    if (s390_is_test(s, ref))
        test = compare(s, select_inst(s, ref), branches);
    else if (branches && s390_extension(s, ref))
        test = (Test){S390_CIJ, CC_LOW | CC_HIGH, select_use(s, ref), 0, 0};
    else
        test_under_mask(s, ref, 1);
    if (inverted) test.condition ^= test.op == S390_J ? CC_ALWAYS : CC_ORDERED;
    return test;
}

void s390_select_branch(Selector *s, Ref ref) {
    Test test = test_truth(s, select_inst(s, ref)->args[0], true);
    MInst branch = {.op = (u16)test.op, .variant = test.condition, .flags = MI_BRANCH, .immediate = test.immediate};
    select_emit(s, branch, OPERANDS(use(test.left), use(test.right)) - !test.left - !test.right);
}

static MInst conditional(u32 op, u32 condition, i64 immediate) {
    return (MInst){.op = (u16)op, .variant = (u8)condition, .immediate = immediate};
}

void s390_select_flag(Selector *s, Reg result, Ref flag, i64 if_true) {
    Test test = compare(s, select_inst(s, flag), false);
    Reg zero = s390_constant(s, 0);
    EMIT(s, conditional(S390_LOCGHI, test.condition, if_true), tied(result), use(zero));
}

static bool is_short_constant(const Selector *s, Ref choice, Ref arm, i64 *value) {
    if (!ir_is_const(s->fn, arm) || !s390_is_integer(s, ir_type(s->fn, arm))) return false;
    *value = s390_is_wide(s, choice) ? s390_constant_image(s, arm) : ir_const_value(s->fn, arm);
    return fits_signed(*value, 16);
}

void s390_select_choice(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref taken = inst->args[1], otherwise = inst->args[2];
    i64 value = 0;
    bool inverted = !is_short_constant(s, ref, taken, &value) &&
                    (is_short_constant(s, ref, otherwise, &value) || select_prefers_overwriting(s, taken, otherwise));
    if (inverted) SWAP(taken, otherwise);
    bool is_constant = is_short_constant(s, ref, taken, &value);
    Reg old = is_constant ? select_use_here(s, otherwise) : select_use(s, otherwise);
    Reg new = is_constant ? 0 : select_use(s, taken), result = select_def(s, ref);
    u32 condition = test_truth(s, inst->args[0], false).condition ^ (inverted ? CC_ALWAYS : 0);
    u32 class = s390_class_of(s, inst->type);
    if (is_constant) {
        EMIT(s, conditional(S390_LOCGHI, condition, value), tied(result), use(old));
    } else if (class == CLASS_GPR && cpu_has(s->cpu, HAS_MISCELLANEOUS_3)) {
        EMIT(s, conditional(S390_SELGR, condition, 0), def(result), use(new), use(old));
    } else {
        MInst move = conditional(class == CLASS_GPR ? S390_LOCGR : S390_MOVE_IF, condition, 0);
        move.size = (u8)class;
        move.flags = MI_COMMUTES;
        EMIT(s, move, tied(result), use(old), use(new));
    }
}

/* An unsigned compare whose truth this is as a number, or null. */
static const Inst *counted_compare(const Selector *s, Ref ref) {
    Ref flag = select_inst(s, ref)->args[0];
    if (!select_is_private(s, ref, OP_ZEXT) || !select_is_private(s, flag, OP_ICMP)) return NULL;
    const Inst *test = select_inst(s, flag);
    bool is_strict = test->predicate == ICMP_ULT || test->predicate == ICMP_UGT;
    return is_strict && ir_bits(s->fn, test->args[0]) >= 32 ? test : NULL;
}

/* x + y + (a > b): the compare leaves the code that a carry would. */
bool s390_select_with_carry(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 side = counted_compare(s, inst->args[1]) != NULL;
    const Inst *test = counted_compare(s, inst->args[side]);
    if (!test) return false;
    Ref rest = inst->args[!side];
    const Inst *sum = select_inst(s, rest);
    u32 bits = ir_bits(s->fn, test->args[0]), is_less = test->predicate == ICMP_ULT;
    bool adds_two = select_is_private(s, rest, OP_ADD);
    Reg x = select_use(s, adds_two ? sum->args[0] : rest);
    Reg y = adds_two ? select_use(s, sum->args[1]) : select_invariant(s, s390_integer_constant(s, 0), CLASS_GPR);
    Reg greater = select_use(s, test->args[is_less]), less = select_use(s, test->args[!is_less]);
    s390_compare(s, bits == 64 ? S390_CLGR : S390_CLR, greater, in_register(less));
    s390_binary(s, (MInst){.op = S390_ALCGR, .flags = MI_COMMUTES}, select_def(s, ref), x, in_register(y));
    return true;
}

/* x - y - (a < b): here it takes a subtraction, for a compare gives equal operands the code of a borrow. */
bool s390_select_with_borrow(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref), *test = counted_compare(s, inst->args[1]);
    if (!test || ir_bits(s->fn, test->args[0]) < 64 || !select_is_private(s, inst->args[0], OP_SUB)) return false;
    const Inst *difference = select_inst(s, inst->args[0]);
    u32 is_less = test->predicate == ICMP_ULT;
    Reg x = select_use(s, difference->args[0]), y = select_use(s, difference->args[1]);
    Reg greater = select_use(s, test->args[is_less]), less = select_use(s, test->args[!is_less]);
    EMIT(s, s390(S390_SLGRK), def(s390_gpr(s)), use(less), use(greater));
    s390_binary(s, s390(S390_SLBGR), select_def(s, ref), x, in_register(y));
    return true;
}
