/* What is known of the bits above a narrow value. Whatever computes an i32, or less, writes a 32-bit register. */
#include "target/aarch64/select.h"

enum { MAX_CLEAN_DEPTH = 4, MAX_CLEAN_PHI_INPUTS = 4 };

static void note_use(Selector *s, Ref ref, u32 note) {
    if (ir_op(s->fn, ref) != OP_LOAD || !a64_is_integer(s, ir_type(s->fn, ref))) return;
    if (note != WANTED_UNSIGNED && a64_size(s, ref) >= note) return;
    u8 *notes = a64_notes(s, ref);
    *notes = (u8)MAX(*notes, note);
}

/* A load extends by the sign if some user wants that, and none wants zeros. */
void a64_choose_signed_loads(Selector *s) {
    for (Ref ref = 1; ref < s->fn->insts.count; ref++) {
        const Inst *inst = select_inst(s, ref);
        if (inst->op == OP_SEXT || inst->op == OP_ZEXT) {
            note_use(s, inst->args[0], inst->op == OP_SEXT ? a64_alu_size(s, ref) : WANTED_UNSIGNED);
        } else if (inst->op == OP_SITOFP || (inst->op == OP_ICMP && icmp_is_signed(inst->predicate))) {
            note_use(s, inst->args[0], 4);
            note_use(s, inst->args[1], 4);
        }
    }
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
    case OP_LOAD: return *a64_notes(s, ref) & SIGNED_TO ? 8 * (*a64_notes(s, ref) & SIGNED_TO) : bits;
    case OP_ORDERED_LOAD: return bits;
    case OP_EXTRACT_LANE: return ir_info_of(s->fn, inst->args[0])->scalable ? 64 : bits;
    case OP_LSHR: return ir_is_const(s->fn, inst->args[1]) ? bits - ir_const_bits(s->fn, inst->args[1]) % bits : bits;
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
        if (bits > 1) return written;
        left = dirtiest(s, inst->args + (inst->op == OP_SELECT), 2, depth);
        return MIN(left, written);
    case OP_PHI:
        if (inst->list.count > MAX_CLEAN_PHI_INPUTS) return 64;
        return dirtiest(s, ir_operands(s->fn, inst).items, inst->list.count, MIN(depth, 2U));
    case OP_SEXT: return (*a64_notes(s, inst->args[0]) & SIGNED_TO) == 8 ? 64 : written;
    case OP_CTPOP:
    case OP_CTLZ:
    case OP_CTTZ: return 7;
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_ABS:
    case OP_BSWAP:
    case OP_FSHL:
    case OP_FSHR: return written;
    default: return inst->op >= OP_ADD && inst->op <= OP_SMAX ? written : 64;
    }
}

u32 a64_clean_bits(const Selector *s, Ref ref) { return clean_bits(s, ref, MAX_CLEAN_DEPTH); }

bool a64_is_extended(const Selector *s, Ref ref, bool is_signed, u32 size) {
    u32 bits = ir_bits(s->fn, ref);
    if (bits >= 8 * size || (is_signed && (*a64_notes(s, ref) & SIGNED_TO) >= size)) return true;
    return a64_clean_bits(s, ref) + is_signed <= bits;
}

Reg a64_extended(Selector *s, Ref ref, bool is_signed, u32 size) {
    if (a64_is_extended(s, ref, is_signed, size)) return select_use(s, ref);
    if (ir_is_const(s->fn, ref)) return a64_constant(s, (u64)ir_const_value(s->fn, ref) & low_mask(8 * size));
    return a64_apply(s, a64_with(A64_UBFX + is_signed, size, ir_bits(s->fn, ref), 0), a64_gpr(s), ref, 0, 0);
}
