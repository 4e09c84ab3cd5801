/* Integer arithmetic: in 64 bits where `s390_is_wide` asks for it, and otherwise in 32. */
#include "target/s390x/select.h"

enum { COUNT_BITS = 6 }; /* that a shift reads */

/* The rows of one operation, by what its last operand is. */
typedef struct Arithmetic {
    u16 on_32, on_64, signed_word, unsigned_word, signed_half;
} Arithmetic;

static const Arithmetic arithmetic[] = {
    [OP_ADD] = {S390_ARK, S390_AGRK, S390_AGFR, S390_ALGFR, S390_AH},
    [OP_SUB] = {S390_SRK, S390_SGRK, S390_SGFR, S390_SLGFR, S390_SH},
    [OP_MUL] = {S390_MSR, S390_MSGR, S390_MSGFR, 0, S390_MH},
    [OP_AND] = {S390_N, S390_NGRK, 0, 0, 0},
    [OP_OR] = {S390_O, S390_OGRK, 0, 0, 0},
    [OP_XOR] = {S390_X, S390_XGRK, 0, 0, 0},
};

/* An instruction and its last operand, which saves another instruction if it is `folded`. */
typedef struct Choice {
    u32 op;
    Ref operand;
    bool folded;
} Choice;

static bool loads(const Selector *s, Ref ref, u32 bits) {
    return select_can_fold_load(s, ref) && ir_bits(s->fn, ref) == bits;
}

static Choice choose_narrow(const Selector *s, const Arithmetic *rows, Ref operand) {
    Ref source = select_inst(s, operand)->args[0];
    if (rows->signed_half && select_is_private(s, operand, OP_SEXT) && loads(s, source, 16))
        return (Choice){rows->signed_half, source, true};
    if (loads(s, operand, 32)) return (Choice){rows->on_32, operand, true};
    return (Choice){rows->signed_half ? rows->on_32 : rows->on_64, operand, false};
}

static Choice choose_wide(const Selector *s, const Arithmetic *rows, Ref operand) {
    const Inst *inst = select_inst(s, operand);
    Choice extending = {s390_extension(s, operand) & SIGN_EXTENDED ? rows->signed_word : rows->unsigned_word, operand,
                        true};
    if (loads(s, operand, 32) && s390_extension(s, operand) && extending.op) return extending;
    if ((select_is_private(s, operand, OP_SEXT) || select_is_private(s, operand, OP_ZEXT)) &&
        ir_bits(s->fn, inst->args[0]) == 32 && (loads(s, inst->args[0], 32) || !s390_extends_for_free(s, inst))) {
        extending = (Choice){inst->op == OP_SEXT ? rows->signed_word : rows->unsigned_word, inst->args[0], true};
        if (extending.op) return extending;
    }
    return (Choice){rows->on_64, operand, loads(s, operand, 64)};
}

static void select_binary(Selector *s, Ref ref, Op op) {
    const Inst *inst = select_inst(s, ref);
    Choice (*choose)(const Selector *, const Arithmetic *, Ref) = s390_is_wide(s, ref) ? choose_wide : choose_narrow;
    Ref left = inst->args[0];
    Choice right = choose(s, &arithmetic[op], inst->args[1]);
    if (op != OP_SUB && !right.folded) {
        Choice other = choose(s, &arithmetic[op], left);
        if (other.folded) left = inst->args[1], right = other;
    }
    MInst binary = s390(right.op);
    if (op != OP_SUB && !right.folded) binary.flags = MI_COMMUTES;
    Reg first = select_use(s, left);
    Rm second = s390_form(right.op)->traits & ADDRESSES
                    ? s390_address(s, select_inst(s, right.operand)->args[0], right.op)
                    : s390_operand(s, right.operand, right.op);
    s390_binary(s, binary, select_def(s, ref), first, second);
}

