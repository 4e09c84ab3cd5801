/* 64-bit PTX, for the CUDA driver or ptxas. */
#include "target/costs.h"
#include "target/ptx/ptx.h"

extern const Target ptx_target;

static bool adds_immediate(Cpu cpu, Size amount) {
    (void)cpu;
    return !amount.scaled && fits_signed(amount.fixed, 32);
}

static bool compares_immediate(Cpu cpu, i64 value) { return adds_immediate(cpu, (Size){value, 0}); }

/* The machine's offsets have 24 bits. */
static Cost address(Cpu cpu, const TypeInfo *access, AddressMode mode) {
    (void)cpu, (void)access;
    return mode.scale || mode.offset.scaled || !fits_signed(mode.offset.fixed, 24) ? IMPOSSIBLE : 0;
}

/* One instruction multiplies and adds. */
static u32 max_add_shift(Cpu cpu) {
    (void)cpu;
    return 31;
}

/* ptxas unrolls in part by itself. Unrolling in full is what keeps small arrays in registers. */
static const Costs costs = {
    .address = address,
    .adds_immediate = adds_immediate,
    .compares_immediate = compares_immediate,
    .max_add_shift = max_add_shift,
    .compare = INSTRUCTION_COST,
    .zero_test = INSTRUCTION_COST,
    .multiply = INSTRUCTION_COST,
    .select = INSTRUCTION_COST,
    .mispredicted_branch = 40 * INSTRUCTION_COST,
    .integer_registers = 16,
    .float_registers = 32,
    .preserved_integer_registers = 16,
    .spill = INSTRUCTION_COST,
    .assumed_trips = 8,
    .outside_use_percent = 100,
    .full_unroll_size = 400,
    .max_unroll_factor = 1,
};

static const Device device = {
    .roomy_halves = 2 * 32, /* 65,536 registers for 2,048 threads */
    .adopt = ptx_describe_intrinsics,
    .begin = ptx_begin,
    .lower = ptx_lower,
    .emit = ptx_emit,
    .write = ptx_write,
};

const Target ptx_target = {
    .name = "nvptx64",
    .alias = "ptx",
    .triple = "nvptx64-nvidia-cuda",
    .data_layout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
    .layout = {.max_scalar_align = 16, .max_vector_align = 1 << 15, .va_list_size = 8},
    .find_cpu = ptx_find_cpu,
    .legality =
        {
            .action = ptx_action,
            .float_types = 1 << TYPE_F16 | 1 << TYPE_F32 | 1 << TYPE_F64,
            .long_double = TYPE_F64,
            .result_registers = UINT32_MAX,
            .inline_copy_bytes = 128,
            .freestanding = true,
        },
    .costs = &costs,
    .device = &device,
};
