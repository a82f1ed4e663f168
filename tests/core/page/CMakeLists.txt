irstep_test(page_tests irstep_page GTest::gtest_main)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME page.in-a-browser
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py $<TARGET_FILE:irstep-cli>)
set_tests_properties(page.in-a-browser PROPERTIES TIMEOUT 600)
