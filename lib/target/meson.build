lib_sources += files('features.c', 'targets.c')
