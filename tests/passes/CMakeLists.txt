irstep_test(passes_tests irstep_passes GTest::gtest_main)
