/* Compares and their users, unfused: a compare makes a boolean, and every user tests that against zero. cmpsel.c joins
 * the two. */
#include "target/agx/select.h"

#include "analysis/known_bits.h"

enum { MAX_INVERSIONS = 4 }; /* that are looked through */

static Operand truth(bool value) { return agx_constant(value, 1); }

Test agx_test_of(const AgxSelector *s, Ref boolean) {
    u8 condition = AGX_UEQ | AGX_NEGATED;
    for (u32 depth = 0; depth < MAX_INVERSIONS; depth++, condition ^= AGX_NEGATED) {
        const Inst *inst = inst_of(s, boolean);
        if (inst->op != OP_XOR || !ir_is_const_bits(s->fn, inst->args[1], 1)) break;
        boolean = inst->args[0];
    }
    return (Test){false, condition, low_of(s, boolean), truth(false)};
}

Operand agx_choose(AgxSelector *s, Test test, u32 width, Operand yes, Operand no) {
    if (test.condition & AGX_NEGATED) SWAP(yes, no);
    return define(s, width,
                  (AgxInst){.op = test.is_float ? AGX_FCMPSEL : AGX_ICMPSEL,
                            .variant = test.condition & (u8)~AGX_NEGATED,
                            .operands = {{0}, test.a, test.b, yes, no}});
}

static Operand boolean_of(AgxSelector *s, Test test) { return agx_choose(s, test, 1, truth(true), truth(false)); }

static u8 integer_condition(Predicate predicate) {
    static const u8 unsigned_ones[] = {
        [ICMP_EQ] = AGX_UEQ,  [ICMP_NE] = AGX_UEQ | AGX_NEGATED,
        [ICMP_ULT] = AGX_ULT, [ICMP_UGE] = AGX_ULT | AGX_NEGATED,
        [ICMP_UGT] = AGX_UGT, [ICMP_ULE] = AGX_UGT | AGX_NEGATED,
    };
    return unsigned_ones[predicate & ~IS_SIGNED] | (icmp_is_signed(predicate) ? AGX_SEQ : 0);
}

static Test float_test(const AgxSelector *s, const Inst *inst) {
    static const u8 conditions[] = {[FCMP_OEQ] = AGX_FEQ, [FCMP_OGT] = AGX_FGT,  [FCMP_OGE] = AGX_FGTE,
                                    [FCMP_OLT] = AGX_FLT, [FCMP_OLE] = AGX_FLTE, [FCMP_ORD] = AGX_FEQ};
    bool is_negated = inst->predicate & IF_UNORDERED;
    Predicate ordered = is_negated ? fcmp_inverse(inst->predicate) : inst->predicate;
    return (Test){true, conditions[ordered] | (is_negated ? AGX_NEGATED : 0), agx_float_of(s, inst->args[0]),
                  agx_float_of(s, inst->args[ordered != FCMP_ORD])};
}

static bool is_sign_extended(const AgxSelector *s, Ref ref) {
    return ir_type(s->fn, ref) == TYPE_I64 && known_sign_bits(s->fn, ref) > 32;
}

static Operand compare_wide(AgxSelector *s, const Inst *inst) {
    Ref x = inst->args[0], y = inst->args[1];
    Test low = {false, integer_condition(inst->predicate), low_of(s, x), low_of(s, y)};
    Test high = {false, low.condition, high_of(s, x), high_of(s, y)}, same_high = {false, AGX_UEQ, high.a, high.b};
    if (is_sign_extended(s, x) && is_sign_extended(s, y)) return boolean_of(s, low);
    low.condition &= (u8)~AGX_SEQ;
    Operand by_low = boolean_of(s, low);
    if (is_constant(high.a, 0) && is_constant(high.b, 0)) return by_low;
    Operand by_high = icmp_is_equality(inst->predicate) ? truth(inst->predicate == ICMP_NE) : boolean_of(s, high);
    return agx_choose(s, same_high, 1, by_low, by_high);
}

Value agx_select_compare(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Ref x = inst->args[0], y = inst->args[1];
    if (inst->op == OP_FCMP) return narrow(boolean_of(s, float_test(s, inst)));
    u32 space = ir_info_of(s->fn, x)->address_space;
    if (ir_bits(s->fn, x) == 64 && space != SPACE_SHARED && space != SPACE_LOCAL) return narrow(compare_wide(s, inst));
    Operand (*source)(const AgxSelector *, Ref) = icmp_is_signed(inst->predicate) ? agx_signed_of : agx_unsigned_of;
    return narrow(boolean_of(s, (Test){false, integer_condition(inst->predicate), source(s, x), source(s, y)}));
}

Value agx_select_choice(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Test test = agx_test_of(s, inst->args[0]);
    Value yes = s->values[inst->args[1]], no = s->values[inst->args[2]];
    Operand low = agx_choose(s, test, yes.low.width, yes.low, no.low);
    if (width_of(s, ref) < 4) return narrow(low);
    bool is_alike = no.high.kind == OPERAND_CONSTANT && is_constant(yes.high, no.high.value);
    return agx_from_words(s, low, is_alike ? no.high : agx_choose(s, test, 2, yes.high, no.high));
}

static bool is_lone_compare(const AgxSelector *s, Ref ref) {
    return (ir_op(s->fn, ref) == OP_ICMP || ir_op(s->fn, ref) == OP_FCMP) && s->uses[ref] == 1;
}

/* As selects, so that a compare can fuse into them. */
Value agx_select_logic(AgxSelector *s, Ref ref) {
    const Inst *inst = inst_of(s, ref);
    Ref tested = inst->args[0], other = inst->args[1];
    if (inst->op == OP_XOR && ir_is_const_bits(s->fn, other, 1)) return narrow(boolean_of(s, agx_test_of(s, ref)));
    if (inst->op == OP_XOR) return narrow(bitop(s, AGX_TABLE_XOR, 1, low_of(s, tested), low_of(s, other)));
    if (is_lone_compare(s, other)) SWAP(tested, other);
    Operand rest = low_of(s, other);
    bool is_and = inst->op == OP_AND;
    return narrow(agx_choose(s, agx_test_of(s, tested), 1, is_and ? rest : truth(true), is_and ? truth(false) : rest));
}
