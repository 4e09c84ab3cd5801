#include "obj/eh_frame.h"

enum {
    DW_CFA_NOP = 0x00,
    DW_CFA_ADVANCE_LOC1 = 0x02, /* then 2 and 4 bytes */
    DW_CFA_RESTORE_EXTENDED = 0x06,
    DW_CFA_REGISTER = 0x09,
    DW_CFA_REMEMBER_STATE = 0x0a,
    DW_CFA_RESTORE_STATE = 0x0b,
    DW_CFA_DEF_CFA = 0x0c,
    DW_CFA_DEF_CFA_REGISTER = 0x0d,
    DW_CFA_DEF_CFA_OFFSET = 0x0e,
    DW_CFA_OFFSET_EXTENDED_SF = 0x11,
    /* These three hold an operand in their low six bits. */
    DW_CFA_ADVANCE_LOC = 0x40,
    DW_CFA_OFFSET = 0x80,
    DW_CFA_RESTORE = 0xc0,
    INLINE_OPERAND_BITS = 6,

    CIE_VERSION = 1,
    FIELD_SIZE = 4,
    RECORD_ALIGNMENT = 8,
};

static void write_advance(Buffer *out, const Machine *machine, u32 distance) {
    ENSURE(out->arena->env, distance % machine->frame.code_unit == 0, "unwind steps lie between instructions");
    u32 units = distance / machine->frame.code_unit;
    if (fits_unsigned(units, INLINE_OPERAND_BITS)) {
        if (units) buffer_byte(out, (u8)(DW_CFA_ADVANCE_LOC | units));
        return;
    }
    u32 size_log2 = fits_unsigned(units, 8) ? 0 : fits_unsigned(units, 16) ? 1 : 2;
    buffer_byte(out, (u8)(DW_CFA_ADVANCE_LOC1 + size_log2));
    buffer_integer(out, units, 1U << size_log2, machine->big_endian);
}

static void write_operation(Buffer *out, u8 operation, u64 operand) {
    buffer_byte(out, operation);
    buffer_uleb128(out, operand);
}

static void write_saved(Buffer *out, const FrameRules *rules, const UnwindStep *step) {
    ENSURE(out->arena->env, step->value % rules->data_unit == 0, "saved registers are aligned");
    i64 units = step->value / rules->data_unit;
    if (units >= 0 && fits_unsigned(step->reg, INLINE_OPERAND_BITS)) {
        write_operation(out, (u8)(DW_CFA_OFFSET | step->reg), (u64)units);
    } else {
        write_operation(out, DW_CFA_OFFSET_EXTENDED_SF, step->reg);
        buffer_sleb128(out, units);
    }
}

static void write_step(Buffer *out, const FrameRules *rules, const UnwindStep *step) {
    ENSURE(out->arena->env, step->op == UNWIND_SAVED || step->value >= 0, "the CFA is not below its register");
    switch ((UnwindOp)step->op) {
    case UNWIND_CFA:
    case UNWIND_COPIED:
        write_operation(out, step->op == UNWIND_CFA ? DW_CFA_DEF_CFA : DW_CFA_REGISTER, step->reg);
        buffer_uleb128(out, (u64)step->value);
        break;
    case UNWIND_CFA_REGISTER: write_operation(out, DW_CFA_DEF_CFA_REGISTER, step->reg); break;
    case UNWIND_CFA_OFFSET: write_operation(out, DW_CFA_DEF_CFA_OFFSET, (u64)step->value); break;
    case UNWIND_SAVED: write_saved(out, rules, step); break;
    case UNWIND_RESTORED:
        if (fits_unsigned(step->reg, INLINE_OPERAND_BITS))
            buffer_byte(out, (u8)(DW_CFA_RESTORE | step->reg));
        else
            write_operation(out, DW_CFA_RESTORE_EXTENDED, step->reg);
        break;
    case UNWIND_REMEMBER: buffer_byte(out, DW_CFA_REMEMBER_STATE); break;
    case UNWIND_RECALL: buffer_byte(out, DW_CFA_RESTORE_STATE); break;
    case UNWIND_ESCAPE: buffer_append(out, step->escape, (size_t)step->value); break;
    }
}

/* Writes the steps that end the record at `start`, and fills in its length. */
static void finish_record(Section *frames, const Machine *machine, u64 start, const UnwindStep *steps, u32 count) {
    Buffer *out = &frames->contents;
    for (u32 i = 0, offset = 0; i < count; offset = steps[i++].offset) {
        ENSURE(out->arena->env, steps[i].offset >= offset, "unwind steps are in code order");
        write_advance(out, machine, steps[i].offset - offset);
        write_step(out, &machine->frame, &steps[i]);
    }
    buffer_fill(out, DW_CFA_NOP, align_up(out->size, RECORD_ALIGNMENT) - out->size);
    store_integer(out->bytes + start, out->size - start - FIELD_SIZE, FIELD_SIZE, machine->big_endian);
    frames->size = out->size;
}

static void write_distance(Image *image, Section *frames, ImageSymbolId to, u64 addend) {
    image_relocate(image, frames, (Relocation){frames->contents.size, image->machine->relative32, to, (i64)addend});
    buffer_fill(&frames->contents, 0, FIELD_SIZE);
}

/* The letters announce the augmentation data: its size, the personality, and how tables and code are addressed. */
static void write_cie(Image *image, Section *frames, ImageSymbolId personality) {
    Buffer *out = &frames->contents;
    const FrameRules *rules = &image->machine->frame;
    u64 start = out->size;
    frames->alignment = RECORD_ALIGNMENT;
    buffer_fill(out, 0, (size_t)2 * FIELD_SIZE); /* the length, and the zero that marks a CIE */
    buffer_byte(out, CIE_VERSION);
    buffer_text(out, personality ? "zPLR" : "zR");
    buffer_byte(out, 0);
    buffer_uleb128(out, rules->code_unit);
    buffer_sleb128(out, rules->data_unit);
    buffer_byte(out, rules->return_register);
    buffer_uleb128(out, personality ? 3 + FIELD_SIZE : 1);
    if (personality) {
        buffer_byte(out, DW_EH_PE_INDIRECT_PCREL_SDATA4);
        write_distance(image, frames, personality, 0);
        buffer_byte(out, DW_EH_PE_PCREL_SDATA4);
    }
    buffer_byte(out, DW_EH_PE_PCREL_SDATA4);
    finish_record(frames, image->machine, start, rules->entry_steps, rules->entry_step_count);
}

void eh_frame_add(Image *image, const Section *section, u64 offset, const FunctionCode *code) {
    const Machine *machine = image->machine;
    Section *frames = image_section(image, SECTION_UNWIND);
    Buffer *out = &frames->contents;
    u32 *cie = map_slot(image->arena, &image->cies, code->personality);
    if (!*cie) {
        *cie = 1 + (u32)out->size;
        write_cie(image, frames, code->personality);
    }

    u64 start = out->size;
    buffer_fill(out, 0, FIELD_SIZE);
    buffer_integer(out, out->size - (*cie - 1), FIELD_SIZE, machine->big_endian); /* the distance back to the CIE */
    write_distance(image, frames, section->start, offset);
    buffer_integer(out, code->size, FIELD_SIZE, machine->big_endian);
    buffer_uleb128(out, code->personality ? FIELD_SIZE : 0);
    if (code->personality) write_distance(image, frames, code->handlers, 0);
    finish_record(frames, machine, start, code->steps, code->step_count);
}
