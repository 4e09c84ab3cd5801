/* x86-64 with the System V ABI. */
#include "target/costs.h"
#include "target/x86_64/emit.h"
#include "target/x86_64/machine.h"
#include "target/x86_64/select.h"

extern const Costs x86_64_costs;
extern const Target x86_64_target;

#define ALL_GPRS 0xffffU
#define ALL_XMMS 0xffff0000U
#define CALLER_SAVED_GPRS (1U << RAX | 1U << RCX | 1U << RDX | 1U << RSI | 1U << RDI | 0xfU << R8)

static const Bank banks[] = {{RAX, 16}, {XMM0, 16}};

static const RegClass classes[] = {
    [CLASS_GPR] = {.bank = 0, .width = 1, .starts = {{ALL_GPRS}}, .spill_size = {8, 0}, .spill_align_log2 = 3},
    [CLASS_SCALAR] = {.bank = 1, .width = 1, .starts = {{ALL_XMMS}}, .spill_size = {8, 0}, .spill_align_log2 = 3},
    [CLASS_XMM] = {.bank = 1, .width = 1, .starts = {{ALL_XMMS}}, .spill_size = {16, 0}, .spill_align_log2 = 4},
    [CLASS_YMM] = {.bank = 1, .width = 1, .starts = {{ALL_XMMS}}, .spill_size = {32, 0}, .spill_align_log2 = 4},
};

static const Clobbers clobbers[] = {[CLOBBERS_CALL] = {.whole = {{CALLER_SAVED_GPRS | ALL_XMMS}}}};

static const Backend backend = {
    .machine = &x86_64_machine,
    .registers = {banks, classes, clobbers, COUNT_OF(banks), COUNT_OF(classes)},
    .stack_align_log2 = 4,
    .function_align = 16,
    .loop_align = 16,
    .begin = x86_begin,
    .class_of = x86_class_of,
    .same_register = x86_same_register,
    .select = x86_select,
    .materialize = x86_materialize,
    .select_entry = x86_select_entry,
    .place_arguments = x86_place_arguments,
    .place_results = x86_place_results,
    .pass_value = x86_pass_value,
    .store_argument = x86_store_argument,
    .load_argument = x86_load_argument,
    .exception_units = {RAX, RDX},
    .lay_out_frame = x86_lay_out_frame,
    .prologue = x86_prologue,
    .epilogue = x86_epilogue,
    .describe_frame = x86_describe_frame,
    .emit = x86_emit,
    .branch_size = x86_branch_size,
    .write_branch = x86_write_branch,
    .write_nops = x86_write_nops,
};

const Target x86_64_target = {
    .name = "x86_64",
    .alias = "amd64",
    .triple = "x86_64-unknown-linux-gnu",
    .data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    .layout = {.max_scalar_align = 16, .max_vector_align = 1 << 15, .va_list_size = 24},
    .find_cpu = x86_find_cpu,
    .host_cpu = x86_host_cpu,
    .unused_features = HAS_AVX512,
    .legality =
        {
            .action = x86_action,
            .float_types = 1 << TYPE_F16 | 1 << TYPE_F32 | 1 << TYPE_F64 | 1 << TYPE_F80 | 1 << TYPE_F128,
            .long_double = TYPE_F80,
            .result_registers = 3,
            .inline_copy_bytes = 128,
            .widest_copy = TYPE_F128,
            .vector_sizes = x86_vector_sizes,
            .widest_passed_vector = x86_widest_passed_vector,
            .packs_vector_arguments = true,
        },
    .costs = &x86_64_costs,
    .backend = &backend,
};
