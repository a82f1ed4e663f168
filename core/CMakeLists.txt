add_subdirectory(trace)
add_subdirectory(diff)
add_subdirectory(record)
