/* Integer arithmetic. */
#include "target/aarch64/vector.h"

enum { MAX_EXTENDED_SHIFT = 4 };

static Modified as_extension(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 bits = 0;
    if (inst->op == OP_AND && ir_is_const(s->fn, inst->args[1])) {
        u64 mask = ir_const_bits(s->fn, inst->args[1]);
        bits = mask & (mask + 1) ? 0 : count_ones(mask);
    } else if ((inst->op == OP_ZEXT || inst->op == OP_SEXT) && !a64_same_register(s, ref)) {
        bits = ir_bits(s->fn, inst->args[0]);
    }
    if ((bits != 8 && bits != 16 && bits != 32) || !a64_may_absorb(s, ref)) return (Modified){.ref = ref};
    return (Modified){inst->args[0], true, (u8)((inst->op == OP_SEXT ? SXTB : UXTB) + log2_floor(bits / 8)), 0};
}

static Modified as_shift(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Modified plain = {.ref = ref};
    bool rotates = (inst->op == OP_FSHL || inst->op == OP_FSHR) && inst->args[0] == inst->args[1];
    if (!rotates && inst->op != OP_MUL && (inst->op < OP_SHL || inst->op > OP_ASHR)) return plain;
    Ref count = inst->args[1 + rotates];
    if (!ir_is_const(s->fn, count) || !a64_may_absorb(s, ref)) return plain;
    u64 amount = ir_const_bits(s->fn, count), bits = ir_bits(s->fn, ref);
    if (inst->op == OP_MUL)
        return is_power_of_two(amount) ? (Modified){inst->args[0], false, LSL, (u8)log2_floor(amount)} : plain;
    if (rotates) return (Modified){inst->args[0], false, ROR, (u8)((inst->op == OP_FSHL ? -amount : amount) % bits)};
    if (inst->op != OP_SHL && bits < 32) return plain;
    return (Modified){inst->args[0], false, (u8)(LSL + inst->op - OP_SHL), (u8)(amount % bits)};
}

/* What can extend cannot rotate. */
Modified a64_modified(const Selector *s, Ref ref, bool may_extend) {
    Modified shift = as_shift(s, ref);
    if (!may_extend) return shift;
    if (shift.kind == ROR) return (Modified){.ref = ref};
    if (shift.kind != LSL || shift.amount > MAX_EXTENDED_SHIFT) return shift;
    Modified extension = as_extension(s, shift.ref);
    extension.amount = shift.amount;
    return extension;
}

/* How much is saved by making it the last operand. */
static u32 merit(const Selector *s, Ref ref, bool may_extend) {
    return a64_modified(s, ref, may_extend).ref == ref ? 0 : 1 + select_has_one_use(s, ref);
}

static void apply_modified(Selector *s, u32 op, Ref ref, Ref left, Modified right) {
    if (right.extends) op += A64_ADD_EXT - A64_ADD;
    MInst inst = a64_with(op, a64_alu_size(s, ref), right.kind, right.amount);
    a64_apply(s, inst, select_def(s, ref), left ? left : right.ref, left ? right.ref : 0, 0);
}

/* The i32 of which this i64 is the extension, or the constant itself if it could be one; else 0. */
static Ref narrow_factor(const Selector *s, Ref ref, bool is_signed) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_CONST)
        return (is_signed ? fits_signed((i64)inst_const_bits(inst), 32) : inst_const_bits(inst) <= UINT32_MAX) ? ref
                                                                                                               : 0;
    if (inst->op == (is_signed ? OP_SEXT : OP_ZEXT) && ir_bits(s->fn, inst->args[0]) == 32 && select_is_near(s, ref))
        return inst->args[0];
    if (!is_signed && inst->op == OP_AND && ir_is_const_bits(s->fn, inst->args[1], UINT32_MAX) &&
        select_is_near(s, ref))
        return inst->args[0];
    return a64_clean_bits(s, ref) + is_signed <= 32 ? ref : 0;
}

