irstep_test(diff_tests irstep_diff GTest::gtest_main)
add_dependencies(diff_tests irstep-cli)
