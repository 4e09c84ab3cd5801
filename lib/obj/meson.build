lib_sources += files('assembly.c', 'eh_frame.c', 'image.c', 'symbol.c', 'unwind.c')
