# Each links the shared library, as a user's program would. tests/examples.c runs them.
example_programs = []
foreach name : ['host_call', 'sum']
  example_programs += executable(name, name + '.c', dependencies: codegen_dep)
endforeach
