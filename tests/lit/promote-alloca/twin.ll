; RUN: irstep-cli opt -S -passes=amdgpu-promote-alloca --trace=%t.on %s | FileCheck %s
; RUN: irstep-cli decisions %t.on --json | FileCheck %s --check-prefix=WHY --implicit-check-not='"agrees":false'
; RUN: irstep-cli opt -S -passes=amdgpu-promote-alloca --own=irstep-promote-alloca %s | FileCheck %s
; RUN: irstep-cli opt -disable-output -passes=amdgpu-promote-alloca -disable-promote-alloca-to-vector --trace=%t.off %s
; RUN: irstep-cli decisions %t.off | FileCheck %s --check-prefix=OFF

; CHECK: @both.large = {{.*}} addrspace(3) global
; CHECK: %small = freeze <4 x i32> poison
; WHY-DAG: %small becomes a <4 x i32>
; WHY-DAG: LLVM moved %large to the local data share (LDS)
; WHY-DAG: "agrees":true
; OFF: %small stays in memory: the flag -disable-promote-alloca-to-vector is set.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @both(i32 %x) "amdgpu-flat-work-group-size"="1,64" {
  %small = alloca [4 x i32], addrspace(5)
  %large = alloca { i32, i32 }, addrspace(5)
  store i32 %x, ptr addrspace(5) %small
  store i32 %x, ptr addrspace(5) %large
  ret void
}
