; DEFINE: %{llc} = irstep-cli llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -global-isel -new-reg-bank-select -stop-after=amdgpu-regbanklegalize -o %t.mir %s
; DEFINE: %{ours} = %{llc} --own=irstep-regbankselect,irstep-regbanklegalize

; RUN: %{ours} --check-banks --trace=%t.trace
; RUN: irstep-cli decisions %t.trace | FileCheck %s --check-prefix=SOUND

; A file of rules switches the checker on.
; RUN: echo "G_MUL: s32 -> vgpr = sgpr.first, vgpr" > %t.rules
; RUN: echo "G_AMDGPU_BUFFER_LOAD: -> vgpr = sgpr.first, vgpr, vgpr, sgpr.first" >> %t.rules
; RUN: not %{ours} --bank-rules=%t.rules 2>&1 | FileCheck %s --implicit-check-not=error:

; CHECK: error: wrong register bank in 'product': %0 is divergent, but only its first lane reaches operand 1 of G_MUL
define i32 @product(i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  ret i32 %product
}

; SOUND: Reads of the first lane in a waterfall loop: 1
; CHECK: error: wrong register bank in 'own_offset': {{.*}} operand 4 of G_AMDGPU_BUFFER_LOAD, which is neither declared scalar nor in a waterfall loop.
define amdgpu_ps float @own_offset(<4 x i32> inreg %descriptor, i32 %offset) {
  %value = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %descriptor, i32 0, i32 %offset, i32 0)
  ret float %value
}

; SOUND: Reads of the first lane for a scalar operand: 1
define i32 @chosen_lane(i32 %value, i32 %lane) {
  %read = call i32 @llvm.amdgcn.readlane(i32 %value, i32 %lane)
  ret i32 %read
}
