lib_sources += files('big.c', 'execute.c', 'floats.c', 'integers.c', 'interp.c', 'memory.c', 'native.c', 'real.c', 'values.c')
