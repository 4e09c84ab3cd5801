lib_sources += files('compile.c', 'interpret.c', 'jit.c', 'module.c', 'options.c', 'pending.c')
