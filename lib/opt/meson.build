lib_sources += files('fold.c', 'fold_constants.c')
lib_sources += files(
  'dead_code.c',
  'ssa.c',
)
