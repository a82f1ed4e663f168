irstep_test(model_tests irstep_ui_test_support)
target_compile_definitions(model_tests PRIVATE IRSTEP_LLVM_INCLUDE="${LLVM_INCLUDE_DIR}")
add_dependencies(model_tests irstep-cli)
