option(IRSTEP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(IRSTEP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# What every target of ours shares: includes from the root, and warnings as errors.
function(irstep_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Werror)
endfunction()

# A static library of all sources in and below the current folder. ARGN is what it links.
function(irstep_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  add_library(${target} STATIC ${sources})
  irstep_configure(${target})
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# A GoogleTest program of all sources in the current folder. ARGN is what it links.
function(irstep_test target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
  add_executable(${target} ${sources})
  irstep_configure(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${target} PRIVATE irstep_test_support ${ARGN})
  target_compile_options(${target} PRIVATE -O0) # Tests are many and short: compiling them dominates.
  target_precompile_headers(${target} PRIVATE <gtest/gtest.h> <gmock/gmock.h>)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()
