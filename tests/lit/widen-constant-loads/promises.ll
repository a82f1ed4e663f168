; LLVM's widening keeps two promises that do not hold of the whole word.
; DEFINE: %{ours} = irstep-cli opt -S -passes=irstep-widen-constant-loads %s
; DEFINE: %{stock} = -S -passes=amdgpu-codegenprepare -amdgpu-codegenprepare-widen-constant-loads %s
; RUN: %{ours} --trace=%t.on | FileCheck %s --implicit-check-not='!range' --implicit-check-not='!noundef'
; RUN: irstep-cli check %t.on

; RUN: irstep-cli opt %{stock} --trace=%t.twin -o %t.stock
; RUN: %if fault-widened-promises %{ irstep-cli decisions %t.twin | FileCheck %s --check-prefix=WHY %}
; RUN: %{ours} --disable-rule=widen-constant-loads.range-spans-zero,widen-constant-loads.drop-noundef -o %t.off
; RUN: %if fault-widened-promises %{ diff %t.stock %t.off %}

; RUN: %{ours} --disable-rule=widen-constant-loads.range-spans-zero --trace=%t.range -o /dev/null
; RUN: not irstep-cli check %t.range | FileCheck %s --check-prefix=RANGE
; RUN: %{ours} --disable-rule=widen-constant-loads.drop-noundef --trace=%t.noundef -o /dev/null
; RUN: not irstep-cli check %t.noundef | FileCheck %s --check-prefix=NOUNDEF

target triple = "amdgcn-amd-amdhsa"

@small = addrspace(4) constant [4 x i8] [i8 2, i8 0, i8 0, i8 0], align 4
@padded = addrspace(4) constant { i8, [3 x i8] } { i8 2, [3 x i8] undef }, align 4

; CHECK-LABEL: @tilt(
; CHECK-NEXT: load i32
; WHY: on tilt
; WHY-NEXT: DIFFERS from LLVM
; WHY-SAME: on purpose: LLVM 22.1 promises that the widened %tilt is at least 253, which is wrong: it can be 0.
; WHY: refused widen-constant-loads.range-spans-zero
; RANGE: irstep-widen-constant-loads{{.*}}tilt
; RANGE: poison
define i8 @tilt() {
  %tilt = load i8, ptr addrspace(4) @small, align 4, !range !{i8 -3, i8 4}
  ret i8 %tilt
}

; The parts of a !range are in signed order.
; CHECK-LABEL: @either_side(
; CHECK-NEXT: load i32
; WHY: is at least 246, which is wrong: it can be 2.
define i8 @either_side() {
  %step = load i8, ptr addrspace(4) @small, align 4, !range !{i8 -10, i8 -5, i8 2, i8 7}
  ret i8 %step
}

; CHECK-LABEL: @tag(
; CHECK-NEXT: load i32
; WHY: on purpose: LLVM 22.1 keeps !noundef on the widened %tag
; NOUNDEF: irstep-widen-constant-loads{{.*}}tag
define i8 @tag() {
  %tag = load i8, ptr addrspace(4) @padded, align 4, !noundef !{}
  ret i8 %tag
}
