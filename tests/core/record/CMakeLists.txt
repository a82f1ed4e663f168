irstep_test(record_tests GTest::gtest_main)
add_dependencies(record_tests irstep-cli)
