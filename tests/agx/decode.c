/* An instruction is the one whose base word remains once its fields are taken out. */
#include "agx/decode.h"

/* Clears what it reads. */
static u32 take_bits(u8 *bytes, const BitRange *ranges) {
    u32 value = 0, done = 0;
    for (const BitRange *range = ranges; range < ranges + AGX_RANGES; range++)
        for (u32 bit = range->at; bit < range->at + range->count; bit++) {
            value |= (u32)(bytes[bit / 8] >> bit % 8 & 1) << done++;
            bytes[bit / 8] &= (u8) ~(1U << bit % 8);
        }
    return value;
}

static Operand with_modifiers(Operand operand, u32 modifiers) {
    operand.modifiers |= (u8)modifiers;
    return operand;
}

static Operand hinted_register(u32 value, u32 width, u32 hint) {
    return with_modifiers(agx_register(value, width), hint == 2 ? HINT_CACHE : hint == 3 ? HINT_DISCARD : 0);
}

static Operand source(u32 value, u32 type) {
    if (!type) return agx_immediate(value);
    if (type >> 2 == 1) return agx_uniform(value + (type & 1) * 256, type & 2 ? 2 : 1);
    return hinted_register(value, type < 4 ? 1 : type < 12 ? 2 : 4, type & 3);
}

static Operand decode_operand(const AgxInst *inst, FieldForm form, u32 value, u32 kind) {
    u32 result_width = inst->operands[AT_RESULT].width;
    switch (form) {
    case FIELD_RESULT:
        return hinted_register(kind & 2 ? value & ~1U : value, kind & 2 ? 2 + 2 * (value & 1) : 1, 1 + (kind & 1));
    case FIELD_NESTING: return hinted_register(0, 1, 1 + kind);
    case FIELD_BITS: return source(value, kind);
    case FIELD_ADDEND: return with_modifiers(source(value, kind & 15), kind >> 4);
    case FIELD_FLOAT: return with_modifiers(source(value, kind & 15), (kind >> 4) * MODIFY_ABS);
    case FIELD_HALF: return with_modifiers(source(value, kind & 7), (kind >> 3) * MODIFY_ABS);
    case FIELD_SELECTED:
        if (kind == 4) return agx_immediate(value);
        return kind > 4 ? agx_uniform(value + (kind & 1) * 256, result_width)
                        : hinted_register(value, result_width, kind);
    case FIELD_ELEMENTS: return agx_register(value, count_ones(inst->mask) << kind);
    case FIELD_BASE: return kind ? agx_uniform(value, 4) : agx_register(value, 4);
    case FIELD_GROUP_BASE:
        return kind & 1 ? agx_uniform(value + kind / 2 * 256, 1) : kind ? agx_immediate(0) : agx_register(value, 1);
    case FIELD_INDEX:
    case FIELD_GROUP_INDEX:
        return kind ? agx_immediate((u32)sign_extend(value, 16)) : agx_register(value, form == FIELD_INDEX ? 2 : 1);
    case FIELD_OLD_VALUE: return kind ? agx_register(value, 2) : (Operand){0};
    case FIELD_NEW_VALUE: return agx_register(value, inst->variant == AGX_ATOMIC_CMPXCHG ? 4 : 2);
    default: return agx_immediate(value);
    }
}

static u32 decode_as(AgxOp op, const u8 *code, size_t available, AgxInst *inst) {
    const AgxFormat *format = &agx_formats[op];
    bool shortens = format->traits & AGX_SHORTENS;
    u32 size = shortens && !(code[1] & 0x80) ? format->size - 2U : format->size;
    if (size > available || (code[0] ^ format->base) & 0x3f) return 0;
    u8 rest[AGX_MAX_BYTES] = {0}, base[AGX_MAX_BYTES] = {0};
    memcpy(rest, code, size);
    store_integer(base, format->base, sizeof format->base, false);
    if (shortens) rest[1] &= 0x7f;
    *inst = (AgxInst){.op = op};
    agx_each_field(field, op) if (!agx_field_is_operand(field) && field->form != FIELD_FIXED)
        inst->attributes[field->index] = (u8)take_bits(rest, field->value);
    agx_each_field(field, op) {
        if (!agx_field_is_operand(field)) continue;
        u32 value = take_bits(rest, field->value), kind = take_bits(rest, field->kind);
        inst->operands[field->index] = decode_operand(inst, field->form, value, kind);
        take_bits(base, field->kind);
    }
    bool is_other_move = op <= AGX_MOV_IMM32 && (op == AGX_MOV_IMM16) != (inst->operands[AT_RESULT].width == 1);
    return memcmp(rest, base, sizeof rest) != 0 || is_other_move ? 0 : size;
}

u32 agx_decode(const u8 *bytes, size_t available, AgxInst *inst) {
    u32 size = 0;
    for (AgxOp op = AGX_NOTHING + 1; available >= 2 && op < AGX_FIRST_PSEUDO && !size; op++)
        size = decode_as(op, bytes, available, inst);
    return size;
}
