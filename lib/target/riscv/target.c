/* RV64GC with the lp64d ABI, and the V extension where the CPU has it. */
#include "target/riscv/emit.h"
#include "target/riscv/vector.h"

extern const Target riscv_target;

#define WHOLE_BANK ((u64)0xffffffff)

static const Bank banks[] = {{S0, BANK_SIZE}, {FS0, BANK_SIZE}, {V8, BANK_SIZE}};

/* `count` registers that start where the bits of `pattern` say, within v8 to v31 or v1 to v7. */
#define VECTORS(count, pattern)                                                                                        \
    {                                                                                                                  \
        .bank = 2, .width = (count), .spill_size = {0, (i64)8 * (count)}, .spill_align_log2 = 3, .starts = {           \
            {0, (pattern) & ((((u64)1 << (25 - (count))) - 1) | (((u64)1 << (33 - (count))) - 1) >> 25 << 25)}         \
        }                                                                                                              \
    }
#define ANYWHERE WHOLE_BANK
#define EVEN 0x55555555
#define FOURTH 0x11111111

static const RegClass classes[CLASS_COUNT] = {
    [CLASS_GPR] = {.bank = 0, .width = 1, .starts = {{WHOLE_BANK}}, .spill_size = {WORD, 0}, .spill_align_log2 = 3},
    [CLASS_FPR] =
        {.bank = 1, .width = 1, .starts = {{WHOLE_BANK << FS0}}, .spill_size = {WORD, 0}, .spill_align_log2 = 3},
    [CLASS_VECTOR] = VECTORS(1, ANYWHERE),
    VECTORS(2, ANYWHERE),
    VECTORS(3, ANYWHERE),
    VECTORS(4, ANYWHERE),
    VECTORS(5, ANYWHERE),
    VECTORS(6, ANYWHERE),
    VECTORS(7, ANYWHERE),
    VECTORS(8, ANYWHERE),
    [CLASS_M2] = VECTORS(2, EVEN),
    VECTORS(4, EVEN),
    VECTORS(6, EVEN),
    VECTORS(8, EVEN),
    [CLASS_M4] = VECTORS(4, FOURTH),
    VECTORS(8, FOURTH),
    [CLASS_M8] = VECTORS(8, 0x01010101),
    [CLASS_MASK] = {.bank = 2, .width = 1, .starts = {{0, WHOLE_BANK}}, .spill_size = {0, 8}, .spill_align_log2 = 3},
};

static const Clobbers clobbers[] = {
    [CLOBBERS_CALL] = {.whole = {{~SAVED_SCALARS, WHOLE_BANK}}},
    [CLOBBERS_VECTOR_CALL] = {.whole = {{~SAVED_SCALARS, WHOLE_BANK & ~SAVED_VECTORS}}},
};

static const Backend backend = {
    .machine = &riscv_machine,
    .registers = {banks, classes, clobbers, COUNT_OF(banks), COUNT_OF(classes)},
    .stack_align_log2 = 4,
    .function_align = 2,
    .short_call_reach = 1 << 20,
    .before_selection = rvv_before_selection,
    .begin = rv_begin,
    .class_of = rv_class_of,
    .same_register = rv_same_register,
    .select = rv_select,
    .materialize = rv_materialize,
    .phi_input = rv_phi_input,
    .select_entry = rv_select_entry,
    .place_arguments = rv_place_arguments,
    .place_results = rv_place_results,
    .pass_value = rv_pass_value,
    .store_argument = rv_store_argument,
    .load_argument = rv_load_argument,
    .exception_units = {A0, A1},
    .after_allocation = rvv_after_allocation,
    .lay_out_frame = rv_lay_out_frame,
    .prologue = rv_prologue,
    .epilogue = rv_epilogue,
    .describe_frame = rv_describe_frame,
    .emit = rv_emit,
    .branch_size = rv_branch_size,
    .write_branch = rv_write_branch,
    .write_nops = rv_write_nops,
};

const Target riscv_target = {
    .name = "riscv64",
    .triple = "riscv64-unknown-linux-gnu",
    .data_layout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
    .layout = {.max_scalar_align = 16, .max_vector_align = 1 << 15, .va_list_size = 8},
    .find_cpu = rv_find_cpu,
    .host_cpu = rv_host_cpu,
    .legality =
        {
            .action = rv_action,
            .float_types = 1 << TYPE_F16 | 1 << TYPE_F32 | 1 << TYPE_F64,
            .long_double = TYPE_F128,
            .passes_byval_by_reference = true,
            .result_registers = 2,
            .inline_copy_bytes = 64,
            .widest_copy = TYPE_I64,
            .vector_sizes = rvv_vector_sizes,
            .keeps_scalable = rvv_keeps_scalable,
            .takes_scalable = rvv_takes_scalable,
            .has_predicates = true,
            .vector_result_registers = 2,
        },
    .costs = &riscv_costs,
    .backend = &backend,
};
