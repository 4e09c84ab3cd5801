#include "target/aarch64/encode.h"

const A64Form a64_forms[] = {
#define X(id, syntax, first, second, third, fourth, sizing, detail) {{first, second, third, fourth}, sizing, detail},
    A64_FORMS(X)
#undef X
};

const A64Row a64_rows[A64_FIRST_PSEUDO] = {
#define X(id, mnemonic, word, form, sizes) [A64_##id] = {word, FORM_##form, SIZES_##sizes},
    A64_INSTRUCTIONS(X)
#undef X
};

static u32 field(i64 value, u32 bits, u32 at) { return (u32)((u64)value & low_mask(bits)) << at; }
static u32 float_type(u32 size) { return size == 2 ? 3 : size == 8; }

static u32 sve_conversion(u32 float_size, u32 integer_size) {
    if (float_size == 8 && integer_size == 4) return 3 << 22;
    if (float_size == 4 && integer_size == 8) return 3 << 22 | 2 << 17;
    return log2_floor(float_size) << 22 | log2_floor(integer_size) << 17;
}

static u32 size_bits(const A64Inst *inst, Sizing sizing) {
    u32 size = inst->size, other = inst->variant, log2 = log2_floor(size), q = other << 30;
    switch (sizing) {
    case UNSIZED: return 0;
    case BY_SF: return (u32)(size == 8) << 31;
    case BY_SF_AND_N: return size == 8 ? 1U << 31 | 1 << 22 : 0;
    case BY_ACCESS: return log2 << 30;
    case BY_FLOAT_ACCESS: return size == 16 ? 1 << 23 : log2 << 30;
    case BY_TYPE: return float_type(size) << 22;
    case BY_TYPE_AND_SF: return float_type(size) << 22 | (u32)(other == 8) << 31;
    case BY_TWO_TYPES: return float_type(other) << 22 | float_type(size) << 15;
    case BY_Q: return q;
    case BY_LANES: return q | log2 << 22;
    case BY_FLOAT_LANES: return q | (size == 8) << 22;
    case BY_HALF_LANES: return q | (size == 4) << 22;
    case BY_LIST_LANES: return q | log2 << 10;
    case BY_SVE_LANES: return log2 << 22;
    case BY_SVE_AND_SF: return log2 << 22 | (other == 8) << 12;
    case BY_SVE_ACCESS: return log2 << 23 | log2_floor(other) << 21;
    case BY_SVE_SIGNED: return (3 - log2) << 23 | (3 - log2_floor(other)) << 21;
    case BY_SVE_ELEMENT: return log2 << 23;
    case BY_SVE_CONVERSION: return sve_conversion(size, other);
    case BY_SVE_TWO_TYPES:
        return log2_floor(MAX(size, other)) << 22 | (MIN(size, other) == 4) << 17 | (size > other) << 16;
    }
    return 0;
}

static u32 memory_bits(const A64Inst *inst) {
    static const u8 extensions[] = {[BY_INDEX] = UXTX, [BY_UNSIGNED_WORD] = UXTW, [BY_SIGNED_WORD] = SXTW};
    i64 offset = inst->symbol ? 0 : inst->immediate;
    switch (inst->addressing) {
    case BY_OFFSET:
        if (offset < 0 || offset & (inst->size - 1)) return field(offset, 9, 12);
        return 1 << 24 | field(offset >> log2_floor(inst->size), 12, 10);
    case THEN_STEP: return field(offset, 9, 12) | 1 << 10;
    case STEP_FIRST: return field(offset, 9, 12) | 3 << 10;
    default:
        return 1 << 21 | field(inst->index, 5, 16) | extensions[inst->addressing] << 13 |
               (inst->scale_log2 != 0) << 12 | 1 << 11;
    }
}

static u32 pair_bits(const A64Inst *inst) {
    u32 log2 = log2_floor(inst->size), mode = inst->addressing == THEN_STEP    ? 1
                                              : inst->addressing == STEP_FIRST ? 3
                                                                               : 2;
    return (inst->op >= A64_LDP_F ? (log2 - 2) << 30 : 0) | mode << 23 | field(inst->immediate >> log2, 7, 15);
}

/* A row has the form with an offset; these bits are flipped in it. */
static u32 sve_memory_bits(const A64Inst *inst) {
    u32 registers = a64_list_length(inst->op);
    if (inst->addressing != BY_INDEX) return field(inst->immediate / registers, 4, 16);
    bool stores = inst->op >= A64_Z_ST1;
    return field(inst->index, 5, 16) ^ (stores ? (registers > 1 ? 0x108000 : 0xa000) : registers > 1 ? 0x2000 : 0xe000);
}

static u32 gather_bits(const A64Inst *inst) {
    bool loads = inst->op == A64_Z_GATHER;
    if (inst->addressing != BY_INDEX) return loads ? 1 << 21 : 1 << 22;
    return loads << 22 | (inst->scale_log2 != 0) << 21 | field(inst->index, 5, 16);
}

