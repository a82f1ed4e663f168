irstep_test(trace_tests GTest::gtest_main)
