/* Integer arithmetic. Whatever gives an i32, or less, writes a 32-bit register, which `x86_clean_bits` relies on. */
#include "target/x86_64/select.h"

enum { MAX_CLEAN_DEPTH = 3, MAX_CLEAN_PHI_INPUTS = 4 };

Reg x86_constant(Selector *s, u64 value) {
    Reg reg = x86_gpr(s);
    EMIT(s, ((MInst){.op = X86_CONSTANT, .flags = MI_REPEATABLE, .immediate = (i64)value}), def(reg));
    return reg;
}

static u32 clean_bits(const Selector *s, Ref ref, u32 depth);

static u32 dirtiest(const Selector *s, const Ref *refs, u32 count, u32 depth) {
    u32 bits = depth ? 0 : 64;
    for (u32 i = 0; i < count && bits < 64; i++) {
        u32 own = clean_bits(s, refs[i], depth - 1);
        bits = MAX(bits, own);
    }
    return bits;
}

static u32 clean_bits(const Selector *s, Ref ref, u32 depth) {
    const Inst *inst = select_inst(s, ref);
    u32 bits = ir_bits(s->fn, ref), written = bits > 32 ? 64 : 32, left, right;
    switch (inst->op) {
    case OP_CONST: return inst_const_bits(inst) ? log2_floor(inst_const_bits(inst)) + 1 : 0;
    case OP_LOAD:
    case OP_ORDERED_LOAD:
    case OP_LSHR: return bits;
    case OP_ZEXT: return ir_bits(s->fn, inst->args[0]);
    case OP_TRUNC: return dirtiest(s, inst->args, 1, depth);
    case OP_ICMP:
    case OP_FCMP: return 1;
    case OP_AND:
        left = dirtiest(s, inst->args, 1, depth), right = dirtiest(s, inst->args + 1, 1, depth);
        return MIN(MIN(left, right), written);
    case OP_OR:
    case OP_XOR:
    case OP_SELECT:
        if (bits >= 32 || inst->flags & FLAG_DISJOINT) return written;
        left = dirtiest(s, inst->args + (inst->op == OP_SELECT), 2, depth);
        return MIN(left, written);
    case OP_PHI:
        if (inst->list.count > MAX_CLEAN_PHI_INPUTS) return 64;
        return dirtiest(s, ir_operands(s->fn, inst).items, inst->list.count, depth);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
    case OP_SHL:
    case OP_ASHR:
    case OP_SEXT:
    case OP_ABS:
    case OP_CTPOP:
    case OP_FPTOSI: return written;
    case OP_FSHL:
    case OP_FSHR:
    case OP_BSWAP: return bits < 32 ? 64 : written;
    default: return 64;
    }
}

u32 x86_clean_bits(const Selector *s, Ref ref) { return clean_bits(s, ref, MAX_CLEAN_DEPTH); }

static void extend(Selector *s, Reg result, Ref ref, bool is_signed, u32 size) {
    u32 bits = ir_bits(s->fn, ref);
    if (bits > 1) {
        u32 zero_extension = bits == 8 ? X86_MOVZX8 : bits == 16 ? X86_MOVZX16 : X86_MOV;
        u32 sign_extension = bits == 8 ? X86_MOVSX8 : bits == 16 ? X86_MOVSX16 : X86_MOVSX32;
        Rm source = x86_rm(s, ref);
        EMIT_RM(s, is_signed ? x86(sign_extension, size) : x86(zero_extension, 4), source, def(result));
        return;
    }
    Reg bit = is_signed ? x86_extended(s, ref, false, size) : select_use(s, ref);
    EMIT(s, is_signed ? x86(X86_NEG, size) : x86_imm(X86_AND_IMM, 4, 1), tied(result), use(bit));
}