static void on_first(Selector *s, Ref ref, MInst inst, bool is_tied) {
    Reg source = select_use(s, select_inst(s, ref)->args[0]), result = select_def(s, ref);
    EMIT(s, inst, is_tied ? tied(result) : def(result), use(source));
}

static void shift(Selector *s, u32 op, Reg result, Reg source, Rm count) {
    EMIT_RM(s, s390(op), count, def(result), use(source));
}

/* The second operand, if it is a constant that fits an instruction. */
static bool has_immediate(const Selector *s, Ref ref, i64 *value) {
    Ref right = select_inst(s, ref)->args[1];
    if (!ir_is_const(s->fn, right)) return false;
    *value = s390_is_wide(s, ref) ? s390_constant_image(s, right) : ir_const_value(s->fn, right);
    return fits_signed(*value, 32);
}

/* p + (-x << n), since IR has no way to subtract from a pointer. */
static bool select_negative_offset(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref), *offset = select_inst(s, inst->args[1]);
    bool is_scaled = select_is_private(s, inst->args[1], OP_SHL) && ir_is_const(s->fn, offset->args[1]);
    Ref negation = is_scaled ? offset->args[0] : inst->args[1];
    if (!select_is_private(s, negation, OP_SUB) || !ir_is_const_bits(s->fn, select_inst(s, negation)->args[0], 0))
        return false;
    Reg base = select_use(s, inst->args[0]), amount = select_use(s, select_inst(s, negation)->args[1]);
    Reg scaled = is_scaled ? s390_gpr(s) : amount;
    if (is_scaled) shift(s, S390_SLLG, scaled, amount, s390_shift_count(s, offset->args[1], COUNT_BITS));
    s390_binary(s, s390(S390_SGRK), select_def(s, ref), base, in_register(scaled));
    return true;
}

static void select_add(Selector *s, Ref ref) {
    bool is_wide = s390_is_wide(s, ref), is_promised = s390_state(s)->extensions[ref].promised;
    i64 value;
    if (!is_promised && (s390_select_with_carry(s, ref) || s390_select_sum(s, ref) || select_negative_offset(s, ref)))
        return;
    if (!has_immediate(s, ref, &value)) {
        select_binary(s, ref, OP_ADD);
    } else if (fits_signed(value, 16)) {
        on_first(s, ref, s390_imm(is_wide ? S390_AGHIK : S390_AHIK, value), false);
    } else if (fits_signed(value, 20)) {
        Reg source = select_use(s, select_inst(s, ref)->args[0]);
        EMIT_RM(s, s390(S390_LAY), based(source, (i32)value), def(select_def(s, ref)));
    } else {
        on_first(s, ref, s390_imm(is_wide ? S390_AGFI : S390_AFI, value), true);
    }
}

static void select_subtract(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (!s390_state(s)->extensions[ref].promised && s390_select_with_borrow(s, ref)) return;
    if (!ir_is_const_bits(s->fn, inst->args[0], 0)) {
        select_binary(s, ref, OP_SUB);
        return;
    }
    Reg source = select_use(s, inst->args[1]);
    EMIT(s, s390(S390_LCGR), def(select_def(s, ref)), use(source));
}

static void select_multiply(Selector *s, Ref ref) {
    bool is_wide = s390_is_wide(s, ref);
    i64 value;
    if (ir_bits(s->fn, ref) == 64 && s390_select_with_pair(s, ref)) return;
    if (!has_immediate(s, ref, &value)) {
        select_binary(s, ref, OP_MUL);
    } else if (value > 0 && is_power_of_two((u64)value)) {
        Reg source = select_use(s, select_inst(s, ref)->args[0]);
        shift(s, S390_SLLG, select_def(s, ref), source, based(0, (i32)log2_floor((u64)value)));
    } else if (fits_signed(value, 16)) {
        on_first(s, ref, s390_imm(is_wide ? S390_MGHI : S390_MHI, value), true);
    } else {
        on_first(s, ref, s390_imm(is_wide ? S390_MSGFI : S390_MSFI, value), true);
    }
}