/* With no addend it is the bare product. */
static void multiply_add(Selector *s, Ref ref, Ref product, Ref addend, bool subtracts) {
    Ref x = a64_arg(s, product, 0), y = a64_arg(s, product, 1);
    u32 size = a64_alu_size(s, ref), op = addend ? A64_MADD + subtracts : A64_MUL;
    for (u32 is_signed = 0; is_signed < 2 && size == 8; is_signed++) {
        Ref narrow_x = narrow_factor(s, x, is_signed), narrow_y = narrow_x ? narrow_factor(s, y, is_signed) : 0;
        if (!narrow_y) continue;
        x = narrow_x, y = narrow_y;
        op = addend ? A64_UMADDL + 2 * is_signed + subtracts : A64_UMULL + is_signed;
        break;
    }
    a64_apply(s, a64(op, size), select_def(s, ref), x, y, addend);
}

static bool is_private_product(const Selector *s, Ref ref) {
    return select_is_private(s, ref, OP_MUL) && as_shift(s, ref).ref == ref;
}

static void select_multiply(Selector *s, Ref ref) {
    Ref x = a64_arg(s, ref, 0), y = a64_arg(s, ref, 1);
    u64 factor = ir_is_const(s->fn, y) ? ir_const_bits(s->fn, y) : 0, mask = low_mask(ir_bits(s->fn, ref));
    if (is_power_of_two(factor))
        a64_apply(s, a64_imm(A64_LSL_IMM, a64_alu_size(s, ref), log2_floor(factor)), select_def(s, ref), x, 0, 0);
    else if (factor && is_power_of_two(factor - 1))
        apply_modified(s, A64_ADD, ref, x, (Modified){x, false, LSL, (u8)log2_floor(factor - 1)});
    else if (factor && is_power_of_two(-factor & mask))
        apply_modified(s, A64_NEG, ref, 0, (Modified){x, false, LSL, (u8)log2_floor(-factor & mask)});
    else if (factor && is_power_of_two((1 - factor) & mask))
        apply_modified(s, A64_SUB, ref, x, (Modified){x, false, LSL, (u8)log2_floor((1 - factor) & mask)});
    else
        multiply_add(s, ref, ref, 0, false);
}

static bool add_constant(Selector *s, Ref ref, Ref x, u64 amount) {
    bool subtracts = (i64)amount < 0;
    u64 magnitude = subtracts ? -amount : amount;
    MInst inst = a64_imm(A64_ADD_IMM + subtracts, a64_alu_size(s, ref), (i64)magnitude);
    if (a64_is_addend(magnitude)) return a64_apply(s, inst, select_def(s, ref), x, 0, 0);
    if (magnitude >= 1 << 24 || select_hoists_constants(s)) return false;
    inst.immediate = (i64)(magnitude & ~(u64)4095);
    Reg most = a64_apply(s, inst, a64_gpr(s), x, 0, 0);
    inst.immediate = (i64)(magnitude & 4095);
    return a64_compute(s, inst, select_def(s, ref), most, 0, 0);
}

/* `x + (condition ? 1 : 0)` */
static bool add_flag(Selector *s, Ref ref, Ref x, Ref flag, Op extension) {
    if (!select_is_private(s, flag, extension) || !a64_is_in_flags(s, a64_arg(s, flag, 0))) return false;
    Reg value = a64_use_or_zero(s, x);
    Condition condition = a64_condition(s, a64_arg(s, flag, 0));
    return a64_compute(s, a64_with(A64_CSINC, a64_alu_size(s, ref), condition ^ 1, 0), select_def(s, ref), value, value,
                       0);
}

