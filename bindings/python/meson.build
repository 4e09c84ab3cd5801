# The contents of a wheel: the package, and beside it the library, which ctypes loads.
python = import('python').find_installation(pure: false)
package_dir = python.get_install_dir() / 'libcodegen'

shared_module(
  'codegen',
  name_suffix: 'so.0',
  link_whole: internals,
  link_args: export_args,
  dependencies: lib_dependencies,
  install: true,
  install_dir: package_dir,
)
python.install_sources(
  'libcodegen/__init__.py',
  'libcodegen/agx.py',
  'libcodegen/builder.py',
  'libcodegen/c.py',
  'libcodegen/enums.py',
  'libcodegen/errors.py',
  'libcodegen/handle.py',
  'libcodegen/jit.py',
  'libcodegen/layout.py',
  'libcodegen/library.py',
  'libcodegen/methods.py',
  'libcodegen/module.py',
  'libcodegen/py.typed',
  'libcodegen/symbol.py',
  'libcodegen/typeset.py',
  'libcodegen/value.py',
  subdir: 'libcodegen',
)
