; Without inbounds, element 2^30 of an i32 array is element 0. We mask only where LLVM is wrong.
; DEFINE: %{ours} = irstep-cli opt -S -passes=irstep-promote-alloca %s
; RUN: %{ours} --trace=%t.ours | FileCheck %s --implicit-check-not="= alloca" --implicit-check-not="= and"
; RUN: irstep-cli check %t.ours
; RUN: irstep-cli opt -S -passes=amdgpu-promote-alloca-to-vector --trace=%t.twin %s -o %t.stock
; RUN: %if fault-wrapping-index %{ irstep-cli decisions %t.twin | FileCheck %s --check-prefix=WHY --implicit-check-not=DIFFERS %}
; RUN: %{ours} --disable-rule=promote-alloca.wrapping-index -o %t.off
; RUN: %if fault-wrapping-index %{ diff %t.stock %t.off %}
; RUN: %if fault-wrapping-index %{ not irstep-cli check %t.twin --function=read %}
; RUN: %if fault-wrapping-index %{ not irstep-cli check %t.twin --function=write %}

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @read(
; CHECK: and i32 %i, 1073741823
; WHY: on read
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose: LLVM 22.1 gives poison where %p wraps around
define i32 @read(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @write(
; CHECK: and i32 %i, 1073741823
; WHY: on write
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose: LLVM 22.1 gives poison where %p wraps around
define i32 @write(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 7, ptr addrspace(5) %p
  %v = load i32, ptr addrspace(5) %a
  ret i32 %v
}

; CHECK-LABEL: @pair(
; CHECK: [[WHICH:%.*]] = lshr i32 %i, 1
; CHECK: and i32 [[WHICH]], 536870911
; WHY: on pair
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose: LLVM 22.1 gives poison where %p wraps around
define <2 x i32> @pair(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %v = load <2 x i32>, ptr addrspace(5) %p, align 8
  ret <2 x i32> %v
}

; CHECK-LABEL: @inbounds(
define i32 @inbounds(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @nusw(
define i32 @nusw(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr nusw i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @nuw(
define i32 @nuw(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr nuw i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @narrow(
define i32 @narrow(<4 x i32> noundef %all, i16 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i16 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @attribute(
define i32 @attribute(<4 x i32> noundef %all, i32 range(i32 0, 100) %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @shifted(
define i32 @shifted(<4 x i32> noundef %all, i32 %x) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %i = lshr i32 %x, 2
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @tested(
define i32 @tested(<4 x i32> noundef %all, i32 noundef %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %fits = icmp ult i32 %i, 4
  br i1 %fits, label %in, label %out
in:
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
out:
  ret i32 0
}

; CHECK-LABEL: @unused(
define i32 @unused(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 0
}

; CHECK-LABEL: @never_read(
define i32 @never_read(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 7, ptr addrspace(5) %p
  ret i32 0
}

; CHECK-LABEL: @read_back(
define i32 @read_back(<4 x i32> noundef %all, i32 %i) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %all, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 7, ptr addrspace(5) %p
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}

; CHECK-LABEL: @bytes(
define i8 @bytes(<4 x i8> %all, i32 %i) {
  %a = alloca [4 x i8], addrspace(5)
  store <4 x i8> %all, ptr addrspace(5) %a
  %p = getelementptr i8, ptr addrspace(5) %a, i32 %i
  %v = load i8, ptr addrspace(5) %p
  ret i8 %v
}

; CHECK-LABEL: @stored_nowhere(
define void @stored_nowhere(<4 x float> %all, i32 %i) {
  %a = alloca [4 x float], align 16, addrspace(5)
  store <4 x float> %all, ptr addrspace(5) %a
  %p = getelementptr float, ptr addrspace(5) %a, i32 %i
  %v = load float, ptr addrspace(5) %p
  call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %v, ptr addrspace(8) poison, i32 0, i32 0, i32 0)
  ret void
}
