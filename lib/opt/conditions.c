#include "opt/conditions.h"

enum { MAX_FACTS_CONSULTED = 6, OUTCOMES = IF_EQUAL | IF_GREATER | IF_LESS };

u32 successor_for(const Function *fn, Ref terminator, u64 value) {
    if (ir_op(fn, terminator) == OP_BRANCH) return !value;
    Cases cases = ir_cases(fn, ir_inst(fn, terminator));
    for (u32 i = 0; i < cases.count; i++)
        if (cases.items[i].value == value) return (u32)cases.items[i].succ;
    return 0;
}

static u32 switch_facts(Function *fn, Ref terminator, u32 succ, Comparison *facts) {
    enum { MAX_CASES_SEARCHED = 32 };
    Cases cases = ir_cases(fn, ir_inst(fn, terminator));
    if (!succ || cases.count > MAX_CASES_SEARCHED) return 0;
    u64 low = UINT64_MAX, high = 0;
    for (u32 i = 0; i < cases.count; i++)
        if (cases.items[i].succ == succ) low = MIN(low, cases.items[i].value), high = MAX(high, cases.items[i].value);
    if (low != high) return 0;
    Ref value = ir_arg(fn, terminator, 0);
    facts[0] = (Comparison){ICMP_EQ, value, ir_const(fn, ir_type(fn, value), low)};
    return 1;
}

/* Adds what follows from `condition == truth`, at most two facts. */
static u32 consequences(const Function *fn, Ref condition, Ref truth, Comparison *facts) {
    const Inst *inst = ir_inst(fn, condition);
    bool holds = ir_const_bits(fn, truth);
    Ref second = 0;
    if (inst->op == OP_ICMP) {
        Predicate predicate = holds ? inst->predicate : icmp_inverse(inst->predicate);
        facts[0] = (Comparison){predicate, ir_arg(fn, condition, 0), ir_arg(fn, condition, 1)};
        return 1;
    }
    if (inst->op == (holds ? OP_AND : OP_OR)) second = ir_arg(fn, condition, 1);
    if (inst->op == OP_SELECT && ir_is_const_bits(fn, ir_arg(fn, condition, holds ? 2 : 1), !holds))
        second = ir_arg(fn, condition, holds ? 1 : 2);
    if (!second) return 0;
    facts[0] = (Comparison){ICMP_EQ, ir_arg(fn, condition, 0), truth};
    facts[1] = (Comparison){ICMP_EQ, second, truth};
    return 2;
}

u32 edge_facts(Function *fn, Block from, u32 succ, Comparison facts[MAX_EDGE_FACTS]) {
    Ref terminator = ir_terminator(fn, from);
    if (ir_op(fn, terminator) == OP_SWITCH) return switch_facts(fn, terminator, succ, facts);
    if (ir_op(fn, terminator) != OP_BRANCH) return 0;
    Ref truth = ir_const(fn, TYPE_I1, !succ);
    u32 count = 0;
    facts[count++] = (Comparison){ICMP_EQ, ir_arg(fn, terminator, 0), truth};
    for (u32 i = 0; i < count && count + 2 <= MAX_EDGE_FACTS; i++)
        if (facts[i].y == truth && facts[i].predicate == ICMP_EQ)
            count += consequences(fn, facts[i].x, truth, facts + count);
    return count;
}

static Truth relation_decides(Predicate known, Predicate asked) {
    if (icmp_is_signed(known) != icmp_is_signed(asked) && !icmp_is_equality(known) && !icmp_is_equality(asked))
        return UNDECIDED;
    if (!(known & ~asked & OUTCOMES)) return IS_TRUE;
    return known & asked & OUTCOMES ? UNDECIDED : IS_FALSE;
}

/* The values that a number may have, in unsigned order and, with the sign bit flipped, in signed order. */
typedef struct Bounds {
    u64 low[2], high[2], sign;
} Bounds;

static void narrow(Bounds *bounds, Predicate predicate, u64 constant) {
    for (u32 is_signed = 0; is_signed < 2; is_signed++) {
        u64 *low = &bounds->low[is_signed], *high = &bounds->high[is_signed];
        u64 limit = is_signed ? constant ^ bounds->sign : constant, gap = !(predicate & IF_EQUAL);
        if (!icmp_is_equality(predicate) && icmp_is_signed(predicate) != is_signed) continue;
        if ((!(predicate & IF_LESS) && limit >= *low) || limit == *low) *low = limit + gap;
        if ((!(predicate & IF_GREATER) && limit <= *high) || limit == *high) *high = limit - gap;
    }
    for (u32 from = 0; from < 2; from++) {
        if ((bounds->low[from] ^ bounds->high[from]) & bounds->sign) continue;
        bounds->low[!from] = MAX(bounds->low[!from], bounds->low[from] ^ bounds->sign);
        bounds->high[!from] = MIN(bounds->high[!from], bounds->high[from] ^ bounds->sign);
    }
}

