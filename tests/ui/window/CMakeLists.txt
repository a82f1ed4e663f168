irstep_test(window_tests irstep_ui_test_support)
target_compile_definitions(window_tests PRIVATE IRSTEP_WINDOW="$<TARGET_FILE:irstep>")
add_dependencies(window_tests irstep irstep-cli)
