irstep_library(irstep_test_support irstep_trace GTest::gtest GTest::gmock)
target_compile_definitions(irstep_test_support PUBLIC
  IRSTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  IRSTEP_CLI="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/irstep-cli"
  IRSTEP_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")
