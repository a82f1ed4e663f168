; The order of a block's uses decides the order of a new phi's operands. The twin's copy keeps it.
; RUN: irstep-cli opt -disable-output -passes=amdgpu-promote-alloca %s --trace=%t
; RUN: irstep-cli decisions %t | FileCheck %s
; CHECK: agrees with LLVM
target triple = "amdgcn-amd-amdhsa"

define i32 @either(i1 %which, i32 %index) {
entry:
  %pair = alloca [2 x i32], addrspace(5)
  br i1 %which, label %left, label %right
left:
  store i32 1, ptr addrspace(5) %pair
  br label %join
right:
  store i32 2, ptr addrspace(5) %pair
  br label %join
join:
  %at = getelementptr inbounds i32, ptr addrspace(5) %pair, i32 %index
  %value = load i32, ptr addrspace(5) %at
  ret i32 %value
  uselistorder label %join, { 1, 0 }
}
