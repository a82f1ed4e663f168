set(generated ${PROJECT_BINARY_DIR}/generated/core/trace)
add_custom_command(
  OUTPUT ${generated}/format_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/format.fbs
  DEPENDS format.fbs)

irstep_library(irstep_trace irstep_text ${ZSTD_LIBRARY})
target_link_libraries(irstep_trace PRIVATE tsl::robin_map irstep_llvm_names)
target_sources(irstep_trace PRIVATE ${generated}/format_generated.h)
target_include_directories(irstep_trace SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
