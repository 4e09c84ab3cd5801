project(
  'libcodegen',
  'c',
  version: '0.1.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'optimization=2', 'warning_level=2'],
)

add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wmissing-prototypes', '-Wvla', language: 'c')

subdir('lib')
