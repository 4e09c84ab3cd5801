/* Compares with a predicate that the target lacks, from those that it has: swapped, inverted, or two together. */
#include "lower/lowering.h"

#include <stdio.h>

static Predicate inverse_of(const Inst *inst, Predicate predicate) {
    return inst->op == OP_FCMP ? fcmp_inverse(predicate) : icmp_inverse(predicate);
}

/* The compare with another predicate, as one legal instruction if there is such. */
static bool find_direct(Lowering *l, Inst *inst, Predicate predicate) {
    inst->predicate = predicate;
    if (is_legal(l, *inst)) return true;
    inst->predicate = predicate_swapped(predicate);
    SWAP(inst->args[0], inst->args[1]);
    return is_legal(l, *inst);
}

static bool has_direct(Lowering *l, Inst inst, Predicate predicate) { return find_direct(l, &inst, predicate); }

static Ref emit_direct(Lowering *l, Inst inst, Predicate predicate) {
    return find_direct(l, &inst, predicate) ? lower_emit(l, inst) : 0;
}

static Ref emit_single(Lowering *l, const Inst *inst, Predicate predicate) {
    Ref direct = emit_direct(l, *inst, predicate);
    if (direct) return direct;
    Ref opposite = emit_direct(l, *inst, inverse_of(inst, predicate));
    return opposite ? invert(l, opposite) : 0;
}

static Ref expand_icmp(Lowering *l, const Inst *inst) {
    Predicate predicate = inst->predicate;
    Ref x = inst->args[0], y = inst->args[1], single = emit_single(l, inst, predicate);
    if (single) return single;
    if (info_of_type(l, type_of(l, x))->lane_kind == KIND_POINTER) {
        Ref address = cast(l, OP_PTRTOINT, x, integers_like(l, inst->type, POINTER_BITS));
        return icmp(l, predicate, address, cast(l, OP_PTRTOINT, y, type_of(l, address)));
    }
    if (icmp_is_equality(predicate)) {
        if (!has_direct(l, *inst, ICMP_ULT) && !has_direct(l, *inst, ICMP_UGE)) return 0;
        return icmp_const(l, predicate == ICMP_EQ ? ICMP_ULT : ICMP_UGE, binary(l, OP_XOR, x, y), 1);
    }
    if (!icmp_is_signed(predicate) && is_legal_on(l, OP_UMIN, x, y) && has_direct(l, *inst, ICMP_EQ)) {
        Ref least = binary(l, OP_UMIN, x, y);
        bool about_x = predicate == ICMP_ULE || predicate == ICMP_UGT;
        return icmp(l, predicate & IF_EQUAL ? ICMP_EQ : ICMP_NE, least, about_x ? x : y);
    }
    Predicate other = predicate ^ IS_SIGNED;
    if (!has_direct(l, *inst, other) && !has_direct(l, *inst, icmp_inverse(other))) return 0;
    Ref flip = sign_bit(l, type_of(l, x)), flipped = binary(l, OP_XOR, x, flip);
    return icmp(l, other, flipped, binary(l, OP_XOR, y, flip));
}

static Op joining(u32 first, u32 second, u32 wanted) {
    if ((first | second) == wanted) return OP_OR;
    if ((first & second) == wanted) return OP_AND;
    return (first ^ second) == wanted ? OP_XOR : OP_NONE;
}

/* Predicates are sets of outcomes, so two of those in `available` may add up to `wanted`. */
static Ref emit_pair(Lowering *l, const Inst *inst, u32 available, Predicate wanted) {
    for (u32 first = FCMP_OEQ; first < FCMP_TRUE; first++) {
        for (u32 second = first + 1; available >> first & 1 && second < FCMP_TRUE; second++) {
            Op op = joining(first, second, wanted);
            if (!(available >> second & 1) || op == OP_NONE) continue;
            Ref one = emit_direct(l, *inst, first);
            return binary(l, op, one, emit_direct(l, *inst, second));
        }
    }
    return 0;
}

static Ref call_compare(Lowering *l, const Inst *inst, const char *relation, Predicate against_zero) {
    char name[16];
    (void)snprintf(name, sizeof name, "__%s%s2", relation, lower_float_format(l, type_of(l, inst->args[0])).mode);
    Ref arguments[] = {inst->args[0], inst->args[1]};
    return icmp_const(l, against_zero, lower_call_runtime(l, name, TYPE_I32, (Refs){arguments, 2}, PURE_ROUTINE), 0);
}

static Ref compare_in_library(Lowering *l, const Inst *inst) {
    static const struct {
        char relation[6];
        u8 against_zero;
    } ordered[] = {
        [FCMP_OEQ] = {"eq", ICMP_EQ},  [FCMP_OGT] = {"gt", ICMP_SGT}, [FCMP_OGE] = {"ge", ICMP_SGE},
        [FCMP_OLT] = {"lt", ICMP_SLT}, [FCMP_OLE] = {"le", ICMP_SLE}, [FCMP_ORD] = {"unord", ICMP_EQ},
    };
    bool inverted = inst->predicate & IF_UNORDERED;
    Predicate predicate = inverted ? fcmp_inverse(inst->predicate) : inst->predicate;
    if (predicate == FCMP_ONE) {
        Ref less = call_compare(l, inst, "lt", ICMP_SLT);
        Ref differs = binary(l, OP_OR, less, call_compare(l, inst, "gt", ICMP_SGT));
        return inverted ? invert(l, differs) : differs;
    }
    Predicate test = ordered[predicate].against_zero;
    return call_compare(l, inst, ordered[predicate].relation, inverted ? icmp_inverse(test) : test);
}

static Ref expand_fcmp(Lowering *l, const Inst *inst) {
    Predicate predicate = inst->predicate;
    Ref x = inst->args[0], y = inst->args[1];
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE) return ir_const(l->fn, inst->type, predicate == FCMP_TRUE);
    Ref result = emit_single(l, inst, predicate);
    if (!result && inst->flags & FLAG_NO_NAN && predicate != FCMP_ORD && predicate != FCMP_UNO)
        result = emit_single(l, inst, predicate ^ IF_UNORDERED);
    if (result) return result;
    u32 available = 0;
    for (u32 other = FCMP_OEQ; other < FCMP_TRUE; other++) available |= (u32)has_direct(l, *inst, other) << other;
    if ((predicate == FCMP_ORD || predicate == FCMP_UNO) && available >> FCMP_OEQ & 1) {
        Ref ordered = fcmp(l, FCMP_OEQ, x, x);
        if (x != y) ordered = binary(l, OP_AND, ordered, fcmp(l, FCMP_OEQ, y, y));
        return predicate == FCMP_ORD ? ordered : invert(l, ordered);
    }
    result = emit_pair(l, inst, available, predicate);
    if (result) return result;
    result = emit_pair(l, inst, available, fcmp_inverse(predicate));
    if (result) return invert(l, result);
    if (element_in(l, type_of(l, x)) == TYPE_F16) return widen_half(l, inst);
    return is_vector(l, inst->type) ? 0 : compare_in_library(l, inst);
}

Ref expand_compare(Lowering *l, const Inst *inst) {
    return inst->op == OP_ICMP ? expand_icmp(l, inst) : expand_fcmp(l, inst);
}
