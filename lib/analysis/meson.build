lib_sources += files('dominators.c', 'frequency.c', 'loops.c')
