lib_sources += files('pass.c')
