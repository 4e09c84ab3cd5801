lib_sources += files('data.c')
