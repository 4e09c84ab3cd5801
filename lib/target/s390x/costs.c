/* The costs of z13 and its successors. */
#include "target/costs.h"

extern const Costs s390x_costs;

static bool adds_immediate(Cpu cpu, Size amount) {
    (void)cpu;
    return !amount.scaled && fits_signed(amount.fixed, 32);
}

/* In the branch itself. */
static bool compares_immediate(Cpu cpu, i64 value) {
    (void)cpu;
    return fits_signed(value, 8);
}

/* Vector accesses, and arithmetic on floats in memory, have only the short displacement. */
static Cost address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    (void)cpu;
    if (mode.offset.scaled || !fits_signed(mode.offset.fixed, 20) || (u64)mode.scale > 1) return IMPOSSIBLE;
    if (fits_unsigned((u64)mode.offset.fixed, 12)) return (Cost)mode.scale;
    return access->kind == KIND_VECTOR ? IMPOSSIBLE : access->kind == KIND_FLOAT ? INSTRUCTION_COST / 2 : 2;
}

static u32 max_add_shift(Cpu cpu) {
    (void)cpu;
    return 0;
}

const Costs s390x_costs = {
    .address = address,
    .adds_immediate = adds_immediate,
    .compares_immediate = compares_immediate,
    .max_add_shift = max_add_shift,
    .branches_on_count = true,
    .multiply = 2 * INSTRUCTION_COST,
    .sign_extend = INSTRUCTION_COST,
    .zero_extend = INSTRUCTION_COST,
    .select = INSTRUCTION_COST,
    .mispredicted_branch = 40 * INSTRUCTION_COST,
    .integer_registers = 14,
    .float_registers = 16,
    .preserved_integer_registers = 8,
    .spill = INSTRUCTION_COST,
    .assumed_trips = 16,
    .outside_use_percent = 100,
    .full_unroll_size = 200,
    .partial_unroll_size = 75,
    .max_unroll_factor = 4,
    .vectors = {.registers = 32, .max_interleave = 4},
};
