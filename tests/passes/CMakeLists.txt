irstep_test(passes_tests irstep_passes GTest::gtest_main)
add_dependencies(passes_tests irstep-cli)
