/* Vector operations that work lane by lane. Each gives a new register, which is copied to the result. */
#include "target/x86_64/vector.h"

enum { ODD_DWORDS = 0xf5, SWAPPED_DWORDS = 0xb1 }; /* for PSHUFD */

Reg vector_binary(Selector *s, MInst inst, Reg left, Rm right) {
    Reg result = vector_temp(s, inst.size);
    x86_binary(s, inst, result, left, right);
    return result;
}

Reg vector_unary(Selector *s, MInst inst, Rm source) {
    const X86Row *row = &x86_rows[inst.op];
    Reg result = vector_temp(s, row->reg_width == VECTOR ? inst.size : XMM_BYTES);
    EMIT_RM(s, inst, source, row->form == FORM_VM && !cpu_has(s->cpu, HAS_AVX) ? tied(result) : def(result));
    return result;
}

Rm vector_bytes(const Selector *s, const u8 *bytes, u32 size) {
    return anchored(ANCHOR_SYMBOL, select_bytes(s, bytes, size), 0);
}

Rm vector_repeating(const Selector *s, Shape shape, u64 lane) {
    u8 bytes[YMM_BYTES];
    for (u32 at = 0; at < shape.size; at += 1U << shape.lane_log2)
        store_integer(bytes + at, lane, 1U << shape.lane_log2, false);
    return vector_bytes(s, bytes, shape.size);
}

Reg vector_zero(Selector *s, u32 size) {
    Reg zero = vector_temp(s, size);
    EMIT(s, ((MInst){.op = X86_ZERO_VECTOR, .flags = MI_REPEATABLE}), def(zero));
    return zero;
}

/* Without VEX, an operand in memory must be aligned. */
Rm vector_rm(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_BITCAST && select_has_one_use(s, ref) && select_can_fold_load(s, inst->args[0]))
        return vector_rm(s, inst->args[0]);
    if (select_can_fold_load(s, ref) && (cpu_has(s->cpu, HAS_AVX) || inst->align_log2 >= 4))
        return x86_address(s, inst->args[0]);
    bool needs_loading = inst->op == OP_WIDE || (inst->op == OP_CONST && (u64)ir_const_value(s->fn, ref) + 1 > 1);
    if (needs_loading && !select_hoists_constants(s))
        return anchored(ANCHOR_SYMBOL, select_constant(s, ref, shape_of(s->fn, inst->type).size), 0);
    return (Rm){.reg = select_use(s, ref), .may_stay_spilled = true};
}

static Reg on_values(Selector *s, MInst inst, Ref left, Ref right, bool commutes) {
    if (commutes && select_can_fold_load(s, left) && !select_can_fold_load(s, right)) SWAP(left, right);
    inst.flags = commutes ? MI_COMMUTES : 0;
    Reg first = select_use(s, left);
    return vector_binary(s, inst, first, vector_rm(s, right));
}

/* The float forms do the same, and are all that AVX has for 32 bytes. */
static u32 logic_op(const Selector *s, u32 integer_op, u32 size) {
    return size > XMM_BYTES && !cpu_has(s->cpu, HAS_AVX2) ? X86_ANDPS + integer_op - X86_PAND : integer_op;
}

static Ref inverted_value(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    bool is_not = inst->op == OP_XOR && ir_is_const(s->fn, inst->args[1]) && ir_const_value(s->fn, inst->args[1]) == -1;
    return is_not && select_is_near(s, ref) ? inst->args[0] : 0;
}

static Reg select_logic(Selector *s, const Inst *inst, u32 size) {
    for (u32 side = 0; side < 2 && inst->op == OP_AND; side++) {
        Ref inverted = inverted_value(s, inst->args[side]);
        if (inverted) return on_values(s, x86(logic_op(s, X86_PANDN, size), size), inverted, inst->args[!side], false);
    }
    u32 op = inst->op == OP_AND ? X86_PAND : inst->op == OP_OR ? X86_POR : X86_PXOR;
    return on_values(s, x86(logic_op(s, op, size), size), inst->args[0], inst->args[1], true);
}

static Reg combine(Selector *s, u32 op, u32 size, Reg left, Reg right) {
    MInst inst = x86(op, size);
    inst.flags = MI_COMMUTES;
    return vector_binary(s, inst, left, (Rm){.reg = right, .may_stay_spilled = true});
}