static void select_sum_of(Selector *s, Ref ref, Ref x, Ref y, bool subtracts) {
    if (ir_is_const(s->fn, y)) {
        u64 amount = (u64)ir_const_value(s->fn, y);
        if (add_constant(s, ref, x, subtracts ? -amount : amount)) return;
    }
    if (cpu_has(s->cpu, HAS_SVE) && sve_add_length(s, ref, x, y, subtracts)) return;
    if (add_flag(s, ref, x, y, subtracts ? OP_SEXT : OP_ZEXT) || (!subtracts && add_flag(s, ref, y, x, OP_ZEXT)))
        return;
    if (!subtracts && !is_private_product(s, y) && (is_private_product(s, x) || merit(s, x, true) > merit(s, y, true)))
        SWAP(x, y);
    Modified right = a64_modified(s, y, true);
    if (is_private_product(s, y))
        multiply_add(s, ref, y, x, subtracts);
    else if (subtracts && a64_is_value(s, x, 0) && as_shift(s, y).kind != ROR)
        apply_modified(s, A64_NEG, ref, 0, as_shift(s, y));
    else if (right.extends || right.kind != LSL || !select_has_one_use(s, y) || !a64_negated(s, right.ref))
        apply_modified(s, A64_ADD + subtracts, ref, x, right);
    else
        apply_modified(s, A64_ADD + !subtracts, ref, x,
                       (Modified){a64_negated(s, right.ref), false, LSL, right.amount});
}

static void select_logic(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Ref x = inst->args[0], y = inst->args[1];
    u32 size = a64_alu_size(s, ref), which = inst->op - OP_AND;
    bool is_flag = inst->type == TYPE_I1; /* whose upper bits must stay as clean as they are */
    if (inst->op == OP_OR && !is_flag && (a64_select_insertion(s, ref, x, y) || a64_select_insertion(s, ref, y, x)))
        return;
    if (ir_is_const(s->fn, y)) {
        u64 bits = ir_const_bits(s->fn, y);
        if (inst->op == OP_XOR && !is_flag && a64_is_value(s, y, -1)) {
            apply_modified(s, A64_MVN, ref, 0, as_shift(s, x));
            return;
        }
        if (a64_bitmask(bits, size) >= 0) {
            a64_apply(s, a64_imm(A64_AND_IMM + which, size, (i64)bits), select_def(s, ref), x, 0, 0);
            return;
        }
    }
    /* `a64_clean_bits` looks through a narrow `and`, so that must see its operands as they are. */
    if (is_flag || (inst->op == OP_AND && ir_bits(s->fn, ref) < 32)) {
        apply_modified(s, A64_AND + which, ref, x, (Modified){.ref = y});
        return;
    }
    if (!a64_inverted(s, y) && (a64_inverted(s, x) || merit(s, x, false) > merit(s, y, false))) SWAP(x, y);
    Ref inverted = a64_inverted(s, y);
    apply_modified(s, (inverted ? A64_BIC : A64_AND) + which, ref, x, as_shift(s, inverted ? inverted : y));
}

/* The hardware reads only the low bits of a count. */
static Ref bare_count(const Selector *s, Ref count, u32 size) {
    for (;;) {
        const Inst *inst = select_inst(s, count);
        bool is_mask = inst->op == OP_AND && ir_is_const(s->fn, inst->args[1]) &&
                       !(~ir_const_bits(s->fn, inst->args[1]) & (8 * size - 1));
        bool is_extension = (inst->op == OP_ZEXT || inst->op == OP_SEXT) && ir_bits(s->fn, inst->args[0]) >= 8;
        if (!(is_mask || is_extension) || !select_is_near(s, count)) return count;
        count = inst->args[0];
    }
}

static Reg shift_count(Selector *s, Ref count, u32 size, bool negates) {
    count = bare_count(s, count, size);
    Ref minuend = a64_arg(s, count, 0);
    if (select_is_private(s, count, OP_SUB) && ir_is_const(s->fn, minuend) &&
        !(ir_const_bits(s->fn, minuend) % (8 * size))) {
        count = a64_arg(s, count, 1);
        negates = !negates;
    }
    return negates ? a64_apply(s, a64(A64_NEG, 4), a64_gpr(s), count, 0, 0) : select_use(s, count);
}

