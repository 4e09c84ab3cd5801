/* Vector instructions that work lane by lane, and those that change the width of lanes. */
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

/* The operand of a `not`, or 0. */
static Ref inverted(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool is_not = inst->op == OP_XOR && ir_is_const(s->fn, inst->args[1]) && ir_const_value(s->fn, inst->args[1]) == -1;
    return is_not && select_is_near(s, ref) ? inst->args[0] : 0;
}

static Reg select_logic(Selector *s, Ref ref, MInst plain) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inverted(s, ref);
    if (source && select_is_private(s, source, OP_OR))
        return apply(s, s390(S390_VNO), select_inst(s, source)->args[0], select_inst(s, source)->args[1], 0);
    if (source) return apply(s, s390(S390_VNO), source, source, 0);
    for (u32 side = 0; side < 2 && inst->op == OP_AND; side++)
        if (inverted(s, inst->args[side]))
            return apply(s, s390(S390_VNC), inst->args[!side], inverted(s, inst->args[side]), 0);
    return apply(s, plain, inst->args[0], inst->args[1], 0);
}

static Reg select_add(Selector *s, const Inst *inst, MInst plain) {
    for (u32 side = 0; side < 2; side++) {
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
    Reg value = select_use(s, source), result = s390_vector(s);
    Rm amount = s390_shift_count(s, counts->op == OP_SPLAT ? counts->args[0] : count, log2_floor(size) + 3);
    EMIT_RM(s, s390_lanes(uniform_op, size, 0), amount, def(result), use(value));
    return result;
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
    case OP_AND:
    case OP_XOR: return select_logic(s, ref, plain);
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

bool s390_select_vector(Selector *s, Ref ref) {
    if (ir_op(s->fn, ref) == OP_EXTRACT_LANE) {
        s390_select_extract(s, ref);
        return true;
    }
    Reg result = select_lanewise(s, ref);
    if (result) select_result(s, ref, result);
    return result;
}