Reg x86_extended(Selector *s, Ref ref, bool is_signed, u32 size) {
    u32 bits = ir_bits(s->fn, ref);
    if (bits >= 8 * size || x86_clean_bits(s, ref) + is_signed <= bits) return select_use(s, ref);
    if (ir_is_const(s->fn, ref)) return x86_constant(s, (u64)ir_const_value(s->fn, ref) & low_mask(8 * size));
    Reg result = x86_gpr(s);
    extend(s, result, ref, is_signed, size);
    return result;
}

/* A narrow value cannot come from memory, where 32 bits would be too many. */
static Rm alu_operand(Selector *s, Ref ref) {
    return ir_bits(s->fn, ref) < 32 ? (Rm){.reg = select_use(s, ref), .may_stay_spilled = true} : x86_rm(s, ref);
}

static void in_place(Selector *s, MInst inst, Ref ref, Ref operand) {
    Reg source = select_use(s, operand);
    EMIT(s, inst, tied(select_def(s, ref)), use(source));
}

static void from_rm(Selector *s, MInst inst, Ref ref, Ref operand) {
    Rm source = alu_operand(s, operand);
    EMIT_RM(s, inst, source, def(select_def(s, ref)));
}

static void select_binary(Selector *s, Ref ref, u32 op) {
    const Inst *inst = select_inst(s, ref);
    Ref left = inst->args[0], right = inst->args[1];
    MInst binary = x86(op, x86_alu_size(s, ref));
    if (op != X86_SUB) {
        binary.flags = MI_COMMUTES;
        if (select_can_fold_load(s, left) && !x86_is_immediate(s, right)) SWAP(left, right);
    }
    if (op != X86_IMUL && x86_is_immediate(s, right)) {
        /* Logic on a narrow value keeps the bits above it clean. */
        bool zero_extends = ir_bits(s->fn, ref) < 32 && op != X86_ADD && op != X86_SUB;
        i64 immediate = zero_extends ? (i64)ir_const_bits(s->fn, right) : ir_const_value(s->fn, right);
        in_place(s, x86_imm(op + TO_IMM, binary.size, immediate), ref, left);
        return;
    }
    Reg first = select_use(s, left);
    Rm second = alu_operand(s, right);
    x86_binary(s, binary, select_def(s, ref), first, second);
}

static bool is_all_ones(const Selector *s, Ref ref) {
    return ir_is_const(s->fn, ref) && ir_const_value(s->fn, ref) == -1;
}

/* The other operand, if this is `op` with -1 and has no other user. */
static Ref with_minus_one(const Selector *s, Ref ref, Op op) {
    const Inst *inst = select_inst(s, ref);
    return inst->op == op && is_all_ones(s, inst->args[1]) && select_has_one_use(s, ref) && select_is_near(s, ref)
               ? inst->args[0]
               : 0;
}

/* The hardware reads only the low bits of a count. */
static Ref bare_count(const Selector *s, Ref count, u32 bits) {
    for (;;) {
        const Inst *inst = select_inst(s, count);
        bool is_mask = inst->op == OP_AND && ir_is_const(s->fn, inst->args[1]) &&
                       !(~ir_const_bits(s->fn, inst->args[1]) & (bits - 1));
        bool is_extension = (inst->op == OP_ZEXT || inst->op == OP_SEXT) && ir_bits(s->fn, inst->args[0]) >= 8;
        if (!(is_mask || is_extension) || !select_is_near(s, count)) return count;
        count = inst->args[0];
    }
}

/* The n of (1 << n) - 1, in either spelling, or 0. */
static Ref low_mask_count(const Selector *s, Ref mask) {
    Ref decremented = with_minus_one(s, mask, OP_ADD),
        shift = decremented ? decremented : with_minus_one(s, mask, OP_XOR);
    const Inst *inst = select_inst(s, shift);
    if (inst->op != OP_SHL || !select_is_near(s, shift)) return 0;
    return (decremented ? ir_is_const_bits(s->fn, inst->args[0], 1) : is_all_ones(s, inst->args[0])) ? inst->args[1]
                                                                                                     : 0;
}

