lib_sources += files('known_bits.c', 'dominators.c', 'frequency.c', 'loops.c')
lib_sources += files('alias.c')
