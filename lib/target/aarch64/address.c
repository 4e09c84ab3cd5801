/* Addresses: a base with an offset or with an index, never both, and bases that an access steps. */
#include "ir/lanes.h"
#include "target/aarch64/select.h"

enum { MAX_FOLDED_OFFSET = (1 << 20) - 1, STEP_BITS = 9, STEP_WINDOW = 48 };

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

static bool is_step(const Selector *s, const Inst *inst) {
    if (inst->op != OP_PTRADD || !ir_is_const(s->fn, inst->args[1]) || !s->job->options->level) return false;
    Op base = ir_op(s->fn, inst->args[0]);
    return fits_signed(ir_const_value(s->fn, inst->args[1]), STEP_BITS) &&
           (base == OP_PARAM || !op_has(base, IS_FLOATING));
}

/* A sum that is folded into an address stands for its base. */
static bool needs_pointer(const Selector *s, const Inst *inst, Ref pointer) {
    ir_each_operand (operand, s->fn, inst)
        if (*operand == pointer || (ir_op(s->fn, *operand) == OP_PTRADD && a64_arg(s, *operand, 0) == pointer))
            return true;
    return false;
}

static bool can_step(const Selector *s, const Inst *access, Ref pointer) {
    if ((access->op != OP_LOAD && access->op != OP_STORE) || access->args[0] != pointer || access->args[1] == pointer)
        return false;
    return !ir_info(s->fn, access->op == OP_LOAD ? access->type : ir_type(s->fn, access->args[1]))->scalable;
}

/* A list of registers can step only past itself. */
static bool steps_past_list(const Selector *s, const Inst *access, const Inst *step) {
    if (access->op != OP_LOAD_FIELDS && access->op != OP_STORE_FIELDS) return false;
    Size field = ir_info(s->fn, ir_field_type(s->fn, access))->size;
    return ir_operands(s->fn, access).items[0] == step->args[0] && !field.scaled &&
           a64_is_value(s, step->args[1], field.fixed * ir_field_count(s->fn, access));
}

/* The last to need the pointer before `from`, if that is not far. */
static Ref last_user(const Selector *s, Ref from, Ref pointer) {
    Ref ref = select_inst(s, from)->previous;
    for (u32 seen = 0; ref && seen < STEP_WINDOW; ref = select_inst(s, ref)->previous, seen++)
        if (ref == pointer || needs_pointer(s, select_inst(s, ref), pointer)) return ref;
    return 0;
}

bool a64_leave_to_access(Selector *s, Ref sum) {
    if (*a64_notes(s, sum) & STEP_IS_TAKEN) return true;
    if (!is_step(s, select_inst(s, sum))) return false;
    Ref pointer = a64_arg(s, sum, 0), access = last_user(s, sum, pointer);
    const Inst *user = select_inst(s, access);
    if (*a64_notes(s, access) & TAKES_STEP ||
        !(can_step(s, user, pointer) || steps_past_list(s, user, select_inst(s, sum))))
        return false;
    if (select_is_wanted(s, pointer) && ir_op(s->fn, pointer) != OP_PHI && !s->values[sum].feeds_phi) return false;
    *a64_notes(s, access) |= TAKES_STEP;
    *map_slot(&s->job->scratch, &((A64State *)s->state)->steps, access) = sum;
    if (user->type != TYPE_VOID) select_def(s, access);
    return true;
}

static Address stepping(Selector *s, Ref sum, Addressing mode) {
    Rm rm = based(select_use(s, a64_arg(s, sum, 0)), (i32)ir_const_value(s->fn, a64_arg(s, sum, 1)));
    return (Address){rm, mode, select_def(s, sum)};
}

Address a64_address_of(Selector *s, Ref access, u32 size) {
    const Inst *inst = select_inst(s, access);
    Ref pointer = inst->args[0];
    if (*a64_notes(s, access) & TAKES_STEP)
        return stepping(s, *map_slot(&s->job->scratch, &((A64State *)s->state)->steps, access), THEN_STEP);
    if (!s->values[pointer].feeds_phi || !select_is_wanted(s, pointer) || !is_step(s, select_inst(s, pointer)) ||
        !can_step(s, inst, pointer) || last_user(s, access, pointer) != pointer)
        return a64_address(s, pointer, size);
    *a64_notes(s, pointer) |= STEP_IS_TAKEN;
    return stepping(s, pointer, STEP_FIRST);
}

Address a64_list_address(Selector *s, Ref access) {
    if (*a64_notes(s, access) & TAKES_STEP) return a64_address_of(s, access, 0);
    return (Address){.rm = based(select_use(s, ir_arg(s->fn, access, 0)), 0)};
}

void a64_masked_access(Selector *s, MInst inst, MOperand value, Reg mask, Address address) {
    bool is_zero = value.reg == ZERO;
    inst.extra = address.mode << ADDRESSING_SHIFT | is_zero;
    if (!address.stepped) {
        select_emit_rm(s, inst, (MOperand[]){value, use(mask)}, mask ? 2 : !is_zero, address.rm);
        return;
    }
    inst.immediate = address.rm.offset;
    EMIT(s, inst, tied(address.stepped), use(address.rm.base));
    if (!mir_is_def(&value)) value.role = ROLE_LATE; /* storing the base that is stepped is unpredictable */
    if (!is_zero) select_add_operand(s, value);
}
