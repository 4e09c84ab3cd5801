lib_sources += files(
  'device.c',
  'generate.c',
  'optimize.c',
  'passes.c',
  'stage.c',
)
