; A reduction of a divergent value is one value for the wave, and may be in an SGPR.
; RUN: irstep-cli llc -mtriple=amdgcn -mcpu=gfx1100 -global-isel -new-reg-bank-select %s -o - \
; RUN:   --own=irstep-regbankselect,irstep-regbanklegalize --check-banks | FileCheck %s
; CHECK: s_max_u32

define amdgpu_ps void @largest(i32 %each, ptr addrspace(1) %out) {
  %most = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %each, i32 1)
  store i32 %most, ptr addrspace(1) %out
  ret void
}
