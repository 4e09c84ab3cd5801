/* Every row of the x86-64 table, with seeded operands. */
#include "support/encoding.h"
#include "support/test.h"
#include "target/x86_64/cpu.h"
#include "target/x86_64/encode.h"

enum { VARIANTS = 24 };

static u8 random_unit(u64 *seed, Width width) { return (u8)(test_random(seed) % 16 + (width >= XMM ? XMM0 : 0)); }

static X86Memory random_memory(u64 *seed) {
    static const i32 offsets[] = {0, 1, -128, 127, 128, -100000};
    u32 base = test_random(seed) % 17, index = test_random(seed) % 16;
    X86Memory memory = x86_at(base == 16 ? NO_REGISTER : base, offsets[test_random(seed) % COUNT_OF(offsets)]);
    if (index != RSP && test_random(seed) % 2) {
        memory.index = (u8)index;
        memory.scale_log2 = test_random(seed) % 4;
    }
    return memory;
}

static u8 random_size(u64 *seed, u32 op, bool has_avx) {
    const X86Row *row = &x86_rows[op];
    if (row->reg_width == VECTOR || row->rm_width == VECTOR)
        return row->traits & ONLY_256 || (has_avx && test_random(seed) % 2) ? 32 : 16;
    if (!(row->traits & BY_SIZE)) return 0;
    if (op == X86_MOVSX32) return 8;
    return (u8)(row->traits & BYTE_TOO ? 1 << test_random(seed) % 4 : 4 << test_random(seed) % 2);
}

static X86Inst random_inst(u64 *seed, u32 op, bool has_avx) {
    static const i64 immediates[] = {2, 7, 100, -3, 20000};
    const X86Row *row = &x86_rows[op];
    X86Fields fields = x86_fields[row->form];
    X86Inst inst = {.op = (u16)op, .size = random_size(seed, op, has_avx), .condition = test_random(seed) % 16};
    if (fields.extra >= 0) inst.units[fields.extra] = random_unit(seed, row->reg_width);
    if (fields.reg >= 0) inst.units[fields.reg] = random_unit(seed, row->reg_width);
    if (fields.rm >= 0) inst.units[fields.rm] = random_unit(seed, row->rm_width);
    /* The assembler exchanges the sources of some instructions when that gives a shorter VEX prefix. */
    if (row->form == FORM_RVM && has_avx && inst.units[2] & 8) inst.units[1] |= 8;
    if (row->traits & IS4) inst.units[3] = random_unit(seed, XMM);
    inst.immediate = immediates[test_random(seed) % (row->traits & IMM8 ? 2 : inst.size == 1 ? 4 : 5)];
    if (row->traits & IMM64) inst.immediate = (i64)(test_random(seed) | (u64)1 << 62);
    bool may_be_memory = row->form > FORM_O && !(row->traits & REGISTER_ONLY);
    if (row->form == FORM_STORE || row->traits & MEMORY_ONLY || (may_be_memory && test_random(seed) % 2))
        inst.memory = random_memory(seed);
    return inst;
}

TEST_EACH(rows_encode_as_they_are_listed, 2) {
    bool has_avx = row;
    u64 seed = 1;
    Emitter *e = listing_emitter(target_for_triple(test_env(), NOWHERE, STR("x86_64")), (Cpu){has_avx ? HAS_AVX : 0});
    for (u32 op = MOP_FIRST_OWN; op < X86_FIRST_PSEUDO; op++)
        for (u32 variant = 0; variant < VARIANTS && (has_avx || !(x86_rows[op].traits & VEX)); variant++) {
            X86Inst inst = random_inst(&seed, op, has_avx);
            x86_put(e, &inst);
        }
    expect_bytes_match_listing(e, "--triple=x86_64");
}

TEST(padding_is_no_operation) {
    u8 nops[31];
    for (u32 size = 1; size <= sizeof nops; size += 3) {
        x86_write_nops(nops, size);
        write_temp("nops", (Str){(const char *)nops, size});
        Outcome other =
            run_command("od -An -v -tu1 nops | llvm-mc-22 --disassemble --triple=x86_64 2>&1 | grep -v nop");
        ck_assert_str_eq(other.out, "");
    }
}
