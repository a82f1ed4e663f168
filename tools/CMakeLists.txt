# Only LLVM's static libraries export the AMDGPU operand tables, and they cannot share a process
# with libLLVM.so. So this program reads the tables out at build time.
add_executable(irstep-amdgpu-tables amdgpu_tables.cpp)
irstep_configure(irstep-amdgpu-tables)
set_target_properties(irstep-amdgpu-tables PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(irstep-amdgpu-tables SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(irstep-amdgpu-tables PRIVATE LLVMAMDGPUDesc LLVMAMDGPUInfo LLVMAMDGPUUtils)

set(tables ${CMAKE_CURRENT_BINARY_DIR}/amdgpu_tables_generated.cpp)
add_custom_command(OUTPUT ${tables} COMMAND irstep-amdgpu-tables ${tables}
  DEPENDS irstep-amdgpu-tables VERBATIM)
add_library(irstep_amdgpu_tables STATIC ${tables})
irstep_configure(irstep_amdgpu_tables)

# The window links no LLVM, yet must know its flags and passes to vet other people's commands.
add_executable(irstep-llvm-names llvm_names.cpp)
irstep_configure(irstep-llvm-names)
set_target_properties(irstep-llvm-names PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(irstep-llvm-names PRIVATE -O0 -fno-sanitize=all)
target_link_options(irstep-llvm-names PRIVATE -fno-sanitize=all LINKER:--undefined=optMain)
target_link_libraries(irstep-llvm-names PRIVATE ${LLVM_LIBRARY_DIR}/libLLVMOptDriver.a irstep::llvm)

set(names ${CMAKE_CURRENT_BINARY_DIR}/llvm_names_generated.cpp)
add_custom_command(OUTPUT ${names} COMMAND irstep-llvm-names ${names}
  DEPENDS irstep-llvm-names VERBATIM)
add_library(irstep_llvm_names STATIC ${names})
irstep_configure(irstep_llvm_names)
