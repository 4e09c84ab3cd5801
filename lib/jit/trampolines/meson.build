lib_sources += files('trampoline.c')
if host_machine.cpu_family() in ['x86_64', 'aarch64', 'riscv64', 's390x']
  lib_sources += files(host_machine.cpu_family() + '.S')
endif
