lib_sources += files('arena.c', 'buffer.c', 'env.c', 'hash.c', 'sort.c', 'threads.c', 'vec.c')
