lib_sources += files(
  'address.c',
  'call.c',
  'data.c',
  'emit.c',
  'flags.c',
  'frame.c',
  'handlers.c',
  'increments.c',
  'layout.c',
  'prepare.c',
  'relax.c',
  'select.c',
)