Reg vector_blend(Selector *s, Shape shape, Reg mask, Reg if_set, Reg if_clear, bool fills_register) {
    Rm set = {.reg = if_set, .may_stay_spilled = fills_register},
       clear = {.reg = if_clear, .may_stay_spilled = fills_register};
    if (cpu_has(s->cpu, HAS_AVX)) {
        Reg result = vector_temp(s, shape.size);
        EMIT_RM(s, x86(shape.lane_log2 >= 2 ? X86_BLENDVPS : X86_PBLENDVB, shape.size), set, def(result),
                use(if_clear));
        select_add_operand(s, use(mask));
        return result;
    }
    Reg taken = vector_pair(s, X86_PAND, shape.size, if_set, mask);
    return combine(s, X86_POR, shape.size, vector_binary(s, x86(X86_PANDN, shape.size), mask, clear), taken);
}

static Reg select_blend(Selector *s, const Inst *inst, Shape shape) {
    Ref mask = inst->args[0], if_set = inst->args[1], if_clear = inst->args[2];
    const Inst *test = select_inst(s, mask);
    bool in_order = test->args[0] == if_set && test->args[1] == if_clear;
    bool reversed = test->args[1] == if_set && test->args[0] == if_clear;
    if (test->op == OP_FCMP_MASK && (in_order || reversed) &&
        (test->predicate == FCMP_OLT || test->predicate == FCMP_OGT)) {
        u32 op = (test->predicate == FCMP_OLT) == in_order ? X86_MINPS : X86_MAXPS;
        return on_values(s, x86(op + (shape.lane_log2 == 3), shape.size), if_set, if_clear, false);
    }
    if (ir_is_const_bits(s->fn, if_clear, 0)) return on_values(s, x86(X86_PAND, shape.size), mask, if_set, true);
    if (ir_is_const_bits(s->fn, if_set, 0)) return on_values(s, x86(X86_PANDN, shape.size), mask, if_clear, false);
    Reg bits = select_use(s, mask), first = select_use(s, if_set);
    return vector_blend(s, shape, bits, first, select_use(s, if_clear), true);
}

/* Lanes of 64 bits, from compares of their halves. */
static Reg compare_by_halves(Selector *s, bool is_equality, Reg left, Reg right) {
    if (is_equality) {
        Reg equal = combine(s, X86_PCMPEQD, XMM_BYTES, left, right);
        return combine(s, X86_PAND, XMM_BYTES, equal, vector_by_imm(s, X86_PSHUFD, XMM_BYTES, equal, SWAPPED_DWORDS));
    }
    /* Where the high halves are equal, the borrow from the low ones decides. */
    Reg greater = vector_pair(s, X86_PCMPGTD, XMM_BYTES, left, right);
    Reg equal = combine(s, X86_PCMPEQD, XMM_BYTES, left, right);
    Reg borrow = vector_pair(s, X86_PSUBQ, XMM_BYTES, right, left);
    Reg either = combine(s, X86_POR, XMM_BYTES, combine(s, X86_PAND, XMM_BYTES, borrow, equal), greater);
    return vector_by_imm(s, X86_PSHUFD, XMM_BYTES, either, ODD_DWORDS);
}

static Reg select_compare(Selector *s, const Inst *inst, Shape shape) {
    Ref left = inst->args[0], right = inst->args[1];
    if (inst->op == OP_FCMP_MASK) {
        MInst compare =
            x86_imm(X86_CMPPS + (shape.lane_log2 == 3), shape.size, x86_mask_predicate(s->cpu, inst->predicate));
        return on_values(s, compare, left, right, false);
    }
    bool is_equality = inst->predicate == ICMP_EQ;
    if (shape.lane_log2 < 3 || cpu_has(s->cpu, is_equality ? HAS_SSE41 : HAS_SSE42))
        return on_values(s, x86((is_equality ? X86_PCMPEQB : X86_PCMPGTB) + shape.lane_log2, shape.size), left, right,
                         is_equality);
    Reg first = select_use(s, left);
    return compare_by_halves(s, is_equality, first, select_use(s, right));
}

