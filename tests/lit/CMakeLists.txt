find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(output ${CMAKE_CURRENT_BINARY_DIR}/output)
# So that `lit build/tests/lit/FOLDER` works too.
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Traces of an earlier run must not count as reaching a rule.
add_test(NAME lit.clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${output})
set_tests_properties(lit.clean PROPERTIES FIXTURES_SETUP lit_output)

file(GLOB inputs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.ll */*.mir)
list(TRANSFORM inputs REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  add_test(NAME lit.${folder}
    COMMAND ${LIT} --verbose --workers=1 ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  set_tests_properties(lit.${folder} PROPERTIES
    FIXTURES_REQUIRED lit_output FIXTURES_SETUP lit_traces)
endforeach()

if(NOT folders)
  return()
endif()
add_test(NAME lit.every-rule-is-reached
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/reached_rules.py
          $<TARGET_FILE:irstep-cli> ${output})
set_tests_properties(lit.every-rule-is-reached PROPERTIES FIXTURES_REQUIRED lit_traces)
