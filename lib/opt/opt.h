/* The scalar passes. Each has a file of its own, which says what it does. */
#pragma once

#include "pass/pass.h"

Pass opt_clean_cfg;
Pass opt_sroa;
Pass opt_simplify;
/* The same, but a load whose value is known on all ways in but one moves into that one. */
Pass opt_simplify_partial_loads;
Pass opt_remove_dead_code;

/* These need `Job.call_graph`. */
Pass opt_inline_forced;
Pass opt_inline;

/* These work on the whole module. */
Pass opt_remove_unused_symbols;
