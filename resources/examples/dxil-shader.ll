; RUN: opt -passes=irstep-dxil-prepare %s
;
; A compute shader that halves a float in group-shared memory, and returns the bits of another.

target triple = "dxil-pc-shadermodel6.6-compute"

@row = addrspace(3) global [16 x float] zeroinitializer, align 4

define noundef i32 @halve(i32 noundef %index) #0 {
entry:
  %cell = getelementptr float, ptr addrspace(3) @row, i32 %index
  %value = load float, ptr addrspace(3) %cell, align 4, !noundef !0
  %half = fmul float %value, 0.5, !dx.precise !0
  store float %half, ptr addrspace(3) @row, align 4
  %bits = load i32, ptr addrspace(3) @row, align 4
  ret i32 %bits
}

attributes #0 = { norecurse nounwind willreturn "fp32-denorm-mode"="ftz" "hlsl.export" }

!llvm.module.flags = !{!1}

!0 = !{}
!1 = !{i32 7, !"frame-pointer", i32 2}