static bool select_bit_manipulation(Selector *s, Ref ref, Ref value, Ref mask) {
    u32 size = x86_alu_size(s, ref);
    Ref count = cpu_has(s->cpu, HAS_BMI2) ? low_mask_count(s, mask) : 0, inverted = with_minus_one(s, mask, OP_XOR);
    if (count) {
        Reg bits = select_use(s, count), source = select_use(s, value);
        EMIT(s, x86(X86_BZHI, size), def(select_def(s, ref)), use_or_memory(source), use(bits));
    } else if (with_minus_one(s, mask, OP_ADD) == value) {
        from_rm(s, x86(X86_BLSR, size), ref, value);
    } else if (inverted && !ir_is_const(s->fn, value)) {
        Reg left = select_use(s, inverted);
        Rm right = x86_rm(s, value);
        x86_binary(s, x86(X86_ANDN, size), select_def(s, ref), left, right);
    } else {
        return false;
    }
    return true;
}

static void select_and(Selector *s, Ref ref) {
    Ref left = select_inst(s, ref)->args[0], right = select_inst(s, ref)->args[1];
    u64 mask = ir_is_const(s->fn, right) ? ir_const_bits(s->fn, right) : 0;
    if (mask == 0xff || mask == 0xffff || mask == 0xffffffff) {
        Rm source = x86_rm(s, left);
        EMIT_RM(s,
                x86(mask == 0xff     ? X86_MOVZX8
                    : mask == 0xffff ? X86_MOVZX16
                                     : X86_MOV,
                    4),
                source, def(select_def(s, ref)));
    } else if (mask && fits_unsigned(mask, 32)) {
        in_place(s, x86_imm(X86_AND_IMM, 4, sign_extend(mask, 32)), ref, left);
    } else if (!cpu_has(s->cpu, HAS_BMI) || ir_bits(s->fn, ref) < 32 ||
               !(select_bit_manipulation(s, ref, left, right) || select_bit_manipulation(s, ref, right, left))) {
        select_binary(s, ref, X86_AND);
    }
}

static void select_multiply(Selector *s, Ref ref) {
    Ref left = select_inst(s, ref)->args[0], right = select_inst(s, ref)->args[1];
    u32 size = x86_alu_size(s, ref);
    if (!x86_is_immediate(s, right)) {
        select_binary(s, ref, X86_IMUL);
    } else if (is_power_of_two(ir_const_bits(s->fn, right))) {
        in_place(s, x86_imm(X86_SHL_IMM, size, log2_floor(ir_const_bits(s->fn, right))), ref, left);
    } else if (!x86_select_lea(s, ref)) {
        from_rm(s, x86_imm(X86_IMUL_IMM, size, ir_const_value(s->fn, right)), ref, left);
    }
}

/* Through RDX:RAX. */
static void select_double_width(Selector *s, Ref ref, u32 op, bool is_signed, Unit wanted) {
    const Inst *inst = select_inst(s, ref);
    Ref in_rax = inst->args[0], other = inst->args[1];
    if (op != X86_DIVIDE && ir_is_const(s->fn, other)) SWAP(in_rax, other);
    Reg operand = select_use(s, other), first = select_use_here(s, in_rax), result = select_def(s, ref),
        unwanted = x86_gpr(s);
    MOperand high = def_in(wanted == RDX ? result : unwanted, RDX);
    MInst wide = {.op = (u16)op, .size = (u8)x86_size(s, ref), .variant = is_signed};
    EMIT(s, wide, use_or_memory(operand), use_in(first, RAX), def_in(wanted == RAX ? result : unwanted, RAX),
         op == X86_DIVIDE ? early(high) : high);
}

static void shift_by_register(Selector *s, Ref ref, u32 op, u32 size, Reg source, Ref count) {
    Reg amount = select_use(s, bare_count(s, count, 8 * size));
    EMIT(s, x86(op + TO_CL, size), tied(select_def(s, ref)), use(source), use_in(amount, RCX));
}

