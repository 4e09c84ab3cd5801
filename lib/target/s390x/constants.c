/* Constants and the addresses of symbols and slots. Each is one instruction to the allocator, and keeps the flags. */
#include "target/s390x/select.h"

static MInst from_pool(const Selector *s, u32 op, const u64 *words, u32 count) {
    u8 bytes[VECTOR_BYTES];
    for (size_t i = 0; i < count; i++) store_integer(bytes + i * WORD, words[i], WORD, true);
    MSymbol label = select_bytes(s, bytes, count * WORD);
    return (MInst){.op = (u16)op, .anchor_kind = ANCHOR_SYMBOL, .anchor = label};
}

MInst s390_integer_constant(const Selector *s, u64 value) {
    if (fits_signed((i64)value, 16)) return s390_imm(S390_LGHI, (i64)value);
    if (fits_unsigned(value, 16)) return s390_imm(S390_LLILL, (i64)value);
    if (fits_signed((i64)value, 32)) return s390_imm(S390_LGFI, (i64)value);
    if (fits_unsigned(value, 32)) return s390_imm(S390_LLILF, (i64)value);
    if (!(u32)value) return s390_imm(S390_LLIHF, (i64)(value >> 32));
    return from_pool(s, S390_LGRL, &value, 1);
}

Reg s390_constant(Selector *s, u64 value) {
    Reg reg = s390_gpr(s);
    MInst inst = s390_integer_constant(s, value);
    inst.flags = MI_REPEATABLE;
    EMIT(s, inst, def(reg));
    return reg;
}

static u64 repeated(u64 lane, u32 bits) {
    return bits == 64 ? lane : (lane & low_mask(bits)) * (UINT64_MAX / low_mask(bits));
}

/* One instruction that makes a whole vector, or MOP_NONE. */
static MInst generated(u64 high, u64 low) {
    u32 mask = 0, byte = 0;
    for (; byte < VECTOR_BYTES; byte++) {
        u8 value = (u8)((byte < WORD ? low : high) >> byte % WORD * 8);
        if (value && value != UINT8_MAX) break;
        mask |= (value & 1U) << byte;
    }
    if (byte == VECTOR_BYTES) return s390_imm(S390_VGBM, mask);
    for (u32 bits = 8; bits <= 64 && high == low; bits *= 2) {
        i64 ends;
        if (repeated(low, bits) != low) continue;
        if (fits_signed(sign_extend(low, bits), 16)) return s390_lanes(S390_VREPI, bits / 8, sign_extend(low, bits));
        if (s390_find_run(low & low_mask(bits), bits, &ends)) return s390_lanes(S390_VGM, bits / 8, ends);
    }
    return s390(MOP_NONE);
}

static MInst through_integer(const Selector *s, u32 pseudo, u64 word) {
    MInst inst = s390_integer_constant(s, word);
    inst.extra = inst.op;
    inst.op = (u16)pseudo;
    return inst;
}

static MInst vector_constant(const Selector *s, u64 high, u64 low) {
    MInst inst = generated(high, low);
    if (inst.op) return inst;
    if (high == low) return through_integer(s, S390_SPLAT_CONSTANT, low);
    s390_state(s)->loads_vector_constants = true;
    return from_pool(s, S390_VL, (u64[]){high, low}, 2);
}

Reg s390_vector_constant(Selector *s, u64 high, u64 low) {
    return select_invariant(s, vector_constant(s, high, low), CLASS_VECTOR);
}

static MInst whole_vector(const Selector *s, Ref ref) {
    u64 words[2] = {0};
    u32 bits = ir_bits(s->fn, ref);
    for (u32 at = 0; at < 8 * VECTOR_BYTES; at += bits)
        words[at / 64] |= ir_const_word(s->fn, ref, at / bits, 0) << (64 - bits - at % 64);
    return vector_constant(s, words[0], words[1]);
}

static MInst float_constant(const Selector *s, Ref ref) {
    u32 bits = ir_bits(s->fn, ref);
    u64 low = ir_const_word(s->fn, ref, 0, 0);
    if (bits > 64) {
        u64 high = ir_const_word(s->fn, ref, 0, 1);
        return high | low ? from_pool(s, S390_PAIR_CONSTANT, (u64[]){high, low}, 2) : s390(S390_LZXR);
    }
    MInst inst = generated(repeated(low, bits), repeated(low, bits));
    return inst.op ? inst : through_integer(s, S390_FLOAT_CONSTANT, low << (64 - bits));
}

/* Distances count halfwords, and only an alias can be odd. */
bool s390_is_near(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op != OP_SYMBOL) return false;
    const Symbol *symbol = ir_symbol(s->fn->module, inst->symbol);
    bool may_be_odd = symbol->kind == SYMBOL_ALIAS &&
                      (symbol->aliasee_offset & 1 || ir_symbol(s->fn->module, symbol->aliasee)->kind == SYMBOL_ALIAS);
    return !may_be_odd && select_symbol_is_near(s, inst->symbol);
}

static MInst maker_of(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_SLOT) return (MInst){.op = S390_LA, .anchor_kind = ANCHOR_SLOT, .anchor = select_slot(s, ref)};
    if (inst->op == OP_SYMBOL) {
        MSymbol symbol = select_symbol(inst->symbol);
        return s390_is_near(s, ref) ? (MInst){.op = S390_LARL, .anchor_kind = ANCHOR_SYMBOL, .anchor = symbol}
                                    : (MInst){.op = S390_LGRL, .anchor_kind = ANCHOR_GOT, .anchor = symbol};
    }
    if (s390_is_integer(s, inst->type)) return s390_integer_constant(s, (u64)s390_constant_image(s, ref));
    return ir_info(s->fn, inst->type)->kind == KIND_VECTOR ? whole_vector(s, ref) : float_constant(s, ref);
}

void s390_materialize(Selector *s, Ref ref, Reg reg) {
    MInst inst = maker_of(s, ref);
    inst.flags = MI_REPEATABLE;
    EMIT(s, inst, def(reg));
}
