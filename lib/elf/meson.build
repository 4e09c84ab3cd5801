lib_sources += files('elf.c')
