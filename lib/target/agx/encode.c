/* An instruction is a little-endian integer: its base word, with each field or-ed in. */
#include "target/agx/instructions.h"

static void put_bits(u8 *bytes, const BitRange *ranges, u32 value) {
    u64 rest = value;
    for (const BitRange *range = ranges; range < ranges + AGX_RANGES && range->count; range++) {
        u8 *at = bytes + range->at / 8;
        for (u64 bits = (rest & low_mask(range->count)) << range->at % 8; bits; bits >>= 8) *at++ |= (u8)bits;
        rest >>= range->count;
    }
}

static u32 register_kind(Operand operand) {
    return operand.modifiers & HINT_DISCARD ? 3 : operand.modifiers & HINT_CACHE ? 2 : 1;
}

/* The ninth bit of a uniform's number is part of its kind. */
static u32 source_kind(Operand operand) {
    if (operand.kind == OPERAND_IMMEDIATE) return 0;
    if (operand.kind == OPERAND_UNIFORM) return (operand.width == 1 ? 4 : 6) | operand.value >> 8;
    return register_kind(operand) | (operand.width == 1 ? 0 : operand.width == 2 ? 8 : 12);
}

static u32 kind_of(const AgxInst *inst, FieldForm form, Operand operand) {
    u32 signs = (operand.modifiers & (MODIFY_ABS | MODIFY_NEGATE)) / MODIFY_ABS;
    bool is_uniform = operand.kind == OPERAND_UNIFORM, is_immediate = operand.kind == OPERAND_IMMEDIATE;
    switch (form) {
    case FIELD_RESULT:
    case FIELD_NESTING: return (operand.modifiers & HINT_CACHE ? 1 : 0) | (operand.width > 1 ? 2 : 0);
    case FIELD_BITS: return source_kind(operand);
    case FIELD_ADDEND: return source_kind(operand) | (operand.modifiers & MODIFY_SIGNED) << 4;
    case FIELD_FLOAT: return source_kind(operand) | signs << 4;
    case FIELD_HALF: return source_kind(operand) | signs << 3;
    case FIELD_SELECTED: return is_immediate ? 4 : is_uniform ? 6 | operand.value >> 8 : register_kind(operand);
    case FIELD_ELEMENTS: return operand.width > count_ones(inst->mask);
    case FIELD_BASE: return is_uniform;
    case FIELD_GROUP_BASE: return is_immediate ? 2 : is_uniform | operand.value >> 8 << 1;
    case FIELD_INDEX:
    case FIELD_GROUP_INDEX: return is_immediate;
    case FIELD_OLD_VALUE: return operand.kind ? 3 : 0;
    default: return 0;
    }
}

u32 agx_encode(const AgxInst *inst, u8 bytes[AGX_MAX_BYTES]) {
    const AgxFormat *format = &agx_formats[inst->op];
    memset(bytes, 0, AGX_MAX_BYTES);
    store_integer(bytes, format->base, sizeof format->base, false);
    agx_each_field(field, inst->op) {
        if (!agx_field_is_operand(field)) {
            put_bits(bytes, field->value, inst->attributes[field->index]);
            continue;
        }
        Operand operand = inst->operands[field->index];
        bool is_pair = field->form == FIELD_RESULT && operand.width == 4; /* which has an odd number */
        put_bits(bytes, field->value, operand.value + is_pair);
        put_bits(bytes, field->kind, kind_of(inst, field->form, operand));
    }
    if (!(format->traits & AGX_SHORTENS)) return format->size;
    if (!bytes[format->size - 1] && !bytes[format->size - 2]) return format->size - 2U;
    bytes[AGX_LENGTH_BIT / 8] |= 1 << AGX_LENGTH_BIT % 8;
    return format->size;
}
