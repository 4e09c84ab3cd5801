lib_sources += files(
  'assembly.c',
  'eh_frame.c',
  'image.c',
  'saved.c',
  'symbol.c',
  'unwind.c',
)
