lib_sources += files('features.c', 'targets.c')

host_target = host_machine.cpu_family() == 'riscv64' ? 'riscv' : host_machine.cpu_family()
chosen_targets = configuration_data()
has_all_targets = true
foreach name : ['aarch64', 'agx', 'ptx', 'riscv', 's390x', 'x86_64']
  is_chosen = name in get_option('targets') or (name == host_target and 'host' in get_option('targets'))
  chosen_targets.set('HAS_TARGET_' + name.to_upper(), is_chosen)
  has_all_targets = has_all_targets and is_chosen
  if is_chosen
    subdir(name)
  endif
endforeach
configure_file(output: 'chosen.h', configuration: chosen_targets)
