/* Addresses, base + index * scale + offset, and the other things that an r/m field can hold. */
#include "target/x86_64/select.h"

enum { MAX_FOLDED_OFFSET = 1 << 29 /* leaves room for the frame's own offsets */, MAX_SYMBOL_OFFSET_BITS = 24 };

static Sum sum_of(const Selector *s, Ref ref, bool folds_shared) {
    return select_sum(s, ref, (SumLimits){-MAX_FOLDED_OFFSET, MAX_FOLDED_OFFSET, 1 | 2 | 4 | 8, folds_shared});
}

static bool is_near_symbol(const Selector *s, const Inst *inst) {
    return inst->op == OP_SYMBOL && select_symbol_is_near(s, inst->symbol);
}

static bool starts_at_symbol(const Selector *s, const Sum *sum) {
    return !sum->index && fits_signed(sum->offset, MAX_SYMBOL_OFFSET_BITS) &&
           is_near_symbol(s, select_inst(s, sum->base));
}

static Rm address_of_sum(Selector *s, Sum sum) {
    if (!sum.base && sum.scale_log2 == 1) sum.base = sum.index, sum.scale_log2 = 0; /* a shorter encoding */
    if (!starts_at_symbol(s, &sum)) return select_sum_address(s, sum);
    return anchored(ANCHOR_SYMBOL, select_symbol(select_inst(s, sum.base)->symbol), (i32)sum.offset);
}

Rm x86_address(Selector *s, Ref pointer) { return address_of_sum(s, sum_of(s, pointer, true)); }

bool x86_select_lea(Selector *s, Ref ref) {
    Sum sum = sum_of(s, ref, false);
    bool is_anchored = ir_op(s->fn, sum.base) == OP_SLOT || starts_at_symbol(s, &sum);
    if (!sum.folded || (sum.folded == 1 && !is_anchored && !(sum.base == sum.index && sum.scale_log2))) return false;
    Rm address = address_of_sum(s, sum);
    MInst lea = x86(X86_LEA, x86_alu_size(s, ref));
    if (!address.base && !address.index) lea.flags = MI_REPEATABLE;
    EMIT_RM(s, lea, address, def(select_def(s, ref)));
    return true;
}

Rm x86_rm(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (select_can_fold_load(s, ref)) return x86_address(s, inst->args[0]);
    if (inst->op == OP_CONST && (inst->type == TYPE_F32 || inst->type == TYPE_F64) && inst_const_bits(inst) &&
        !select_hoists_constants(s))
        return anchored(ANCHOR_SYMBOL, select_constant(s, ref, x86_size(s, ref)), 0);
    return (Rm){.reg = select_use(s, ref), .may_stay_spilled = true};
}

void x86_binary(Selector *s, MInst inst, Reg result, Reg left, Rm right) {
    u32 traits = x86_rows[inst.op].traits;
    bool has_vex = traits & VEX || (traits & SSE && cpu_has(s->cpu, HAS_AVX));
    EMIT_RM(s, inst, right, has_vex ? def(result) : tied(result), use(left));
}
