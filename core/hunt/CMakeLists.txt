irstep_library(irstep_hunt irstep_check irstep_record nlohmann_json::nlohmann_json)
target_compile_definitions(irstep_hunt PRIVATE IRSTEP_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")
target_precompile_headers(irstep_hunt PRIVATE
  <llvm/ADT/STLExtras.h>
  <llvm/ADT/StringExtras.h>
  <llvm/Support/Error.h>
  <fmt/ranges.h>
  <filesystem>
  <functional>
  <span>)
# It only converts small records, and optimizing the JSON library would take longer than the rest.
set_source_files_properties(protocol.cpp PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
