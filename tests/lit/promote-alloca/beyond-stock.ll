; LLVM 22 gives other values for these.
; RUN: irstep-cli opt -S -passes=irstep-promote-alloca %s | FileCheck %s --implicit-check-not="= alloca"
; RUN: irstep-cli opt -disable-output -passes=amdgpu-promote-alloca-to-vector --trace=%t.twin %s
; RUN: %if fault-alloca-values %{ irstep-cli decisions %t.twin | FileCheck %s --check-prefix=WHY %}

target triple = "amdgcn-amd-amdhsa"

declare void @use(...)

; CHECK-LABEL: @inner_sizes(
; CHECK: @use(i32 4, i32 0, i32 0, i32 -1, i32 0)
; WHY: on inner_sizes
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose: LLVM 22.1 gives 16 as the size at %last
define void @inner_sizes(i32 %i) {
  %a = alloca [4 x i32], addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %a, i32 3
  %end = getelementptr i32, ptr addrspace(5) %last, i32 1
  %before = getelementptr i32, ptr addrspace(5) %a, i32 -1
  %any = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %at.last = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %last, i1 false, i1 false, i1 false)
  %at.end = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %end, i1 false, i1 false, i1 false)
  %at.before = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %before, i1 true, i1 false, i1 false)
  %most = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %any, i1 false, i1 false, i1 false)
  %least = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %any, i1 true, i1 false, i1 false)
  call void (...) @use(i32 %at.last, i32 %at.end, i32 %at.before, i32 %most, i32 %least)
  ret void
}

; A <3 x i32> is padded to 16 bytes, and the array is not.
; CHECK-LABEL: @unpadded_size(
; CHECK: ret i32 12
; WHY: on unpadded_size
; WHY-NEXT: DIFFERS from LLVM
define i32 @unpadded_size() {
  %a = alloca [3 x i32], addrspace(5)
  %size = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %a, i1 true, i1 false, i1 false)
  ret i32 %size
}

; With the array at 4 modulo 8, %i is odd.
; CHECK-LABEL: @odd_offset(
; CHECK: extractelement <4 x i32> %all, i32 %i
; CHECK: [[NEXT:%.*]] = add i32 %i, 1
; CHECK: extractelement <4 x i32> %all, i32 [[NEXT]]
; WHY: on odd_offset
; WHY-NEXT: on purpose: LLVM 22.1 rounds the index of %pair down to a multiple of 2,{{.*}} only 4-byte aligned.
define <2 x i32> @odd_offset(<4 x i32> %all, i32 %i) {
  %a = alloca [4 x i32], align 4, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a, align 4
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %pair = load <2 x i32>, ptr addrspace(5) %p, align 8
  ret <2 x i32> %pair
}

; CHECK-LABEL: @even_offset(
; CHECK: extractelement <4 x i128>
; WHY: on even_offset
; WHY-NEXT: agrees with LLVM
define <4 x i32> @even_offset(<16 x i32> noundef %all, i32 %i) "amdgpu-promote-alloca-to-vector-vgpr-ratio"="1" {
  %a = alloca [16 x i32], align 4, addrspace(5)
  store <16 x i32> %all, ptr addrspace(5) %a, align 4
  %even = shl i32 %i, 1
  %p = getelementptr inbounds i64, ptr addrspace(5) %a, i32 %even
  %four = load <4 x i32>, ptr addrspace(5) %p, align 16
  ret <4 x i32> %four
}

; CHECK-LABEL: @poison_neighbour(
; CHECK-NOT: i64
; CHECK: extractelement <4 x i32> %all, i32 %i
; WHY: on poison_neighbour
; WHY-NEXT: on purpose: LLVM 22.1 takes the elements of %pair as one integer, so all are poison if one is
define <2 x i32> @poison_neighbour(<4 x i32> %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %pair = load <2 x i32>, ptr addrspace(5) %p, align 8
  ret <2 x i32> %pair
}