static void select_shift(Selector *s, Ref ref, u32 op, u32 untied_op) {
    const Inst *inst = select_inst(s, ref);
    u32 size = x86_alu_size(s, ref);
    Ref count = inst->args[1];
    Reg source =
        op == X86_SHL_IMM ? select_use(s, inst->args[0]) : x86_extended(s, inst->args[0], op == X86_SAR_IMM, size);
    if (ir_is_const(s->fn, count)) {
        i64 amount = (i64)(ir_const_bits(s->fn, count) & (8 * size - 1));
        EMIT(s, x86_imm(op, size, amount), tied(select_def(s, ref)), use(source));
    } else if (cpu_has(s->cpu, HAS_BMI2)) {
        Reg amount = select_use(s, bare_count(s, count, 8 * size));
        EMIT(s, x86(untied_op, size), def(select_def(s, ref)), use_or_memory(source), use(amount));
    } else {
        shift_by_register(s, ref, op, size, source, count);
    }
}

static void select_rotate(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 bits = ir_bits(s->fn, ref), size = bits / 8, op = inst->op == OP_FSHL ? X86_ROL_IMM : X86_ROR_IMM;
    if (!ir_is_const(s->fn, inst->args[2])) {
        shift_by_register(s, ref, op, size, select_use(s, inst->args[0]), inst->args[2]);
        return;
    }
    u32 count = (u32)(ir_const_bits(s->fn, inst->args[2]) % bits);
    if (bits < 32 || !cpu_has(s->cpu, HAS_BMI2))
        in_place(s, x86_imm(op, size, count), ref, inst->args[0]);
    else
        from_rm(s, x86_imm(X86_RORX, size, op == X86_ROR_IMM ? count : (bits - count) % bits), ref, inst->args[0]);
}

static void conditional_move(Selector *s, Condition condition, u32 size, Reg result, Reg otherwise, Reg value) {
    EMIT(s, ((MInst){.op = X86_CMOV, .size = (u8)size, .variant = condition, .flags = MI_COMMUTES}), tied(result),
         use(otherwise), use_or_memory(value));
}

/* Without LZCNT and TZCNT: the scans find a bit's number, and set the zero flag when there is none. */
static void select_bit_scan(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool leading = inst->op == OP_CTLZ, may_be_zero = !(inst->flags & FLAG_NONZERO);
    u32 bits = ir_bits(s->fn, ref), size = bits / 8;
    Reg if_zero = may_be_zero ? x86_constant(s, leading ? 2 * bits - 1 : bits) : 0;
    Reg source = select_use(s, inst->args[0]), found = x86_gpr(s), position = may_be_zero ? x86_gpr(s) : found;
    EMIT(s, x86(leading ? X86_BSR : X86_BSF, size), def(found), use(source));
    if (may_be_zero) conditional_move(s, CC_E, size, position, found, if_zero);
    if (leading)
        EMIT(s, x86_imm(X86_XOR_IMM, size, bits - 1), tied(select_def(s, ref)), use(position));
    else
        select_copy(s, select_def(s, ref), position);
}

static void select_abs(Selector *s, Ref ref) {
    u32 size = x86_size(s, ref);
    Reg source = select_use(s, select_inst(s, ref)->args[0]), negated = x86_gpr(s);
    EMIT(s, x86(X86_NEG, size), tied(negated), use(source));
    conditional_move(s, CC_S, size, select_def(s, ref), negated, source);
}

static void select_min_max(Selector *s, Ref ref, Condition takes_right) {
    const Inst *inst = select_inst(s, ref);
    Reg left = select_use(s, inst->args[0]), right = select_use(s, inst->args[1]);
    EMIT(s, x86(X86_CMP, x86_size(s, ref)), use(left), use_or_memory(right));
    if (ir_is_const(s->fn, inst->args[1]) && !select_hoists_constants(s))
        conditional_move(s, takes_right ^ 1, x86_alu_size(s, ref), select_def(s, ref), right, left);
    else
        conditional_move(s, takes_right, x86_alu_size(s, ref), select_def(s, ref), left, right);
}

