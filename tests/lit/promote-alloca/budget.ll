; DEFINE: %{run} = irstep-cli opt -S -passes=irstep-promote-alloca %s
; RUN: %{run} --trace=%t | FileCheck %s --check-prefix=HOT
; RUN: irstep-cli decisions %t | FileCheck %s --check-prefix=WHY
; RUN: %{run} --disable-rule=promote-alloca.order | FileCheck %s --check-prefix=COLD
; RUN: %{run} -promote-alloca-vector-loop-user-weight=0 | FileCheck %s --check-prefix=COLD
; RUN: %{run} -amdgpu-promote-alloca-to-vector-vgpr-ratio=2 | FileCheck %s --check-prefix=BOTH
; RUN: %{run} -amdgpu-promote-alloca-to-vector-limit=256 --decision-limit=1 | FileCheck %s --check-prefix=HOT
; RUN: %{run} -amdgpu-promote-alloca-to-vector-max-regs=5 | FileCheck %s --check-prefix=NONE
; RUN: %{run} -amdgpu-promote-alloca-to-vector-vgpr-ratio=0 | FileCheck %s --check-prefix=NONE

; HOT-DAG: %cold = alloca
; HOT-DAG: %hot = freeze
; COLD-DAG: %cold = freeze
; COLD-DAG: %hot = alloca
; BOTH-NOT: = alloca
; NONE-NOT: freeze

; WHY: Of 2 candidates, %hot goes first with a score of 5
; WHY: %hot becomes a <6 x i32> in registers: {{.*}} its 192 bits fit in the 256 left of the budget.
; WHY: %cold stays in memory: it needs 192 bits of registers, and 64 of the budget of 256 are left.

target triple = "amdgcn-amd-amdhsa"

define void @compete(i1 %again) "amdgpu-promote-alloca-to-vector-max-regs"="6" {
  %cold = alloca [6 x i32], addrspace(5)
  %hot = alloca [6 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %cold
  store i32 2, ptr addrspace(5) %cold
  br label %loop
loop:
  store i32 3, ptr addrspace(5) %hot
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
