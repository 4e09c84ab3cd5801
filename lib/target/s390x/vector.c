/* Vector instructions that work lane by lane, and those that change the width of lanes. */
#include "analysis/known_bits.h"
#include "target/s390x/select.h"

/* `y` may be 0. */
Reg s390_vector_op(Selector *s, MInst inst, Reg x, Reg y) {
    Reg result = s390_vector(s);
    select_emit(s, inst, OPERANDS(def(result), use(x), use(y)) - !y);
    return result;
}

static Reg apply(Selector *s, MInst inst, Ref x, Ref y, Ref z) {
    Reg first = select_use(s, x), second = y ? select_use(s, y) : 0, third = z ? select_use(s, z) : 0;
    Reg result = s390_vector_op(s, inst, first, second);
    if (z) select_add_operand(s, use(third));
    return result;
}

static Reg shifted(Selector *s, u32 op, u32 size, Reg source, Rm count) {
    Reg result = s390_vector(s);
    EMIT_RM(s, s390_lanes(op, size, 0), count, def(result), use(source));
    return result;
}

/* Adds up neighbouring lanes of `size` bytes into those of `wanted`, which is at least 4. */
static Reg widening_sums(Selector *s, Reg lanes, u32 size, u32 wanted) {
    Reg zero = s390_vector_constant(s, 0, 0);
    if (size < 4) lanes = s390_vector_op(s, s390(size == 1 ? S390_VSUMB : S390_VSUMH), lanes, zero);
    return wanted == 4 ? lanes : s390_vector_op(s, s390(wanted == WORD ? S390_VSUMGF : S390_VSUMQF), lanes, zero);
}

static Reg count_ones_by_bytes(Selector *s, Ref source) {
    u32 size = s390_size(s, source);
    Reg counts = apply(s, s390_lanes(S390_VPOPCT, 1, 0), source, 0, 0);
    if (size > 2) return widening_sums(s, counts, 1, size);
    Reg sums = s390_vector_op(s, s390_lanes(S390_VA, 1, 0), counts, shifted(s, S390_VESL, 2, counts, based(0, 8)));
    return shifted(s, S390_VESRL, 2, sums, based(0, 8));
}

static Ref without_word_mask(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    return inst->op == OP_AND && ir_is_const_bits(s->fn, inst->args[1], UINT32_MAX) ? inst->args[0] : ref;
}

/* Doublewords multiply only through their words. */
static Reg multiply_doublewords(Selector *s, Ref x, Ref y) {
    if ((known_bits(s->fn, x).zeros & known_bits(s->fn, y).zeros) >> 32 == UINT32_MAX)
        return apply(s, s390(S390_VMLOF), without_word_mask(s, x), without_word_mask(s, y), 0);
    if (known_sign_bits(s->fn, x) > 32 && known_sign_bits(s->fn, y) > 32) return apply(s, s390(S390_VMOF), x, y, 0);
    Reg first = select_use(s, x), second = select_use(s, y);
    Reg crossed =
        s390_vector_op(s, s390_lanes(S390_VML, 4, 0), first, shifted(s, S390_VERLL, WORD, second, based(0, 32)));
    Reg high = shifted(s, S390_VESL, WORD, widening_sums(s, crossed, 4, WORD), based(0, 32));
    Reg result = s390_vector_op(s, s390(S390_VMALOF), first, second);
    select_add_operand(s, use(high));
    return result;
}

static Reg select_sum_or_difference(Selector *s, const Inst *inst, MInst plain) {
    int side = s390_fused_side(s, inst);
    if (side < 0) return apply(s, plain, inst->args[0], inst->args[1], 0);
    const Ref *factors = select_inst(s, inst->args[side])->args;
    plain.op = inst->op == OP_FADD ? S390_VFMA : S390_VFMS;
    return apply(s, plain, factors[0], factors[1], inst->args[!side]);
}

static Reg select_add(Selector *s, const Inst *inst, MInst plain) {
    for (u32 side = 0; side < 2 && plain.size < WORD; side++) {
        const Inst *product = select_inst(s, inst->args[side]);
        if (select_is_private(s, inst->args[side], OP_MUL))
            return apply(s, s390_lanes(S390_VMAL, plain.size, 0), product->args[0], product->args[1],
                         inst->args[!side]);
    }
    return apply(s, plain, inst->args[0], inst->args[1], 0);
}

/* The same count for all lanes is an address, as in a scalar shift. */
static Reg select_shift(Selector *s, Ref source, Ref count, u32 uniform_op, u32 lanewise_op) {
    u32 size = s390_size(s, source);
    const Inst *counts = select_inst(s, count);
    if (counts->op != OP_CONST && counts->op != OP_SPLAT)
        return apply(s, s390_lanes(lanewise_op, size, 0), source, count, 0);
    Reg value = select_use(s, source);
    Rm amount = s390_shift_count(s, counts->op == OP_SPLAT ? counts->args[0] : count, log2_floor(size) + 3);
    return shifted(s, uniform_op, size, value, amount);
}

