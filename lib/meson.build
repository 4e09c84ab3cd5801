lib_sources = []
subdir('base')

lib_include = include_directories('.')
internals = static_library('codegen-internals', lib_sources, include_directories: lib_include, pic: true)
