/* Integer arithmetic. Whatever instructions are chosen, the register must get what extension.c says. */
#include "target/riscv/select.h"

Reg rv_r(Selector *s, u32 op, Reg x, Reg y) {
    Reg result = rv_gpr(s);
    EMIT(s, rv(op, 0), def(result), use(x), use(y));
    return result;
}

Reg rv_i(Selector *s, u32 op, Reg x, i64 immediate) {
    Reg result = rv_gpr(s);
    EMIT(s, rv(op, immediate), def(result), use(x));
    return result;
}

Reg rv_constant(Selector *s, i64 value) { return value ? select_invariant(s, rv(RV_CONSTANT, value), CLASS_GPR) : 0; }
Reg rv_held(Selector *s, Reg reg) { return reg ? reg : select_invariant(s, rv(RV_CONSTANT, 0), CLASS_GPR); }

Reg rv_use(Selector *s, Ref ref) {
    return ir_is_const_bits(s->fn, ref, 0) && rv_is_integer(s, ir_type(s->fn, ref)) ? 0 : select_use(s, ref);
}

Reg rv_add_constant(Selector *s, Reg x, i64 amount, bool is_word) {
    if (rv_fits(amount)) return rv_i(s, RV_ADDI + is_word, x, amount);
    if (!select_hoists_constants(s) && rv_fits(amount / 2) && rv_fits(amount - amount / 2))
        return rv_i(s, RV_ADDI + is_word, rv_i(s, RV_ADDI, x, amount / 2), amount - amount / 2);
    return rv_r(s, RV_ADD + is_word, x, rv_constant(s, amount));
}

static Reg on_registers(Selector *s, u32 op, const Inst *inst) {
    Reg x = rv_use(s, inst->args[0]), y = rv_use(s, inst->args[1]);
    return rv_r(s, op, x, y);
}

static Reg shifted(Selector *s, u32 op, Reg x, u32 count) { return count ? rv_i(s, op, x, count) : x; }

/* The count if it is such a shift by a constant, which nothing else needs; otherwise 0. */
static u32 private_shift(const Selector *s, Ref ref, Op op) {
    if (!select_is_private(s, ref, op) || !ir_is_const(s->fn, select_inst(s, ref)->args[1])) return 0;
    return (u32)(ir_const_bits(s->fn, select_inst(s, ref)->args[1]) % ir_bits(s->fn, ref));
}

/* Bits `low` up to `low + length` of x, moved to `to`. */
static Reg bit_field(Selector *s, Reg x, u32 low, u32 length, u32 to) {
    return shifted(s, RV_SRLI, shifted(s, RV_SLLI, x, 64 - low - length), 64 - length - to);
}

/* The length of a run of ones from bit 0, or 0. */
static u32 mask_length(i64 mask) { return mask > 0 && is_power_of_two((u64)mask + 1) ? count_ones((u64)mask) : 0; }

static Reg and_constant(Selector *s, const Inst *inst) {
    Ref x = inst->args[0];
    i64 mask = rv_constant_value(s, inst->args[1]);
    u32 length = mask_length(mask), bits = ir_bits(s->fn, x), low = trailing_zeros((u64)mask);
    if (length && rv_extension(s, x).zeros <= length) return rv_use(s, x);
    u32 right = private_shift(s, x, OP_LSHR) | private_shift(s, x, OP_ASHR), left = private_shift(s, x, OP_SHL);
    if (length && right && right + length <= bits)
        return bit_field(s, rv_use(s, select_inst(s, x)->args[0]), right, length, 0);
    if (rv_fits(mask)) return rv_i(s, RV_ANDI, rv_use(s, x), mask);
    if (left && left == low && mask_length(mask >> low))
        return bit_field(s, rv_use(s, select_inst(s, x)->args[0]), 0, mask_length(mask >> low), low);
    if (select_hoists_constants(s) || rv_recipe(mask).count == 1) return on_registers(s, RV_AND, inst);
    if (length) return bit_field(s, rv_use(s, x), 0, length, 0);
    if (mask >> low == -1) return rv_i(s, RV_SLLI, rv_i(s, RV_SRLI, rv_use(s, x), low), low);
    return on_registers(s, RV_AND, inst);
}

