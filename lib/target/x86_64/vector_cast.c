/* Vector casts that change the width of a lane. */
#include "target/x86_64/vector.h"

enum { HIGH_QUADWORD = 0xee, LOW_DWORDS = 0x88, QUADWORDS_IN_ORDER = 0xd8 };

/* By interleaving each lane with its upper half. */
static Reg unpack_by_interleaving(Selector *s, const Inst *inst, Op cast, u32 from_log2, Reg source, bool high) {
    u32 op = (high ? X86_PUNPCKHBW : X86_PUNPCKLBW) + from_log2;
    if (cast == OP_ZEXT) return vector_pair(s, op, XMM_BYTES, source, vector_zero(s, XMM_BYTES));
    bool is_mask = inst->flags & FLAG_EXACT;
    if (from_log2 == 2 && is_mask) return vector_by_imm(s, X86_PSHUFD, XMM_BYTES, source, high ? 0xfa : 0x50);
    if (from_log2 == 2)
        return vector_pair(s, op, XMM_BYTES, source,
                           vector_pair(s, X86_PCMPGTD, XMM_BYTES, vector_zero(s, XMM_BYTES), source));
    Reg doubled = vector_pair(s, op, XMM_BYTES, source, source);
    return is_mask ? doubled
                   : vector_by_imm(s, from_log2 ? X86_PSRAD_IMM : X86_PSRAW_IMM, XMM_BYTES, doubled, 8U << from_log2);
}

static u32 extension_op(Op cast, u32 from_log2, u32 to_log2) {
    static const u8 first_row[] = {0, 3, 5};
    if (cast == OP_FPEXT || cast == OP_SITOFP) return cast == OP_FPEXT ? X86_CVTPS2PD : X86_CVTDQ2PD;
    return (cast == OP_SEXT ? X86_PMOVSXBW : X86_PMOVZXBW) + first_row[from_log2] + to_log2 - from_log2 - 1;
}

Reg select_unpack(Selector *s, const Inst *inst, Op cast, u32 first_lane) {
    Ref value = inst->args[0];
    Shape from = shape_of(s->fn, ir_type(s->fn, value)), to = shape_of(s->fn, inst->type);
    u32 start = first_lane << from.lane_log2, length = to.size >> (to.lane_log2 - from.lane_log2);
    bool is_integer = cast == OP_SEXT || cast == OP_ZEXT, can_extend = has_sse4(s) || !is_integer;
    MInst extend = x86(extension_op(cast, from.lane_log2, to.lane_log2), to.size);
    Rm address;
    if (can_extend && !start && vector_low_part_in_memory(s, value, length, &address))
        return vector_unary(s, extend, address);
    Reg source = select_use(s, value);
    if (start >= XMM_BYTES) source = vector_half(s, source, true);
    start %= XMM_BYTES;
    bool interleaving_is_shorter = start && length == XMM_BYTES / 2 && to.size == XMM_BYTES && is_integer &&
                                   (cast == OP_ZEXT || inst->flags & FLAG_EXACT);
    if (!can_extend || interleaving_is_shorter)
        return unpack_by_interleaving(s, inst, cast, from.lane_log2, source, start);
    if (start == XMM_BYTES / 2)
        source = vector_by_imm(s, X86_PSHUFD, XMM_BYTES, source, HIGH_QUADWORD);
    else if (start)
        source = vector_by_imm(s, X86_PSRLDQ, XMM_BYTES, source, start);
    return vector_unary(s, extend, in_register(source));
}

/* The packs saturate, so each lane must first be made to fit. */
static Reg made_to_fit(Selector *s, const Inst *inst, Shape from, bool as_signed, Reg source) {
    if (inst->flags & (as_signed ? FLAG_NSW : FLAG_NUW)) return source;
    if (!as_signed)
        return vector_binary(s, x86(X86_PAND, from.size), source,
                             vector_repeating(s, from, low_mask(4U << from.lane_log2)));
    return vector_by_imm(s, X86_PSRAD_IMM, from.size, vector_by_imm(s, X86_PSLLD_IMM, from.size, source, 16), 16);
}

static bool packs_as_signed(const Selector *s, const Inst *inst, Shape from) {
    return inst->flags & FLAG_NSW || (from.lane_log2 == 2 && !has_sse4(s));
}

/* Within each 16 bytes: the lanes of `low`, then those of `high`. */
static Reg pack_fitting(Selector *s, Shape from, bool as_signed, Reg low, Reg high) {
    if (from.lane_log2 == 3)
        return vector_binary(s, x86_imm(X86_SHUFPS, from.size, LOW_DWORDS), low, in_register(high));
    return vector_pair(s, (as_signed ? X86_PACKSSWB : X86_PACKUSWB) + from.lane_log2 - 1, from.size, low, high);
}

static Reg narrowed(Selector *s, const Inst *inst, Op cast, Ref value) {
    Shape from = shape_of(s->fn, ir_type(s->fn, value));
    Reg source = select_use(s, value);
    if (cast != OP_TRUNC)
        return vector_unary(s, x86(cast == OP_FPTRUNC ? X86_CVTPD2PS : X86_CVTTPD2DQ, from.size), in_register(source));
    return from.lane_log2 == 3 ? source : made_to_fit(s, inst, from, packs_as_signed(s, inst, from), source);
}

Reg select_pack(Selector *s, const Inst *inst) {
    Shape from = shape_of(s->fn, ir_type(s->fn, inst->args[0]));
    Reg low = narrowed(s, inst, inst->combiner, inst->args[0]);
    Reg high = inst->args[1] == inst->args[0] ? low : narrowed(s, inst, inst->combiner, inst->args[1]);
    if (inst->combiner != OP_TRUNC)
        return vector_binary(
            s, from.size > XMM_BYTES ? x86_imm(X86_INSERTF128, YMM_BYTES, 1) : x86(X86_PUNPCKLQDQ, XMM_BYTES), low,
            in_register(high));
    Reg packed = pack_fitting(s, from, packs_as_signed(s, inst, from), low, high);
    return from.size > XMM_BYTES ? vector_by_imm(s, X86_PERMQ, YMM_BYTES, packed, QUADWORDS_IN_ORDER) : packed;
}

/* From 32 bytes to 16. */
Reg select_halving(Selector *s, const Inst *inst) {
    Shape from = shape_of(s->fn, ir_type(s->fn, inst->args[0]));
    Reg whole = narrowed(s, inst, inst->op, inst->args[0]);
    if (inst->op != OP_TRUNC) return whole;
    from.size = XMM_BYTES;
    return pack_fitting(s, from, packs_as_signed(s, inst, from), whole, vector_half(s, whole, true));
}
