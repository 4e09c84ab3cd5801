lib_sources += files(
  'debugger.c',
  'entry.c',
  'frames.c',
  'jit.c',
  'link.c',
  'names.c',
  'pool.c',
  'profiler.c',
  'runtime.c',
  'thread.c',
  'tools.c',
)
