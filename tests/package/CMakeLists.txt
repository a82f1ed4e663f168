find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME package
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py --verbose)
set_tests_properties(package PROPERTIES COST 100 ENVIRONMENT
  "BUILD=${PROJECT_BINARY_DIR};CPACK=${CMAKE_CPACK_COMMAND};CMAKE=${CMAKE_COMMAND};LLVM_BIN=${LLVM_TOOLS_BINARY_DIR}")
