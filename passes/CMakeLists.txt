irstep_library(irstep_passes irstep_decision irstep_uniformity)
target_precompile_headers(irstep_passes PRIVATE
  <llvm/CodeGen/GlobalISel/MachineIRBuilder.h>
  <llvm/CodeGen/MachineRegisterInfo.h>
  <llvm/CodeGen/TargetInstrInfo.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/Target/TargetMachine.h>
  <fmt/format.h>
  <span>)
