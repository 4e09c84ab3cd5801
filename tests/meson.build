# Each name is a test program, built from NAME.c.
test_programs = [
  'aarch64',
  'aarch64_encoding',
  'agx_api',
  'agx_cmpsel',
  'agx_encoding',
  'agx_kernels',
  'agx_operations',
  'api',
  'base',
  'c_signatures',
  'data',
  'command',
  'emulated',
  'debugging',
  'docs',
  'examples',
  'extremes',
  'exceptions',
  'front_ends',
  'fuzz',
  'gpu_host',
  'gpu_math',
  'ptx',
  'ptx_instructions',
  'ptx_kernels',
  'graph',
  'jit',
  'layers',
  'legalize',
  'libraries',
  'loops',
  'random_loops',
  'random_vector_loops',
  'limits',
  'linker',
  'misuse',
  'no_memory',
  'object',
  'odd_names',
  'parallel',
  'passes',
  'random_programs',
  'programs',
  'random',
  'regalloc',
  'rebuild',
  'riscv',
  'riscv_encoding',
  's390x',
  's390x_encoding',
  'x86_64_encoding',
  'rules',
  'saved_code',
  'saved_files',
  'scalable',
  'text',
  'text_errors',
  'vectorize',
  'threads',
  'tutorial',
]

check = dependency('check', required: false, allow_fallback: false)
if not check.found()
  cmake = import('cmake')
  check_options = cmake.subproject_options()
  check_options.add_cmake_defines({'BUILD_TESTING': false, 'HAVE_SUBUNIT': false})
  check_options.set_install(false)
  check = cmake.subproject('check', options: check_options).dependency('check')
endif

test_args = [
  '-DSOURCE_DIR="@0@"'.format(meson.project_source_root()),
  '-DBUILD_DIR="@0@"'.format(meson.project_build_root()),
]
fuzz_sources = files('fuzz/builder.c', 'fuzz/common.c', 'fuzz/saved.c', 'fuzz/script.c', 'fuzz/text.c')
test_support = static_library(
  'test-support',
  'agx/arithmetic.c',
  'agx/decode.c',
  'agx/driver.c',
  'agx/simulator.c',
  fuzz_sources,
  'gpu/host.c',
  'gpu/launch.c',
  'ptx/arithmetic.c',
  'ptx/compile.c',
  'ptx/device.c',
  'ptx/machine.c',
  'ptx/parse.c',
  'support/copy.c',
  'support/listing.c',
  'support/loops.c',
  'support/hosts.c',
  'support/families.c',
  'support/lowered.c',
  'support/machines.c',
  'support/encoding.c',
  'support/generator.c',
  'support/generator_values.c',
  'support/main.c',
  'support/sample.c',
  'support/shapes.c',
  'support/system.c',
  'support/twins.c',
  c_args: test_args,
  dependencies: [check, internals_dep],
)
test_dep = declare_dependency(link_with: test_support, compile_args: test_args, dependencies: [check, internals_dep])

foreach name : test_programs
  program = executable('test-' + name.underscorify(), name + '.c', generated_rules[1], dependencies: test_dep, export_dynamic: true)
  test(name, program, depends: [codegen_shared, codegen_static, codegen_command, example_programs, guest], timeout: 600)
endforeach

# An interpreter cannot load a library that was built with a sanitizer, and nor can a plain program link it.
if get_option('b_sanitize') == 'none'
  subdir('bindings')
endif
# `tools/dev fuzz` builds this, with Clang. Elsewhere it only gives the linter its flags.
executable(
  'fuzzer',
  'fuzz/libfuzzer.c',
  objects: test_support.extract_objects(fuzz_sources),
  link_args: '-fsanitize=fuzzer',
  dependencies: internals_dep,
  build_by_default: false,
)
