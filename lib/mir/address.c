#include "mir/address.h"

enum { MAX_SUM_DEPTH = 4 };

static bool add_offset(Sum *sum, i64 offset) {
    if (!fits_signed(offset, 40)) return false;
    if (sum->offset + offset < sum->limits.least_offset || sum->offset + offset > sum->limits.most_offset) return false;
    sum->offset += offset;
    return true;
}

static bool is_sum(const Inst *inst) {
    return inst->op == OP_PTRADD || inst->op == OP_ADD || (inst->op == OP_OR && inst->flags & FLAG_DISJOINT);
}

static bool may_fold(const Selector *s, const Sum *sum, Ref ref) {
    if (ref == s->root) return true;
    return (sum->limits.folds_shared || (select_has_one_use(s, ref) && select_is_near(s, ref))) &&
           select_should_fold_into_address(s, ref);
}

static bool add_scaled(const Selector *s, Sum *sum, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (sum->index || !ir_is_const(s->fn, inst->args[1]) || !may_fold(s, sum, ref)) return false;
    u64 factor = ir_const_bits(s->fn, inst->args[1]);
    if (inst->op == OP_SHL) factor = factor < 8 ? 1U << factor : 0;
    bool adds_itself = !sum->base && (factor == 3 || factor == 5 || factor == 9);
    if (!is_power_of_two(factor - adds_itself) || !((factor - adds_itself) & sum->limits.scales)) return false;
    Ref scaled = inst->args[0];
    const Inst *inner = select_inst(s, scaled);
    if (inner->op == OP_ADD && ir_is_const(s->fn, inner->args[1]) &&
        fits_signed(ir_const_value(s->fn, inner->args[1]), 32) && may_fold(s, sum, scaled) &&
        add_offset(sum, ir_const_value(s->fn, inner->args[1]) * (i64)factor))
        scaled = inner->args[0];
    sum->index = scaled;
    if (adds_itself) sum->base = scaled;
    sum->scale_log2 = (u8)log2_floor(factor);
    sum->folded++;
    return true;
}

static bool add_term(const Selector *s, Sum *sum, Ref ref, u32 depth);

static bool add_both(const Selector *s, Sum *sum, Ref first, Ref second, u32 depth) {
    Sum tried = *sum;
    if (!add_term(s, &tried, first, depth) || !add_term(s, &tried, second, depth)) return false;
    *sum = tried;
    sum->folded++;
    return true;
}

static bool add_term(const Selector *s, Sum *sum, Ref ref, u32 depth) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_CONST && add_offset(sum, ir_const_value(s->fn, ref))) return true;
    if (depth && (inst->op == OP_SHL || inst->op == OP_MUL) && add_scaled(s, sum, ref)) return true;
    if (depth && is_sum(inst) && may_fold(s, sum, ref) &&
        (add_both(s, sum, inst->args[0], inst->args[1], depth - 1) ||
         add_both(s, sum, inst->args[0], inst->args[1], 0)))
        return true;
    if (sum->base && (sum->index || !(sum->limits.scales & 1))) return false;
    *(sum->base ? &sum->index : &sum->base) = ref;
    return true;
}

Sum select_sum(const Selector *s, Ref ref, SumLimits limits) {
    Sum sum = {.limits = limits};
    add_term(s, &sum, ref, MAX_SUM_DEPTH);
    return sum;
}

Rm select_sum_address(Selector *s, Sum sum) {
    if (sum.index && !sum.scale_log2 && ir_op(s->fn, sum.index) == OP_SLOT) SWAP(sum.base, sum.index);
    Rm address = anchored(ANCHOR_ABSOLUTE, 0, (i32)sum.offset);
    if (ir_op(s->fn, sum.base) == OP_SLOT)
        address = anchored(ANCHOR_SLOT, select_slot(s, sum.base), address.offset);
    else if (sum.base)
        address.base = select_use(s, sum.base);
    if (sum.index) address.index = select_use(s, sum.index);
    address.scale_log2 = sum.scale_log2;
    return address;
}

void select_emit_rm(Selector *s, MInst inst, const MOperand *operands, u32 count, Rm rm) {
    inst.anchor_kind = rm.anchor_kind;
    inst.anchor = rm.anchor;
    inst.offset = rm.offset;
    inst.scale_log2 = rm.scale_log2;
    inst.flags |= (rm.base ? MI_HAS_BASE : 0) | (rm.index ? MI_HAS_INDEX : 0);
    if (!rm.reg) inst.flags &= (u8)~MI_COMMUTES;
    select_emit(s, inst, operands, count);
    if (rm.reg) select_add_operand(s, rm.may_stay_spilled ? use_or_memory(rm.reg) : use(rm.reg));
    if (rm.base) select_add_operand(s, use(rm.base));
    if (rm.index) select_add_operand(s, use(rm.index));
}
