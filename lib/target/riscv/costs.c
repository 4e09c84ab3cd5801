/* The costs of a core that has only base + offset addresses and no conditional move. */
#include "target/riscv/cpu.h"
#include "target/riscv/instructions.h"

static bool adds_immediate(Cpu cpu, Size amount) {
    (void)cpu;
    return !amount.scaled && rv_fits(amount.fixed);
}

static bool compares_immediate(Cpu cpu, i64 value) {
    (void)cpu;
    return !value;
}

static Cost address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    if (mode.scale || !adds_immediate(cpu, mode.offset)) return IMPOSSIBLE;
    bool is_vector = cpu_has(cpu, HAS_V) && access->kind >= KIND_VECTOR;
    return is_vector && mode.offset.fixed ? IMPOSSIBLE : 0;
}

static u32 max_add_shift(Cpu cpu) {
    (void)cpu;
    return 0;
}

const Costs riscv_costs = {
    .address = address,
    .adds_immediate = adds_immediate,
    .compares_immediate = compares_immediate,
    .max_add_shift = max_add_shift,
    .multiply = 2 * INSTRUCTION_COST,
    .zero_extend = 2 * INSTRUCTION_COST,
    .truncate = INSTRUCTION_COST,
    .select = 3 * INSTRUCTION_COST,
    .mispredicted_branch = 0, /* a select is a branch too */
    .integer_registers = 27,
    .float_registers = 32,
    .preserved_integer_registers = 12,
    .spill = INSTRUCTION_COST,
    .assumed_trips = 8,
    .outside_use_percent = 100,
    .full_unroll_size = 200,
    .partial_unroll_size = 40,
    .max_unroll_factor = 4,
    .vectors = {.registers = 28, .max_interleave = 4, .scalable_bytes = 8, .has_active_length = true},
};
