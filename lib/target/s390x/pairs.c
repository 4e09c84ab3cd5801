/* Instructions on an even and an odd register: division, the double-width product, and the count of leading zeros.
 * The first two have two results each, so one serves both a quotient and its remainder, or both halves of a product. */
#include "target/s390x/select.h"

enum { MAX_PARTNER_DISTANCE = 12 }; /* instructions */

/* Either part may be 0. */
Reg s390_pair(Selector *s, u32 class, Reg first, Reg second) {
    Reg pair = mir_new_reg(s->machine, class);
    EMIT(s, s390(MOP_COLLECT), def(pair));
    if (first) select_add_operand(s, use(first));
    if (second) select_add_operand(s, (MOperand){second, NO_UNIT, ROLE_USE, 1});
    return pair;
}

void s390_split(Selector *s, Reg pair, Reg first, Reg second) {
    select_emit(s, s390(MOP_SPLIT), NULL, 0);
    if (first) select_add_operand(s, def(first));
    if (second) select_add_operand(s, (MOperand){second, NO_UNIT, ROLE_DEF, 1});
    select_add_operand(s, use(pair));
}

static Op partner_op(Op op) {
    static const u8 partners[] = {[OP_MUL] = OP_UMULH, [OP_UMULH] = OP_MUL, [OP_UDIV] = OP_UREM, [OP_UREM] = OP_UDIV,
                                  [OP_SDIV] = OP_SREM, [OP_SREM] = OP_SDIV, [OP_SMULH] = OP_MUL};
    return partners[op];
}

/* Leaves the result to an earlier instruction on the same operands, if there is one. */
static bool follow_partner(Selector *s, Ref ref) {
    S390State *state = s390_state(s);
    const Inst *inst = select_inst(s, ref);
    Ref other = inst->previous;
    for (u32 left = MAX_PARTNER_DISTANCE; left && other && !state->leader;
         left--, other = select_inst(s, other)->previous) {
        const Inst *partner = select_inst(s, other);
        if (partner->op != partner_op(inst->op) || partner->args[0] != inst->args[0] ||
            partner->args[1] != inst->args[1] || !s->values[other].uses)
            continue;
        select_def(s, other);
        state->leader = other;
        state->follower = ref;
        return true;
    }
    return false;
}

static Reg operate(Selector *s, Op op, Ref left, Ref right) {
    bool is_wide = ir_bits(s->fn, left) == 64, is_signed = op == OP_SDIV || op == OP_SREM;
    Reg result = mir_new_reg(s->machine, CLASS_GPR_PAIR);
    if (op == OP_SMULH) {
        Reg first = select_use(s, left), second = select_use(s, right);
        EMIT(s, s390(S390_MGRK), def(result), use(first), use(second));
        return result;
    }
    u32 row = op == OP_UMULH ? S390_MLGR
              : is_signed    ? is_wide ? S390_DSGR : S390_DSGFR
              : is_wide      ? S390_DLGR
                             : S390_DLR;
    Reg odd = is_signed ? s390_extended(s, left, true) : select_use(s, left);
    Rm operand = s390_operand(s, right, row);
    Reg even = op == OP_UMULH || is_signed ? 0 : s390_constant(s, 0);
    s390_binary(s, s390(row), result, s390_pair(s, CLASS_GPR_PAIR, even, odd), operand);
    return result;
}

static void select_two_results(Selector *s, Ref ref) {
    S390State *state = s390_state(s);
    const Inst *inst = select_inst(s, ref);
    Ref other = state->leader == ref ? state->follower : 0;
    if (other) state->leader = 0;
    Reg pair = operate(s, inst->op == OP_MUL ? ir_op(s->fn, other) : inst->op, inst->args[0], inst->args[1]);
    Reg own = select_def(s, ref), second = other ? select_def(s, other) : 0;
    bool is_odd = inst->op == OP_MUL || inst->op == OP_UDIV || inst->op == OP_SDIV;
    s390_split(s, pair, is_odd ? second : own, is_odd ? own : second);
}

void s390_count_leading_zeros(Selector *s, Reg result, Reg source) {
    Reg pair = mir_new_reg(s->machine, CLASS_GPR_PAIR);
    EMIT(s, s390(S390_FLOGR), def(pair), use(source));
    s390_split(s, pair, result, 0);
}

bool s390_select_with_pair(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op < OP_MUL || inst->op > OP_SMULH || !partner_op(inst->op)) return false;
    if (follow_partner(s, ref)) return true;
    if (inst->op == OP_MUL && s390_state(s)->leader != ref) return false;
    select_two_results(s, ref);
    return true;
}