static Reg logic(Selector *s, const Inst *inst, u32 op, u32 with_immediate) {
    if (!rv_is_immediate(s, inst->args[1])) return on_registers(s, op, inst);
    return rv_i(s, with_immediate, rv_use(s, inst->args[0]), rv_constant_value(s, inst->args[1]));
}

/* The source of a zero extension that would take instructions of its own, or 0. */
static Ref costly_zero_extension(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op != OP_ZEXT || !select_is_near(s, ref) || select_is_wanted(s, ref) || rv_same_register(s, ref))
        return 0;
    return ir_bits(s->fn, inst->args[0]) > 8 && !rv_extends_sign(s, inst) && select_has_one_use(s, ref) ? inst->args[0]
                                                                                                        : 0;
}

static Reg shift_left(Selector *s, Ref x, u32 count, bool is_word) {
    Ref narrow = costly_zero_extension(s, x);
    u32 bits = narrow ? ir_bits(s->fn, narrow) : 0;
    if (narrow && bits + count <= (is_word ? 31 : 64)) return bit_field(s, select_use(s, narrow), 0, bits, count);
    const Inst *inner = select_inst(s, x);
    if (select_is_private(s, x, OP_AND) && ir_is_const(s->fn, inner->args[1]) && !rv_is_immediate(s, inner->args[1])) {
        u32 length = mask_length(ir_const_value(s->fn, inner->args[1]));
        if (length && length + count <= (is_word ? 31 : 64))
            return bit_field(s, rv_use(s, inner->args[0]), 0, length, count);
    }
    /* The plain shift has a compressed form. */
    return rv_i(s, RV_SLLI + (is_word && rv_extension(s, x).sign + count > 32), rv_use(s, x), count);
}

static Reg shift_right(Selector *s, Ref x, u32 count, bool is_signed) {
    u32 bits = ir_bits(s->fn, x), op = is_signed ? RV_SRAI : RV_SRLI;
    if (rv_is_extended(s, x, is_signed) && (count || bits != 32)) return rv_i(s, op, rv_use(s, x), count);
    if (bits == 32) return rv_i(s, op + 1, rv_use(s, x), count);
    return rv_i(s, op, rv_i(s, RV_SLLI, rv_use(s, x), 64 - bits), 64 - bits + count);
}

/* The machine reads only the low bits of a count. */
static Reg shift_count(Selector *s, Ref count) {
    const Inst *inst = select_inst(s, count);
    u32 bits = ir_bits(s->fn, count);
    u64 read = bits == 32 ? 31 : 63;
    if ((inst->op == OP_ZEXT || inst->op == OP_SEXT) && ir_bits(s->fn, inst->args[0]) >= 8)
        inst = select_inst(s, count = inst->args[0]);
    if (inst->op == OP_AND && ir_is_const(s->fn, inst->args[1]) && (ir_const_bits(s->fn, inst->args[1]) & read) == read)
        inst = select_inst(s, count = inst->args[0]);
    if (select_is_private(s, count, OP_SUB) && ir_is_const(s->fn, inst->args[0]) &&
        !(ir_const_bits(s->fn, inst->args[0]) & read))
        return rv_r(s, RV_SUB, 0, rv_use(s, inst->args[1]));
    return rv_use(s, count);
}

static Reg shift(Selector *s, const Inst *inst) {
    Ref x = inst->args[0], count = inst->args[1];
    bool is_word = inst->type == TYPE_I32, is_signed = inst->op == OP_ASHR;
    if (ir_is_const(s->fn, count)) {
        u32 n = (u32)(ir_const_bits(s->fn, count) % ir_bits(s->fn, x));
        return inst->op == OP_SHL ? shift_left(s, x, n, is_word) : shift_right(s, x, n, is_signed);
    }
    Reg value = is_word || inst->op == OP_SHL ? rv_use(s, x) : rv_extended(s, x, is_signed);
    return rv_r(s, (inst->op == OP_SHL ? RV_SLL : is_signed ? RV_SRA : RV_SRL) + is_word, value, shift_count(s, count));
}

