/* The costs of recent Intel and AMD cores. */
#include "target/costs.h"

#include "target/x86_64/cpu.h"

static bool adds_immediate(Cpu cpu, Size amount) {
    (void)cpu;
    return !amount.scaled && fits_signed(amount.fixed, 32);
}

static bool compares_immediate(Cpu cpu, i64 value) { return adds_immediate(cpu, (Size){value, 0}); }

/* An index is all but free: it only keeps some instructions from fusing with their load. */
static Cost address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    (void)access;
    if (!adds_immediate(cpu, mode.offset)) return IMPOSSIBLE;
    if (!mode.scale) return 0;
    return is_power_of_two((u64)mode.scale) && (u64)mode.scale <= 8 ? 1 : IMPOSSIBLE;
}

static u32 max_add_shift(Cpu cpu) {
    (void)cpu;
    return 3;
}

/* SSE2 has no shuffle of bytes, and only a poor one of words. */
static Cost shuffle(Cpu cpu, u32 bits) {
    if (bits >= 32) return 3 * INSTRUCTION_COST / 2;
    return (cpu_has(cpu, HAS_SSE41) ? 3 : 128 / bits) * INSTRUCTION_COST;
}

const Costs x86_64_costs = {
    .address = address,
    .adds_immediate = adds_immediate,
    .compares_immediate = compares_immediate,
    .max_add_shift = max_add_shift,
    .compare = INSTRUCTION_COST,
    .multiply = 2 * INSTRUCTION_COST,
    .sign_extend = INSTRUCTION_COST,
    .select = INSTRUCTION_COST,
    .mispredicted_branch = 40 * INSTRUCTION_COST,
    .integer_registers = 15,
    .float_registers = 16,
    .preserved_integer_registers = 6,
    .spill = INSTRUCTION_COST,
    .assumed_trips = 8,
    .outside_use_percent = 100,
    .full_unroll_size = 200,
    .partial_unroll_size = 40,
    .max_unroll_factor = 4,
    .issue_width = 3,
    .vectors = {.registers = 16, .max_interleave = 4, .adds_product_pairs = true, .shuffle = shuffle},
};