static u32 compare_op(const Inst *inst) {
    if (inst->op == OP_FCMP_MASK)
        return inst->predicate == FCMP_OEQ ? S390_VFCE : inst->predicate == FCMP_OGT ? S390_VFCH : S390_VFCHE;
    return inst->predicate == ICMP_EQ ? S390_VCEQ : inst->predicate == ICMP_SGT ? S390_VCH : S390_VCHL;
}

/* Floats are widened from the even lanes. */
static Reg select_unpack(Selector *s, const Inst *inst) {
    static const u16 rows[2][2] = {{S390_VUPLH, S390_VUPLL}, {S390_VUPH, S390_VUPL}};
    u32 size = s390_size(s, inst->args[0]);
    Reg source = select_use(s, inst->args[0]);
    if (inst->combiner != OP_FPEXT)
        return s390_vector_op(s, s390_lanes(rows[inst->combiner == OP_SEXT][inst->index != 0], size, 0), source, 0);
    Reg spread = s390_vector_op(s, s390_lanes(inst->index ? S390_VMRL : S390_VMRH, size, 0), source, source);
    return s390_vector_op(s, s390(S390_VLDEB), spread, 0);
}

static Reg select_pack(Selector *s, const Inst *inst) {
    static const i8 even_lanes[VECTOR_BYTES] = {0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27};
    if (inst->combiner != OP_FPTRUNC)
        return apply(s, s390_lanes(S390_VPK, s390_size(s, inst->args[0]), 0), inst->args[0], inst->args[1], 0);
    Reg first = apply(s, s390(S390_VLEDB), inst->args[0], 0, 0);
    Reg second = inst->args[1] == inst->args[0] ? first : apply(s, s390(S390_VLEDB), inst->args[1], 0, 0);
    return s390_shuffle_bytes(s, first, second, even_lanes);
}

static Reg select_lanewise(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    const Ref *args = inst->args;
    u32 size = s390_size(s, ref);
    MInst plain = s390_lanes(s390_lanewise_op(s->cpu, inst->op, 8 * size), size, 0);
    switch (inst->op) {
    case OP_MUL:
        if (!plain.op) return multiply_doublewords(s, args[0], args[1]);
        break;
    case OP_CTPOP:
        if (!plain.op) return count_ones_by_bytes(s, args[0]);
        break;
    case OP_FADD:
    case OP_FSUB: return select_sum_or_difference(s, inst, plain);
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM: plain.immediate = s390_extremum_field(inst->op); break;
    case OP_ADD: return select_add(s, inst, plain);
    case OP_SUB:
        if (ir_is_const_bits(s->fn, args[0], 0)) return apply(s, s390_lanes(S390_VLC, size, 0), args[1], 0, 0);
        break;
    case OP_SHL: return select_shift(s, args[0], args[1], S390_VESL, plain.op);
    case OP_LSHR: return select_shift(s, args[0], args[1], S390_VESRL, plain.op);
    case OP_ASHR: return select_shift(s, args[0], args[1], S390_VESRA, plain.op);
    case OP_FSHL: return select_shift(s, args[0], args[2], S390_VERLL, S390_VERLLV);
    case OP_ICMP_MASK:
    case OP_FCMP_MASK: plain.op = (u16)compare_op(inst); break;
    case OP_BLEND: return apply(s, s390(S390_VSEL), args[1], args[2], args[0]);
    case OP_ROUND:
        plain.immediate = s390_rounding_fields(inst->rounding) >> 4 | s390_rounding_fields(inst->rounding) << 4;
        break;
    case OP_FPTOSI:
    case OP_FPTOUI: plain.immediate = ROUND_TO_ZERO << 4; break;
    case OP_UNPACK: return select_unpack(s, inst);
    case OP_PACK: return select_pack(s, inst);
    case OP_SPLAT: return s390_select_splat(s, inst);
    case OP_INSERT_LANE: return s390_select_insert(s, ref);
    case OP_SHUFFLE: return s390_select_shuffle(s, inst);
    default: break;
    }
    return plain.op ? apply(s, plain, args[0], args[1], args[2]) : 0;
}

static void select_total(Selector *s, Ref ref) {
    Ref source = select_inst(s, ref)->args[0];
    Reg total = widening_sums(s, select_use(s, source), s390_size(s, source), VECTOR_BYTES);
    EMIT_RM(s, s390_lanes(S390_VLGV, WORD, 0), based(0, 1), def(select_def(s, ref)), use(total));
}

bool s390_select_vector(Selector *s, Ref ref) {
    Op op = ir_op(s->fn, ref);
    if (op == OP_EXTRACT_LANE) {
        s390_select_extract(s, ref);
    } else if (op == OP_REDUCE) {
        select_total(s, ref);
    } else if (op < OP_AND || op > OP_XOR || !s390_select_complement(s, ref)) {
        Reg result = select_lanewise(s, ref);
        if (!result) return false;
        select_result(s, ref, result);
    }
    return true;
}