/* The lanes are known to hold no more than this many low bits, extended with zeros or with their sign. */
static bool is_extended_from(const Selector *s, Ref ref, Op extension, u32 bits) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_CONST)
        return extension == OP_ZEXT ? fits_unsigned(inst_const_bits(inst), bits)
                                    : fits_signed(ir_const_value(s->fn, ref), bits);
    Op cast = inst->op == OP_UNPACK ? inst->combiner : inst->op;
    if (cast == OP_AND)
        return ir_is_const(s->fn, inst->args[1]) &&
               fits_unsigned(ir_const_bits(s->fn, inst->args[1]), bits - (extension == OP_SEXT));
    if (cast == OP_LSHR)
        return ir_is_const(s->fn, inst->args[1]) &&
               ir_const_bits(s->fn, inst->args[1]) + bits >= ir_bits(s->fn, ref) + (extension == OP_SEXT);
    return (cast == extension || cast == OP_ZEXT) && ir_bits(s->fn, inst->args[0]) + (cast != extension) <= bits;
}

static bool both_extended_from(const Selector *s, const Inst *inst, Op extension, u32 bits) {
    return is_extended_from(s, inst->args[0], extension, bits) && is_extended_from(s, inst->args[1], extension, bits);
}

/* The low or the high halves of the products of 32-bit lanes, from those of the even lanes and of the odd ones. */
static Reg multiply_in_pairs(Selector *s, u32 op, u32 size, Reg left, Reg right, bool high) {
    Reg odd_left = vector_by_imm(s, X86_PSHUFD, size, left, ODD_DWORDS);
    Reg odd_right = vector_by_imm(s, X86_PSHUFD, size, right, ODD_DWORDS);
    Reg even = combine(s, op, size, left, right), odd = combine(s, op, size, odd_left, odd_right);
    Reg halves = vector_binary(s, x86_imm(X86_SHUFPS, size, high ? 0xdd : 0x88), even, in_register(odd));
    return vector_by_imm(s, X86_PSHUFD, size, halves, 0xd8);
}

/* The high half of each lane of `factor` times the low half of `other`; 0 if that is known to be zero. */
static Reg cross_product(Selector *s, Shape shape, Ref factor, Reg other) {
    if (is_extended_from(s, factor, OP_ZEXT, 32)) return 0;
    Rm high = ir_is_const(s->fn, factor)
                  ? vector_repeating(s, shape, ir_const_bits(s->fn, factor) >> 32)
                  : in_register(vector_by_imm(s, X86_PSRLQ_IMM, shape.size, select_use(s, factor), 32));
    return vector_binary(s, x86(X86_PMULUDQ, shape.size), other, high);
}

/* At least one factor has a high half. */
static Reg multiply_quadwords(Selector *s, const Inst *inst, Shape shape, Reg left, Reg right) {
    Reg first = cross_product(s, shape, inst->args[0], right), second = cross_product(s, shape, inst->args[1], left);
    Reg cross = first && second ? combine(s, X86_PADDQ, shape.size, first, second) : first | second;
    cross = vector_by_imm(s, X86_PSLLQ_IMM, shape.size, cross, 32);
    return combine(s, X86_PADDQ, shape.size, combine(s, X86_PMULUDQ, shape.size, left, right), cross);
}

static u32 single_multiply(const Selector *s, const Inst *inst, Shape shape) {
    if (inst->op == OP_MUL && shape.lane_log2 == 2 && both_extended_from(s, inst, OP_SEXT, 16) &&
        (is_extended_from(s, inst->args[0], OP_ZEXT, 15) || is_extended_from(s, inst->args[1], OP_ZEXT, 15)))
        return X86_PMADDWD;
    if (shape.lane_log2 == 3 && both_extended_from(s, inst, OP_ZEXT, 32)) return X86_PMULUDQ;
    if (shape.lane_log2 == 3 && has_sse4(s) && both_extended_from(s, inst, OP_SEXT, 32)) return X86_PMULDQ;
    return x86_lanewise_op(s->cpu, inst->op, ir_info(s->fn, inst->type));
}

