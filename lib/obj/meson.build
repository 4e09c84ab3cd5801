lib_sources += files(
  'assembly.c',
  'dwarf.c',
  'eh_frame.c',
  'image.c',
  'saved.c',
  'symbol.c',
  'unwind.c',
)
