/* SVE instructions that work lane by lane. They use the size of the element, which suits unpacked vectors too. */
#include "target/aarch64/vector.h"

typedef struct Lanewise {
    u16 governed; /* overwrites its first operand where a predicate is true, or is unary */
    u16 free;     /* needs no predicate, and has a result of its own */
    u16 with_immediate;
} Lanewise;

/* clang-format off */
static const Lanewise lanewise[OP_COUNT] = {
    [OP_ADD] = {A64_Z_ADD_IF, A64_Z_ADD, A64_Z_ADD_IMM}, [OP_PTRADD] = {A64_Z_ADD_IF, A64_Z_ADD, A64_Z_ADD_IMM},
    [OP_SUB] = {A64_Z_SUB_IF, A64_Z_SUB, A64_Z_SUB_IMM}, [OP_MUL] = {A64_Z_MUL, 0, A64_Z_MUL_IMM},
    [OP_AND] = {A64_Z_AND_IF, A64_Z_AND, A64_Z_AND_IMM}, [OP_OR] = {A64_Z_ORR_IF, A64_Z_ORR, A64_Z_ORR_IMM},
    [OP_XOR] = {A64_Z_EOR_IF, A64_Z_EOR, A64_Z_EOR_IMM}, [OP_SHL] = {A64_Z_LSL, 0, A64_Z_LSL_IMM},
    [OP_LSHR] = {A64_Z_LSR, 0, A64_Z_LSR_IMM}, [OP_ASHR] = {A64_Z_ASR, 0, A64_Z_ASR_IMM},
    [OP_UMIN] = {A64_Z_UMIN, 0, A64_Z_UMIN_IMM}, [OP_UMAX] = {A64_Z_UMAX, 0, A64_Z_UMAX_IMM},
    [OP_SMIN] = {A64_Z_SMIN, 0, A64_Z_SMIN_IMM}, [OP_SMAX] = {A64_Z_SMAX, 0, A64_Z_SMAX_IMM},
    [OP_UDIV] = {A64_Z_UDIV, 0, 0}, [OP_SDIV] = {A64_Z_SDIV, 0, 0},
    [OP_UMULH] = {A64_Z_UMULH, 0, 0}, [OP_SMULH] = {A64_Z_SMULH, 0, 0},
    [OP_UADD_SAT] = {0, A64_Z_UQADD, 0}, [OP_SADD_SAT] = {0, A64_Z_SQADD, 0},
    [OP_USUB_SAT] = {0, A64_Z_UQSUB, 0}, [OP_SSUB_SAT] = {0, A64_Z_SQSUB, 0},
    [OP_ABS] = {A64_Z_ABS, 0, 0}, [OP_CTPOP] = {A64_Z_CNT, 0, 0}, [OP_CTLZ] = {A64_Z_CLZ, 0, 0},
    [OP_BSWAP] = {A64_Z_REVB, 0, 0}, [OP_BITREVERSE] = {A64_Z_RBIT, 0, 0},
    [OP_FADD] = {A64_Z_FADD_IF, A64_Z_FADD, 0}, [OP_FSUB] = {A64_Z_FSUB_IF, A64_Z_FSUB, 0},
    [OP_FMUL] = {A64_Z_FMUL_IF, A64_Z_FMUL, 0}, [OP_FDIV] = {A64_Z_FDIV, 0, 0}, [OP_FMA] = {A64_Z_FMLA, 0, 0},
    [OP_MINNUM] = {A64_Z_FMINNM, 0, 0}, [OP_MAXNUM] = {A64_Z_FMAXNM, 0, 0},
    [OP_MINIMUM] = {A64_Z_FMIN, 0, 0}, [OP_MAXIMUM] = {A64_Z_FMAX, 0, 0},
    [OP_FNEG] = {A64_Z_FNEG, 0, 0}, [OP_FABS] = {A64_Z_FABS, 0, 0}, [OP_SQRT] = {A64_Z_FSQRT, 0, 0},
    [OP_ROUND] = {A64_Z_FRINTM, 0, 0},
};
/* clang-format on */

u32 sve_lanewise_op(Op op, const TypeInfo *type) {
    u32 found = lanewise[op].governed ? lanewise[op].governed : lanewise[op].free;
    return a64_rows[found].sizes & type->bits / 8 ? found : 0;
}

/* An instruction that changes the active lanes of `old`. */
typedef struct Merge {
    u32 op;
    Ref old, x, y;
} Merge;

static Merge as_product_onto(const Selector *s, const Inst *sum, u32 product_at) {
    Ref product = sum->args[product_at];
    bool is_float = sum->op == OP_FADD || sum->op == OP_FSUB, subtracts = sum->op == OP_SUB || sum->op == OP_FSUB;
    if (!select_is_private(s, product, is_float ? OP_FMUL : OP_MUL) || (subtracts && !product_at) ||
        (is_float && !(sum->flags & select_inst(s, product)->flags & FLAG_CONTRACT)))
        return (Merge){0};
    return (Merge){(is_float ? A64_Z_FMLA : A64_Z_MLA) + subtracts, sum->args[!product_at], a64_arg(s, product, 0),
                   a64_arg(s, product, 1)};
}

