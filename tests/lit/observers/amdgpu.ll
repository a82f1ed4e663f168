; DEFINE: %{flags} = -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %s -o -
; RUN: llc %{flags} > %t.stock
; RUN: irstep-cli llc %{flags} --trace=%t.dag | diff - %t.stock
; RUN: irstep-cli decisions %t.dag | FileCheck %s --check-prefix=DAG
; RUN: llc %{flags} -global-isel > %t.stock
; RUN: irstep-cli llc %{flags} -global-isel --trace=%t.global | diff - %t.stock
; RUN: irstep-cli decisions %t.global | FileCheck %s --check-prefix=GLOBAL

; Only the vector unit multiplies floats, and the integer work after it follows it there.
; DAG-DAG: Observed: %{{[0-9]+}} was in an SGPR, from S_XOR_B32, and is now %{{[0-9]+}} in a VGPR, from V_XOR_B32
; DAG-DAG: Observed: the COPY that put %{{[0-9]+}} in an SGPR is gone
; DAG-DAG: New: V_XOR_B32
define amdgpu_ps float @follow(float inreg %a, i32 inreg %b) {
  %square = fmul float %a, %a
  %bits = bitcast float %square to i32
  %mixed = xor i32 %bits, %b
  %result = bitcast i32 %mixed to float
  ret float %result
}

; A long scalar chain stays where it is.
; DAG-DAG: Observed: %{{[0-9]+}} stays in an SGPR, and is now read from the first lane of
define amdgpu_ps float @stay(float inreg %a, i32 inreg %b, i32 inreg %c) {
  %square = fmul float %a, %a
  %bits = bitcast float %square to i32
  %v1 = xor i32 %bits, %b
  %v2 = mul i32 %v1, %c
  %v3 = lshr i32 %v2, %b
  %v4 = mul i32 %v3, %v1
  %v5 = xor i32 %v4, %c
  %v6 = mul i32 %v5, %v2
  %v7 = lshr i32 %v6, %c
  %result = bitcast i32 %v7 to float
  ret float %result
}

; The vector unit has no 64-bit and.
; GLOBAL: G_AND was replaced, so the result does not show which mapping was taken.
; GLOBAL: Default: vgpr+vgpr ← vgpr, vgpr, cost 1
define i64 @split(i64 %a, i64 %b) {
  %both = and i64 %a, %b
  ret i64 %both
}