/* Logic with a constant that changes only one half of the register. */
static bool select_on_half(Selector *s, Ref ref, u32 low_op, u32 high_op) {
    const Inst *inst = select_inst(s, ref);
    if (!ir_is_const(s->fn, inst->args[1])) return false;
    u64 value = ir_const_bits(s->fn, inst->args[1]), changed = inst->op == OP_AND ? ~value : value;
    if (ir_bits(s->fn, ref) < 64 || fits_unsigned(changed, 32))
        on_first(s, ref, s390_imm(low_op, (u32)value), true);
    else if (!(u32)changed)
        on_first(s, ref, s390_imm(high_op, (i64)(value >> 32)), true);
    else
        return false;
    return true;
}

static void select_logic(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (s390_select_complement(s, ref)) return;
    bool is_done = false;
    if (inst->op == OP_AND) {
        is_done = s390_select_field(s, ref, 1) || select_on_half(s, ref, S390_NILF, S390_NIHF);
    } else if (inst->op == OP_XOR) {
        is_done = select_on_half(s, ref, S390_XILF, S390_XIHF) || s390_select_field_merge(s, ref);
    } else {
        is_done = select_on_half(s, ref, S390_OILF, S390_OIHF) || s390_select_field_merge(s, ref);
    }
    if (!is_done) select_binary(s, ref, inst->op);
}

/* A count is an address, of which the instruction reads only the low bits. */
Rm s390_shift_count(Selector *s, Ref count, u32 read_bits) {
    u64 offset = 0;
    for (;; count = select_inst(s, count)->args[0]) {
        const Inst *inst = select_inst(s, count);
        if (inst->op == OP_CONST) return based(0, (i32)((offset + inst_const_bits(inst)) & low_mask(read_bits)));
        bool is_extension = (inst->op == OP_ZEXT || inst->op == OP_SEXT) && ir_bits(s->fn, inst->args[0]) >= 8;
        if (is_extension || inst->op == OP_TRUNC) continue;
        if ((inst->op != OP_AND && inst->op != OP_ADD) || !ir_is_const(s->fn, inst->args[1]) ||
            !select_is_near(s, count) || select_is_wanted(s, count) || s->values[count].feeds_phi)
            break;
        u64 constant = ir_const_bits(s->fn, inst->args[1]);
        if (inst->op == OP_AND && ~constant & low_mask(read_bits)) break;
        if (inst->op == OP_ADD) offset += constant;
    }
    return based(select_use(s, count), (i32)(offset & low_mask(read_bits)));
}

static void select_shift(Selector *s, Ref ref, u32 narrow_op, u32 wide_op) {
    const Inst *inst = select_inst(s, ref);
    u32 bits = ir_bits(s->fn, ref), promised = s390_state(s)->extensions[ref].promised;
    bool goes_left = inst->op == OP_SHL, is_signed = inst->op == OP_ASHR;
    bool needs_mask = goes_left ? promised & ZERO_EXTENDED : !is_signed && bits < 64 && (promised || bits < 32);
    if ((needs_mask || !promised) && s390_select_field(s, ref, needs_mask ? 1 : 2)) return;
    bool extends = !goes_left && (bits < 32 || promised);
    Reg source = extends ? s390_extended(s, inst->args[0], is_signed) : select_use(s, inst->args[0]);
    Rm count = s390_shift_count(s, inst->args[1], COUNT_BITS);
    shift(s, extends || s390_is_wide(s, ref) ? wide_op : narrow_op, select_def(s, ref), source, count);
}

static void select_rotate(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    u32 bits = ir_bits(s->fn, ref);
    Reg source = select_use(s, inst->args[0]);
    Rm count = s390_shift_count(s, inst->args[2], log2_floor(bits));
    shift(s, bits == 64 ? S390_RLLG : S390_RLL, select_def(s, ref), source, count);
}

