; RUN: opt -mcpu=gfx1100 -passes=amdgpu-promote-alloca-to-vector %s
; RUN: llc -mcpu=gfx1100 %s
;
; Three private arrays. %bins becomes a vector; %history is too large, and %shown is passed to a call.

target triple = "amdgcn-amd-amdhsa"

declare void @show(ptr addrspace(5))

define amdgpu_kernel void @histogram(ptr addrspace(1) %samples, i32 %count, i32 %wanted) {
entry:
  %bins = alloca [4 x i32], addrspace(5)
  %history = alloca [64 x i32], addrspace(5)
  %shown = alloca [2 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %bins, i8 0, i32 16, i1 false)
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr addrspace(1) %samples, i32 %i
  %sample = load i32, ptr addrspace(1) %source
  %bin = and i32 %sample, 3
  %counter = getelementptr inbounds i32, ptr addrspace(5) %bins, i32 %bin
  %old = load i32, ptr addrspace(5) %counter
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(5) %counter
  %turn = and i32 %i, 63
  %slot = getelementptr inbounds i32, ptr addrspace(5) %history, i32 %turn
  store i32 %sample, ptr addrspace(5) %slot
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %exit

exit:
  %last = getelementptr inbounds i8, ptr addrspace(5) %bins, i32 12
  %total = load i32, ptr addrspace(5) %last
  %past = getelementptr inbounds i32, ptr addrspace(5) %history, i32 %wanted
  %recalled = load i32, ptr addrspace(5) %past
  %second = getelementptr inbounds i32, ptr addrspace(5) %shown, i32 1
  store i32 %total, ptr addrspace(5) %shown
  store i32 %recalled, ptr addrspace(5) %second
  call void @show(ptr addrspace(5) %shown)
  ret void
}
