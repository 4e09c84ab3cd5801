/* NEON instructions that work lane by lane, and casts. */
#include "target/aarch64/vector.h"

/* clang-format off */
static const u16 lanewise[OP_COUNT] = {
    [OP_ADD] = A64_V_ADD, [OP_PTRADD] = A64_V_ADD, [OP_SUB] = A64_V_SUB, [OP_MUL] = A64_V_MUL, [OP_ABS] = A64_V_ABS,
    [OP_UADD_SAT] = A64_V_UQADD, [OP_SADD_SAT] = A64_V_SQADD, [OP_USUB_SAT] = A64_V_UQSUB, [OP_SSUB_SAT] = A64_V_SQSUB,
    [OP_UMIN] = A64_V_UMIN, [OP_UMAX] = A64_V_UMAX, [OP_SMIN] = A64_V_SMIN, [OP_SMAX] = A64_V_SMAX,
    [OP_SHL] = A64_V_USHL, [OP_LSHR] = A64_V_USHL, [OP_ASHR] = A64_V_SSHL,
    [OP_CTLZ] = A64_V_CLZ, [OP_CTPOP] = A64_V_CNT, [OP_BITREVERSE] = A64_V_RBIT,
    [OP_FADD] = A64_V_FADD, [OP_FSUB] = A64_V_FSUB, [OP_FMUL] = A64_V_FMUL, [OP_FDIV] = A64_V_FDIV,
    [OP_MINNUM] = A64_V_FMINNM, [OP_MAXNUM] = A64_V_FMAXNM, [OP_MINIMUM] = A64_V_FMIN, [OP_MAXIMUM] = A64_V_FMAX,
    [OP_FMA] = A64_V_FMLA, [OP_FNEG] = A64_V_FNEG, [OP_FABS] = A64_V_FABS, [OP_SQRT] = A64_V_FSQRT,
    [OP_ROUND] = A64_V_FRINTM, [OP_UITOFP] = A64_V_UCVTF, [OP_SITOFP] = A64_V_SCVTF,
    [OP_FPTOUI] = A64_V_FCVTZU, [OP_FPTOSI] = A64_V_FCVTZS, [OP_FPTOUI_SAT] = A64_V_FCVTZU, [OP_FPTOSI_SAT] = A64_V_FCVTZS,
};
/* clang-format on */

u32 neon_lanewise_op(Op op, const TypeInfo *type) {
    return a64_rows[lanewise[op]].sizes & type->bits / 8 ? lanewise[op] : 0;
}

/* "Less" is "greater" with the operands exchanged. */
u32 neon_compare_op(Op op, Predicate predicate) {
    static const u16 integers[16] = {[ICMP_EQ] = A64_V_CMEQ,
                                     [ICMP_UGT] = A64_V_CMHI,
                                     [ICMP_UGE] = A64_V_CMHS,
                                     [ICMP_SGT] = A64_V_CMGT,
                                     [ICMP_SGE] = A64_V_CMGE};
    static const u16 floats[16] = {[FCMP_OEQ] = A64_V_FCMEQ, [FCMP_OGT] = A64_V_FCMGT, [FCMP_OGE] = A64_V_FCMGE};
    return (op == OP_ICMP_MASK ? integers : floats)[predicate & IF_LESS ? predicate_swapped(predicate) : predicate];
}

static bool apply(Selector *s, u32 op, Ref ref, Ref x, Ref y) {
    return a64_apply(s, neon(s, op, ir_type(s->fn, ref)), select_def(s, ref), x, y, 0);
}

static bool accumulate(Selector *s, MInst inst, Ref ref, Ref old, Ref x, Ref y) {
    Reg total = select_use(s, old), first = select_use(s, x), second = y ? select_use(s, y) : 0;
    return a64_update(s, inst, select_def(s, ref), total, first, second, 0);
}

static Reg repeated(Selector *s, u64 lane, u32 size) {
    return select_invariant(s, a64_imm(A64_FLOAT_CONSTANT, 16, (i64)a64_repeat(lane, size)), CLASS_Q);
}

/* The half of a register that a vector is the extension of. */
typedef struct Half {
    Ref source;
    bool is_signed, is_high;
} Half;

static Half half_of(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Op cast = inst->op == OP_UNPACK ? inst->combiner : inst->op;
    if ((cast != OP_ZEXT && cast != OP_SEXT) || !select_is_near(s, ref)) return (Half){0};
    return (Half){inst->args[0], cast == OP_SEXT, inst->op == OP_UNPACK && inst->index};
}

static bool are_alike(Half x, Half y) {
    return x.source && y.source && x.is_signed == y.is_signed && x.is_high == y.is_high;
}

