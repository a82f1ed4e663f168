; Reasons give a float as a float.
; RUN: irstep-cli llc -mtriple=amdgcn -mcpu=gfx1200 %s --trace=%t -o /dev/null
; RUN: irstep-cli decisions %t | FileCheck %s

; CHECK-DAG: V_FMAAK_F32 has one literal word, and 11.5 (1094189056) is in it
; CHECK-DAG: 11.5 (1094189056): slot 1
; CHECK-DAG: Folded <3.25, 5.0> (1157644928) into src1 of V_PK_MUL_F16
; CHECK-DAG: Folded 1088946176 (as a float, 7.25) into src{{.}} of V_CNDMASK_B32
; CHECK-DAG: 1087373312 (as a float, 6.5) is not folded: vdata
; CHECK-DAG: Folded 1103515245 into src{{.}} of V_MUL_LO_U32
define void @f(ptr addrspace(1) %p, float %x, i1 %c, <2 x half> %h, i32 %n) {
  %sum = call float @llvm.fma.f32(float %x, float 9.5, float 11.5)
  store volatile float %sum, ptr addrspace(1) %p
  %pair = fmul <2 x half> %h, <half 3.25, half 5.0>
  store volatile <2 x half> %pair, ptr addrspace(1) %p
  %choice = select i1 %c, float %x, float 7.25
  store volatile float %choice, ptr addrspace(1) %p
  store volatile float 6.5, ptr addrspace(1) %p
  %product = mul i32 %n, 1103515245
  store volatile i32 %product, ptr addrspace(1) %p
  ret void
}
