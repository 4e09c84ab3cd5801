lib_sources += files('accesses.c', 'body.c', 'choose.c', 'shape.c', 'skeleton.c', 'vectorize.c', 'widths.c')
