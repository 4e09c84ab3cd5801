lib_sources += files('targets.c')
