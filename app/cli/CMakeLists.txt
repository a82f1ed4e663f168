file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/parser\\.cpp$")
add_executable(irstep-cli ${sources})
irstep_configure(irstep-cli)
irstep_unite(irstep-cli)
target_link_libraries(irstep-cli PRIVATE
  irstep_diff irstep_page irstep_hunt irstep_inside irstep_import irstep_passes)
target_link_libraries(irstep-cli PRIVATE irstep_compile irstep_names irstep_lit_run)
add_dependencies(irstep-cli irstep-opt)
target_compile_definitions(irstep-cli PRIVATE
  IRSTEP_VERSION="${PROJECT_VERSION}"
  IRSTEP_LLVM_VERSION="${LLVM_PACKAGE_VERSION}")

# CLI11 reads a handful of words, and optimizing it would take longer than the rest together. Its
# slow copies of the standard library's templates must serve nothing else: so it is linked after the
# libraries above, and hidden from LLVM.
add_library(irstep_parser STATIC parser.cpp)
irstep_configure(irstep_parser)
target_compile_options(irstep_parser PRIVATE -O0)
target_link_libraries(irstep_parser PRIVATE CLI11::CLI11)
target_link_libraries(irstep-cli PRIVATE irstep_parser)
target_link_options(irstep-cli PRIVATE LINKER:--exclude-libs,libirstep_parser.a)
