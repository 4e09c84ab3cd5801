/* The costs of recent Arm cores. */
#include "target/costs.h"

#include "target/aarch64/cpu.h"
#include "target/aarch64/instructions.h"

static bool adds_immediate(Cpu cpu, Size amount) {
    (void)cpu;
    if (!amount.scaled) return a64_is_signed_addend(amount.fixed);
    return !amount.fixed && (amount.scaled % 16 ? amount.scaled % 2 == 0 && fits_signed(amount.scaled / 2, 6)
                                                : fits_signed(amount.scaled / 16, 6));
}

static bool compares_immediate(Cpu cpu, i64 value) { return adds_immediate(cpu, (Size){value, 0}); }

static Cost scalable_address(const TypeInfo *access, AddressMode mode) {
    i64 element = access->bits / 8, length = access->size.scaled;
    if (mode.scale) return mode.scale == element && !mode.offset.fixed && !mode.offset.scaled ? 1 : IMPOSSIBLE;
    bool fits = !mode.offset.fixed && mode.offset.scaled % length == 0 && fits_signed(mode.offset.scaled / length, 4);
    return fits ? 0 : IMPOSSIBLE;
}

static Cost address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    if (access->scalable && cpu_has(cpu, HAS_SVE)) return scalable_address(access, mode);
    i64 size = access->size.fixed + access->size.scaled, offset = mode.offset.fixed + mode.offset.scaled;
    if (mode.offset.scaled && cpu_has(cpu, HAS_SVE)) return IMPOSSIBLE;
    if (!mode.scale) return a64_is_offset(offset, (u32)MIN(size & -size, 16)) ? 0 : IMPOSSIBLE;
    return !offset && size <= 16 && (mode.scale == 1 || mode.scale == size) ? 1 : IMPOSSIBLE;
}

static bool post_increments(Cpu cpu, const TypeInfo *access, Size step) {
    if (cpu_has(cpu, HAS_SVE) && (access->scalable || step.scaled)) return false;
    return fits_signed(step.fixed + step.scaled, 9);
}

static u32 max_add_shift(Cpu cpu) {
    (void)cpu;
    return 63;
}

const Costs aarch64_costs = {
    .address = address,
    .post_increments = post_increments,
    .adds_immediate = adds_immediate,
    .compares_immediate = compares_immediate,
    .max_add_shift = max_add_shift,
    .compare = INSTRUCTION_COST,
    .multiply = 2 * INSTRUCTION_COST,
    .sign_extend = INSTRUCTION_COST / 2, /* often part of its user */
    .select = INSTRUCTION_COST,
    .mispredicted_branch = 32 * INSTRUCTION_COST,
    .integer_registers = 27,
    .float_registers = 32,
    .preserved_integer_registers = 10,
    .spill = INSTRUCTION_COST,
    .assumed_trips = 8,
    .outside_use_percent = 100,
    .full_unroll_size = 200,
    .partial_unroll_size = 40,
    .max_unroll_factor = 4,
    .vectors = {.registers = 32, .max_interleave = 4, .scalable_bytes = 16},
};
