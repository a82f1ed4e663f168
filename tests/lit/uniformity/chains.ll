; The input is gone by the time of the queries.
; RUN: cp %s "%t in.ll"
; RUN: irstep-cli opt -passes=instnamer -S "%t in.ll" -o %t.out --trace=%t.ir
; RUN: irstep-cli llc -mcpu=gfx1100 -global-isel -new-reg-bank-select -stop-after=amdgpu-regbankselect "%t in.ll" -o %t.mir
; RUN: irstep-cli llc -mcpu=gfx1100 -run-pass=none %t.mir -o - --trace=%t.machine > %t.out
; RUN: rm "%t in.ll" %t.mir %t.out
; RUN: irstep-cli query %t.ir --step=0 --function=join uniformity --json | FileCheck %s --check-prefix=JOIN
; RUN: irstep-cli query %t.ir --step=1 --function=join uniformity | FileCheck %s --check-prefix=NAMED
; RUN: irstep-cli query %t.ir --step=0 --function=search uniformity --value=%%twice | FileCheck %s --check-prefix=LOOP
; RUN: irstep-cli query %t.ir --step=0 --function=tangle uniformity | FileCheck %s --check-prefix=TANGLE
; RUN: irstep-cli query %t.machine --step=0 --function=search uniformity --json | FileCheck %s --check-prefix=MIR --implicit-check-not='"uniform":false,"bank":"vgpr","because":null'
; RUN: not irstep-cli query %t.ir --step=0 --function=join uniformity --value=%%none 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: not test -e %t.out

target triple = "amdgcn-amd-amdhsa"

; JOIN:      {"value":"%out","line":1,"type":"ptr addrspace(1)","uniform":true,"bank":null,"because":null,"verdict":"uniform"}
; JOIN-NEXT: {"value":"%0","line":3,"type":"i32","uniform":false,"bank":null,"because":{"kind":"source","value":null,"line":3,"reason":"%0 is divergent: it is a work-item id
; JOIN-NEXT: {"value":"%low","line":4,{{.*}}{"kind":"operand","value":"%0","line":3,
; JOIN-NEXT: {"value":"%ticket",{{.*}}"kind":"source"{{.*}}atomic operation
; JOIN-NEXT: {"value":"%pick",{{.*}}{"kind":"branch","value":"%low","line":5,"reason":"%pick is divergent: it is a phi in %done
; JOIN-NEXT: {"value":"%first",{{.*}}"uniform":true
; NAMED: %low {{.*}} divergent: it depends on %i,
; NONE: the function has no value %none after that step
define amdgpu_kernel void @join(ptr addrspace(1) %out) {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %0, 8
  br i1 %low, label %few, label %done
few:
  %ticket = atomicrmw xchg ptr addrspace(1) %out, i32 1 monotonic
  br label %done
done:
  %pick = phi i32 [ 1, %few ], [ 2, %entry ]
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %pick)
  store i32 %first, ptr addrspace(1) %out
  ret void
}

; LOOP:      %twice = shl i32 %next, 1
; LOOP-NEXT: %twice is divergent: it uses %next after the loop at %loop, which lanes leave in different iterations through the branch on the divergent %found.
; LOOP:      %found is divergent: it depends on %key
; LOOP-NEXT: define i32 @search
; LOOP-NEXT: %key is divergent: it is an argument in a VGPR
; MIR: "type":"s32","uniform":false,"bank":"vgpr","because":{"kind":"source",{{.*}} an argument in $vgpr0
; MIR: "type":"s1","uniform":false,"bank":"vcc","because":{"kind":"operand"
; MIR: "kind":"loop-exit","value":"%
define i32 @search(i32 %key) {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %n, 3
  %found = icmp ugt i32 %next, %key
  br i1 %found, label %exit, label %loop
exit:
  %twice = shl i32 %next, 1
  ret i32 %twice
}

; TANGLE: %more {{.*}} divergent: it is computed in an irreducible loop, {{.*}} on the divergent %side.
define void @tangle(i1 %side, i32 inreg %count) {
entry:
  br i1 %side, label %left, label %right
left:
  br label %right
right:
  %more = icmp ne i32 %count, 0
  br i1 %more, label %left, label %exit
exit:
  ret void
}
