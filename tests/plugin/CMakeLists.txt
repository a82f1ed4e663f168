# A plugin such as a user would write.
add_library(users-plugin MODULE users/plugin.cpp)
irstep_configure(users-plugin)
target_link_libraries(users-plugin PRIVATE irstep::llvm)
target_compile_options(users-plugin PRIVATE -O0 -fno-sanitize=all)
target_link_options(users-plugin PRIVATE -fno-sanitize=all)

irstep_test(plugin_tests GTest::gtest_main)
add_dependencies(plugin_tests irstep-cli irstep-plugin users-plugin)
# Stock tools can load a sanitized plugin only with the sanitizers' runtime loaded first.
if(IRSTEP_SANITIZE)
  execute_process(OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
endif()
target_compile_definitions(plugin_tests PRIVATE SANITIZER_RUNTIME="${runtime}"
  IRSTEP_PLUGIN="$<TARGET_FILE:irstep-plugin>" USERS_PLUGIN="$<TARGET_FILE:users-plugin>")
