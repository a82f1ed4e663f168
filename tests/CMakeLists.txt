find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(ui/support)
add_subdirectory(ui/panes)
add_subdirectory(core/trace)
add_subdirectory(core/diff)
add_subdirectory(app)
