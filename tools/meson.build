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

foreach name : ['codegen-cc', 'codegen-c++']
  configure_file(
    input: 'codegen_cc.py',
    output: name,
    copy: true,
    install_dir: get_option('bindir'),
    install_mode: 'rwxr-xr-x',
  )
endforeach
