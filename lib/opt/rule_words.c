#include "opt/rule_words.h"

bool rule_is_decided(Match *m, Predicate predicate, Ref x, u64 constant) {
    if (!rule_is_integer(m, x) && !constant && icmp_is_equality(predicate))
        return m->decision = predicate == ICMP_NE, known_nonzero(m->fn, x);
    KnownBits known = known_bits(m->fn, x);
    u64 bias = icmp_is_signed(predicate) ? SIGN : 0, unknown = ~(known.zeros | known.ones) & ONES;
    u64 least = (known.ones ^ bias) & ~unknown, most = least | unknown, bound = constant ^ bias;
    u32 possible = (least < bound ? IF_LESS : 0) | (most > bound ? IF_GREATER : 0);
    if ((constant & ~unknown) == known.ones) possible |= IF_EQUAL;
    m->decision = predicate & possible;
    return !m->decision || (predicate & possible) == possible;
}

/* The values of `subject` from `first` on, going round if need be. */
typedef struct Range {
    Ref subject;
    u64 first, size; /* a size of 0 stands for all or nothing */
    u64 offset;      /* what is added to the subject before it is compared */
} Range;

static Range range_of(const Function *fn, Ref compare, bool inverted) {
    Predicate predicate = ir_inst(fn, compare)->predicate;
    if (inverted) predicate = icmp_inverse(predicate);
    Range range = {.subject = ir_arg(fn, compare, 0)};
    u32 bits = ir_bits(fn, range.subject);
    u64 bound = ir_const_bits(fn, ir_arg(fn, compare, 1)), least = icmp_is_signed(predicate) ? bit(bits - 1) : 0;
    u64 with_bound = predicate & IF_EQUAL ? 1 : 0;
    range.first = predicate & IF_GREATER ? bound + 1 - with_bound : predicate & IF_LESS ? least : bound;
    u64 end = predicate & IF_LESS || predicate == ICMP_EQ ? bound + with_bound : least;
    range.size = (end - range.first) & low_mask(bits);
    if (ir_op(fn, range.subject) == OP_ADD && ir_is_const(fn, ir_arg(fn, range.subject, 1))) {
        range.offset = ir_const_bits(fn, ir_arg(fn, range.subject, 1));
        range.subject = ir_arg(fn, range.subject, 0);
        range.first -= range.offset;
    }
    return range;
}

static bool intersect(Match *m, Range a, Range b) {
    if (a.subject != b.subject || !a.size || !b.size) return false;
    u64 mask = low_mask(rule_width(m, a.subject));
    u64 b_in_a = (b.first - a.first) & mask, a_in_b = (a.first - b.first) & mask;
    if (b_in_a && b_in_a < a.size && a_in_b < b.size) return false; /* two pieces */
    m->range_size = b_in_a < a.size ? MIN(b.size, a.size - b_in_a) : a_in_b < b.size ? MIN(a.size, b.size - a_in_b) : 0;
    m->range_shift = -((b_in_a < a.size ? b.first : a.first) + a.offset);
    return true;
}

bool rule_in_both(Match *m, Ref first, Ref second) {
    return intersect(m, range_of(m->fn, first, false), range_of(m->fn, second, false));
}

bool rule_in_neither(Match *m, Ref first, Ref second) {
    return intersect(m, range_of(m->fn, first, true), range_of(m->fn, second, true));
}

static u32 precision_of(u32 bits) {
    return bits == 16 ? 11 : bits == 32 ? 24 : bits == 64 ? 53 : bits == 80 ? 64 : 113;
}
u32 rule_precision(const Match *m, Ref x) { return precision_of(rule_width(m, x)); }
bool rule_rounds_once(const Match *m) { return rule_precision(m, m->inst->args[0]) >= 2 * precision_of(W) + 2; }

u64 rule_exact_reciprocal(const Match *m, u64 constant) {
    u32 fraction_bits = precision_of(W) - 1;
    u64 exponent = (constant & ~SIGN) >> fraction_bits, twice_bias = (SIGN >> fraction_bits) - 2;
    if (constant & low_mask(fraction_bits) || !exponent || exponent >= twice_bias) return 0;
    return (constant & SIGN) | (twice_bias - exponent) << fraction_bits;
}

u64 rule_as_single(const Match *m, Ref like, u64 constant) {
    u64 exponent = (constant >> 52 & 0x7ff) - (1023 - 127);
    if (rule_width(m, like) != 64 || constant & low_mask(52 - 23) || exponent - 1 >= 254) return 0;
    return constant >> 63 << 31 | exponent << 23 | (constant & low_mask(52)) >> (52 - 23);
}

bool match_is_narrow(const Match *m, Type type) { return ir_info(m->fn, type)->bits <= 64; }

bool match_is_integer(const Match *m, Type type) { return ir_info(m->fn, type)->lane_kind == KIND_INT; }

bool match_is_boolean(const Match *m, Type type) { return ir_info(m->fn, type)->element == TYPE_I1; }

bool match_is_all_ones(const Match *m, const Inst *constant) {
    u32 bits = ir_info(m->fn, constant->type)->bits;
    return inst_const_bits(constant) == low_mask(bits) && bits && bits <= 64;
}

bool match_is_float(const Match *m, const Inst *constant, u32 as_float, u64 as_double) {
    u32 bits = ir_info(m->fn, constant->type)->bits;
    return (bits == 32 || bits == 64) && inst_const_bits(constant) == (bits == 32 ? as_float : as_double);
}

bool match_is_lanewise(const Match *m, const Inst *select) {
    return rule_is_scalar(m, match_operand(m, select, 0)) == (ir_info(m->fn, select->type)->kind != KIND_VECTOR);
}

bool rule_once(const Match *m, Ref x) { return m->b->uses && (x >= m->b->counted || m->b->uses[x] <= 1); }

Type match_lanes_of(const Match *m, Type element) {
    return type_with_element(&m->fn->module->types, m->inst->type, element);
}

static Inst make_inst(Op op, u32 flags_or_predicate, Type type, Ref x, Ref y, Ref z) {
    Inst inst = {.op = op, .type = type, .args = {x, y, z}};
    if (op == OP_ICMP || op == OP_FCMP)
        inst.predicate = (u8)flags_or_predicate;
    else
        inst.flags = (u16)flags_or_predicate;
    return inst;
}

static bool is_idle_cast(const Match *m, Op op, Type type, Ref x) {
    return (op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT || op == OP_BITCAST) && ir_type(m->fn, x) == type;
}

Ref match_build(Match *m, Op op, u32 flags_or_predicate, Type type, Ref x, Ref y, Ref z) {
    return is_idle_cast(m, op, type, x) ? x : ir_emit(m->b, make_inst(op, flags_or_predicate, type, x, y, z));
}

bool match_become(Match *m, Op op, u32 flags_or_predicate, Ref x, Ref y, Ref z) {
    if (is_idle_cast(m, op, m->inst->type, x)) return match_give(m, x);
    Inst inst = make_inst(op, flags_or_predicate, m->inst->type, x, y, z);
    inst.block = m->inst->block, inst.previous = m->inst->previous, inst.next = m->inst->next, inst.loc = m->inst->loc;
    *m->inst = inst;
    return true;
}
