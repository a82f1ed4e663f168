; RUN: llc -mcpu=gfx1100 %s
; RUN: llc -mcpu=gfx942 %s
; RUN: llc -mcpu=gfx1100 -global-isel %s
;
; y[i] = a * x[i] + y[i], with one work-item for each i below count.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, 256
  %i = add i32 %first, %lane
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %work, label %done

work:
  %index = zext i32 %i to i64
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i64 %index
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i64 %index
  %x.i = load float, ptr addrspace(1) %x.at
  %y.i = load float, ptr addrspace(1) %y.at
  %ax = fmul contract float %a, %x.i
  %sum = fadd contract float %ax, %y.i
  store float %sum, ptr addrspace(1) %y.at
  br label %done

done:
  ret void
}
