/* Chains of shifts by constants, masks and casts, which one bit-field instruction can often do. */
#include "target/aarch64/select.h"

enum { MAX_CHAIN = 3 };

/* The `width` bits of `source` at `from`, moved to `to`, with zeros below and zeros or the sign above. */
typedef struct BitField {
    Ref source;
    u32 from, to, width; /* a width of 0 means that there is no such field */
    bool is_signed;
} BitField;

static BitField between(BitField field, u32 low, u32 high) {
    low = MAX(low, field.to);
    high = MIN(high, field.to + field.width);
    field.from += low - field.to;
    field.to = low;
    field.width = high > low ? high - low : 0;
    return field;
}

/* Settles what lies above a value of `bits`, as it is extended or shifted right. */
static BitField extended(BitField field, u32 bits, bool is_signed) {
    if (field.to + field.width == bits)
        field.is_signed = is_signed;
    else if (field.is_signed && !is_signed)
        field.width = 0;
    return field;
}

static BitField masked(BitField field, u64 mask) {
    u32 low = trailing_zeros(mask), high = log2_floor(mask | 1) + 1;
    if (!mask || mask >> low != low_mask(high - low) || (field.is_signed && high > field.to + field.width))
        return (BitField){0};
    field.is_signed = false;
    return between(field, low, high);
}

static bool is_link(const Selector *s, const Inst *inst) {
    if (inst->op == OP_TRUNC || inst->op == OP_ZEXT || inst->op == OP_SEXT) return true;
    return (inst->op == OP_AND || (inst->op >= OP_SHL && inst->op <= OP_ASHR)) && ir_is_const(s->fn, inst->args[1]);
}

static BitField field_of(const Selector *s, Ref ref, u32 depth) {
    const Inst *inst = select_inst(s, ref);
    Ref source = inst->args[0];
    u32 bits = ir_bits(s->fn, ref), source_bits = ir_bits(s->fn, source);
    BitField field = {.source = source, .width = source_bits};
    if (depth) {
        field = is_link(s, select_inst(s, source)) && a64_may_absorb(s, source) ? field_of(s, source, depth - 1)
                                                                                : (BitField){0};
        if (!field.width) return field;
    }
    if (inst->op == OP_TRUNC) return between(field, 0, bits);
    if (inst->op == OP_ZEXT || inst->op == OP_SEXT) return extended(field, source_bits, inst->op == OP_SEXT);
    if (inst->op == OP_AND) return masked(field, ir_const_bits(s->fn, inst->args[1]));
    u32 count = (u32)(ir_const_bits(s->fn, inst->args[1]) % bits);
    if (inst->op == OP_SHL) {
        field.to += count;
        return between(field, 0, bits);
    }
    field = between(extended(field, bits, inst->op == OP_ASHR), count, bits);
    field.to -= count;
    return field;
}

static u32 size_for(const Selector *s, Ref ref, BitField field) {
    return field.from + field.width > 32 ? 8 : a64_alu_size(s, ref);
}

/* The longest chain that one instruction does. A narrow result must not have its sign above bit 31. */
static BitField longest_field(const Selector *s, Ref ref) {
    if (!is_link(s, select_inst(s, ref))) return (BitField){0};
    u32 depth = 0;
    for (Ref at = a64_arg(s, ref, 0); depth < MAX_CHAIN && is_link(s, select_inst(s, at)); at = a64_arg(s, at, 0))
        depth++;
    do {
        BitField field = field_of(s, ref, depth);
        if (field.width && (!field.from || !field.to) &&
            (!field.is_signed || size_for(s, ref, field) == a64_alu_size(s, ref)))
            return field;
    } while (depth--);
    return (BitField){0};
}

bool a64_select_field(Selector *s, Ref ref) {
    BitField field = longest_field(s, ref);
    if (!field.width) return false;
    u32 size = size_for(s, ref, field), distance = field.from + field.to;
    MInst inst = a64_with((field.to ? A64_UBFIZ : A64_UBFX) + field.is_signed, size, field.width, distance);
    if (distance + field.width == 8 * size)
        inst = a64_imm(field.to ? A64_LSL_IMM : A64_LSR_IMM + field.is_signed, size, distance);
    else if (!distance && !field.is_signed)
        inst = field.width == 32 ? a64(A64_MOV, 4) : a64_imm(A64_AND_IMM, size, (i64)low_mask(field.width));
    a64_apply(s, inst, select_def(s, ref), field.source, 0, 0);
    return true;
}

/* The `or` of a value with a hole in it and a field that fills the hole. */
bool a64_select_insertion(Selector *s, Ref ref, Ref kept, Ref inserted) {
    if (!select_is_private(s, kept, OP_AND) || !ir_is_const(s->fn, a64_arg(s, kept, 1)) || !a64_may_absorb(s, inserted))
        return false;
    BitField field = longest_field(s, inserted);
    u64 hole = ~ir_const_bits(s->fn, a64_arg(s, kept, 1)) & low_mask(ir_bits(s->fn, ref));
    u32 size = a64_alu_size(s, ref);
    if (!field.width || field.is_signed || hole != low_mask(field.width) << field.to || size_for(s, ref, field) != size)
        return false;
    Reg old = select_use(s, a64_arg(s, kept, 0)), source = select_use(s, field.source);
    a64_update(s, a64_with(field.to ? A64_BFI : A64_BFXIL, size, field.width, field.from + field.to),
               select_def(s, ref), old, source, 0, 0);
    return true;
}