static MInst long_form(const Selector *s, u32 op, Half half) {
    return a64_with(op + half.is_signed, a64_size(s, half.source), half.is_high, 0);
}

/* Whether a product is one of two halves, of which the second may be a constant. */
static bool is_long_product(const Selector *s, const Inst *product) {
    Half x = half_of(s, product->args[0]);
    Ref y = product->args[1];
    if (!x.source || !ir_is_const(s->fn, y)) return are_alike(x, half_of(s, y));
    u32 bits = ir_bits(s->fn, x.source);
    return x.is_signed ? fits_signed(ir_const_value(s->fn, y), bits) : fits_unsigned(ir_const_bits(s->fn, y), bits);
}

/* Adds onto `total` unless that is 0. */
static bool long_product(Selector *s, u32 op, Ref ref, Ref total, const Inst *product) {
    Half x = half_of(s, product->args[0]);
    Ref y = product->args[1];
    MInst inst = long_form(s, op, x);
    Reg old = total ? select_use(s, total) : 0, left = select_use(s, x.source);
    Reg right =
        ir_is_const(s->fn, y) ? repeated(s, ir_const_bits(s->fn, y), inst.size) : select_use(s, half_of(s, y).source);
    return old ? a64_update(s, inst, select_def(s, ref), old, left, right, 0)
               : a64_compute(s, inst, select_def(s, ref), left, right, 0);
}

static bool is_right_shift(const Selector *s, Ref ref) {
    return (select_is_private(s, ref, OP_LSHR) || select_is_private(s, ref, OP_ASHR)) &&
           ir_is_const(s->fn, a64_arg(s, ref, 1)) &&
           ir_const_bits(s->fn, a64_arg(s, ref, 1)) - 1 < ir_bits(s->fn, ref) - 1;
}

static bool add_onto(Selector *s, Ref ref, Ref total, Ref term, bool subtracts) {
    const Inst *inst = select_inst(s, term);
    Type type = ir_type(s->fn, ref);
    if (select_is_private(s, term, OP_MUL)) {
        if (is_long_product(s, inst)) return long_product(s, A64_V_UMLAL + 2 * subtracts, ref, total, inst);
        return accumulate(s, neon(s, A64_V_MLA + subtracts, type), ref, total, inst->args[0], inst->args[1]);
    }
    if (!subtracts && is_right_shift(s, term)) {
        MInst shift = neon(s, A64_V_USRA + (inst->op == OP_ASHR), type);
        shift.immediate = ir_const_value(s->fn, inst->args[1]);
        return accumulate(s, shift, ref, total, inst->args[0], 0);
    }
    Half x = half_of(s, total), y = half_of(s, term);
    if (are_alike(x, y))
        return a64_apply(s, long_form(s, A64_V_UADDL + 2 * subtracts, y), select_def(s, ref), x.source, y.source, 0);
    return y.source &&
           a64_apply(s, long_form(s, A64_V_UADDW + 2 * subtracts, y), select_def(s, ref), total, y.source, 0);
}

/* The odd lanes of the double-width products. */
static bool select_high_product(Selector *s, Ref ref, bool is_signed) {
    Reg x = select_use(s, a64_arg(s, ref, 0)), y = select_use(s, a64_arg(s, ref, 1));
    MInst odd = neon(s, A64_V_UZP2, ir_type(s->fn, ref));
    Reg halves[2];
    for (u32 i = 0; i <= odd.variant; i++)
        halves[1] = halves[i] = a64_compute(s, a64_with(A64_V_UMULL + is_signed, odd.size, i, 0),
                                            mir_new_reg(s->machine, CLASS_Q), x, y, 0);
    odd.variant = true;
    return a64_compute(s, odd, select_def(s, ref), halves[0], halves[1], 0);
}

static bool select_logic(Selector *s, Ref ref, Op op, Ref x, Ref y) {
    if (op == OP_XOR && a64_is_value(s, y, -1)) return apply(s, A64_V_NOT, ref, x, 0);
    if (a64_inverted(s, x)) SWAP(x, y);
    if (op != OP_XOR && a64_inverted(s, y)) return apply(s, A64_V_BIC + op - OP_AND, ref, x, a64_inverted(s, y));
    return apply(s, A64_V_AND + op - OP_AND, ref, x, y);
}

