irstep_test(import_tests irstep_import GTest::gtest_main)
add_dependencies(import_tests irstep-cli)
