/* Emits a vector instruction, and finds its operands: scalars in place of splats, and constants. */
#include "target/riscv/vector.h"

static MOperand mask_operand(Reg mask) { return mask ? use_in(mask, V0) : use(0); }

static bool must_be_apart(const Selector *s, Operation operation) {
    u32 traits = rvv_traits(operation.op);
    if (operation.op == RVV_INDEXED) return true;
    return traits & APART || (traits & NARROWS && mir_class(s->machine, operation.x)->width > 1);
}

/* A store has what it stores as `old`. */
Reg rvv_emit_operation(Selector *s, Lanes lanes, Operation operation) {
    bool stores = operation.flags & V_STORES;
    Reg result = stores ? 0 : mir_new_reg(s->machine, lanes.class);
    MOperand first = operation.old ? tied(result) : def(result);
    if (must_be_apart(s, operation)) first = early(first);
    MInst inst = {.op = (u16)operation.op, .size = shape_packed(lanes.shape), .immediate = operation.y.immediate};
    inst.variant = operation.flags | operation.y.kind | (lanes.length.is_invariant ? V_INVARIANT_LENGTH : 0);
    inst.extra = lanes.length.constant;
    EMIT(s, inst, stores ? use(operation.old) : first, use(stores ? 0 : operation.old), use(operation.x),
         use(operation.y.reg), mask_operand(operation.mask), use(lanes.length.reg));
    return result;
}

bool rvv_merge_into_last(Selector *s, Reg result, Operation merge) {
    if (s->machine->insts.count == s->first_emitted) return false;
    MInst *last = &vec_last(&s->machine->insts);
    MOperand *operands = mir_operands(s->machine, last);
    if (last->op < RV_FIRST_VECTOR || operands->reg != result || rvv_traits(last->op) & ACROSS) return false;
    if (operands[AT_MASK].reg || (operands[AT_OLD].reg && operands[AT_OLD].reg != merge.old)) return false;
    operands[AT_RESULT].role |= ROLE_TIED;
    operands[AT_OLD] = use(merge.old);
    operands[AT_MASK] = mask_operand(merge.mask);
    last->variant |= merge.flags;
    return true;
}

bool rvv_is_uniform(const Selector *s, Ref ref) { return ir_is_const(s->fn, ref) || ir_op(s->fn, ref) == OP_SPLAT; }

Reg rvv_element(Selector *s, Ref scalar) {
    Reg reg = rv_use(s, scalar);
    return ir_type(s->fn, scalar) == TYPE_F16 ? rv_float_bits(s, reg, TYPE_F16) : reg;
}

Input rvv_number(Selector *s, u32 op, i64 value) {
    u32 traits = rvv_traits(op);
    bool fits = traits & VU ? fits_unsigned((u64)value, SMALL_IMMEDIATE_BITS)
                            : traits & VI && fits_signed(value, SMALL_IMMEDIATE_BITS);
    return fits ? immediate_input(value) : scalar_input(rv_constant(s, value));
}

Input rvv_input(Selector *s, u32 op, Ref ref) {
    if (!rvv_is_uniform(s, ref) || !(rvv_traits(op) & VX)) return vector_input(select_use(s, ref));
    if (!ir_is_const(s->fn, ref)) return scalar_input(rvv_element(s, select_inst(s, ref)->args[0]));
    i64 value = ir_const_value(s->fn, ref);
    return rvv_row(op)->group == GROUP_F ? scalar_input(rv_float_constant(s, value, ir_bits(s->fn, ref) / 8))
                                         : rvv_number(s, op, value);
}

static MInst constant_inst(u32 op, Lanes lanes, i64 immediate) {
    return (MInst){.op = (u16)op,
                   .size = shape_packed(lanes.shape),
                   .flags = MI_REPEATABLE,
                   .immediate = immediate,
                   .extra = lanes.length.constant};
}

static MInst filling(Lanes lanes, i64 value) {
    return constant_inst(lanes.class == CLASS_MASK ? RVV_FILL_MASK : RVV_FILL, lanes, value);
}

static MInst loading(Lanes lanes, Rm place) {
    if (lanes.class == CLASS_MASK) lanes.shape.size_log2 = 0;
    MInst inst = constant_inst(lanes.class == CLASS_MASK ? RVV_ANCHORED_MASK : RVV_ANCHORED, lanes, 0);
    inst.anchor_kind = place.anchor_kind;
    inst.anchor = place.anchor;
    inst.offset = place.offset;
    return inst;
}

void rvv_load_anchored(Selector *s, Reg reg, Type type, Rm place) {
    EMIT(s, loading(rvv_lanes(s, type, 0), place), def(reg));
}

static MInst pooling(const Selector *s, Lanes lanes, const u64 *words) {
    bool is_mask = lanes.class == CLASS_MASK;
    u32 count = lanes.length.constant, each = 1U << lanes.shape.size_log2,
        size = is_mask ? (count + 7) / 8 : count * each;
    u8 *bytes = arena_zeroed(&s->job->scratch, u8, size);
    for (u32 i = 0; i < count; i++) {
        if (is_mask)
            bytes[i / 8] |= (u8)(words[i] << i % 8);
        else
            store_integer(bytes + (size_t)i * each, words[i], each, false);
    }
    return loading(lanes, anchored(ANCHOR_SYMBOL, select_bytes(s, bytes, size), 0));
}

Reg rvv_pooled(Selector *s, Lanes lanes, const u64 *words) {
    return select_invariant(s, pooling(s, lanes, words), lanes.class);
}

void rvv_materialize(Selector *s, Ref ref, Reg reg) {
    const Inst *inst = select_inst(s, ref);
    Lanes lanes = rvv_lanes(s, inst->type, 0);
    EMIT(s,
         inst->op == OP_CONST ? filling(lanes, ir_const_value(s->fn, ref))
                              : pooling(s, lanes, ir_words(s->fn, inst).items),
         def(reg));
}

void rvv_make_zero(Selector *s, Type type, Reg reg) { EMIT(s, filling(rvv_lanes(s, type, 0), 0), def(reg)); }
