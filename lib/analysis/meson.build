lib_sources += files('known_bits.c', 'dominators.c', 'frequency.c', 'lengths.c', 'loops.c')
lib_sources += files('alias.c')
lib_sources += files('affine.c', 'simple_loop.c', 'sum.c', 'trips.c')
lib_sources += files('typecheck.c', 'verify.c')