static Reg multiply(Selector *s, const Inst *inst) {
    bool is_word = inst->type == TYPE_I32;
    if (!ir_is_const(s->fn, inst->args[1])) return on_registers(s, RV_MUL + is_word, inst);
    u64 factor = (u64)ir_const_value(s->fn, inst->args[1]);
    Ref narrow = costly_zero_extension(s, inst->args[0]);
    if (is_power_of_two(factor) && (i64)factor > 0) return shift_left(s, inst->args[0], log2_floor(factor), is_word);
    if (narrow && ir_bits(s->fn, narrow) == 32 && fits_unsigned(factor, 32)) {
        Reg high = rv_i(s, RV_SLLI, select_use(s, narrow), 32);
        return rv_r(s, RV_MULHU, high, rv_constant(s, (i64)(factor << 32)));
    }
    bool adds = is_power_of_two(factor - 1);
    if ((!adds && !is_power_of_two(factor + 1)) || select_hoists_constants(s))
        return on_registers(s, RV_MUL + is_word, inst);
    Reg x = rv_use(s, inst->args[0]);
    return rv_r(s, (adds ? RV_ADD : RV_SUB) + is_word, rv_i(s, RV_SLLI, x, log2_floor(adds ? factor - 1 : factor + 1)),
                x);
}

static Reg divide(Selector *s, const Inst *inst, u32 op) {
    if (inst->type >= TYPE_I32) return on_registers(s, op + (inst->type == TYPE_I32), inst);
    bool is_signed = op == RV_DIV || op == RV_REM;
    Reg x = rv_extended(s, inst->args[0], is_signed), y = rv_extended(s, inst->args[1], is_signed);
    return rv_r(s, op, x, y);
}

static Reg add(Selector *s, Ref ref, const Inst *inst) {
    bool is_word = inst->type == TYPE_I32;
    if (!ir_is_const(s->fn, inst->args[1])) return on_registers(s, RV_ADD + is_word, inst);
    Rm address;
    if (inst->op == OP_PTRADD && rv_constant_address(s, ref, &address)) {
        Reg result = rv_gpr(s);
        EMIT_RM(s, rv(RV_ADDRESS, 0), address, def(result));
        return result;
    }
    i64 amount = rv_constant_value(s, inst->args[1]);
    if (!rv_fits(amount) && !fits_signed(amount, IMMEDIATE_BITS + 1)) return on_registers(s, RV_ADD + is_word, inst);
    return rv_add_constant(s, rv_use(s, inst->args[0]), amount, is_word);
}

Reg rv_arithmetic(Selector *s, Ref ref) {
    Inst inst = *select_inst(s, ref);
    if (op_has(inst.op, COMMUTES) && ir_is_const(s->fn, inst.args[0])) SWAP(inst.args[0], inst.args[1]);
    switch (inst.op) {
    case OP_ADD:
    case OP_PTRADD: return add(s, ref, &inst);
    case OP_SUB: return on_registers(s, RV_SUB + (inst.type == TYPE_I32), &inst);
    case OP_MUL: return multiply(s, &inst);
    case OP_UDIV: return divide(s, &inst, RV_DIVU);
    case OP_SDIV: return divide(s, &inst, RV_DIV);
    case OP_UREM: return divide(s, &inst, RV_REMU);
    case OP_SREM: return divide(s, &inst, RV_REM);
    case OP_AND: return ir_is_const(s->fn, inst.args[1]) ? and_constant(s, &inst) : on_registers(s, RV_AND, &inst);
    case OP_OR: return logic(s, &inst, RV_OR, RV_ORI);
    case OP_XOR: return logic(s, &inst, RV_XOR, RV_XORI);
    case OP_UMULH: return on_registers(s, RV_MULHU, &inst);
    case OP_SMULH: return on_registers(s, RV_MULH, &inst);
    default: return shift(s, &inst);
    }
}

/* OP_ZEXT and OP_SEXT. */
Reg rv_widened(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    return rv_extended(s, inst->args[0], rv_extends_sign(s, inst));
}
