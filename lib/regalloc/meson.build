lib_sources += files(
  'blocks.c',
  'check.c',
  'holding.c',
  'instruction.c',
  'liveness.c',
  'moves.c',
  'plan.c',
  'regalloc.c',
  'regions.c',
  'rewrite.c',
  'timeline.c',
  'webs.c',
)
