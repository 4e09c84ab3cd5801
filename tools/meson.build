# The static library spares each run the dynamic linker's work.
codegen_command = executable(
  'codegen',
  'command/arguments.c',
  'command/files.c',
  'command/main.c',
  'command/memory.c',
  'command/progress.c',
  'command/report.c',
  dependencies: codegen_static_dep,
  install: true,
)