static void select_byte_swap(Selector *s, Ref ref) {
    Ref source = select_inst(s, ref)->args[0];
    u32 size = x86_size(s, ref);
    if (size == 2)
        in_place(s, x86_imm(X86_ROL_IMM, 2, 8), ref, source);
    else if (cpu_has(s->cpu, HAS_MOVBE) && select_can_fold_load(s, source))
        from_rm(s, x86(X86_MOVBE, size), ref, source);
    else
        in_place(s, x86(X86_BSWAP, size), ref, source);
}

static void select_logic_or_sum(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = x86_alu_size(s, ref);
    if (inst->op == OP_XOR && ir_bits(s->fn, ref) >= 32 && is_all_ones(s, inst->args[1]))
        in_place(s, x86(X86_NOT, size), ref, inst->args[0]);
    else if (inst->op == OP_SUB && ir_is_const_bits(s->fn, inst->args[0], 0))
        in_place(s, x86(X86_NEG, size), ref, inst->args[1]);
    else if (inst->op == OP_SUB || inst->op == OP_XOR)
        select_binary(s, ref, inst->op == OP_SUB ? X86_SUB : X86_XOR);
    else if (!x86_select_lea(s, ref))
        select_binary(s, ref, inst->op == OP_OR ? X86_OR : X86_ADD);
}

bool x86_select_integer(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 size = x86_alu_size(s, ref);
    switch (inst->op) {
    case OP_PTRADD:
    case OP_ADD:
    case OP_SUB:
    case OP_OR:
    case OP_XOR: select_logic_or_sum(s, ref); break;
    case OP_AND: select_and(s, ref); break;
    case OP_MUL: select_multiply(s, ref); break;
    case OP_UMULH: select_double_width(s, ref, X86_MUL_WIDE, false, RDX); break;
    case OP_SMULH: select_double_width(s, ref, X86_IMUL_WIDE, true, RDX); break;
    case OP_UDIV:
    case OP_SDIV: select_double_width(s, ref, X86_DIVIDE, inst->op == OP_SDIV, RAX); break;
    case OP_UREM:
    case OP_SREM: select_double_width(s, ref, X86_DIVIDE, inst->op == OP_SREM, RDX); break;
    case OP_SHL: select_shift(s, ref, X86_SHL_IMM, X86_SHLX); break;
    case OP_LSHR: select_shift(s, ref, X86_SHR_IMM, X86_SHRX); break;
    case OP_ASHR: select_shift(s, ref, X86_SAR_IMM, X86_SARX); break;
    case OP_FSHL:
    case OP_FSHR: select_rotate(s, ref); break;
    case OP_UMIN: select_min_max(s, ref, CC_AE); break;
    case OP_UMAX: select_min_max(s, ref, CC_B); break;
    case OP_SMIN: select_min_max(s, ref, CC_GE); break;
    case OP_SMAX: select_min_max(s, ref, CC_L); break;
    case OP_ABS: select_abs(s, ref); break;
    case OP_BSWAP: select_byte_swap(s, ref); break;
    case OP_CTPOP: from_rm(s, x86(X86_POPCNT, size), ref, inst->args[0]); break;
    case OP_CTLZ:
    case OP_CTTZ:
        if (!cpu_has(s->cpu, inst->op == OP_CTLZ ? HAS_LZCNT : HAS_BMI))
            select_bit_scan(s, ref);
        else
            from_rm(s, x86(inst->op == OP_CTLZ ? X86_LZCNT : X86_TZCNT, size), ref, inst->args[0]);
        break;
    case OP_ZEXT:
    case OP_SEXT: extend(s, select_def(s, ref), inst->args[0], inst->op == OP_SEXT, size); break;
    default: return false;
    }
    return true;
}
