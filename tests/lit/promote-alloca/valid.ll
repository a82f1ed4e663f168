; Cases in which a careless rewrite gives invalid IR. The verifier runs after the pass.
; RUN: irstep-cli opt -S -passes=irstep-promote-alloca %s | FileCheck %s --implicit-check-not="= alloca"

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @pointer_pair(
; CHECK: [[PIECES:%.*]] = bitcast <4 x i64> {{%.*}} to <2 x i128>
; CHECK: [[WHICH:%.*]] = lshr i32 %i, 1
; CHECK: [[PIECE:%.*]] = extractelement <2 x i128> [[PIECES]], i32 [[WHICH]]
; CHECK: [[PAIR:%.*]] = bitcast i128 [[PIECE]] to <2 x i64>
; CHECK: inttoptr <2 x i64> [[PAIR]] to <2 x ptr>
define <2 x ptr> @pointer_pair(<4 x ptr> noundef %all, i32 %i) {
  %a = alloca [4 x ptr], align 16, addrspace(5)
  store <4 x ptr> %all, ptr addrspace(5) %a
  %p = getelementptr inbounds ptr, ptr addrspace(5) %a, i32 %i
  %pair = load <2 x ptr>, ptr addrspace(5) %p, align 16
  ret <2 x ptr> %pair
}

; CHECK-LABEL: @pointer_widths(
; CHECK: inttoptr <2 x i32> {{%.*}} to <2 x ptr addrspace(3)>
define void @pointer_widths(ptr %wide) {
  %a = alloca [2 x ptr addrspace(3)], addrspace(5)
  store ptr %wide, ptr addrspace(5) %a
  ret void
}

; CHECK-LABEL: @index_from_promoted(
; CHECK: [[FIRST:%.*]] = extractelement <2 x i32> %indexes, i32 0
; CHECK: [[SECOND:%.*]] = extractelement <2 x i32> %indexes, i32 [[FIRST]]
; CHECK: extractelement <4 x i32> %values, i32 [[SECOND]]
define i32 @index_from_promoted() {
  %indexes = alloca [2 x i32], addrspace(5)
  %values = alloca [4 x i32], addrspace(5)
  %i = load i32, ptr addrspace(5) %indexes
  %p = getelementptr inbounds i32, ptr addrspace(5) %indexes, i32 %i
  %j = load i32, ptr addrspace(5) %p
  %q = getelementptr inbounds i32, ptr addrspace(5) %values, i32 %j
  %x = load i32, ptr addrspace(5) %q
  ret i32 %x
}

; CHECK-LABEL: @stored_back(
; CHECK: ret <2 x i32> %x
define <2 x i32> @stored_back(<2 x i32> %x) {
  %a = alloca <2 x i32>, addrspace(5)
  store <2 x i32> %x, ptr addrspace(5) %a
  br label %read
read:
  %old = load <2 x i32>, ptr addrspace(5) %a
  br label %write
write:
  store <2 x i32> %old, ptr addrspace(5) %a
  br label %exit
exit:
  %new = load <2 x i32>, ptr addrspace(5) %a
  ret <2 x i32> %new
dead:
  %same = load <2 x i32>, ptr addrspace(5) %a
  store <2 x i32> %same, ptr addrspace(5) %a
  br label %dead
}

; CHECK-LABEL: @shared_marker(
; CHECK-NOT: icmp
define void @shared_marker() {
  %a = alloca [2 x i32], addrspace(5)
  %b = alloca [2 x i32], addrspace(5)
  %apart = icmp ne ptr addrspace(5) %a, %b
  call void @llvm.assume(i1 %apart)
  ret void
}
