/* Every pass, and the one way to run one. A row has the pass's number, its name, its function, and the least level at
 * which it runs, or REQUIRED. The rows are in the order in which the passes first run. */
#pragma once

#include "pass/pass.h"

enum { REQUIRED = 0 };

/* clang-format off */
#define PASSES(X) \
    X(CLEAN_CFG,      "clean-cfg",      opt_clean_cfg,              1) \
    X(SROA,           "sroa",           opt_sroa,                   1) \
    X(SIMPLIFY,       "simplify",       opt_simplify,               1) \
    X(DCE,            "dce",            opt_remove_dead_code,       1) \
    X(THREAD_JUMPS,   "thread-jumps",   opt_thread_jumps,           1) \
    X(GLOBALS,        "globals",        opt_globals,                1) \
    X(ARGUMENTS,      "arguments",      opt_constant_arguments,     2) \
    X(ALWAYS_INLINE,  "always-inline",  opt_inline_forced,          REQUIRED) \
    X(INLINE,         "inline",         opt_inline,                 1) \
    X(TAIL_RECURSION, "tail-recursion", opt_tail_recursion,         2) \
    X(EFFECTS,        "effects",        opt_infer_effects,          1) \
    X(UNUSED_SYMBOLS, "unused-symbols", opt_remove_unused_symbols,  1) \
    X(DIVISIONS,      "divisions",      expand_divisions,           1) \
    X(LOOP_CONSTANTS, "loop-constants", opt_loop_constants,         2) \
    X(SWITCH_TABLES,  "switch-tables",  opt_switch_tables,          2) \
    X(IF_CONVERT,     "if-convert",     opt_if_convert,             1) \
    X(PARTIAL_LOADS,  "partial-loads",  opt_simplify_partial_loads, 2) \
    X(FUSE_EXITS,     "fuse-exits",     loop_fuse_exits,            2) \
    X(ROTATE,         "rotate",         loop_rotate,                1) \
    X(HOIST,          "hoist",          loop_hoist,                 1) \
    X(IDIOMS,         "loop-idioms",    loop_replace_idioms,        2) \
    X(DEAD_LOOPS,     "dead-loops",     loop_delete,                2) \
    X(FULL_UNROLL,    "full-unroll",    loop_unroll_fully,          2) \
    X(WIDEN,          "widen",          loop_widen,                 2) \
    X(VECTORIZE,      "vectorize",      loop_vectorize,             2) \
    X(UNROLL,         "unroll",         loop_unroll_partly,         2) \
    X(SQUARE_ROOTS,   "square-roots",   opt_square_roots,           1) \
    X(DEAD_STORES,    "dead-stores",    opt_remove_dead_stores,     2) \
    X(SINK,           "sink",           opt_sink,                   2) \
    X(IVOPTS,         "ivopts",         loop_ivopts,                2) \
    X(HOIST_SETUPS,   "hoist-setups",   loop_hoist_setups,          2) \
    X(TAIL_CALLS,     "tail-calls",     opt_mark_tail_calls,        1) \
    X(GPU_LOCALS,     "gpu-locals",     gpu_place_local_variables,  REQUIRED) \
    X(GPU_SPACES,     "gpu-spaces",     gpu_infer_spaces,           REQUIRED) \
    X(GPU_LOWER,      "gpu-lower",      device_lower,               REQUIRED) \
    X(EXCEPTIONS,     "exceptions",     lower_exceptions,           REQUIRED) \
    X(LEGALIZE,       "legalize",       legalize,                   REQUIRED) \
    X(GPU_MATH,       "gpu-math",       gpu_expand_math,            REQUIRED) \
    X(LOWER_SWITCHES, "lower-switches", lower_switches,             REQUIRED) \
    X(GPU_PRESSURE,   "gpu-pressure",   gpu_relieve_pressure,       1) \
    X(GPU_ARRANGE,    "gpu-arrange",    device_arrange,             REQUIRED) \
    X(PREPARE,        "prepare",        prepare_for_selection,      REQUIRED) \
    X(SELECT,         "select",         select_instructions,        REQUIRED) \
    X(ALLOCATE,       "allocate",       allocate_registers,         REQUIRED) \
    X(EMIT,           "emit",           emit_function,              REQUIRED) \
    X(GPU_EMIT,       "gpu-emit",       device_emit,                REQUIRED) \
    /* the end of the table */
/* clang-format on */

typedef enum PassId {
#define X(id, name, function, level) PASS_##id,
    PASSES(X)
#undef X
        PASS_COUNT
} PassId;

/* These run the hooks of a GPU target. */
Pass device_lower, device_arrange, device_emit;

bool pass_is_enabled(const Job *job, PassId pass);
/* Runs the pass, unless it is not enabled, on `job->fn`, or on the whole module if that is null. */
Changed run_pass(Job *job, PassId pass);
