#include "target/aarch64/emit.h"
#include "target/aarch64/encode.h"

#include <elf.h>

enum { STUB_SIZE = 16, PAGE_BITS = 12, CONTEXT_ARGUMENT = 3 };

static RelocationKind classify(u32 type) {
    switch (type) {
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: return RELOCATION_CALL;
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_LD64_GOT_LO12_NC:
    case R_AARCH64_TLSGD_ADR_PAGE21:
    case R_AARCH64_TLSGD_ADD_LO12_NC: return RELOCATION_SLOT;
    default: return type < R_AARCH64_TLSGD_ADR_PREL21 ? RELOCATION_DIRECT : RELOCATION_FILE_ONLY;
    }
}

static void set_field(u8 *at, u64 value, u32 bits, u32 lowest) {
    u64 mask = low_mask(bits) << lowest, word = load_integer(at, sizeof(u32), false);
    store_integer(at, (word & ~mask) | (value << lowest & mask), sizeof(u32), false);
}

static bool set_adr(u8 *at, i64 distance) {
    set_field(at, (u64)distance, 2, 29);
    set_field(at, (u64)distance >> 2, 19, 5);
    return fits_signed(distance, 21);
}

static bool set_page_offset(u8 *at, u64 value, u32 size) {
    set_field(at, (value & low_mask(PAGE_BITS)) / size, 12, 10);
    return value % size == 0;
}

static bool apply(u32 type, u8 *at, u64 place, u64 value) {
    i64 distance = (i64)(value - place);
    switch (type) {
    case R_AARCH64_ABS64: store_integer(at, value, sizeof(u64), false); return true;
    case R_AARCH64_PREL64: store_integer(at, (u64)distance, sizeof(u64), false); return true;
    case R_AARCH64_ABS32: store_integer(at, value, sizeof(u32), false); return fits_unsigned(value, 32);
    case R_AARCH64_PREL32: store_integer(at, (u64)distance, sizeof(u32), false); return fits_signed(distance, 32);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: set_field(at, (u64)distance >> 2, 26, 0); return fits_signed(distance, 28);
    case R_AARCH64_ADR_PREL_LO21: return set_adr(at, distance);
    case R_AARCH64_ADR_PREL_PG_HI21:
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_TLSGD_ADR_PAGE21: return set_adr(at, (i64)(value >> PAGE_BITS) - (i64)(place >> PAGE_BITS));
    case R_AARCH64_LDST16_ABS_LO12_NC: return set_page_offset(at, value, 2);
    case R_AARCH64_LDST32_ABS_LO12_NC: return set_page_offset(at, value, 4);
    case R_AARCH64_LDST64_ABS_LO12_NC:
    case R_AARCH64_LD64_GOT_LO12_NC: return set_page_offset(at, value, 8);
    case R_AARCH64_LDST128_ABS_LO12_NC: return set_page_offset(at, value, 16);
    default: return set_page_offset(at, value, 1);
    }
}

static void write_slot_load(u8 *at, u64 place, u64 slot, u8 unit, A64Inst next) {
    const A64Inst code[] = {{.op = A64_ADRP, .units = {unit}},
                            {.op = A64_LDR, .size = 8, .units = {unit}, .base = unit},
                            next,
                            {.op = A64_NOP}};
    for (size_t i = 0; i < COUNT_OF(code); i++) store_integer(at + 4 * i, a64_encode(&code[i]), sizeof(u32), false);
    apply(R_AARCH64_ADR_GOT_PAGE, at, place, slot);
    apply(R_AARCH64_LD64_GOT_LO12_NC, at + 4, place + 4, slot);
}

static void write_stub(u8 *at, u64 place, u64 slot) {
    write_slot_load(at, place, slot, SCRATCH, (A64Inst){.op = A64_BR, .units = {SCRATCH}});
}

static void write_context_load(u8 *at, u64 place, u64 slot) {
    write_slot_load(at, place, slot, CONTEXT_ARGUMENT, (A64Inst){.op = A64_NOP});
}

const Machine aarch64_machine = {
    .name = "AArch64",
    .elf_machine = EM_AARCH64,
    .absolute32 = R_AARCH64_ABS32,
    .absolute64 = R_AARCH64_ABS64,
    .relative32 = R_AARCH64_PREL32,
    .relative64 = R_AARCH64_PREL64,
    .frame = {.code_unit = 4,
              .data_unit = -8,
              .return_register = LR,
              .entry_step_count = 1,
              .entry_steps = {{.op = UNWIND_CFA, .reg = SP}}},
    .comment = "//",
    .assembly_preamble = "\t.arch_extension lse\n\t.arch_extension sve\n",
    .variant_calling_directive = ".variant_pcs",
    .classify = classify,
    .apply = apply,
    .stub_size = STUB_SIZE,
    .write_stub = write_stub,
    .write_context_load = write_context_load,
};
