/* Addresses: a base with an offset or with an index, never both. */
#include "target/aarch64/select.h"

enum { MAX_FOLDED_OFFSET = (1 << 20) - 1 };

static Sum with_offset(const Selector *s, Ref pointer, bool folds_shared) {
    Sum sum = select_sum(s, pointer, (SumLimits){-MAX_FOLDED_OFFSET, MAX_FOLDED_OFFSET, 0, folds_shared});
    return sum.base ? sum : (Sum){.base = pointer};
}

/* The symbol, if `base` is one that code can reach directly and that is aligned to `size`; else 0. */
static MSymbol near_symbol(const Selector *s, Ref base, u32 size) {
    const Inst *inst = select_inst(s, base);
    if (inst->op != OP_SYMBOL) return 0;
    const Symbol *symbol = ir_symbol(s->fn->module, inst->symbol);
    if (size > 1 && (symbol->kind != SYMBOL_VARIABLE || (u64)1 << symbol->align_log2 < size)) return 0;
    return select_symbol_is_near(s, inst->symbol) ? select_symbol(inst->symbol) : 0;
}

bool a64_select_anchored(Selector *s, Ref ref) {
    Sum sum = with_offset(s, ref, false);
    MSymbol symbol = sum.offset >= 0 ? near_symbol(s, sum.base, 1) : 0;
    if (!symbol && ir_op(s->fn, sum.base) != OP_SLOT) return false;
    Rm place = symbol ? anchored(ANCHOR_SYMBOL, symbol, (i32)sum.offset) : select_sum_address(s, sum);
    EMIT_RM(s, ((MInst){.op = A64_ADDRESS, .flags = MI_REPEATABLE}), place, def(select_def(s, ref)));
    return true;
}

Address a64_indexed(Selector *s, Ref base, Reg index, Addressing mode, u32 scale_log2) {
    Address address = {.rm = based(select_use(s, base), 0), .mode = mode};
    address.rm.index = index;
    address.rm.scale_log2 = (u8)scale_log2;
    return address;
}

/* An index that needs an instruction of its own is better added to the base by that instruction. */
static bool find_index(Selector *s, Ref pointer, u32 size, Address *address) {
    const Inst *inst = select_inst(s, pointer);
    if (inst->op != OP_PTRADD || ir_is_const(s->fn, inst->args[1]) || !select_should_fold_into_address(s, pointer))
        return false;
    Modified index = a64_modified(s, inst->args[1], true);
    if (index.extends && index.kind != UXTW && index.kind != SXTW) index = a64_modified(s, inst->args[1], false);
    bool fits = (index.extends || index.kind == LSL) && (!index.amount || 1U << index.amount == size);
    if (fits ? select_is_private(s, inst->args[1], OP_MUL) && !index.amount : select_has_one_use(s, inst->args[1]))
        return false;
    if (!fits) index = (Modified){.ref = inst->args[1]};
    Addressing mode = !index.extends ? BY_INDEX : index.kind == SXTW ? BY_SIGNED_WORD : BY_UNSIGNED_WORD;
    *address = a64_indexed(s, inst->args[0], select_use(s, index.ref), mode, index.amount);
    return true;
}

Address a64_address(Selector *s, Ref pointer, u32 size) {
    Sum sum = with_offset(s, pointer, true);
    bool hoists = select_hoists_constants(s);
    MSymbol symbol = !hoists && sum.offset >= 0 && sum.offset % size == 0 ? near_symbol(s, sum.base, size) : 0;
    if (symbol) return (Address){.rm = anchored(ANCHOR_SYMBOL, symbol, (i32)sum.offset)};
    Address address;
    if (!sum.offset && find_index(s, sum.base, size, &address)) return address;
    if (hoists && !a64_is_offset(sum.offset, size) && ir_op(s->fn, sum.base) != OP_SLOT)
        return a64_indexed(s, sum.base, a64_constant(s, (u64)sum.offset), BY_INDEX, 0);
    return (Address){.rm = select_sum_address(s, sum)};
}

void a64_masked_access(Selector *s, MInst inst, MOperand value, Reg mask, Address address) {
    bool is_zero = value.reg == ZERO;
    inst.extra = address.mode << ADDRESSING_SHIFT | is_zero;
    select_emit_rm(s, inst, (MOperand[]){value, use(mask)}, mask ? 2 : !is_zero, address.rm);
}
