irstep_test(hunt_tests irstep_hunt GTest::gtest_main)

add_library(planted-passes MODULE planted/plugin.cpp)
irstep_configure(planted-passes)
target_compile_options(planted-passes PRIVATE -O0)
target_link_libraries(planted-passes PRIVATE irstep::llvm)
target_compile_definitions(hunt_tests PRIVATE PLANTED_PASSES="$<TARGET_FILE:planted-passes>")
add_dependencies(hunt_tests irstep-cli planted-passes)
