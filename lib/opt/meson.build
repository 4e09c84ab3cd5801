lib_sources += files('fold.c', 'fold_constants.c')
