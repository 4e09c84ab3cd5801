#include "obj/machine.h"

#include <elf.h>

extern const Machine s390x_machine;

enum { DWARF_R14 = 14, DWARF_R15 = 15, SAVE_AREA = 160, STUB_SIZE = 8, LGRL_SIZE = 6 };
enum { LGRL = 0xc408, BR_R1 = 0x07f1, NOPR = 0x0707 };

static RelocationKind classify(u32 type) {
    switch (type) {
    case R_390_32:
    case R_390_64:
    case R_390_PC32:
    case R_390_PC64:
    case R_390_PC32DBL: return RELOCATION_DIRECT;
    case R_390_PLT32DBL: return RELOCATION_CALL;
    case R_390_GOTENT: return RELOCATION_SLOT;
    default: return RELOCATION_FILE_ONLY;
    }
}

static bool apply(u32 type, u8 *at, u64 place, u64 value) {
    if (type != R_390_64 && type != R_390_32) value -= place;
    if (type == R_390_64 || type == R_390_PC64) {
        store_integer(at, value, sizeof(u64), true);
        return true;
    }
    if (type != R_390_32 && type != R_390_PC32) {
        if (value & 1) return false;
        value = (u64)((i64)value / 2);
    }
    u32 bits = type == R_390_PC16DBL ? 16 : 32;
    store_integer(at, value, bits / 8, true);
    return type == R_390_32 ? fits_unsigned(value, bits) : fits_signed((i64)value, bits);
}

/* `lgrl` of the slot, and one more instruction of two bytes. */
static void write_slot_load(u8 *at, u64 place, u64 slot, u32 reg, u32 then) {
    store_integer(at, LGRL | reg << 4, 2, true);
    apply(R_390_PC32DBL, at + 2, place, slot);
    store_integer(at + LGRL_SIZE, then, 2, true);
}

static void write_stub(u8 *at, u64 place, u64 slot) { write_slot_load(at, place, slot, 1, BR_R1); }
static void write_context_load(u8 *at, u64 place, u64 slot) { write_slot_load(at, place, slot, 5, NOPR); }

const Machine s390x_machine = {
    .name = "s390x",
    .elf_machine = EM_S390,
    .big_endian = true,
    .variable_align_log2 = 1,
    .absolute32 = R_390_32,
    .absolute64 = R_390_64,
    .relative32 = R_390_PC32,
    .relative64 = R_390_PC64,
    .frame = {.code_unit = 1,
              .data_unit = -8,
              .return_register = DWARF_R14,
              .entry_step_count = 1,
              .entry_steps = {{.op = UNWIND_CFA, .reg = DWARF_R15, .value = SAVE_AREA}}},
    .comment = "#",
    .classify = classify,
    .apply = apply,
    .stub_size = STUB_SIZE,
    .write_stub = write_stub,
    .write_context_load = write_context_load,
};