static Reg select_multiply(Selector *s, const Inst *inst, Shape shape) {
    u32 op = single_multiply(s, inst, shape);
    if (op) return on_values(s, x86(op, shape.size), inst->args[0], inst->args[1], true);
    Reg left = select_use(s, inst->args[0]), right = select_use(s, inst->args[1]);
    if (shape.lane_log2 == 3) return multiply_quadwords(s, inst, shape, left, right);
    return multiply_in_pairs(s, inst->op == OP_SMULH ? X86_PMULDQ : X86_PMULUDQ, shape.size, left, right,
                             inst->op != OP_MUL);
}

/* The vector whose low or high 16 bits of each lane this is, sign-extended; or 0. */
static Ref signed_half_of(const Selector *s, Ref ref, bool high) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op != OP_ASHR || !ir_is_const_bits(s->fn, inst->args[1], 16)) return 0;
    if (high) return inst->args[0];
    inst = select_inst(s, inst->args[0]);
    return inst->op == OP_SHL && ir_is_const_bits(s->fn, inst->args[1], 16) ? inst->args[0] : 0;
}

/* low(x) * low(y) + high(x) * high(y), as the vectorizer writes a dot product. */
static Reg try_product_pairs(Selector *s, const Inst *sum, Shape shape) {
    const Inst *lows = select_inst(s, sum->args[0]), *highs = select_inst(s, sum->args[1]);
    if (shape.lane_log2 != 2 || lows->op != OP_MUL || highs->op != OP_MUL) return 0;
    Ref factors[2];
    for (u32 i = 0; i < 2; i++) {
        factors[i] = signed_half_of(s, lows->args[i], false);
        if (!factors[i] || factors[i] != signed_half_of(s, highs->args[i], true)) return 0;
    }
    return on_values(s, x86(X86_PMADDWD, shape.size), factors[0], factors[1], true);
}

/* The row for an immediate count; the next is for a count in a register. */
static u32 shift_op(Op op, u32 lane_log2) {
    return (op == OP_SHL    ? X86_PSLLW_IMM
            : op == OP_LSHR ? X86_PSRLW_IMM
                            : X86_PSRAW_IMM) +
           2 * (MAX(lane_log2, 1U) - 1);
}

static Reg shift_by_constant(Selector *s, Op op, Shape shape, Reg source, u32 count) {
    u32 bits = 8U << shape.lane_log2;
    if (op == OP_ASHR && (bits == 8 || bits == 64)) {
        Rm sign = vector_repeating(s, shape, (u64)1 << (bits - 1 - count));
        Reg flipped =
            vector_binary(s, x86(X86_PXOR, shape.size), shift_by_constant(s, OP_LSHR, shape, source, count), sign);
        return vector_binary(s, x86(X86_PSUBB + shape.lane_log2, shape.size), flipped, sign);
    }
    Reg shifted = vector_by_imm(s, shift_op(op, shape.lane_log2), shape.size, source, count);
    if (bits > 8) return shifted;
    return vector_binary(s, x86(X86_PAND, shape.size), shifted,
                         vector_repeating(s, shape, op == OP_SHL ? 0xffU << count : 0xffU >> count));
}

static Reg select_shift(Selector *s, const Inst *inst, Shape shape) {
    const Inst *count = select_inst(s, inst->args[1]);
    u32 by_lane = x86_lanewise_op(s->cpu, inst->op, ir_info(s->fn, inst->type));
    if (count->op != OP_CONST && by_lane)
        return on_values(s, x86(by_lane, shape.size), inst->args[0], inst->args[1], false);
    Reg source = select_use(s, inst->args[0]);
    if (count->op == OP_CONST)
        return shift_by_constant(s, inst->op, shape, source, count->args[0] % (8U << shape.lane_log2));
    Reg scalar = x86_extended(s, count->args[0], false, 4);
    Reg amount = vector_unary(s, x86(X86_MOVD_IN, 0), in_register(scalar));
    return vector_pair(s, shift_op(inst->op, shape.lane_log2) + 1, shape.size, source, amount);
}

