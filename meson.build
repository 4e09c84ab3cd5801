project(
  'libcodegen',
  'c',
  version: '0.1.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'optimization=2', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wmissing-prototypes', '-Wvla', language: 'c')

public_include = include_directories('include')

subdir('lib')
if get_option('wheel')
  subdir('bindings/python')
  subdir_done()
endif
subdir('bindings/luajit')
subdir('tools')
subdir('examples')

# It needs no test library, so that a cross build can ask for it too.
guest = executable('guest', 'tests/guest.c', dependencies: [codegen_dep, dependency('threads')], build_by_default: false)

tests = get_option('tests').require(has_all_targets, error_message: 'the tests need every target')
if tests.disable_auto_if(meson.is_subproject() or meson.is_cross_build()).allowed()
  subdir('tests')
endif
