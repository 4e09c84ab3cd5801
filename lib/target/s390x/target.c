/* 64-bit z/Architecture with the ELF ABI and its vector extension. */
#include "target/costs.h"
#include "target/s390x/emit.h"
#include "target/s390x/select.h"

extern const Costs s390x_costs;
extern const Machine s390x_machine;
extern const Target s390x_target;

#define EVEN 0x5555555555555555U

static const Bank banks[] = {{R0, 16}, {F0, 32}};

static const RegClass classes[] = {
    [CLASS_GPR] = {0, 1, {{UNITS(R0, R15)}}, {8, 0}, 3, false},
    [CLASS_GPR_PAIR] = {0, 2, {{UNITS(R2, R7) & EVEN}}, {16, 0}, 3, false},
    [CLASS_FPR] = {1, 1, {{UNITS(F0, F15)}}, {8, 0}, 3, false},
    [CLASS_FPR_PAIR] = {1, 2, {{UNITS(F0, F15) & EVEN}}, {16, 0}, 3, false},
    [CLASS_VECTOR] = {1, 1, {{UNITS(F0, UNIT_COUNT - 1)}}, {16, 0}, 3, true},
};

static const Clobbers clobbers[] = {
    [CLOBBERS_CALL] = {.whole = {{UNITS(R0, R5) | UNITS(R14, R14) | UNITS(F0, F7) | UNITS(V16, UNIT_COUNT - 1)}},
                       .upper = {{UNITS(F8, F15)}}},
};

static const Backend backend = {
    .machine = &s390x_machine,
    .registers = {banks, classes, clobbers, COUNT_OF(banks), COUNT_OF(classes)},
    .stack_align_log2 = 3,
    .function_align = 16,
    .exception_units = {R6, R7},
    .begin = s390_begin,
    .class_of = s390_class_of,
    .same_register = s390_same_register,
    .select = s390_select,
    .materialize = s390_materialize,
    .select_entry = s390_select_entry,
    .place_arguments = s390_place_arguments,
    .place_results = s390_place_results,
    .pass_value = s390_pass_value,
    .store_argument = s390_store_argument,
    .load_argument = s390_load_argument,
    .after_allocation = s390_after_allocation,
    .lay_out_frame = s390_lay_out_frame,
    .prologue = s390_prologue,
    .epilogue = s390_epilogue,
    .describe_frame = s390_describe_frame,
    .emit = s390_emit,
    .branch_size = s390_branch_size,
    .write_branch = s390_write_branch,
    .write_nops = s390_write_nops,
};

const Target s390x_target = {
    .name = "s390x",
    .alias = "systemz",
    .triple = "s390x-unknown-linux-gnu",
    .data_layout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
    .layout = {.big_endian = true, .max_scalar_align = 8, .max_vector_align = 8, .va_list_size = 32},
    .find_cpu = s390_find_cpu,
    .host_cpu = s390_host_cpu,
    .legality =
        {
            .action = s390_action,
            .float_types = 1 << TYPE_F16 | 1 << TYPE_F32 | 1 << TYPE_F64 | 1 << TYPE_F128,
            .long_double = TYPE_F128,
            .passes_wide_by_reference = true,
            .passes_byval_by_reference = true,
            .result_registers = 4,
            .vector_result_registers = 8,
            .inline_copy_bytes = 128,
            .widest_copy = TYPE_I64,
            .vector_sizes = s390_vector_sizes,
            .packs_vector_arguments = true,
        },
    .costs = &s390x_costs,
    .backend = &backend,
};
