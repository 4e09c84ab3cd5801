/* Loads and stores of scalable vectors. */
#include "ir/lanes.h"
#include "target/aarch64/vector.h"

static bool needs_no_blend(const Selector *s, Ref other_lanes) {
    return a64_is_unspecified(s, other_lanes) || ir_is_const_bits(s->fn, other_lanes, 0);
}

Ref sve_zeroing_mask(const Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    if (inst->op == OP_EXTRACT) inst = select_inst(s, inst->args[0]);
    bool zeroes = inst->op == OP_LOAD_FIELDS ||
                  ((inst->op == OP_MASKED_LOAD || inst->op == OP_GATHER) && needs_no_blend(s, inst->args[2]));
    return zeroes ? inst->args[1] : 0;
}

bool sve_loads_zeros(const Selector *s, Ref ref) {
    return ir_bits(s->fn, ref) > 1 && (ir_op(s->fn, ref) == OP_LOAD || sve_zeroing_mask(s, ref));
}

/* An index must count elements. */
static Address address_for(Selector *s, Ref pointer, u32 size, bool may_index) {
    const Inst *inst = select_inst(s, pointer);
    i64 offset = inst->op == OP_PTRADD ? sve_length_of(s, inst->args[1]) : 0;
    if (offset && !s->values[pointer].feeds_phi) {
        pointer = inst->args[0];
    } else if (offset) {
        offset = 0;
    } else if (may_index && inst->op == OP_PTRADD && !ir_is_const(s->fn, inst->args[1]) &&
               select_should_fold_into_address(s, pointer)) {
        Modified index = size == 1 ? (Modified){.ref = inst->args[1]} : a64_modified(s, inst->args[1], false);
        if (index.kind == LSL && 1U << index.amount == size)
            return a64_indexed(s, inst->args[0], select_use(s, index.ref), BY_INDEX, index.amount);
    }
    return (Address){.rm = select_sum_address(s, (Sum){.base = pointer, .offset = offset}), .mode = BY_LENGTHS};
}

static Address scattered_address(Selector *s, Ref pointers, u32 size) {
    const Inst *inst = select_inst(s, pointers);
    if (inst->op != OP_PTRADD || ir_op(s->fn, inst->args[0]) != OP_SPLAT || !a64_may_absorb(s, pointers))
        return (Address){.rm = based(select_use(s, pointers), 0)};
    Modified index = a64_modified(s, inst->args[1], false);
    if (index.kind != LSL || 1U << index.amount != size) index = (Modified){.ref = inst->args[1]};
    return a64_indexed(s, a64_arg(s, inst->args[0], 0), select_use(s, index.ref), BY_INDEX, index.amount);
}

static void access_predicate(Selector *s, u32 op, MOperand value, Ref pointer) {
    a64_access(s, a64(op, 1), value, address_for(s, pointer, 1, false));
}

/* What the kinds of access have in common. */
typedef struct Transfer {
    MInst inst;
    Reg mask;
    Address address;
} Transfer;

static Transfer transfer_of(Selector *s, u32 op, Ref pointer, Ref mask, Ref like, Type type) {
    const TypeInfo *info = ir_info(s->fn, type);
    Transfer transfer = {.inst = a64_with(op, info->bits / 8, sve_container(info), 0)};
    transfer.mask = mask ? select_use(s, mask) : sve_all(s, like);
    bool scatters = op == A64_Z_GATHER || op == A64_Z_SCATTER;
    transfer.address =
        scatters ? scattered_address(s, pointer, info->bits / 8) : address_for(s, pointer, info->bits / 8, true);
    return transfer;
}

static u32 load_op(const Selector *s, Ref ref) { return *a64_notes(s, ref) & SIGNED_TO ? A64_Z_LD1S : A64_Z_LD1; }

static void select_load(Selector *s, Ref ref, const Inst *inst) {
    Transfer load = transfer_of(s, inst->op == OP_GATHER ? A64_Z_GATHER : load_op(s, ref), inst->args[0], inst->args[1],
                                ref, inst->type);
    bool blends = inst->args[1] && !needs_no_blend(s, inst->args[2]);
    Reg loaded = blends ? select_temp(s, inst->type) : select_def(s, ref);
    a64_masked_access(s, load.inst, def(loaded), load.mask, load.address);
    if (blends)
        a64_compute(s, a64(A64_Z_SEL, load.inst.size), select_def(s, ref), load.mask, loaded,
                    select_use(s, inst->args[2]));
}

static void select_store(Selector *s, const Inst *inst) {
    Ref value = inst->args[1];
    Transfer store = transfer_of(s, inst->op == OP_SCATTER ? A64_Z_SCATTER : A64_Z_ST1, inst->args[0], inst->args[2],
                                 value, ir_type(s->fn, value));
    a64_masked_access(s, store.inst, use(select_use(s, value)), store.mask, store.address);
}

static void select_fields(Selector *s, Ref ref, const Inst *inst) {
    bool loads = inst->op == OP_LOAD_FIELDS;
    u32 op = (loads ? load_op(s, ref) : A64_Z_ST1) + ir_field_count(s->fn, inst) - 1;
    Transfer access = transfer_of(s, op, ir_arg(s->fn, ref, 0), ir_arg(s->fn, ref, 1), 0, ir_field_type(s->fn, inst));
    if (loads)
        a64_load_fields(s, ref, access.inst, CLASS_Z, access.mask, access.address);
    else
        a64_masked_access(s, access.inst, use(a64_collect_fields(s, ref, CLASS_Z)), access.mask, access.address);
}

/* Two extending loads are fewer than a load and two unpacks. */
static bool select_half_load(Selector *s, Ref ref, const Inst *unpack) {
    Ref load = unpack->args[0];
    if (ir_op(s->fn, load) != OP_LOAD || s->values[load].uses != 2 || select_is_wanted(s, load) ||
        s->values[load].epoch != s->values[ref].epoch)
        return false;
    u32 size = a64_size(s, load);
    Reg all = sve_all(s, ref);
    Address address = address_for(s, a64_arg(s, load, 0), size, false);
    address.rm.offset += (i32)(unpack->index * size);
    MInst inst = a64_with(unpack->combiner == OP_SEXT ? A64_Z_LD1S : A64_Z_LD1, size, 2 * size, 0);
    a64_masked_access(s, inst, def(select_def(s, ref)), all, address);
    return true;
}

bool sve_select_memory(Selector *s, Ref ref) {
    const Inst *inst = select_inst(s, ref);
    Op op = inst->op == OP_ORDERED_LOAD ? OP_LOAD : inst->op == OP_ORDERED_STORE ? OP_STORE : inst->op;
    if (op == OP_LOAD && ir_bits(s->fn, ref) == 1)
        access_predicate(s, A64_P_LDR, def(select_def(s, ref)), inst->args[0]);
    else if (op == OP_STORE && ir_bits(s->fn, inst->args[1]) == 1)
        access_predicate(s, A64_P_STR, use(select_use(s, inst->args[1])), inst->args[0]);
    else if (op == OP_LOAD || op == OP_MASKED_LOAD || op == OP_GATHER)
        select_load(s, ref, inst);
    else if (op == OP_STORE || op == OP_MASKED_STORE || op == OP_SCATTER)
        select_store(s, inst);
    else if (op == OP_LOAD_FIELDS || op == OP_STORE_FIELDS)
        select_fields(s, ref, inst);
    else
        return op == OP_UNPACK && select_half_load(s, ref, inst);
    return true;
}
