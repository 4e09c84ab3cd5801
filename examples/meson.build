# Each links the shared library, as a user's program would. tests/examples.c runs them.
example_programs = []
foreach name : ['filter', 'host_call', 'rgb_planes', 'sum', 'tiers']
  example_programs += executable(name, name + '.c', dependencies: codegen_dep)
endforeach
example_programs += executable('cuda_launch', 'cuda_launch.c', dependencies: [codegen_dep, dependency('dl')])
example_programs += executable('pebble', 'pebble/compile.c', 'pebble/lexer.c', 'pebble/main.c', dependencies: codegen_dep)
