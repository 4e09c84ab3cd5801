lib_sources += files('costs.c', 'machine.c')