static Merge as_multiply_add(const Selector *s, const Inst *inst) {
    if (inst->op == OP_FMA) {
        Merge merge = {A64_Z_FMLA, inst->args[2], inst->args[0], inst->args[1]};
        if (ir_op(s->fn, merge.y) == OP_FNEG) SWAP(merge.x, merge.y);
        if (select_is_private(s, merge.x, OP_FNEG)) merge.op = A64_Z_FMLS, merge.x = a64_arg(s, merge.x, 0);
        return merge;
    }
    if (inst->op != OP_ADD && inst->op != OP_SUB && inst->op != OP_FADD && inst->op != OP_FSUB) return (Merge){0};
    Merge merge = as_product_onto(s, inst, 1);
    return merge.op ? merge : as_product_onto(s, inst, 0);
}

/* The instruction that keeps `old` in the inactive lanes, if there is one. */
static Merge as_merge(const Selector *s, const Inst *inst, Ref old) {
    Merge merge = as_multiply_add(s, inst);
    if (merge.old == old) return merge;
    u32 op = lanewise[inst->op].governed + (inst->op == OP_ROUND ? inst->rounding : 0);
    if (op_infos[inst->op].operands == 1) return (Merge){op, old, inst->args[0], 0};
    if (inst->op == OP_FMA) return (Merge){0};
    if (inst->args[0] == old) return (Merge){op, old, inst->args[1], 0};
    return inst->args[1] == old && op_has(inst->op, COMMUTES) ? (Merge){op, old, inst->args[0], 0} : (Merge){0};
}

static bool emit_merge(Selector *s, Ref ref, Merge merge, Reg mask) {
    Reg old = select_use(s, merge.old), x = select_use(s, merge.x), y = merge.y ? select_use(s, merge.y) : 0;
    return a64_update(s, a64(merge.op, a64_size(s, ref)), select_def(s, ref), old, mask, x, y);
}

static bool select_choice(Selector *s, Ref ref, const Inst *inst) {
    Ref mask = inst->args[0], value = inst->args[1], old = inst->args[2];
    Merge merge =
        select_is_private(s, value, ir_op(s->fn, value)) ? as_merge(s, select_inst(s, value), old) : (Merge){0};
    if (merge.op) return emit_merge(s, ref, merge, select_use(s, mask));
    if (ir_is_const_bits(s->fn, old, 0) && ir_is_const(s->fn, value) && fits_signed(ir_const_value(s->fn, value), 8))
        return a64_apply(s, a64_imm(A64_Z_CPY_IMM, a64_size(s, ref), ir_const_value(s->fn, value)), select_def(s, ref),
                         mask, 0, 0);
    return a64_apply(s, a64(A64_Z_SEL, a64_size(s, ref)), select_def(s, ref), mask, value, old);
}

static bool select_with_immediate(Selector *s, Ref ref, const Inst *inst) {
    u32 op = lanewise[inst->op].with_immediate, size = a64_size(s, ref);
    if (!op || !ir_is_const(s->fn, inst->args[1])) return false;
    u64 bits = ir_const_bits(s->fn, inst->args[1]);
    MInst with = a64_imm(op, size, (i64)bits);
    switch (a64_rows[op].form) {
    case FORM_Z_BYTE:
        if (bits > UINT8_MAX) return false;
        break;
    case FORM_Z_SIGNED_BYTE:
        with.immediate = sign_extend(bits, 8 * size);
        if (!fits_signed(with.immediate, 8)) return false;
        break;
    case FORM_Z_BITMASK:
        with = a64_imm(op, 8, (i64)a64_repeat(bits, size));
        if (a64_bitmask((u64)with.immediate, 8) < 0) return false;
        break;
    default: return bits && bits < (u64)8 * size && a64_apply(s, with, select_def(s, ref), inst->args[0], 0, 0);
    }
    if (lanewise[inst->op].free && select_is_wanted(s, inst->args[0]) && select_hoists_constants(s)) return false;
    return a64_update(s, with, select_def(s, ref), select_use(s, inst->args[0]), 0, 0, 0);
}

static Reg unary(Selector *s, MInst inst, Reg result, Ref like, Reg x) {
    return a64_compute(s, inst, result, sve_all(s, like), x, 0);
}

static bool convert(Selector *s, Ref ref, u32 op, u32 size, u32 other_size) {
    return unary(s, a64_with(op, size, other_size, 0), select_def(s, ref), ref, select_use(s, a64_arg(s, ref, 0)));
}

