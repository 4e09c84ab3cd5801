# The system's Python comes first, because its packages are those that tools/dev installs.
python = find_program('/usr/bin/python3', 'python3')
root = meson.project_source_root()
bindings_env = {
  'LIBCODEGEN_LIBRARY': codegen_shared.full_path(),
  'PYTHONPATH': root / 'bindings' / 'python',
  'PYTHONDONTWRITEBYTECODE': '1',
  'LUA_PATH': root / 'bindings' / 'luajit' / '?.lua;;',
}

test('declarations', python, args: ['-B', root / 'tools' / 'bindgen' / 'generate.py', 'check'], timeout: 600)
test('abi', files(root / 'tools' / 'abi' / 'check'), args: codegen_shared, timeout: 600)
test('python', python, args: files('python.py'), env: bindings_env, depends: codegen_shared, timeout: 600)
# Through env, so that a machine without LuaJIT can still build.
test(
  'luajit',
  find_program('env'),
  args: ['luajit', files('luajit.lua'), root],
  env: bindings_env,
  depends: codegen_shared,
  timeout: 600,
)
test(
  'packaging',
  python,
  args: ['-B', files('../packaging/packaging_test.py')],
  env: {'BUILD_DIR': meson.project_build_root()},
  depends: [codegen_shared, codegen_static, codegen_command],
  timeout: 3600,
  priority: 1,
)
