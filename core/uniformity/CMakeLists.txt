irstep_library(irstep_uniformity irstep_decision)
target_precompile_headers(irstep_uniformity PRIVATE
  <llvm/CodeGen/MachineUniformityAnalysis.h>
  <llvm/CodeGen/TargetInstrInfo.h>
  <fmt/format.h>)
