/* Relocations and stubs. Nothing is marked for the linker to relax, so distances within a section are final. */
#include "target/riscv/emit.h"

#include <elf.h>

enum { STUB_SIZE = 16, NOP = 0x13 };

static RelocationKind classify(u32 type) {
    switch (type) {
    case R_RISCV_64:
    case R_RISCV_32:
    case R_RISCV_32_PCREL:
    case R_RISCV_JAL:
    case R_RISCV_PCREL_HI20: return RELOCATION_DIRECT;
    case R_RISCV_CALL_PLT: return RELOCATION_CALL;
    case R_RISCV_GOT_HI20:
    case R_RISCV_TLS_GD_HI20: return RELOCATION_SLOT;
    case R_RISCV_PCREL_LO12_I:
    case R_RISCV_PCREL_LO12_S: return RELOCATION_PAIRED;
    default: return RELOCATION_FILE_ONLY;
    }
}

static void patch(u8 *at, u32 (*with)(u32 word, i64 value), i64 value) {
    store_integer(at, with((u32)load_integer(at, 4, false), value), 4, false);
}

static bool apply(u32 type, u8 *at, u64 place, u64 value) {
    i64 distance = (i64)(value - place);
    switch (type) {
    case R_RISCV_64: store_integer(at, value, 8, false); return true;
    case R_RISCV_32: store_integer(at, value, 4, false); return fits_unsigned(value, 32);
    case R_RISCV_32_PCREL: store_integer(at, (u64)distance, 4, false); return fits_signed(distance, 32);
    case R_RISCV_JAL: patch(at, rv_with_j, distance); return fits_signed(distance, 21);
    case R_RISCV_PCREL_LO12_I: patch(at, rv_with_i, distance); return true;
    case R_RISCV_PCREL_LO12_S: patch(at, rv_with_s, distance); return true;
    case R_RISCV_CALL_PLT: patch(at + 4, rv_with_i, distance); FALLTHROUGH;
    default: patch(at, rv_with_high, distance); return fits_signed(rv_high_part(distance), 32);
    }
}

static void write_slot_load(u8 *at, i64 distance, u32 unit, u32 then) {
    u32 reg = rv_number(unit);
    u32 words[] = {rv_with_high(rv_rows[RV_AUIPC].bits | reg << 7, distance),
                   rv_with_i(rv_rows[RV_LD].bits | reg << 7 | reg << 15, distance), then, NOP};
    for (size_t i = 0; i < COUNT_OF(words); i++) store_integer(at + 4 * i, words[i], 4, false);
}

static void write_stub(u8 *at, u64 place, u64 slot) {
    write_slot_load(at, (i64)(slot - place), SCRATCH, rv_rows[RV_JALR].bits | rv_number(SCRATCH) << 15);
}

static void write_context_load(u8 *at, u64 place, u64 slot) { write_slot_load(at, (i64)(slot - place), A3, NOP); }

const Machine riscv_machine = {
    .name = "RISC-V",
    .elf_machine = EM_RISCV,
    .elf_flags = EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE,
    .absolute32 = R_RISCV_32,
    .absolute64 = R_RISCV_64,
    .relative32 = R_RISCV_32_PCREL,
    .frame = {.code_unit = 1,
              .data_unit = -8,
              .return_register = 1,
              .entry_step_count = 1,
              .entry_steps = {{.op = UNWIND_CFA, .reg = 2}}},
    .comment = "#",
    .assembly_preamble = "\t.option norelax\n",
    .variant_calling_directive = ".variant_cc",
    .classify = classify,
    .apply = apply,
    .stub_size = STUB_SIZE,
    .write_stub = write_stub,
    .write_context_load = write_context_load,
};
