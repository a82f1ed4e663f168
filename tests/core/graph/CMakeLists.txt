irstep_test(graph_tests irstep_graph GTest::gtest_main)
