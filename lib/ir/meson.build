lib_sources += files(
  'builder.c',
  'cfg.c',
  'clone.c',
  'constant.c',
  'construct.c',
  'exceptions.c',
  'function.c',
  'lanes.c',
  'module.c',
  'opcodes.c',
  'source.c',
  'type.c',
)
