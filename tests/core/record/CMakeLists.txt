irstep_test(record_tests GTest::gtest_main)
add_dependencies(record_tests irstep-cli)

add_executable(planted-llc planted/main.cpp)
irstep_configure(planted-llc)
set_target_properties(planted-llc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(planted-llc PRIVATE irstep_record)
target_compile_definitions(record_tests PRIVATE PLANTED_LLC="$<TARGET_FILE:planted-llc>")
add_dependencies(record_tests planted-llc)

add_library(quiet-passes MODULE planted/plugin.cpp)
irstep_configure(quiet-passes)
target_compile_options(quiet-passes PRIVATE -O0)
target_link_libraries(quiet-passes PRIVATE irstep::llvm)
target_compile_definitions(record_tests PRIVATE QUIET_PASSES="$<TARGET_FILE:quiet-passes>"
  LOAD_QUIET_PASSES="-load-pass-plugin=$<TARGET_FILE:quiet-passes>")
add_dependencies(record_tests quiet-passes)
