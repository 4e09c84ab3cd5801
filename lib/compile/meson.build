lib_sources += files('optimize.c', 'passes.c')
