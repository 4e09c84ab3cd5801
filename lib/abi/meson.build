lib_sources += files(
  'aarch64.c',
  'classify.c',
  'lower.c',
  'riscv.c',
  's390x.c',
  'x86_64.c',
)
