lua_dir = get_option('datadir') / 'lua' / '5.1'
install_data('libcodegen.lua', install_dir: lua_dir)
install_subdir('libcodegen', install_dir: lua_dir)