static bool select_shift(Selector *s, Ref ref, Op op, Ref x, Ref count) {
    MInst inst = neon(s, lanewise[op], ir_type(s->fn, ref));
    if (ir_is_const(s->fn, count)) {
        inst.immediate = (i64)(ir_const_bits(s->fn, count) % ir_bits(s->fn, ref));
        inst.op = (u16)(A64_V_SHL + (inst.immediate ? op - OP_SHL : 0));
        return a64_apply(s, inst, select_def(s, ref), x, 0, 0);
    }
    Type type = ir_type(s->fn, ref);
    Reg value = select_use(s, x), left = select_use(s, count);
    if (op != OP_SHL) left = a64_compute(s, neon(s, A64_V_NEG, type), select_temp(s, type), left, 0, 0);
    return a64_compute(s, inst, select_def(s, ref), value, left, 0);
}

static bool select_compare(Selector *s, Ref ref, const Inst *inst) {
    static const u16 with_zero[16] = {[ICMP_EQ] = A64_V_CMEQ_ZERO,
                                      [ICMP_SGT] = A64_V_CMGT_ZERO,
                                      [ICMP_SGE] = A64_V_CMGE_ZERO,
                                      [ICMP_SLT] = A64_V_CMLT_ZERO,
                                      [ICMP_SLE] = A64_V_CMLE_ZERO};
    Ref x = inst->args[0], y = inst->args[1];
    if (inst->op == OP_ICMP_MASK && inst->predicate == ICMP_NE) { /* legal only with zero */
        bool is_and = select_is_private(s, x, OP_AND);
        return apply(s, A64_V_CMTST, ref, is_and ? a64_arg(s, x, 0) : x, is_and ? a64_arg(s, x, 1) : x);
    }
    if (inst->op == OP_ICMP_MASK && a64_is_value(s, y, 0) && with_zero[inst->predicate])
        return apply(s, with_zero[inst->predicate], ref, x, 0);
    if (inst->predicate & IF_LESS) SWAP(x, y);
    return apply(s, neon_compare_op(inst->op, inst->predicate), ref, x, y);
}

static Reg widen(Selector *s, Reg result, const Inst *inst) {
    Op cast = inst->op == OP_UNPACK ? inst->combiner : inst->op;
    u32 op = cast == OP_FPEXT ? A64_V_FCVTL : A64_V_USHLL + (cast == OP_SEXT);
    return a64_apply(s, a64_with(op, a64_size(s, inst->args[0]), inst->op == OP_UNPACK && inst->index, 0), result,
                     inst->args[0], 0, 0);
}

static bool dies_here(const Selector *s, Ref ref) {
    return !select_is_wanted(s, ref) &&
           (select_is_near(s, ref) || (ir_op(s->fn, ref) == OP_PARAM && s->block == ENTRY_BLOCK));
}

/* There is an instruction for overwriting each of the three. */
static bool select_blend(Selector *s, Ref ref, Ref mask, Ref if_set, Ref if_clear) {
    Type type = ir_type(s->fn, ref);
    bool carries = s->values[ref].feeds_phi && (ir_op(s->fn, if_set) == OP_PHI || ir_op(s->fn, if_clear) == OP_PHI);
    if (select_is_private(s, mask, OP_UNPACK) && !carries) { /* made this late, it finds the result's register free */
        Reg set = select_use(s, if_set), clear = select_use(s, if_clear);
        Reg wide = widen(s, select_temp(s, type), select_inst(s, mask));
        return a64_update(s, neon(s, A64_V_BSL, type), select_def(s, ref), wide, set, clear, 0);
    }
    if (dies_here(s, mask) && !carries) return accumulate(s, neon(s, A64_V_BSL, type), ref, mask, if_set, if_clear);
    if (dies_here(s, if_set) && ir_op(s->fn, if_clear) != OP_PHI)
        return accumulate(s, neon(s, A64_V_BIF, type), ref, if_set, if_clear, mask);
    return accumulate(s, neon(s, A64_V_BIT, type), ref, if_clear, if_set, mask);
}

static bool fuse(Selector *s, Ref ref, Ref x, Ref y, Ref addend, bool subtracts) {
    if (ir_op(s->fn, y) == OP_FNEG) SWAP(x, y);
    if (select_is_private(s, x, OP_FNEG)) x = a64_arg(s, x, 0), subtracts = !subtracts;
    return accumulate(s, neon(s, A64_V_FMLA + subtracts, ir_type(s->fn, ref)), ref, addend, x, y);
}

static bool contract(Selector *s, Ref ref, const Inst *sum) {
    int side = select_fusable_product(s, sum);
    if (side < 0 || (sum->op == OP_FSUB && !side)) return false;
    Ref product = sum->args[side];
    return fuse(s, ref, a64_arg(s, product, 0), a64_arg(s, product, 1), sum->args[!side], sum->op == OP_FSUB);
}

