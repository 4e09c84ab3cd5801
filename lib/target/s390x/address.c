/* Addresses, base + index + displacement, and the operands that may be either a register or in memory. */
#include "target/s390x/encode.h"
#include "target/s390x/select.h"

enum { MAX_NEAR_SLOT = 256, MAX_SYMBOL_OFFSET = 1 << 24 };

/* The first row from `op` on that has an address, or 0. */
static u32 memory_row(u32 op) {
    while (op && !(s390_form(op)->traits & ADDRESSES)) op = s390_rows[op].next;
    return op;
}

static u32 address_traits(u32 op) {
    if (op >= S390_FIRST_PSEUDO) return INDEXES | REACHES_FAR;
    op = memory_row(op);
    return s390_form(s390_rows[op].next ? s390_rows[op].next : op)->traits;
}

static Sum sum_for(const Selector *s, Ref ref, u32 traits, bool folds_shared) {
    i32 far = 1 << (LONG_REACH_BITS - 1);
    SumLimits limits = {0, SHORT_REACH - 1, (traits & INDEXES) != 0, folds_shared};
    if (traits & REACHES_FAR) limits.least_offset = -far, limits.most_offset = far - 1;
    return select_sum(s, ref, limits);
}

/* A slot's offset is not known yet. One that may be out of reach is better addressed through a register. */
static bool may_be_out_of_reach(const Selector *s, Ref base, u32 traits) {
    const Inst *slot = select_inst(s, base);
    return slot->op == OP_SLOT && !(traits & REACHES_FAR) && s390_state(s)->has_far_slots &&
           ir_slot_size(slot).fixed > MAX_NEAR_SLOT;
}

Rm s390_address(Selector *s, Ref pointer, u32 op) {
    u32 traits = address_traits(op);
    Sum sum = sum_for(s, pointer, traits, true);
    if (!may_be_out_of_reach(s, sum.base, traits)) return select_sum_address(s, sum);
    Rm address = based(select_use(s, sum.base), (i32)sum.offset);
    if (sum.index) address.index = select_use(s, sum.index);
    return address;
}

bool s390_suits_address(const Selector *s, Ref pointer, u32 op) {
    u32 traits = address_traits(op);
    Sum sum = sum_for(s, pointer, INDEXES | REACHES_FAR, true);
    return (traits & INDEXES || !sum.index) && (traits & REACHES_FAR || (u64)sum.offset < SHORT_REACH) &&
           !may_be_out_of_reach(s, sum.base, traits);
}

bool s390_relative_address(const Selector *s, Ref pointer, u32 size, Rm *address) {
    const Inst *inst = select_inst(s, pointer);
    i64 offset = 0;
    if (inst->op == OP_PTRADD && ir_is_const(s->fn, inst->args[1])) {
        offset = ir_const_value(s->fn, inst->args[1]);
        pointer = inst->args[0];
    }
    if (!s390_is_near(s, pointer) || (u64)offset > MAX_SYMBOL_OFFSET || offset % size) return false;
    SymbolId id = select_inst(s, pointer)->symbol;
    const Symbol *symbol = ir_symbol(s->fn->module, id);
    if (size > 2 && (symbol->kind != SYMBOL_VARIABLE || (u64)1 << symbol->align_log2 < size)) return false;
    *address = anchored(ANCHOR_SYMBOL, select_symbol(id), (i32)offset);
    return true;
}

bool s390_select_sum(Selector *s, Ref ref) {
    MInst inst = s390(S390_LARL);
    Rm address;
    if (!s390_relative_address(s, ref, 2, &address)) {
        Sum sum = sum_for(s, ref, INDEXES | REACHES_FAR, false);
        if (sum.folded < (ir_op(s->fn, sum.base) == OP_SLOT ? 1U : 2U)) return false;
        inst.op = S390_LA;
        address = select_sum_address(s, sum);
    }
    if (!address.base && !address.index) inst.flags = MI_REPEATABLE;
    EMIT_RM(s, inst, address, def(select_def(s, ref)));
    return true;
}

Rm s390_register_operand(Selector *s, Ref ref, u32 op) {
    return (Rm){.reg = select_use(s, ref), .may_stay_spilled = memory_row(op) != 0};
}

Rm s390_operand(Selector *s, Ref ref, u32 op) {
    u32 row = memory_row(op), bytes = s390_rows[row].bytes_read;
    Ref pointer = select_inst(s, ref)->args[0];
    bool folds = row && select_can_fold_load(s, ref) && (!bytes || bytes == s390_size(s, ref));
    return folds && s390_suits_address(s, pointer, op) ? s390_address(s, pointer, op)
                                                       : s390_register_operand(s, ref, op);
}

static MInst for_operand(MInst inst, Rm right) {
    if (!right.reg) inst.op = (u16)memory_row(inst.op);
    return inst;
}

void s390_unary(Selector *s, MInst inst, Reg result, Rm right) {
    EMIT_RM(s, for_operand(inst, right), right, def(result));
}

void s390_binary(Selector *s, MInst inst, Reg result, Reg left, Rm right) {
    inst = for_operand(inst, right);
    bool is_untied = s390_form(inst.op)->traits & UNTIED;
    if (is_untied) inst.flags &= (u8)~MI_COMMUTES;
    EMIT_RM(s, inst, right, is_untied ? def(result) : tied(result), use(left));
}

void s390_compare(Selector *s, u32 op, Reg left, Rm right) {
    EMIT_RM(s, for_operand(s390(op), right), right, use(left));
}
