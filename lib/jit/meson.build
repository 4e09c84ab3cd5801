lib_sources += files(
  'entry.c',
  'frames.c',
  'jit.c',
  'link.c',
  'names.c',
  'pool.c',
  'runtime.c',
  'thread.c',
)