static void select_shift(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = a64_alu_size(s, ref);
    Reg value =
        inst->op == OP_SHL ? select_use(s, inst->args[0]) : a64_extended(s, inst->args[0], inst->op == OP_ASHR, size);
    Reg count = shift_count(s, inst->args[1], size, false);
    a64_compute(s, a64(A64_LSL + inst->op - OP_SHL, size), select_def(s, ref), value, count, 0);
}

static void select_funnel(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = a64_size(s, ref);
    if (!ir_is_const(s->fn, inst->args[2])) {
        Reg value = select_use(s, inst->args[0]), count = shift_count(s, inst->args[2], size, inst->op == OP_FSHL);
        a64_compute(s, a64(A64_ROR, size), select_def(s, ref), value, count, 0);
        return;
    }
    u32 count = (u32)ir_const_bits(s->fn, inst->args[2]) % (8 * size);
    bool is_left = inst->op == OP_FSHL;
    a64_apply(s, a64_imm(A64_EXTR, size, is_left && count ? 8 * size - count : count), select_def(s, ref),
              inst->args[0], inst->args[!is_left || count], 0);
}

static void select_population(Selector *s, Ref ref) {
    u32 size = a64_size(s, ref);
    Reg bytes = a64_apply(s, a64_with(A64_FMOV_IN, size, size, 0), select_temp(s, TYPE_F64), a64_arg(s, ref, 0), 0, 0);
    Reg counts = a64_compute(s, a64(A64_V_CNT, 1), select_temp(s, TYPE_F64), bytes, 0, 0);
    Reg total = a64_compute(s, a64(A64_V_ADDV, 1), select_temp(s, TYPE_F64), counts, 0, 0);
    a64_compute(s, a64_with(A64_FMOV_OUT, 4, 4, 0), select_def(s, ref), total, 0, 0);
}

static u32 direct_op(const Selector *s, Ref ref) {
    switch (ir_op(s->fn, ref)) {
    case OP_UDIV: return A64_UDIV;
    case OP_SDIV: return A64_SDIV;
    case OP_UMULH: return A64_UMULH;
    case OP_SMULH: return A64_SMULH;
    case OP_CTLZ: return A64_CLZ;
    case OP_BITREVERSE: return A64_RBIT;
    case OP_BSWAP: return A64_REV16 + log2_floor(a64_size(s, ref) / 2);
    default: return 0;
    }
}

bool a64_select_integer(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = a64_alu_size(s, ref);
    if (cpu_has(s->cpu, HAS_SVE) && sve_select_length(s, ref)) return true;
    switch (inst->op) {
    case OP_PTRADD:
        if (!a64_select_anchored(s, ref)) select_sum_of(s, ref, inst->args[0], inst->args[1], false);
        return true;
    case OP_ADD:
    case OP_SUB: select_sum_of(s, ref, inst->args[0], inst->args[1], inst->op == OP_SUB); return true;
    case OP_MUL: select_multiply(s, ref); return true;
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        if (!a64_select_field(s, ref)) select_logic(s, ref);
        return true;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        if (!a64_select_field(s, ref)) select_shift(s, ref);
        return true;
    case OP_ZEXT:
    case OP_SEXT: return a64_select_field(s, ref);
    case OP_FSHL:
    case OP_FSHR: select_funnel(s, ref); return true;
    case OP_CTPOP: select_population(s, ref); return true;
    case OP_CTTZ: {
        Reg reversed = a64_apply(s, a64(A64_RBIT, size), a64_gpr(s), inst->args[0], 0, 0);
        return a64_compute(s, a64(A64_CLZ, size), select_def(s, ref), reversed, 0, 0);
    }
    default:
        return direct_op(s, ref) &&
               a64_apply(s, a64(direct_op(s, ref), size), select_def(s, ref), inst->args[0], inst->args[1], 0);
    }
}
