; RUN: irstep-cli opt -S -passes=irstep-promote-alloca --trace=%t.on %s | FileCheck %s --implicit-check-not="= alloca"
; RUN: irstep-cli decisions %t.on | FileCheck %s --check-prefix=WHY

; Each function needs one of these rules.
; RUN: irstep-cli opt -S -passes=irstep-promote-alloca --trace=%t.off %s \
; RUN:   --disable-rule=promote-alloca.flatten,promote-alloca.variable-index,promote-alloca.nested-gep \
; RUN:   --disable-rule=promote-alloca.sub-vector,promote-alloca.whole-access,promote-alloca.memset \
; RUN:   --disable-rule=promote-alloca.memcpy,promote-alloca.object-size,promote-alloca.marker \
; RUN:   | FileCheck %s --check-prefix=KEPT
; RUN: irstep-cli decisions %t.off | FileCheck %s --check-prefix=OFF
; RUN: irstep-cli opt -S -passes=irstep-promote-alloca --disable-rule=promote-alloca.promote %s \
; RUN:   | FileCheck %s --check-prefix=KEPT
; KEPT-COUNT-9: = alloca

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @padded(
; CHECK: %a = freeze <8 x float> poison
; CHECK: [[BITS:%.*]] = bitcast i32 %x to float
; CHECK: insertelement <8 x float> %a, float [[BITS]], i32 5
; WHY: %a becomes a <8 x float> in registers
; WHY: The 32 bytes of [2 x <3 x float>] are laid out flat, as <8 x float>.
; WHY: %p is element 5 of %a: its byte offset is 20, and the element size is 4.
; WHY: The store writes element 5 of %a, so it becomes an insertelement.
; OFF: the rule promote-alloca.flatten is switched off
define void @padded(i32 %x) {
  %a = alloca [2 x <3 x float>], addrspace(5)
  %p = getelementptr [2 x <3 x float>], ptr addrspace(5) %a, i32 0, i32 1, i32 1
  store i32 %x, ptr addrspace(5) %p
  ret void
}

; CHECK-LABEL: @loop(
; CHECK: body:
; CHECK: [[START:%.*]] = phi <4 x i32> [ %a, %entry ], [ [[END:%.*]], %body ]
; CHECK: [[INDEX:%.*]] = trunc i64 %i to i32
; CHECK: [[END]] = insertelement <4 x i32> [[START]], i32 %x, i32 [[INDEX]]
; CHECK: extractelement <4 x i32> [[END]], i32 0
; WHY: %p is element %i of %a: its byte offset is %i * 4
; WHY: %a lives across 3 blocks
; OFF: the rule promote-alloca.variable-index is switched off
define i32 @loop(i32 %x) {
entry:
  %a = alloca [4 x i32], addrspace(5)
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i64 %i
  store i32 %x, ptr addrspace(5) %p
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 4
  br i1 %again, label %body, label %exit
exit:
  %first = load i32, ptr addrspace(5) %a
  ret i32 %first
}

; CHECK-LABEL: @chain(
; CHECK: extractelement <6 x i16> %a, i32 3
; WHY: %back is element 3 of %a: the byte offsets along its chain add up to 6
; OFF: %back builds on another getelementptr, and the rule promote-alloca.nested-gep is switched off
define i16 @chain() {
  %a = alloca [6 x i16], addrspace(5)
  %far = getelementptr i16, ptr addrspace(5) %a, i32 5
  %back = getelementptr i8, ptr addrspace(5) %far, i32 -4
  %x = load i16, ptr addrspace(5) %back
  ret i16 %x
}

; CHECK-LABEL: @part(
; CHECK: [[LOW:%.*]] = extractelement <2 x i32> %x, i64 0
; CHECK: [[HALF:%.*]] = insertelement <4 x i32> %a, i32 [[LOW]], i32 1
; CHECK: [[HIGH:%.*]] = extractelement <2 x i32> %x, i64 1
; CHECK: insertelement <4 x i32> [[HALF]], i32 [[HIGH]], i32 2
; WHY: The store covers 2 of the elements of %a, from index 1: they are inserted one by one.
; OFF: the rule promote-alloca.sub-vector is switched off
define void @part(<2 x i32> %x) {
  %a = alloca [4 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 1
  store <2 x i32> %x, ptr addrspace(5) %p
  ret void
}

; CHECK-LABEL: @whole(
; CHECK: [[BITS:%.*]] = ptrtoint ptr %x to i64
; CHECK: bitcast i64 [[BITS]] to <2 x i32>
; WHY: The store covers all of %a, so its value becomes the vector.
; OFF: the rule promote-alloca.whole-access is switched off
define void @whole(ptr %x) {
  %a = alloca [2 x i32], addrspace(5)
  store ptr %x, ptr addrspace(5) %a
  ret void
}

; CHECK-LABEL: @fill(
; CHECK: ret i16 257
; WHY: The memset fills all 8 bytes of %a, so the new vector is the byte 1 repeated.
; OFF: the rule promote-alloca.memset is switched off
define i16 @fill() {
  %a = alloca [4 x i16], addrspace(5)
  call void @llvm.memset(ptr addrspace(5) %a, i8 1, i32 8, i1 false)
  %x = load i16, ptr addrspace(5) %a
  ret i16 %x
}

; CHECK-LABEL: @slide(
; CHECK: shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 0, i32 0, i32 1, i32 3>
; WHY: The copy moves 2 of the elements of %a from index 0 to index 1
; OFF: the rule promote-alloca.memcpy is switched off
define void @slide() {
  %a = alloca [4 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 1
  call void @llvm.memmove(ptr addrspace(5) %p, ptr addrspace(5) %a, i32 8, i1 false)
  ret void
}

; CHECK-LABEL: @size(
; CHECK: ret i32 16
; WHY: The size is known: 16 bytes of %a are left at index 0.
; OFF: the rule promote-alloca.object-size is switched off
define i32 @size() {
  %a = alloca [4 x i32], addrspace(5)
  %size = call i32 @llvm.objectsize.i32.p5(ptr addrspace(5) %a, i1 false, i1 false, i1 false)
  ret i32 %size
}

; CHECK-LABEL: @markers(
; CHECK-NEXT: freeze
; CHECK-NEXT: call void @llvm.assume(i1 true)
; CHECK-NEXT: ret void
; WHY-COUNT-3: Removed: it only describes the memory of %a
; OFF: the rule promote-alloca.marker is switched off
define void @markers() {
  %a = alloca [4 x i32], addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %a)
  %real = icmp ne ptr addrspace(5) %a, null
  call void @llvm.assume(i1 %real)
  call void @llvm.lifetime.end(ptr addrspace(5) %a)
  ret void
}
