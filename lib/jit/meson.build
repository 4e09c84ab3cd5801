lib_sources += files('jit.c', 'link.c', 'names.c', 'pool.c', 'runtime.c', 'thread.c')