static Truth bounds_decide(const Bounds *bounds, Predicate predicate, u64 constant) {
    for (u32 is_signed = 0; is_signed < 2; is_signed++) {
        if (!icmp_is_equality(predicate) && icmp_is_signed(predicate) != is_signed) continue;
        u64 low = bounds->low[is_signed], high = bounds->high[is_signed];
        u64 limit = is_signed ? constant ^ bounds->sign : constant;
        u32 possible = (low < limit ? IF_LESS : 0) | (high > limit ? IF_GREATER : 0) |
                       (low <= limit && limit <= high ? IF_EQUAL : 0);
        if (!(possible & ~predicate)) return IS_TRUE;
        if (!(possible & predicate)) return IS_FALSE;
    }
    return UNDECIDED;
}

Truth facts_decide(const Function *fn, const Comparison *facts, u32 count, Comparison question) {
    u32 bits = ir_bits(fn, question.x);
    bool has_bounds = bits <= 64 && ir_is_const(fn, question.y), is_narrowed = false;
    u64 most = low_mask(bits);
    Bounds bounds = {{0, 0}, {most, most}, most ^ most >> 1};
    for (u32 i = count; i--;) {
        Comparison fact = facts[i];
        if (fact.y == question.x) fact = (Comparison){predicate_swapped(fact.predicate), fact.y, fact.x};
        if (fact.x != question.x) continue;
        Truth truth = fact.y == question.y ? relation_decides(fact.predicate, question.predicate) : UNDECIDED;
        if (truth) return truth;
        if (!has_bounds) continue;
        is_narrowed = true;
        if (ir_is_const(fn, fact.y))
            narrow(&bounds, fact.predicate, ir_const_bits(fn, fact.y));
        else if (fact.predicate == ICMP_UGT)
            narrow(&bounds, ICMP_UGT, 0);
    }
    return is_narrowed ? bounds_decide(&bounds, question.predicate, ir_const_bits(fn, question.y)) : UNDECIDED;
}

/* In a preorder walk, a fact that does not hold here never will again. */
static u32 newest_fact(Conditions *conditions, Ref value) {
    if (!conditions_mention(conditions, value)) return 0;
    u32 *newest = &conditions->newest.items[value];
    while (*newest && !dominates(conditions->tree, conditions->facts.items[*newest].block, conditions->block))
        *newest = conditions->facts.items[*newest].older;
    return *newest;
}

static void add_fact(Conditions *conditions, Predicate predicate, Ref value, Ref other) {
    Op op = ir_op(conditions->fn, value);
    if (op_has(op, IS_FLOATING) && op != OP_PARAM) return;
    if (value >= conditions->newest.count) {
        vec_extend_to(conditions->arena, &conditions->newest,
                      conditions->fn->insts.count + conditions->fn->insts.count / 4);
        vec_reserve(conditions->arena, &conditions->facts, 2 * conditions->fn->blocks.count);
        vec_extend_to(conditions->arena, &conditions->facts, 1);
    }
    vec_push(conditions->arena, &conditions->facts,
             (Fact){conditions->block, predicate, other, newest_fact(conditions, value)});
    conditions->newest.items[value] = conditions->facts.count - 1;
}

void conditions_enter(Conditions *conditions, Block block) {
    conditions->block = block;
    const Edges *preds = &ir_block(conditions->fn, block)->preds;
    if (preds->count != 1) return;
    Comparison facts[MAX_EDGE_FACTS];
    u32 count = edge_facts(conditions->fn, preds->items[0].block, preds->items[0].index, facts);
    for (u32 i = 0; i < count; i++) {
        add_fact(conditions, facts[i].predicate, facts[i].x, facts[i].y);
        add_fact(conditions, predicate_swapped(facts[i].predicate), facts[i].y, facts[i].x);
    }
}

Ref conditions_constant(Conditions *conditions, Ref value) {
    const Function *fn = conditions->fn;
    const Fact *fact = &conditions->facts.items[newest_fact(conditions, value)];
    if (fact->predicate != ICMP_EQ || !ir_is_const(fn, fact->other)) return 0;
    bool is_address = ir_info_of(fn, value)->kind == KIND_POINTER && ir_const_bits(fn, fact->other);
    return is_address ? 0 : fact->other;
}

Truth conditions_decide(Conditions *conditions, Comparison question) {
    Comparison facts[MAX_FACTS_CONSULTED];
    u32 count = 0;
    for (u32 at = newest_fact(conditions, question.x); at && count < MAX_FACTS_CONSULTED;) {
        const Fact *fact = &conditions->facts.items[at];
        facts[count++] = (Comparison){fact->predicate, question.x, fact->other};
        at = fact->older;
    }
    return count ? facts_decide(conditions->fn, facts, count, question) : UNDECIDED;
}
