irstep_test(check_tests irstep_check GTest::gtest_main)
