/* AArch64 with AAPCS64. */
#include "target/aarch64/emit.h"
#include "target/aarch64/select.h"
#include "target/costs.h"

extern const Costs aarch64_costs;
extern const Target aarch64_target;

#define ALL_GPRS 0xffffffffU
#define ALL_PREDICATES 0xffffU
#define GOVERNING_PREDICATES 0xffU
#define VECTOR_STARTS(width) (UINT64_MAX >> (V0 + (width) - 1) << V0)

static const Bank banks[] = {{X0, 32}, {V0, 32}, {P0, 16}};

#define NEON_CLASS(width) {1, width, {{VECTOR_STARTS(width)}}, {(i64)16 * (width), 0}, 4, true}
#define SVE_CLASS(width) {1, width, {{VECTOR_STARTS(width)}}, {0, (i64)16 * (width)}, 4, true}

static const RegClass classes[] = {
    [CLASS_GPR] = {.bank = 0, .width = 1, .starts = {{ALL_GPRS}}, .spill_size = {8, 0}, .spill_align_log2 = 3},
    [CLASS_D] = {.bank = 1, .width = 1, .starts = {{VECTOR_STARTS(1)}}, .spill_size = {8, 0}, .spill_align_log2 = 3},
    [CLASS_Q] = NEON_CLASS(1),
    [CLASS_Q2] = NEON_CLASS(2),
    [CLASS_Q3] = NEON_CLASS(3),
    [CLASS_Q4] = NEON_CLASS(4),
    [CLASS_Z] = SVE_CLASS(1),
    [CLASS_Z2] = SVE_CLASS(2),
    [CLASS_Z3] = SVE_CLASS(3),
    [CLASS_Z4] = SVE_CLASS(4),
    [CLASS_P] =
        {.bank = 2, .width = 1, .starts = {{0, GOVERNING_PREDICATES}}, .spill_size = {0, 2}, .spill_align_log2 = 1},
};

static const Clobbers clobbers[] = {
    [CLOBBERS_CALL] = {.whole = {{~(SAVED_GPRS | SAVED_VECTORS), ALL_PREDICATES}}, .upper = {{SAVED_VECTORS}}},
    [CLOBBERS_SVE_CALL] = {.whole = {{~(SAVED_GPRS | SVE_SAVED_VECTORS), ALL_PREDICATES & ~SVE_SAVED_PREDICATES}}},
};

static const Backend backend = {
    .machine = &aarch64_machine,
    .registers = {banks, classes, clobbers, COUNT_OF(banks), COUNT_OF(classes)},
    .stack_align_log2 = 4,
    .function_align = 16,
    .chains_compares = true,
    .before_selection = a64_prepare,
    .begin = a64_begin,
    .class_of = a64_class_of,
    .same_register = a64_same_register,
    .select = a64_select,
    .materialize = a64_materialize,
    .select_entry = a64_select_entry,
    .after_selection = a64_finish,
    .place_arguments = a64_place_arguments,
    .place_results = a64_place_results,
    .pass_value = a64_pass_value,
    .store_argument = a64_store_argument,
    .load_argument = a64_load_argument,
    .exception_units = {X0, X1},
    .lay_out_frame = a64_lay_out_frame,
    .prologue = a64_prologue,
    .epilogue = a64_epilogue,
    .describe_frame = a64_describe_frame,
    .emit = a64_emit,
    .branch_size = a64_branch_size,
    .write_branch = a64_write_branch,
    .write_nops = a64_write_nops,
};

const Target aarch64_target = {
    .name = "aarch64",
    .alias = "arm64",
    .triple = "aarch64-unknown-linux-gnu",
    .data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
    .layout = {.max_scalar_align = 16, .max_vector_align = 1 << 15, .va_list_size = 32},
    .find_cpu = a64_find_cpu,
    .host_cpu = a64_host_cpu,
    .legality =
        {
            .action = a64_action,
            .float_types = 1 << TYPE_F16 | 1 << TYPE_F32 | 1 << TYPE_F64 | 1 << TYPE_F128,
            .long_double = TYPE_F128,
            .result_registers = 8,
            .inline_copy_bytes = 192,
            .widest_copy = TYPE_F128,
            .vector_sizes = neon_vector_sizes,
            .keeps_scalable = sve_keeps,
            .takes_scalable = sve_takes_argument,
            .floats_share_scalable_registers = true,
            .packs_vector_arguments = true,
        },
    .costs = &aarch64_costs,
    .backend = &backend,
};
