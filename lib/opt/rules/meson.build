rulegen = meson.project_source_root() / 'tools' / 'rulegen'
generated_rules = custom_target(
  'rules',
  input: [
    '../rule_words.h',
    'arithmetic.rules',
    'bitwise.rules',
    'casts.rules',
    'compares.rules',
    'selects.rules',
    'floats.rules',
    'known.rules',
  ],
  output: ['matcher.c', 'samples.h'],
  command: [find_program('python3'), '-B', rulegen / 'main.py', '@OUTPUT@', '@INPUT@'],
  depend_files: [rulegen / 'inference.py', rulegen / 'main.py', rulegen / 'matcher.py', rulegen / 'samples.py', rulegen / 'syntax.py'],
)
lib_sources += generated_rules[0]