static Reg select_mask_bits(Selector *s, Ref mask) {
    Shape shape = shape_of(s->fn, ir_type(s->fn, mask));
    Reg lanes = select_use(s, mask), bits = x86_gpr(s);
    if (shape.lane_log2 == 1) {
        Reg rest = shape.size > XMM_BYTES ? vector_half(s, lanes, true) : vector_zero(s, XMM_BYTES);
        lanes = vector_pair(s, X86_PACKSSWB, XMM_BYTES, lanes, rest);
        shape = (Shape){XMM_BYTES, 0};
    }
    EMIT(s, x86(shape.lane_log2 ? X86_MOVMSKPS + shape.lane_log2 - 2 : X86_PMOVMSKB, shape.size), def(bits),
         use(lanes));
    return bits;
}

static Reg select_masked_load(Selector *s, const Inst *inst, Shape shape) {
    Reg mask = select_use(s, inst->args[1]);
    Reg loaded = vector_binary(s, x86(X86_MASKED_LOAD, shape.size), mask, x86_address(s, inst->args[0]));
    Op other = ir_op(s->fn, inst->args[2]);
    if (other == OP_POISON || other == OP_UNDEF || ir_is_const_bits(s->fn, inst->args[2], 0)) return loaded;
    return vector_blend(s, shape, mask, loaded, select_use(s, inst->args[2]), true);
}

static Reg select_lanewise(Selector *s, const Inst *inst, Shape shape) {
    u32 op = x86_lanewise_op(s->cpu, inst->op, ir_info(s->fn, inst->type));
    if (!op) job_refuse(s->job, inst);
    MInst plain = x86_imm(op, shape.size, inst->op == OP_ROUND ? x86_rounding_mode(inst->rounding) : 0);
    if (!inst->args[1]) return vector_unary(s, plain, vector_rm(s, inst->args[0]));
    return on_values(s, plain, inst->args[0], inst->args[1], op_has(inst->op, COMMUTES));
}

static Reg select_cast(Selector *s, const Inst *inst, Shape shape) {
    u32 from = ir_bits(s->fn, inst->args[0]), to = 8U << shape.lane_log2;
    if (from != to) return from < to ? select_unpack(s, inst, inst->op, 0) : select_halving(s, inst);
    return vector_unary(s, x86(inst->op == OP_SITOFP ? X86_CVTDQ2PS : X86_CVTTPS2DQ, shape.size),
                        vector_rm(s, inst->args[0]));
}

static Reg select_value(Selector *s, const Inst *inst) {
    Shape shape = shape_of(s->fn, inst->type);
    switch (inst->op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR: return select_logic(s, inst, shape.size);
    case OP_ADD: {
        Reg pairs = try_product_pairs(s, inst, shape);
        return pairs ? pairs : select_lanewise(s, inst, shape);
    }
    case OP_MUL:
    case OP_UMULH:
    case OP_SMULH: return select_multiply(s, inst, shape);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return select_shift(s, inst, shape);
    case OP_ICMP_MASK:
    case OP_FCMP_MASK: return select_compare(s, inst, shape);
    case OP_BLEND: return select_blend(s, inst, shape);
    case OP_MASK_BITS: return select_mask_bits(s, inst->args[0]);
    case OP_MASKED_LOAD: return select_masked_load(s, inst, shape);
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPTRUNC:
    case OP_FPEXT:
    case OP_FPTOSI:
    case OP_SITOFP: return select_cast(s, inst, shape);
    case OP_UNPACK: return select_unpack(s, inst, inst->combiner, inst->index);
    case OP_PACK: return select_pack(s, inst);
    case OP_SHUFFLE: return select_shuffle(s, inst);
    case OP_INSERT_LANE: return select_insert(s, inst);
    case OP_EXTRACT_LANE: return select_extract(s, inst);
    case OP_SPLAT: return select_splat(s, inst);
    default: return select_lanewise(s, inst, shape);
    }
}

bool x86_select_vector(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (!ir_involves_vectors(s->fn, inst)) return false;
    if (inst->op == OP_MASKED_STORE) {
        Reg value = select_use(s, inst->args[1]), mask = select_use(s, inst->args[2]);
        MInst store = x86(X86_MASKED_STORE, shape_of(s->fn, ir_type(s->fn, inst->args[1])).size);
        EMIT_RM(s, store, x86_address(s, inst->args[0]), use(value), use(mask));
    } else {
        select_result(s, ref, select_value(s, inst));
    }
    return true;
}
