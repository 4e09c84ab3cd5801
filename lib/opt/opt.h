/* The scalar passes. Each has a file of its own, which says what it does. */
#pragma once

#include "pass/pass.h"

Pass opt_clean_cfg;
Pass opt_sroa;
Pass opt_simplify;
/* The same, but a load whose value is known on all ways in but one moves into that one. */
Pass opt_simplify_partial_loads;
Pass opt_remove_dead_code;
Pass opt_thread_jumps;
Pass opt_tail_recursion;
Pass opt_loop_constants;
Pass opt_switch_tables;
Pass opt_if_convert;
Pass opt_remove_dead_stores;
Pass opt_square_roots;
Pass opt_sink;
Pass opt_mark_tail_calls;

/* These need `Job.call_graph`. */
Pass opt_inline_forced;
Pass opt_inline;
Pass opt_infer_effects;

/* These work on the whole module. */
Pass opt_globals;
Pass opt_constant_arguments;
Pass opt_remove_unused_symbols;
