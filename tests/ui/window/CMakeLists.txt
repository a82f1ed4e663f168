irstep_test(window_tests irstep_ui_test_support)
target_compile_definitions(window_tests PRIVATE IRSTEP_WINDOW="$<TARGET_FILE:irstep>")
target_compile_definitions(window_tests PRIVATE
  IRSTEP_LESSON_FIXTURE="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/lesson-format-1.md")
add_dependencies(window_tests irstep irstep-cli)
