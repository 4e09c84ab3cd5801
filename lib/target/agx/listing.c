/* Instructions as text. */
#include "target/agx/instructions.h"

#include <inttypes.h>

/* clang-format off */
static const char *const names[][16] = {
    [0] = {"ueq", "ult", "ugt", "?", "seq", "slt", "sgt", "?", "nueq", "ugte", "ulte", "?", "nseq", "sgte", "slte", "?"},
    [FIELD_FLOAT_CONDITION - FIELD_INT_CONDITION] =
        {"eq", "lt", "gt", "ltn", "?", "gte", "lte", "gtn", "neq", "nlt", "ngt", "?", "?", "ngte", "nlte", "?"},
    [FIELD_CONVERSION - FIELD_INT_CONDITION] = {"u8_to_f", "s8_to_f", "?", "?", "f_to_u16", "f_to_s16", "u16_to_f",
        "s16_to_f", "f_to_u32", "f_to_s32", "u32_to_f", "s32_to_f"},
    [FIELD_ROUNDING - FIELD_INT_CONDITION] = {"rtz", "rte"},
    [FIELD_FORMAT - FIELD_INT_CONDITION] = {"i8", "i16", "i32"},
    [FIELD_SIGNEDNESS - FIELD_INT_CONDITION] = {"signed", "unsigned"},
    [FIELD_UPDATE - FIELD_INT_CONDITION] =
        {"add", "sub", "xchg", "cmpxchg", "umin", "imin", "umax", "imax", "and", "or", "xor"},
};
static const char *const table_names[16] = {
    [1] = "nor", [5] = "not", [6] = "xor", [7] = "nand", [8] = "and", [9] = "xnor", [10] = "mov", [14] = "or",
};
/* clang-format on */

static void print_registers(Buffer *out, Operand operand, u32 step) {
    for (u32 half = operand.value; half < operand.value + operand.width; half += step)
        buffer_printf(out, "%s%c%u%s", half == operand.value ? "" : "_", operand.kind == OPERAND_UNIFORM ? 'u' : 'r',
                      half / 2,
                      step == 2  ? ""
                      : half % 2 ? "h"
                                 : "l");
}

/* Not by printf, whose decimal point depends on the locale. */
static void print_minifloat(Buffer *out, u32 code) {
    u32 millionths = (u32)(agx_minifloat_value(code & 0x7f) * 64) * 15625;
    buffer_printf(out, "%s%u.%06u", code & 0x80 ? "-" : "", millionths / 1000000, millionths % 1000000);
    while (out->bytes[out->size - 1] == '0' && out->bytes[out->size - 2] != '.') out->size--;
}

static void print_operand(Buffer *out, const AgxInst *inst, FieldForm form, Operand operand) {
    static const char suffixes[][9] = {".sx", ".abs", ".neg", ".cache", ".discard"};
    if (form == FIELD_NESTING) {
        buffer_text(out, "r0l");
    } else if (!operand.kind) {
        buffer_text(out, "_");
    } else if (operand.kind != OPERAND_IMMEDIATE) {
        print_registers(out, operand, operand.width > (form == FIELD_ELEMENTS ? count_ones(inst->mask) : 1) ? 2 : 1);
    } else if (form == FIELD_FLOAT || form == FIELD_HALF) {
        print_minifloat(out, operand.value);
    } else {
        i64 value = form == FIELD_WORD ? (i64)operand.value : (i32)operand.value;
        buffer_printf(out, form == FIELD_JUMP ? "pc%+" PRId64 : "%" PRId64, value);
    }
    for (u32 i = 0; i < COUNT_OF(suffixes); i++)
        if (operand.modifiers >> i & 1) buffer_text(out, suffixes[i]);
}

static void print_attribute(Buffer *out, FieldForm form, u32 value) {
    switch (form) {
    case FIELD_NUMBER: buffer_printf(out, "%u", value); break;
    case FIELD_SHIFT: buffer_printf(out, "lsl %u", value); break;
    case FIELD_WIDTH: buffer_printf(out, "mask 0x%" PRIX64, low_mask(value)); break;
    case FIELD_SPECIAL: buffer_printf(out, "sr%u", value); break;
    case FIELD_TABLE:
    case FIELD_MASK:
        for (u32 i = 0; i < 4; i++)
            if (form == FIELD_TABLE || value >> i & 1)
                buffer_byte(out, (u8)(form == FIELD_TABLE ? "01"[value >> i & 1] : "xyzw"[i]));
        break;
    default: buffer_text(out, names[form - FIELD_INT_CONDITION][value]);
    }
}

static bool is_shown(const AgxInst *inst, const AgxField *field) {
    if (field->form == FIELD_SHIFT || field->form == FIELD_WIDTH) return inst->amount;
    if (field->form == FIELD_TABLE) return !table_names[inst->variant];
    bool ignores_b = inst->op == AGX_BITOP && inst->variant >> 2 == (inst->variant & 3);
    return field->form != FIELD_SILENT && !(ignores_b && field->index == AT_B);
}

void agx_print(const AgxInst *inst, Buffer *out) {
    const char *alias = inst->op == AGX_BITOP ? table_names[inst->variant] : NULL, *separator = " ";
    buffer_printf(out, "%s%s%s", alias ? alias : agx_formats[inst->op].name, inst->saturates ? ".sat" : "",
                  inst->coherence && inst->op <= AGX_ATOMIC ? ".coherent" : "");
    agx_each_field(field, inst->op) {
        if (!is_shown(inst, field)) continue;
        buffer_text(out, separator);
        separator = ", ";
        if (field->form == FIELD_FIXED)
            buffer_text(out, agx_fixed_texts[field->index]);
        else if (agx_field_is_operand(field))
            print_operand(out, inst, field->form, inst->operands[field->index]);
        else
            print_attribute(out, field->form, inst->attributes[field->index]);
    }
}
