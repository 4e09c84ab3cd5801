lib_include = include_directories('.')
lib_sources = []

subdir('base')
subdir('ir')
subdir('abi')
subdir('analysis')
subdir('text')
subdir('interp')
subdir('pass')
subdir('regalloc')
subdir('lower')
subdir('opt')
subdir('gpu')
subdir('obj')
subdir('mir')
subdir('elf')
subdir('jit')
subdir('jit/trampolines')
subdir('compile')
subdir('target')
subdir('api')

lib_args = ['-DCG_VERSION="@0@"'.format(meson.project_version())]
lib_dependencies = [dependency('threads'), dependency('dl'), cc.find_library('m', required: false)]
needs_libffi = get_option('libffi').auto() and not meson.is_cross_build()
libffi = dependency('libffi', required: needs_libffi ? true : get_option('libffi'))
if libffi.found()
  lib_args += '-DCG_HAVE_LIBFFI'
  lib_dependencies += libffi
endif

# Every source is compiled once, here. The tests link this archive; both libraries are made from its objects.
internals = static_library(
  'codegen-internals',
  lib_sources,
  c_args: lib_args + cc.get_supported_arguments('-fno-semantic-interposition'),
  include_directories: [lib_include, public_include],
  dependencies: lib_dependencies,
  pic: true,
)
internals_dep = declare_dependency(
  link_with: internals,
  compile_args: lib_args,
  include_directories: [lib_include, public_include],
  dependencies: lib_dependencies,
)

export_args = '-Wl,--version-script=' + meson.current_source_dir() / 'codegen.map'
if get_option('wheel')
  subdir_done()
endif

codegen_shared = shared_library(
  'codegen',
  link_whole: internals,
  link_args: export_args,
  link_depends: 'codegen.map',
  dependencies: lib_dependencies,
  version: meson.project_version(),
  soversion: '0',
  install: true,
)

# The static library is one object in which only the API is global, so internal names cannot clash with the host's.
merged_object = custom_target(
  input: internals,
  output: 'codegen-merged.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT@'],
)
sealed_object = custom_target(
  input: merged_object,
  output: 'codegen.o',
  command: [find_program('objcopy'), '--wildcard', '--keep-global-symbol=cg_*', '@INPUT@', '@OUTPUT@'],
)
codegen_static = static_library('codegen', sealed_object, pic: true, install: true)

codegen_dep = declare_dependency(link_with: codegen_shared, include_directories: public_include)
codegen_static_dep = declare_dependency(
  link_with: codegen_static,
  include_directories: public_include,
  dependencies: lib_dependencies,
)
meson.override_dependency('codegen', codegen_dep, static: false)
meson.override_dependency('codegen', codegen_static_dep, static: true)

import('pkgconfig').generate(
  codegen_shared,
  description: 'An embeddable compiler back end',
  libraries_private: lib_dependencies,
)
install_subdir('../include/codegen', install_dir: get_option('includedir'))
