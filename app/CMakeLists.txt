add_subdirectory(cli)
add_subdirectory(opt)
add_subdirectory(plugin)
add_subdirectory(window)
