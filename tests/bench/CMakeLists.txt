foreach(bench window_bench graph_bench)
  add_executable(${bench} ${bench}.cpp)
  irstep_configure(${bench})
  set_target_properties(${bench} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${bench} PRIVATE irstep_ui Qt6::Test)
  target_compile_definitions(${bench} PRIVATE IRSTEP_CLI="$<TARGET_FILE:irstep-cli>")
endforeach()

add_executable(plant_bench plant_bench.cpp native.cpp)
add_executable(lane_plant_bench lane_plant_bench.cpp)
foreach(bench plant_bench lane_plant_bench)
  irstep_configure(${bench})
  set_target_properties(${bench} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(${bench} PRIVATE -O0) # The time goes to LLVM and to the checker.
  target_link_libraries(${bench} PRIVATE irstep_check irstep_replay)
endforeach()

add_executable(origin_bench origin_bench.cpp)
irstep_configure(origin_bench)
set_target_properties(origin_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(origin_bench PRIVATE irstep_diff irstep_test_support)

add_executable(edit_bench edit_bench.cpp)
irstep_configure(edit_bench)
set_target_properties(edit_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(edit_bench PRIVATE -O0) # The time goes to what it calls.
target_link_libraries(edit_bench PRIVATE irstep_compile irstep_diff irstep_replay)
target_compile_definitions(edit_bench PRIVATE IRSTEP_CLI="$<TARGET_FILE:irstep-cli>")
add_dependencies(edit_bench irstep-cli)