static bool select_lanewise(Selector *s, Ref ref, const Inst *inst) {
    Lanewise ops = lanewise[inst->op];
    Ref x = inst->args[0], y = inst->args[1];
    u32 size = a64_size(s, ref);
    Merge merge = as_multiply_add(s, inst);
    if (merge.op) return emit_merge(s, ref, merge, sve_all(s, ref));
    if (!y) return ops.governed && convert(s, ref, as_merge(s, inst, x).op, size, 0);
    if (select_with_immediate(s, ref, inst)) return true;
    if (inst->op == OP_AND && a64_inverted(s, y))
        return a64_apply(s, a64(A64_Z_BIC, size), select_def(s, ref), x, a64_inverted(s, y), 0);
    if (ops.free) return a64_apply(s, a64(ops.free, size), select_def(s, ref), x, y, 0);
    bool overwrites_right = s->values[ref].feeds_phi && ir_op(s->fn, y) == OP_PHI;
    overwrites_right |= select_is_near(s, y) && !select_is_wanted(s, y) && ir_op(s->fn, x) != OP_PHI;
    if (op_has(inst->op, COMMUTES) && overwrites_right) SWAP(x, y);
    return ops.governed && emit_merge(s, ref, (Merge){ops.governed, x, y, 0}, sve_all(s, ref));
}

static Reg keep_bits(Selector *s, Ref ref, u64 bits) {
    MInst inst = a64_imm(A64_Z_AND_IMM, 8, (i64)a64_repeat(bits, a64_size(s, ref)));
    return a64_update(s, inst, mir_new_reg(s->machine, CLASS_Z), select_use(s, ref), 0, 0, 0);
}

static bool select_copy_sign(Selector *s, Ref ref, const Inst *inst) {
    u64 magnitude_bits = low_mask(ir_bits(s->fn, ref) - 1);
    Reg magnitude = keep_bits(s, inst->args[0], magnitude_bits), sign = keep_bits(s, inst->args[1], ~magnitude_bits);
    return a64_compute(s, a64(A64_Z_ORR, 8), select_def(s, ref), magnitude, sign, 0);
}

static bool select_extension(Selector *s, Ref ref, Ref x, bool is_signed) {
    if (ir_bits(s->fn, x) == 1)
        return a64_apply(s, a64_imm(A64_Z_CPY_IMM, a64_size(s, ref), is_signed ? -1 : 1), select_def(s, ref), x, 0, 0);
    if (is_signed && sve_loads_zeros(s, x) && ir_op(s->fn, x) != OP_GATHER && select_has_one_use(s, x)) {
        *a64_notes(s, x) = 8;
        select_copy(s, select_def(s, ref), select_use(s, x));
        return true;
    }
    return convert(s, ref, A64_Z_UXTB + 2 * log2_floor(a64_size(s, x)) + is_signed, a64_size(s, ref), 0);
}

bool sve_select(Selector *s, Ref ref) {
    if (sve_select_memory(s, ref) || sve_select_lanes(s, ref) || sve_select_predicate(s, ref)) return true;
    const Inst *inst = select_inst(s, ref);
    Ref x = inst->args[0];
    u32 size = a64_size(s, ref), from = a64_size(s, x);
    switch (inst->op) {
    case OP_SELECT: return select_choice(s, ref, inst);
    case OP_COPYSIGN: return select_copy_sign(s, ref, inst);
    case OP_CTTZ: {
        Reg reversed = unary(s, a64(A64_Z_RBIT, size), select_temp(s, inst->type), ref, select_use(s, x));
        return unary(s, a64(A64_Z_CLZ, size), select_def(s, ref), ref, reversed);
    }
    case OP_ZEXT:
    case OP_SEXT: return select_extension(s, ref, x, inst->op == OP_SEXT);
    case OP_FPEXT:
    case OP_FPTRUNC: return convert(s, ref, A64_Z_FCVT, size, from);
    case OP_UITOFP:
    case OP_SITOFP: return convert(s, ref, A64_Z_UCVTF + (inst->op == OP_SITOFP), size, from);
    case OP_FPTOUI:
    case OP_FPTOUI_SAT: return convert(s, ref, A64_Z_FCVTZU, from, size);
    case OP_FPTOSI:
    case OP_FPTOSI_SAT: return convert(s, ref, A64_Z_FCVTZS, from, size);
    default: return select_lanewise(s, ref, inst);
    }
}

Ref sve_same_register(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref x = inst->args[0], value = inst->args[1];
    switch (inst->op) {
    case OP_TRUNC: return ir_bits(s->fn, ref) > 1 ? x : 0;
    case OP_ZEXT: return sve_loads_zeros(s, x) ? x : 0;
    case OP_MASK_CAST: return sve_container_of(s, ref) > sve_container_of(s, x) || sve_is_clean(s, x) ? x : 0;
    case OP_SELECT: return ir_is_const_bits(s->fn, inst->args[2], 0) && sve_zeroing_mask(s, value) == x ? value : 0;
    default: return 0;
    }
}
