lib_sources += files('generate.c', 'optimize.c', 'passes.c')
