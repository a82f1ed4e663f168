add_library(irstep-plugin MODULE main.cpp)
irstep_configure(irstep-plugin)
set_target_properties(irstep-plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/irstep)
target_link_libraries(irstep-plugin PRIVATE irstep_record irstep_passes)
# Its data must stay shared, since LLVM tells types apart by the addresses of static members. Its
# functions must not, since irstep-opt exports the same ones.
target_link_options(irstep-plugin PRIVATE LINKER:-Bsymbolic-functions)
target_compile_definitions(irstep-plugin PRIVATE IRSTEP_VERSION="${PROJECT_VERSION}")