static u32 bitfield(i64 rotation, i64 top, u32 bits) { return (u32)(rotation & (bits - 1)) << 16 | (u32)top << 10; }
static u32 lane_number(i64 lane, u32 size) { return (u32)(2 * lane + 1) * size << 16; }
static u32 split_byte(i64 byte) { return field(byte >> 5, 3, 16) | field(byte, 5, 5); }
static u32 sve_shift(i64 amount) { return field(amount >> 5, 2, 22) | field(amount, 5, 16); }

static u32 bit_per_byte(u64 mask) {
    u32 bits = 0;
    for (u32 i = 0; i < 8; i++) bits |= (mask >> 8 * i & 1) << i;
    return bits;
}

static u32 detail_bits(const A64Inst *inst, Detail detail) {
    i64 value = inst->symbol ? 0 : inst->immediate;
    u32 size = inst->size, bits = 8 * size, variant = inst->variant, base = field(inst->base, 5, 5);
    switch (detail) {
    case PLAIN:
    case SYMBOL_ONLY: return 0;
    case ADDEND: return value < 4096 ? field(value, 12, 10) : 1 << 22 | field(value >> 12, 12, 10);
    case BITMASK: return (u32)a64_bitmask((u64)value, size) << 10;
    case HALFWORD: return variant / 16 << 21 | field(value, 16, 5);
    case SHIFTED: return variant << 22 | field(value, 6, 10);
    case EXTENDED: return variant << 13 | field(value, 3, 10);
    case SHIFT_LEFT: return bitfield(-value, bits - 1 - value, bits);
    case SHIFT_RIGHT: return bitfield(value, bits - 1, bits);
    case FROM_FIELD: return bitfield(value, value + variant - 1, bits);
    case TO_FIELD: return bitfield(-value, variant - 1, bits);
    case BIT_NUMBER: return field(value, 6, 10);
    case IF: return variant << 12;
    case UNLESS: return (variant ^ 1) << 12;
    case ELSE_FLAGS: return variant << 12 | field(value, 4, 0) | field(value >> 4, 5, 16);
    case FLOAT8: return field(value, 8, 13);
    case MEMORY: return base | memory_bits(inst);
    case MEMORY_PAIR: return base | pair_bits(inst);
    case MEMORY_BASE: return base;
    case MEMORY_LIST: return base | (inst->addressing == THEN_STEP ? 0x9f0000 : 0);
    case HINT: return base | variant;
    case NEAR_TARGET: return field(value / 4, 19, 5);
    case CONDITION_TARGET: return field(value / 4, 19, 5) | variant;
    case BIT_TARGET: return field(value / 4, 14, 5) | field(variant, 5, 19);
    case FAR_TARGET: return field(value / 4, 26, 0);
    case LANES_LEFT: return (bits + (u32)value) << 16;
    case LANES_RIGHT: return (2 * bits - (u32)value) << 16;
    case LANE: return lane_number(value, size);
    case LANE_OUT: return lane_number(value, size) | (size == 8) << 30;
    case LANE_TO_LANE: return lane_number(value, size) | variant * size << 11;
    case BYTE_OFFSET: return field(value, 4, 11);
    case LANE_BYTE: return split_byte(value) | (size == 1 ? 14 : (size == 2 ? 8 : 0) | variant / 4) << 12;
    case BYTE_MASK: return split_byte(bit_per_byte((u64)value));
    case LANE_FLOAT8: return split_byte(value) | (size == 8) << 29;
    case SVE_BYTE:
    case SVE_SIGNED_BYTE: return field(value, 8, 5);
    case SVE_SMALL: return field(value, 5, 16);
    case SVE_BITMASK: return (u32)a64_bitmask((u64)value, 8) << 5;
    case SVE_LEFT: return sve_shift(bits + value);
    case SVE_RIGHT: return sve_shift(2 * bits - value);
    case SVE_FIRST_LANE: return size << 16;
    case SVE_MULTIPLIER: return field(value - 1, 4, 16);
    case SVE_LENGTHS: return field(value, 6, 5);
    case SVE_MEMORY: return base | sve_memory_bits(inst);
    case SVE_FILL: return base | field(value >> 3, 6, 16) | field(value, 3, 10);
    case SVE_GATHER: return base | gather_bits(inst);
    }
    return 0;
}

u32 a64_encode(const A64Inst *inst) {
    const A64Row *row = &a64_rows[inst->op];
    const A64Form *form = &a64_forms[row->form];
    u64 registers = 0;
    for (u32 i = 0; i < COUNT_OF(inst->units); i++) registers |= (u64)(inst->units[i] & 31) << form->places[i];
    return (row->word | (u32)registers | size_bits(inst, form->sizing)) ^ detail_bits(inst, form->detail);
}

void a64_put(Emitter *e, const A64Inst *inst) {
    size_t at = e->code.size;
    buffer_integer(&e->code, a64_encode(inst), sizeof(u32), false);
    if (inst->symbol) emit_relocation(e, at, inst->relocation, inst->symbol, inst->immediate);
    if (inst->label) emit_label_use(e, at, inst->relocation, inst->label, 0);
    if (UNLIKELY(e->text)) a64_list(e, inst);
}
