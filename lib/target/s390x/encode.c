#include "target/s390x/encode.h"

#include <elf.h>

enum { NIBBLES = 2 * MAX_INST_SIZE, FAR_FIELD_OFFSET = 2, HIGH_VECTOR_BITS_AT = 9 };

const S390Row s390_rows[S390_FIRST_PSEUDO] = {
#define X(id, name, bits, form, bytes, next) [S390_##id] = {bits, S390_##next, LAYOUT_##form, bytes},
    S390_INSTRUCTIONS(X)
#undef X
};

/* clang-format off */
#define F(kind, at) {FIELD_##kind, at}
#define R(at) F(REGISTER, at)
#define V(at) F(VECTOR, at)
#define ADDRESS F(ADDRESS, 3)
#define SIZED F(LANE_SIZE, 8)
#define X(id, traits, ...) {traits, {__VA_ARGS__}},
const S390Form s390_forms[LAYOUT_COUNT] = {S390_FORMS(X)};
#undef X
/* clang-format on */

static u64 placed(u64 value, u32 at, u32 bits) { return (value & low_mask(bits)) << (4 * (NIBBLES - at) - bits); }

static u64 address_bits(const S390Inst *inst, u32 traits) {
    u64 bits = placed(s390_numbers[inst->base], 4, 4) | placed((u64)inst->offset, 5, 12);
    if (traits & INDEXES) bits |= placed(s390_numbers[inst->index], 3, 4);
    return traits & REACHES_FAR ? bits | placed((u64)inst->offset >> 12, 8, 8) : bits;
}

/* The fifth bits of all the vector registers stand together. */
static u64 vector_bits(u32 unit, u32 at) {
    u32 number = s390_numbers[unit], position = at == 8 ? 0 : 5 - at;
    return placed(number, at, 4) | placed(number >> 4 << position, HIGH_VECTOR_BITS_AT, 4);
}

u32 s390_encode(const S390Inst *inst, u8 *out) {
    const S390Form *form = s390_form(inst->op);
    u64 bits = s390_rows[inst->op].bits, numbers = (u64)inst->immediate;
    u32 size = bits >> 32 ? 6 : bits >> 16 ? 4 : 2;
    const u8 *unit = inst->units;
    bits <<= 8 * (MAX_INST_SIZE - size);
    for (const S390Field *field = form->fields; field->kind; field++) {
        switch (field->kind) {
        case FIELD_REGISTER: bits |= placed(s390_numbers[*unit++], field->at, 4); break;
        case FIELD_VECTOR: bits |= vector_bits(*unit++, field->at); break;
        case FIELD_ADDRESS: bits |= address_bits(inst, form->traits); break;
        case FIELD_BLOCKS:
            bits |= placed(numbers, field->at, 8) | address_bits(inst, form->traits);
            bits |= placed(s390_numbers[*unit], 8, 4) | placed(numbers >> 8, 9, 12);
            break;
        case FIELD_NEAR: bits |= placed((u64)(inst->offset / 2), field->at, 16); break;
        case FIELD_FAR: bits |= inst->symbol ? 0 : placed((u64)(inst->offset / 2), field->at, 32); break;
        case FIELD_CONDITION: bits |= placed(inst->condition, field->at, 4); break;
        case FIELD_LANE_SIZE:
        case FIELD_FLOAT_SIZE: bits |= placed(log2_floor(inst->size), field->at, 4); break;
        default:
            bits |= placed(numbers, field->at, s390_number_bits(field->kind));
            numbers >>= s390_number_bits(field->kind);
        }
    }
    store_integer(out, bits >> 8 * (MAX_INST_SIZE - size), size, true);
    return size;
}

static u32 label_relocation(u32 op) {
    bool is_far = s390_rows[op].form == LAYOUT_R_FAR || s390_rows[op].form == LAYOUT_FAR_IF;
    return is_far ? R_390_PC32DBL : R_390_PC16DBL;
}

void s390_put(Emitter *e, const S390Inst *inst) {
    size_t field = e->code.size + FAR_FIELD_OFFSET;
    u8 *room = buffer_room(&e->code, MAX_INST_SIZE);
    e->code.size += s390_encode(inst, room);
    /* Distances count from the start of the instruction, and relocations from their field. */
    if (inst->symbol) emit_relocation(e, field, inst->relocation, inst->symbol, inst->offset + FAR_FIELD_OFFSET);
    if (inst->label) emit_label_use(e, field, label_relocation(inst->op), inst->label, FAR_FIELD_OFFSET);
    if (e->text) s390_list(e, inst);
}
