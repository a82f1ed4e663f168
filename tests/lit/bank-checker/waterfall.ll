; RUN: irstep-cli llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -global-isel -new-reg-bank-select --check-banks %s -o %t.s --trace=%t.trace
; RUN: irstep-cli decisions %t.trace | FileCheck %s

; CHECK: bank-check.passed
; CHECK: Reads of the first lane in a waterfall loop: 4
define amdgpu_ps float @own_buffer(<4 x i32> %descriptor, i32 %offset) {
  %value = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %descriptor, i32 %offset, i32 0, i32 0)
  ret float %value
}
