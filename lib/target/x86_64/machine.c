#include "target/x86_64/machine.h"

#include <elf.h>

enum { DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16, STUB_SIZE = 8, INT3 = 0xcc, NOP = 0x90 };

static RelocationKind classify(u32 type) {
    switch (type) {
    case R_X86_64_64:
    case R_X86_64_32:
    case R_X86_64_PC32:
    case R_X86_64_PC64: return RELOCATION_DIRECT;
    case R_X86_64_PLT32: return RELOCATION_CALL;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
    case R_X86_64_TLSGD: return RELOCATION_SLOT;
    default: return RELOCATION_FILE_ONLY;
    }
}

static bool apply(u32 type, u8 *at, u64 place, u64 value) {
    if (type != R_X86_64_64 && type != R_X86_64_32) value -= place;
    if (type == R_X86_64_64 || type == R_X86_64_PC64) {
        store_integer(at, value, sizeof(u64), false);
        return true;
    }
    store_integer(at, value, sizeof(u32), false);
    return type == R_X86_64_32 ? fits_unsigned(value, 32) : fits_signed((i64)value, 32);
}

/* An instruction whose last operand is `slot(%rip)`, then padding. */
static void write_slot_access(u8 *at, u64 place, u64 slot, Str opcode, u8 padding) {
    memset(at, padding, STUB_SIZE);
    memcpy(at, opcode.data, opcode.length);
    store_integer(at + opcode.length, slot - (place + opcode.length + sizeof(u32)), sizeof(u32), false);
}

static void write_stub(u8 *at, u64 place, u64 slot) {
    write_slot_access(at, place, slot, STR("\xff\x25"), INT3); /* jmp *slot(%rip) */
}

static void write_context_load(u8 *at, u64 place, u64 slot) {
    write_slot_access(at, place, slot, STR("\x48\x8b\x0d"), NOP); /* mov slot(%rip), %rcx */
}

const Machine x86_64_machine = {
    .name = "x86-64",
    .elf_machine = EM_X86_64,
    .code_padding = INT3,
    .absolute32 = R_X86_64_32,
    .absolute64 = R_X86_64_64,
    .relative32 = R_X86_64_PC32,
    .relative64 = R_X86_64_PC64,
    .frame = {.code_unit = 1,
              .data_unit = -8,
              .return_register = DWARF_RETURN_ADDRESS,
              .entry_step_count = 2,
              .entry_steps = {{.op = UNWIND_CFA, .reg = DWARF_RSP, .value = 8},
                              {.op = UNWIND_SAVED, .reg = DWARF_RETURN_ADDRESS, .value = -8}}},
    .comment = "#",
    .classify = classify,
    .apply = apply,
    .stub_size = STUB_SIZE,
    .write_stub = write_stub,
    .write_context_load = write_context_load,
};
