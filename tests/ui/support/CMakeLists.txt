# Link this for a `main` that makes the QApplication, on the offscreen platform.
irstep_library(irstep_ui_test_support irstep_ui irstep_test_support Qt6::Test)
target_compile_options(irstep_ui_test_support PRIVATE -O0)
