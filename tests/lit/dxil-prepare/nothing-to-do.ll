; RUN: irstep-cli opt -S -passes=irstep-dxil-prepare --trace=%t.trace %s -o %t.ours
; RUN: opt -S %s -o %t.untouched
; RUN: diff %t.untouched %t.ours
; RUN: irstep-cli decisions %t.trace | FileCheck %s --implicit-check-not=applied

; CHECK-DAG: Kept on @main: LLVM 3.7 can express nounwind.
; CHECK-DAG: Kept on @main: DXIL allows fp32-denorm-mode.
; CHECK-DAG: the module has no !dx.rootsignatures

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() nounwind "fp32-denorm-mode"="any" {
  ret void
}
