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

# Compiles the sources of each folder as one, so a file-local name must be unique in its folder.
# Most of the time of the compiler and of clang-tidy goes to the headers of LLVM and Qt.
function(irstep_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A static library of all sources in and below the current folder. ARGN is what it links.
function(irstep_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  add_library(${target} STATIC ${sources})
  irstep_configure(${target})
  irstep_unite(${target})
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# A GoogleTest program of all sources in the current folder. ARGN is what it links.
function(irstep_test target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
  add_executable(${target} ${sources})
  irstep_configure(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 4)
  target_link_libraries(${target} PRIVATE irstep_test_support ${ARGN})
  target_compile_options(${target} PRIVATE -O0) # Tests are many and short: compiling them dominates.
  target_precompile_headers(${target} PRIVATE <gtest/gtest.h> <gmock/gmock.h>)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()
