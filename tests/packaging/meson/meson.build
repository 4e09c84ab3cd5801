project('user', 'c')
executable('user-shared', '../user.c', dependencies: dependency('codegen'))
executable('user-static', '../user.c', dependencies: dependency('codegen', static: true))
