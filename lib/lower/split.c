/* Integer operations on several i64 words. The code for each is O(n log n) in the words, or a loop. */
#include "lower/lowering.h"

enum { MOST_WORDS_MULTIPLIED_INLINE = 8 };

static Ref word(Lowering *l, i64 value) { return constant(l, TYPE_I64, value); }
static Ref as_word(Lowering *l, Ref truth) { return cast(l, OP_ZEXT, truth, TYPE_I64); }
static bool is_zero(const Lowering *l, Ref value) { return ir_is_const_bits(l->fn, value, 0); }

static bool fits_one_word(const Lowering *l, Refs words) {
    for (u32 i = 1; i < words.count; i++)
        if (!is_zero(l, words.items[i])) return false;
    return true;
}

/* Adds or subtracts, and adds the carry or the borrow to `*carry`, if that is wanted. */
static Ref with_carry(Lowering *l, Op op, Ref x, Ref y, Ref *carry) {
    Ref result = binary(l, op, x, y);
    if (!carry || is_zero(l, y) || (op == OP_ADD && is_zero(l, x))) return result;
    Ref wrapped = op == OP_ADD ? icmp(l, ICMP_ULT, result, y) : icmp(l, ICMP_ULT, x, y);
    *carry = binary(l, OP_ADD, *carry, as_word(l, wrapped));
    return result;
}

static void add_words(Lowering *l, Op op, Refs x, Refs y, Refs result) {
    Ref carry = word(l, 0);
    for (u32 i = 0; i < x.count; i++) {
        Ref out = word(l, 0), *wanted = i + 1 < x.count ? &out : NULL;
        result.items[i] = with_carry(l, op, with_carry(l, op, x.items[i], y.items[i], wanted), carry, wanted);
        carry = out;
    }
}

static void multiply_words(Lowering *l, Refs x, Refs y, Refs result) {
    for (u32 i = 0; i < x.count; i++) result.items[i] = word(l, 0);
    for (u32 row = 0; row < y.count; row++) {
        if (is_zero(l, y.items[row])) continue;
        Ref carry = word(l, 0);
        for (u32 at = row; at < x.count; at++) {
            bool is_last = at + 1 == x.count;
            Ref low = binary(l, OP_MUL, x.items[at - row], y.items[row]);
            Ref high = is_last ? 0 : binary(l, OP_UMULH, x.items[at - row], y.items[row]),
                *wanted = is_last ? NULL : &high;
            result.items[at] =
                with_carry(l, OP_ADD, result.items[at], with_carry(l, OP_ADD, low, carry, wanted), wanted);
            carry = high;
        }
    }
}

/* A word of `y` on each trip. */
static Ref multiply_in_loop(Lowering *l, Ref x, Ref y) {
    Type type = type_of(l, x);
    Repeat loop = lower_begin_loop(l);
    Ref sum = lower_loop_variable(l, loop, constant(l, type, 0));
    Ref shifted = lower_loop_variable(l, loop, x), rest = lower_loop_variable(l, loop, y);
    Ref next_sum = binary(l, OP_ADD, sum, binary(l, OP_MUL, shifted, cast(l, OP_ZEXT, part_of(l, rest, 0), type)));
    Ref next_shifted = binary_const(l, OP_SHL, shifted, 64), next_rest = binary_const(l, OP_LSHR, rest, 64);
    lower_end_loop(l, loop, icmp_const(l, ICMP_NE, next_rest, 0));
    lower_set_next(l, sum, next_sum);
    lower_set_next(l, shifted, next_shifted);
    lower_set_next(l, rest, next_rest);
    return next_sum;
}

static bool is_sign_extended(const Lowering *l, Refs words) {
    Ref low = words.items[0], high = words.items[1];
    if (ir_is_const(l->fn, low) && ir_is_const(l->fn, high))
        return ir_const_value(l->fn, low) >> 63 == ir_const_value(l->fn, high);
    const Inst *fill = ir_inst(l->fn, high);
    return fill->op == OP_ASHR && fill->args[0] == low && ir_is_const_bits(l->fn, fill->args[1], 63);
}

static Ref multiply(Lowering *l, const Inst *inst, Refs x, Refs y) {
    Refs result = new_refs(l, x.count);
    if (x.count == 2 && is_sign_extended(l, x) && is_sign_extended(l, y)) {
        result.items[0] = binary(l, OP_MUL, x.items[0], y.items[0]);
        result.items[1] = binary(l, OP_SMULH, x.items[0], y.items[0]);
    } else if (x.count <= MOST_WORDS_MULTIPLIED_INLINE || fits_one_word(l, y)) {
        multiply_words(l, x, y, result);
    } else {
        return multiply_in_loop(l, inst->args[0], inst->args[1]);
    }
    return lower_bundle(l, inst->type, result);
}

/* The word that a shift by `distance` words brings to position `at`. */
static Ref moved_word(Op op, Refs words, u32 at, u64 distance, Ref fill) {
    if (op == OP_SHL) return distance <= at ? words.items[at - distance] : fill;
    return distance < words.count - at ? words.items[at + distance] : fill;
}

/* By less than a word. */
static Refs shift_bits(Lowering *l, Op op, Refs x, Ref count) {
    if (is_zero(l, count)) return x;
    Refs result = new_refs(l, x.count);
    for (u32 i = 0; i < x.count; i++) {
        Ref own = x.items[i], entering = moved_word(op, x, i, 1, 0);
        if (!entering) {
            result.items[i] = binary(l, op, own, count);
        } else if (is_zero(l, entering)) {
            result.items[i] = binary(l, op == OP_SHL ? OP_SHL : OP_LSHR, own, count);
        } else {
            result.items[i] = op == OP_SHL ? ir_ternary(&l->b, OP_FSHL, own, entering, count)
                                           : ir_ternary(&l->b, OP_FSHR, entering, own, count);
        }
    }
    return result;
}

