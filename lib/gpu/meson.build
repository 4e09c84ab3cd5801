lib_sources += files(
  'adopt.c',
  'exponential.c',
  'library.c',
  'locals.c',
  'math.c',
  'pressure.c',
  'real.c',
  'spaces.c',
  'trigonometry.c',
)
