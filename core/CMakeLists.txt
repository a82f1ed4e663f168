add_subdirectory(trace)
add_subdirectory(diff)
add_subdirectory(decision)
add_subdirectory(record)
