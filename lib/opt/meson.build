lib_sources += files('fold.c', 'fold_constants.c')
lib_sources += files(
  'bytes.c',
  'call_graph.c',
  'clean_cfg.c',
  'conditions.c',
  'constant_arguments.c',
  'dead_code.c',
  'dead_stores.c',
  'effects.c',
  'globals.c',
  'if_convert.c',
  'inline.c',
  'inline_cost.c',
  'inline_unwind.c',
  'known_memory.c',
  'library_calls.c',
  'loop_constants.c',
  'promote.c',
  'simplify.c',
  'sink.c',
  'sroa.c',
  'ssa.c',
  'switch_table.c',
  'tail_calls.c',
  'thread_jumps.c',
  'trial.c',
  'unused_symbols.c',
)
subdir('loop')
subdir('vectorize')
lib_sources += files('rule_words.c')
lib_sources += files('division.c', 'fold_bytes.c', 'rule_words.c')
subdir('rules')
