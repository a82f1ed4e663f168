irstep_test(cli_tests nlohmann_json::nlohmann_json GTest::gtest_main)
add_dependencies(cli_tests irstep-cli)