static bool select_copy_sign(Selector *s, Ref ref) {
    Reg signs = repeated(s, (u64)1 << (ir_bits(s->fn, ref) - 1), a64_size(s, ref));
    Reg magnitude = select_use(s, a64_arg(s, ref, 0)), sign = select_use(s, a64_arg(s, ref, 1));
    return a64_update(s, neon(s, A64_V_BIT, ir_type(s->fn, ref)), select_def(s, ref), magnitude, sign, signs, 0);
}

static bool select_truncation(Selector *s, Ref ref, Ref x) {
    u32 size = a64_size(s, ref);
    i64 count = is_right_shift(s, x) ? ir_const_value(s->fn, a64_arg(s, x, 1)) : 0;
    if (count && count <= (i64)8 * size)
        return a64_apply(s, a64_imm(A64_V_SHRN, size, count), select_def(s, ref), a64_arg(s, x, 0), 0, 0);
    return a64_apply(s, a64(A64_V_XTN, size), select_def(s, ref), x, 0, 0);
}

static bool is_high_half(const Selector *s, Ref ref) {
    return is_right_shift(s, ref) && a64_is_value(s, a64_arg(s, ref, 1), ir_bits(s->fn, ref) / 2);
}

static bool select_pack(Selector *s, Ref ref, const Inst *inst) {
    if (is_high_half(s, inst->args[0]) && is_high_half(s, inst->args[1]))
        return apply(s, A64_V_UZP2, ref, a64_arg(s, inst->args[0], 0), a64_arg(s, inst->args[1], 0));
    if (inst->combiner == OP_TRUNC) return apply(s, A64_V_UZP1, ref, inst->args[0], inst->args[1]);
    u32 size = a64_size(s, ref);
    Reg low = a64_apply(s, a64(A64_V_FCVTN, size), select_temp(s, inst->type), inst->args[0], 0, 0);
    return a64_update(s, a64_with(A64_V_FCVTN, size, true, 0), select_def(s, ref), low, select_use(s, inst->args[1]), 0,
                      0);
}

static bool select_byte_swap(Selector *s, Ref ref) {
    MInst inst = neon(s, A64_V_REV16 + log2_floor(a64_size(s, ref) / 2), ir_type(s->fn, ref));
    inst.size = 1;
    return a64_apply(s, inst, select_def(s, ref), a64_arg(s, ref, 0), 0, 0);
}

/* False where the plain instruction is wanted. */
static bool select_special(Selector *s, Ref ref, const Inst *inst) {
    Ref x = inst->args[0], y = inst->args[1];
    switch (inst->op) {
    case OP_ADD: return add_onto(s, ref, x, y, false) || add_onto(s, ref, y, x, false);
    case OP_SUB: return a64_is_value(s, x, 0) ? apply(s, A64_V_NEG, ref, y, 0) : add_onto(s, ref, x, y, true);
    case OP_MUL: return is_long_product(s, inst) && long_product(s, A64_V_UMULL, ref, 0, inst);
    case OP_UMULH:
    case OP_SMULH: return select_high_product(s, ref, inst->op == OP_SMULH);
    case OP_AND:
    case OP_OR:
    case OP_XOR: return select_logic(s, ref, inst->op, x, y);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return select_shift(s, ref, inst->op, x, y);
    case OP_BSWAP: return select_byte_swap(s, ref);
    case OP_FADD:
    case OP_FSUB: return contract(s, ref, inst);
    case OP_FMA: return fuse(s, ref, x, y, inst->args[2], false);
    case OP_COPYSIGN: return select_copy_sign(s, ref);
    case OP_ROUND: return apply(s, A64_V_FRINTM + inst->rounding, ref, x, 0);
    case OP_ICMP_MASK:
    case OP_FCMP_MASK: return select_compare(s, ref, inst);
    case OP_BLEND: return select_blend(s, ref, x, y, inst->args[2]);
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPEXT:
    case OP_UNPACK: return widen(s, select_def(s, ref), inst);
    case OP_TRUNC: return select_truncation(s, ref, x);
    case OP_FPTRUNC: return a64_apply(s, a64(A64_V_FCVTN, a64_size(s, ref)), select_def(s, ref), x, 0, 0);
    case OP_PACK: return select_pack(s, ref, inst);
    default: return false;
    }
}

bool neon_select(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (a64_select_memory(s, ref) || neon_select_lanes(s, ref) || neon_select_fields(s, ref) ||
        select_special(s, ref, inst))
        return true;
    return lanewise[inst->op] && apply(s, lanewise[inst->op], ref, inst->args[0], inst->args[1]);
}