static void select_byte_swap(Selector *s, Ref ref) {
    Ref source = select_inst(s, ref)->args[0];
    u32 bits = ir_bits(s->fn, ref), op = bits == 64 ? S390_LRVGR : S390_LRVR;
    Reg result = select_def(s, ref);
    if (bits > 16) {
        s390_unary(s, s390(op), result, s390_operand(s, source, op));
    } else if (select_can_fold_load(s, source)) {
        s390_unary(s, s390(S390_LRVH), result, s390_address(s, select_inst(s, source)->args[0], S390_LRVH));
    } else {
        Reg swapped = s390_gpr(s);
        s390_unary(s, s390(op), swapped, s390_register_operand(s, source, op));
        shift(s, S390_SRLK, result, swapped, based(0, 16));
    }
}

/* Before z15, the instruction counts within each byte; the product adds those up in the top one. */
static void select_population_count(Selector *s, Ref ref) {
    enum { OF_ALL_BYTES = 8 };
    if (cpu_has(s->cpu, HAS_MISCELLANEOUS_3)) {
        on_first(s, ref, s390_imm(S390_POPCNT_WHOLE, OF_ALL_BYTES), false);
        return;
    }
    Reg source = select_use(s, select_inst(s, ref)->args[0]), counts = s390_gpr(s), sums = s390_gpr(s);
    EMIT(s, s390(S390_POPCNT), def(counts), use(source));
    Reg ones = select_invariant(s, s390_integer_constant(s, 0x0101010101010101), CLASS_GPR);
    s390_binary(s, s390(S390_MSGR), sums, counts, in_register(ones));
    shift(s, S390_SRLG, select_def(s, ref), sums, based(0, 56));
}

/* Of a value that is not zero: where its lowest one is, counted from the other end. */
static void select_trailing_zeros(Selector *s, Ref ref) {
    Reg source = select_use(s, select_inst(s, ref)->args[0]);
    Reg negated = s390_gpr(s), lowest = s390_gpr(s), leading = s390_gpr(s);
    EMIT(s, s390(S390_LCGR), def(negated), use(source));
    s390_binary(s, s390(S390_NGRK), lowest, negated, in_register(source));
    s390_count_leading_zeros(s, leading, lowest);
    EMIT(s, s390_imm(S390_XILF, 63), tied(select_def(s, ref)), use(leading));
}

bool s390_select_integer(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    switch (inst->op) {
    case OP_PTRADD:
    case OP_ADD: select_add(s, ref); break;
    case OP_SUB: select_subtract(s, ref); break;
    case OP_MUL: select_multiply(s, ref); break;
    case OP_AND:
    case OP_OR:
    case OP_XOR: select_logic(s, ref); break;
    case OP_SHL: select_shift(s, ref, S390_SLLK, S390_SLLG); break;
    case OP_LSHR: select_shift(s, ref, S390_SRLK, S390_SRLG); break;
    case OP_ASHR: select_shift(s, ref, S390_SRAK, S390_SRAG); break;
    case OP_FSHL: select_rotate(s, ref); break;
    case OP_ABS: on_first(s, ref, s390(inst->type == TYPE_I64 ? S390_LPGR : S390_LPR), false); break;
    case OP_BSWAP: select_byte_swap(s, ref); break;
    case OP_CTLZ: {
        Reg source = select_use(s, inst->args[0]);
        s390_count_leading_zeros(s, select_def(s, ref), source);
        break;
    }
    case OP_CTTZ: select_trailing_zeros(s, ref); break;
    case OP_CTPOP: select_population_count(s, ref); break;
    case OP_ZEXT:
    case OP_SEXT:
        if (inst->op == OP_SEXT || !s390_select_field(s, ref, 2))
            s390_extend(s, select_def(s, ref), inst->args[0], inst->op == OP_SEXT);
        break;
    default: return s390_select_with_pair(s, ref);
    }
    return true;
}
