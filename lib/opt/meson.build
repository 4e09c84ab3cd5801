lib_sources += files('fold.c', 'fold_constants.c')
lib_sources += files(
  'bytes.c',
  'call_graph.c',
  'clean_cfg.c',
  'conditions.c',
  'dead_code.c',
  'inline.c',
  'inline_cost.c',
  'known_memory.c',
  'library_calls.c',
  'promote.c',
  'simplify.c',
  'sroa.c',
  'ssa.c',
  'unused_symbols.c',
)
subdir('loop')
lib_sources += files('rule_words.c')
lib_sources += files('division.c', 'fold_bytes.c', 'rule_words.c')
subdir('rules')
