/* Addresses, base + index * scale + offset, and the other things that an r/m field can hold. */
#include "target/x86_64/select.h"

enum { MAX_ADDRESS_DEPTH = 4, MAX_FOLDED_OFFSET_BITS = 30 /* leaves room for the frame's own offsets */ };
enum { MAX_SYMBOL_OFFSET_BITS = 24 };

typedef struct Sum {
    Ref base, index;
    u8 scale_log2;
    i64 offset;
    u32 folded;        /* instructions that it stands for */
    bool folds_shared; /* may repeat an instruction that has other users */
} Sum;

static bool add_offset(Sum *sum, i64 offset) {
    if (!fits_signed(offset, 40) || !fits_signed(sum->offset + offset, MAX_FOLDED_OFFSET_BITS)) return false;
    sum->offset += offset;
    return true;
}

static bool is_sum(const Inst *inst) {
    return inst->op == OP_PTRADD || inst->op == OP_ADD || (inst->op == OP_OR && inst->flags & FLAG_DISJOINT);
}

static bool may_fold(const Selector *s, const Sum *sum, Ref ref) {
    if (ref == s->root) return true;
    return (sum->folds_shared || (select_has_one_use(s, ref) && select_is_near(s, ref))) &&
           select_should_fold_into_address(s, ref);
}

static bool add_scaled(const Selector *s, Sum *sum, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (sum->index || !ir_is_const(s->fn, inst->args[1]) || !may_fold(s, sum, ref)) return false;
    u64 factor = ir_const_bits(s->fn, inst->args[1]);
    if (inst->op == OP_SHL) factor = factor < 4 ? 1U << factor : 0;
    bool adds_itself = !sum->base && (factor == 3 || factor == 5 || factor == 9);
    if (!adds_itself && (!is_power_of_two(factor) || factor > 8)) return false;
    Ref scaled = inst->args[0];
    const Inst *inner = select_inst(s, scaled);
    if (inner->op == OP_ADD && x86_is_immediate(s, inner->args[1]) && may_fold(s, sum, scaled) &&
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
    if (sum->base && sum->index) return false;
    *(sum->base ? &sum->index : &sum->base) = ref;
    return true;
}

static bool is_near_symbol(const Selector *s, const Inst *inst) {
    return inst->op == OP_SYMBOL && image_symbol(s->job->symbols->image, select_symbol(s, inst->symbol))->is_near;
}

static bool starts_at_symbol(const Selector *s, const Sum *sum) {
    return !sum->index && fits_signed(sum->offset, MAX_SYMBOL_OFFSET_BITS) &&
           is_near_symbol(s, select_inst(s, sum->base));
}

static Rm address_of_sum(Selector *s, Sum sum) {
    if (sum.index && !sum.scale_log2 && ir_op(s->fn, sum.index) == OP_SLOT) SWAP(sum.base, sum.index);
    if (!sum.base && sum.scale_log2 == 1) sum.base = sum.index, sum.scale_log2 = 0; /* a shorter encoding */
    Rm address = anchored(ANCHOR_ABSOLUTE, 0, (i32)sum.offset);
    if (starts_at_symbol(s, &sum))
        return anchored(ANCHOR_SYMBOL, select_symbol(s, select_inst(s, sum.base)->symbol), address.offset);
    if (ir_op(s->fn, sum.base) == OP_SLOT)
        address = anchored(ANCHOR_SLOT, select_slot(s, sum.base), address.offset);
    else if (sum.base)
        address.base = select_use(s, sum.base);
    if (sum.index) address.index = select_use(s, sum.index);
    address.scale_log2 = sum.scale_log2;
    return address;
}

Rm x86_address(Selector *s, Ref pointer) {
    Sum sum = {.folds_shared = true};
    add_term(s, &sum, pointer, MAX_ADDRESS_DEPTH);
    return address_of_sum(s, sum);
}

bool x86_select_lea(Selector *s, Ref ref) {
    Sum sum = {0};
    add_term(s, &sum, ref, MAX_ADDRESS_DEPTH);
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

void x86_emit_rm(Selector *s, MInst inst, const MOperand *operands, u32 count, Rm rm) {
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

void x86_binary(Selector *s, MInst inst, Reg result, Reg left, Rm right) {
    u32 traits = x86_rows[inst.op].traits;
    bool has_vex = traits & VEX || (traits & SSE && cpu_has(s->cpu, HAS_AVX));
    EMIT_RM(s, inst, right, has_vex ? def(result) : tied(result), use(left));
}
