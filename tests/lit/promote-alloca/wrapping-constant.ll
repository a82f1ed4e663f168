; The index becomes a constant that wraps, and only the last link of the chain has a flag.
; There is no twin run, since LLVM's pass leaves a broken module here.
; RUN: irstep-cli opt -S -passes=irstep-promote-alloca %s --trace=%t | FileCheck %s
; RUN: irstep-cli check %t

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @chain(
; CHECK-NOT: alloca
; CHECK: ret i32 3
define i32 @chain() {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> <i32 1073741825, i32 2, i32 3, i32 4>, ptr addrspace(5) %a
  %i = load i32, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %q = getelementptr inbounds i32, ptr addrspace(5) %p, i32 1
  %v = load i32, ptr addrspace(5) %q
  ret i32 %v
}
