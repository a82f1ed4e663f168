; RUN: opt -mcpu=gfx1100 -passes=amdgpu-codegenprepare -amdgpu-codegenprepare-widen-constant-loads %s
; RUN: opt -mcpu=gfx1100 -passes=irstep-widen-constant-loads %s
; RUN: llc -mcpu=gfx1100 %s
;
; out[lane] = (palette[lane] * gain + bias) >> shift, with the settings in constant memory.
; Two of the four narrow loads can become 32-bit scalar loads.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @shade(ptr addrspace(1) %out, ptr addrspace(4) %settings, ptr addrspace(4) %palette) {
entry:
  %gain = load i16, ptr addrspace(4) %settings, align 4, !invariant.load !0
  %bias.at = getelementptr i8, ptr addrspace(4) %settings, i64 2
  %bias = load i16, ptr addrspace(4) %bias.at, align 2
  %shift.at = getelementptr i8, ptr addrspace(4) %settings, i64 4
  %shift = load i16, ptr addrspace(4) %shift.at, align 4, !range !1
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %colour.at = getelementptr i32, ptr addrspace(4) %palette, i32 %lane
  %colour = load i16, ptr addrspace(4) %colour.at, align 4
  %scaled = mul i16 %colour, %gain
  %biased = add i16 %scaled, %bias
  %result = lshr i16 %biased, %shift
  %out.at = getelementptr i16, ptr addrspace(1) %out, i32 %lane
  store i16 %result, ptr addrspace(1) %out.at, align 2
  ret void
}

!0 = !{}
!1 = !{i16 1, i16 9}
