# LLVM's opt driver registers its flags when a program that links it starts, and some of them clash
# with llc's. So it has a program of its own, which `irstep-cli opt` turns into.
add_executable(irstep-opt main.cpp)
irstep_configure(irstep-opt)
set_target_properties(irstep-opt PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/irstep
  ENABLE_EXPORTS ON)
target_link_libraries(irstep-opt PRIVATE
  ${LLVM_LIBRARY_DIR}/libLLVMOptDriver.a irstep_hunt irstep_inside irstep_passes)
# It keeps objects of one size together, so the recorder's do not come between LLVM's.
if(NOT IRSTEP_SANITIZE)
  target_link_libraries(irstep-opt PRIVATE ${TCMALLOC_LIBRARY})
endif()

# The driver has no hook for reading its input or for old-style pass flags, so the linker sends
# these calls of its through main.cpp: llvm::parseIRFile, and legacy::PassManager's add and run.
set(parse _ZN4llvm11parseIRFileENS_9StringRefERNS_12SMDiagnosticERNS_11LLVMContextENS_15ParserCallbacksEPNS_16AsmParserContextE)
set(add _ZN4llvm6legacy11PassManager3addEPNS_4PassE)
set(run _ZN4llvm6legacy11PassManager3runERNS_6ModuleE)
target_link_options(irstep-opt PRIVATE LINKER:--wrap=${parse},--wrap=${add},--wrap=${run})
target_compile_definitions(irstep-opt PRIVATE
  PARSE_SYMBOL="${parse}" ADD_SYMBOL="${add}" RUN_SYMBOL="${run}")
