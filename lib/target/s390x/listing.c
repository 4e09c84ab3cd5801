/* Assembly text, in the syntax of GNU as and LLVM. */
#include "target/s390x/encode.h"

#include <elf.h>
#include <inttypes.h>

static const char mnemonics[S390_FIRST_PSEUDO][12] = {
#define X(id, name, ...) [S390_##id] = {name},
    S390_INSTRUCTIONS(X)
#undef X
};

static const char *suffix_of(const S390Inst *inst, FieldKind kind) {
    static const char conditions[][4] = {"nop", "o",   "h",  "nle", "l",  "nhe", "lh", "ne",
                                         "e",   "nlh", "he", "nl",  "le", "nh",  "no", ""};
    static const char lane_sizes[][2] = {"b", "h", "f", "g"};
    if (kind == FIELD_CONDITION) return conditions[inst->condition];
    if (kind == FIELD_FLOAT_SIZE) return inst->size == 4 ? "sb" : "db";
    bool would_name_another = inst->op == S390_VML || inst->op == S390_VMAL || inst->op == S390_VUPL;
    return inst->size == 2 && would_name_another ? "hw" : lane_sizes[log2_floor(inst->size)];
}

static void list_address(Buffer *text, const S390Inst *inst) {
    buffer_printf(text, "%" PRId64, inst->offset);
    if (inst->index && inst->base)
        buffer_printf(text, "(%%r%u,%%r%u)", s390_numbers[inst->index], s390_numbers[inst->base]);
    else if (inst->base)
        buffer_printf(text, "(%%r%u)", s390_numbers[inst->base]);
}

static void list_target(const Emitter *e, const S390Inst *inst) {
    if (inst->label) {
        emit_print_label(e, inst->label);
        return;
    }
    if (inst->symbol)
        image_print_symbol(e->image, e->text, inst->symbol);
    else
        buffer_byte(e->text, '.');
    if (inst->relocation == R_390_PLT32DBL) buffer_text(e->text, "@PLT");
    if (inst->relocation == R_390_GOTENT) buffer_text(e->text, "@GOT");
    if (inst->relocation == R_390_TLS_IEENT) buffer_text(e->text, "@INDNTPOFF");
    if (inst->offset) buffer_printf(e->text, "%+" PRId64, inst->offset);
}

/* Returns the numbers that are left. */
static u64 list_number(Buffer *text, FieldKind kind, u64 numbers) {
    u32 bits = s390_number_bits(kind);
    i64 value = s390_number_is_signed(kind) ? sign_extend(numbers, bits) : (i64)(numbers & low_mask(bits));
    buffer_printf(text, "%s%" PRId64, kind == FIELD_ACCESS ? "%a" : "", value);
    return numbers >> bits;
}

void s390_list(const Emitter *e, const S390Inst *inst) {
    Buffer *text = e->text;
    const S390Field *field = s390_form(inst->op)->fields;
    const u8 *unit = inst->units;
    u64 numbers = (u64)inst->immediate;
    buffer_printf(text, "\t%s", mnemonics[inst->op]);
    if (field->kind >= FIELD_CONDITION) buffer_text(text, suffix_of(inst, field++->kind));
    for (const char *separator = "\t"; field->kind; field++, separator = ", ") {
        buffer_text(text, separator);
        switch (field->kind) {
        case FIELD_REGISTER: buffer_printf(text, "%%%c%u", *unit < F0 ? 'r' : 'f', s390_numbers[*unit]), unit++; break;
        case FIELD_VECTOR: buffer_printf(text, "%%v%u", s390_numbers[*unit++]); break;
        case FIELD_ADDRESS: list_address(text, inst); break;
        case FIELD_BLOCKS:
            buffer_printf(text, "%" PRId64 "(%u,%%r%u), %u(%%r%u)", inst->offset, (u8)numbers + 1U,
                          s390_numbers[inst->base], (u32)(numbers >> 8), s390_numbers[*unit]);
            break;
        case FIELD_NEAR:
        case FIELD_FAR: list_target(e, inst); break;
        default: numbers = list_number(text, field->kind, numbers);
        }
    }
    buffer_byte(text, '\n');
}