static Refs shift_words(Lowering *l, Op op, Refs x, Ref count) {
    Ref fill = op == OP_ASHR ? sign_fill(l, x.items[x.count - 1]) : word(l, 0);
    x = shift_bits(l, op, x, binary_const(l, OP_AND, count, 63));
    for (u32 distance = 1; distance < x.count; distance *= 2) {
        Ref moves = icmp_const(l, ICMP_NE, binary_const(l, OP_AND, count, 64 * (i64)distance), 0);
        Refs moved = new_refs(l, x.count);
        for (u32 i = 0; i < x.count; i++)
            moved.items[i] = choose(l, moves, moved_word(op, x, i, distance, fill), x.items[i]);
        x = moved;
    }
    return x;
}

static bool all_words_are(const Lowering *l, Refs words, u32 count, u64 bits) {
    for (u32 i = 0; i < count; i++)
        if (!ir_is_const_bits(l->fn, words.items[i], bits)) return false;
    return true;
}

static Ref compare_words(Lowering *l, Predicate predicate, Refs x, Refs y) {
    u32 top = x.count - 1;
    if (icmp_is_equality(predicate)) {
        Ref differences = word(l, 0);
        for (u32 i = 0; i <= top; i++)
            differences = binary(l, OP_OR, differences, binary(l, OP_XOR, x.items[i], y.items[i]));
        return icmp_const(l, predicate, differences, 0);
    }
    Predicate plain = predicate & ~IS_SIGNED;
    bool low_words_never_decide = all_words_are(l, y, top, plain == ICMP_ULT || plain == ICMP_UGE ? 0 : UINT64_MAX);
    if (low_words_never_decide) return icmp(l, predicate, x.items[top], y.items[top]);
    Ref holds = icmp(l, plain, x.items[0], y.items[0]);
    for (u32 i = 1; i <= top; i++) {
        Ref tie = binary(l, OP_AND, icmp(l, ICMP_EQ, x.items[i], y.items[i]), holds);
        holds = binary(l, OP_OR, icmp(l, (i == top ? predicate : plain) & ~IF_EQUAL, x.items[i], y.items[i]), tie);
    }
    return holds;
}

static Ref count_bits(Lowering *l, Op op, Refs x) {
    Ref count = word(l, op == OP_CTPOP ? 0 : 64 * (i64)x.count);
    for (u32 i = 0; i < x.count; i++) {
        if (op == OP_CTPOP) {
            count = binary(l, OP_ADD, count, unary(l, op, x.items[i]));
            continue;
        }
        Ref own = x.items[op == OP_CTLZ ? i : x.count - 1 - i];
        Ref zeros = lower_emit(l, (Inst){.op = op, .flags = FLAG_NONZERO, .type = TYPE_I64, .args = {own}});
        zeros = binary_const(l, OP_ADD, zeros, 64 * (i64)(x.count - 1 - i));
        count = choose(l, icmp_const(l, ICMP_NE, own, 0), zeros, count);
    }
    return count;
}

static Ref divide(Lowering *l, const Inst *inst, Refs x, Refs y) {
    static const char names[][10] = {"__udivti3", "__divti3", "__umodti3", "__modti3"};
    if (fits_one_word(l, x) && fits_one_word(l, y)) {
        Op op = inst->op == OP_UDIV || inst->op == OP_SDIV ? OP_UDIV : OP_UREM;
        return cast(l, OP_ZEXT, binary(l, op, x.items[0], y.items[0]), inst->type);
    }
    if (x.count > 2 || l->legality->freestanding) return expand_integer(l, inst);
    Ref arguments[] = {inst->args[0], inst->args[1]};
    return lower_call_runtime(l, names[inst->op - OP_UDIV], inst->type, (Refs){arguments, 2}, PURE_ROUTINE);
}

Ref split_integer(Lowering *l, const Inst *inst) {
    Op op = inst->op;
    Refs x = lower_parts(l, inst->args[0]), y = inst->args[1] ? lower_parts(l, inst->args[1]) : x;
    Refs result = new_refs(l, x.count);
    switch (op) {
    case OP_ADD:
    case OP_SUB: add_words(l, op, x, y, result); break;
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        for (u32 i = 0; i < x.count; i++) result.items[i] = binary(l, op, x.items[i], y.items[i]);
        break;
    case OP_BSWAP:
    case OP_BITREVERSE:
        for (u32 i = 0; i < x.count; i++) result.items[i] = unary(l, op, x.items[x.count - 1 - i]);
        break;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: result = shift_words(l, op, x, y.items[0]); break;
    case OP_MUL: return multiply(l, inst, x, y);
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return divide(l, inst, x, y);
    case OP_UMULH:
    case OP_SMULH:
    case OP_UMUL_OVERFLOWS:
    case OP_SMUL_OVERFLOWS: return widen_integer(l, inst, type_int(l->types, 128 * x.count));
    case OP_CTPOP:
    case OP_CTLZ:
    case OP_CTTZ: return cast(l, OP_ZEXT, count_bits(l, op, x), inst->type);
    case OP_ICMP: return compare_words(l, inst->predicate, x, y);
    default: return expand_integer(l, inst);
    }
    return lower_bundle(l, inst->type, result);
}
