; A poison lane must not spread to the others in its element. We freeze only where LLVM lets it.
; RUN: irstep-cli opt -S -passes=irstep-promote-alloca --trace=%t.ours %s \
; RUN:   | FileCheck %s --implicit-check-not="= alloca" --implicit-check-not="freeze {{.*}} %%w"
; RUN: irstep-cli check %t.ours
; RUN: irstep-cli opt -disable-output -passes=amdgpu-promote-alloca-to-vector --trace=%t.stock %s
; RUN: %if fault-merged-lanes %{ irstep-cli decisions %t.stock | FileCheck %s --check-prefix=WHY --implicit-check-not=DIFFERS %}
; RUN: %if fault-merged-lanes %{ not irstep-cli check %t.stock --function=element %}
; RUN: %if fault-merged-lanes %{ not irstep-cli check %t.stock --function=part %}
; RUN: %if fault-merged-lanes %{ not irstep-cli check %t.stock --function=whole %}
; RUN: %if fault-merged-lanes %{ not irstep-cli check %t.stock --function=next_round %}

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @element(
; CHECK: [[FROZEN:%.*]] = freeze <2 x i16> %w
; CHECK: bitcast <2 x i16> [[FROZEN]] to <1 x i32>
; WHY: on element
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose: LLVM 22.1 merges the lanes of %w into i32 elements, so a poison lane spreads
define i16 @element(i16 %x) {
  %a = alloca [4 x i32], addrspace(5)
  %w = insertelement <2 x i16> poison, i16 %x, i32 0
  store <2 x i16> %w, ptr addrspace(5) %a
  %v = load <2 x i16>, ptr addrspace(5) %a
  %e = extractelement <2 x i16> %v, i32 0
  ret i16 %e
}

; CHECK-LABEL: @part(
; CHECK: freeze <4 x i16> %w
; WHY: on part
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose
define i16 @part(i16 %x, i1 %c) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> zeroinitializer, ptr addrspace(5) %a
  %w = insertelement <4 x i16> poison, i16 %x, i32 0
  %i = zext i1 %c to i32
  %p = getelementptr inbounds i64, ptr addrspace(5) %a, i32 %i
  store <4 x i16> %w, ptr addrspace(5) %p
  %v = load <2 x i16>, ptr addrspace(5) %a
  %e = extractelement <2 x i16> %v, i32 0
  ret i16 %e
}

; CHECK-LABEL: @whole(
; CHECK: freeze <4 x i32> %w
; WHY: on whole
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose
define i8 @whole(i32 %x) {
  %a = alloca [2 x i64], align 16, addrspace(5)
  %w = insertelement <4 x i32> poison, i32 %x, i32 0
  store <4 x i32> %w, ptr addrspace(5) %a
  %v = load <16 x i8>, ptr addrspace(5) %a
  %e = extractelement <16 x i8> %v, i32 0
  ret i8 %e
}

; CHECK-LABEL: @copied(
; CHECK: freeze <2 x i16> %w
; WHY: on copied
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose
define i16 @copied(i16 %x) {
  %a = alloca [6 x i32], addrspace(5)
  %w = insertelement <2 x i16> poison, i16 %x, i32 0
  store <2 x i16> %w, ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 3
  call void @llvm.memcpy(ptr addrspace(5) %p, ptr addrspace(5) %a, i32 12, i1 false)
  %v = load <2 x i16>, ptr addrspace(5) %p
  %e = extractelement <2 x i16> %v, i32 0
  ret i16 %e
}

; CHECK-LABEL: @next_round(
; CHECK: freeze <2 x i16> %w
; WHY: on next_round
; WHY-NEXT: DIFFERS from LLVM{{.*}} on purpose
define i16 @next_round(i16 %x) {
entry:
  %a = alloca [4 x i32], addrspace(5)
  store i32 0, ptr addrspace(5) %a
  %w = insertelement <2 x i16> poison, i16 %x, i32 0
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %v = load <2 x i16>, ptr addrspace(5) %a
  store <2 x i16> %w, ptr addrspace(5) %a
  br i1 %again, label %loop, label %done
done:
  %e = extractelement <2 x i16> %v, i32 0
  ret i16 %e
}

; From here on LLVM is right, and we give the same.
; CHECK-LABEL: @never_read_apart(
define <2 x i16> @never_read_apart(<2 x i16> %w, ptr %out) {
  %a = alloca [4 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %a, i32 1
  store i32 1, ptr addrspace(5) %second
  store <2 x i16> %w, ptr addrspace(5) %a
  %together = load i32, ptr addrspace(5) %a
  store i32 %together, ptr %out
  %unused = load <2 x i16>, ptr addrspace(5) %a
  %elsewhere = load <2 x i16>, ptr addrspace(5) %second
  store i32 2, ptr addrspace(5) %a
  %overwritten = load <2 x i16>, ptr addrspace(5) %a
  store <2 x i16> %w, ptr addrspace(5) %a
  %sum = add <2 x i16> %elsewhere, %overwritten
  ret <2 x i16> %sum
}

; CHECK-LABEL: @casts_cancel(
; CHECK: ret <4 x i16> %w
define <4 x i16> @casts_cancel(<4 x i16> %w) {
  %a = alloca [2 x i32], align 8, addrspace(5)
  store <4 x i16> %w, ptr addrspace(5) %a
  %v = load <4 x i16>, ptr addrspace(5) %a
  ret <4 x i16> %v
}

; CHECK-LABEL: @no_lone_poison(
define <8 x i16> @no_lone_poison(<2 x i16> noundef %w, i32 %x) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <2 x i16> %w, ptr addrspace(5) %a
  %second = getelementptr i32, ptr addrspace(5) %a, i32 1
  %w.cut = bitcast i32 %x to <2 x i16>
  store <2 x i16> %w.cut, ptr addrspace(5) %second
  %third = getelementptr i32, ptr addrspace(5) %a, i32 2
  store <2 x i16> poison, ptr addrspace(5) %third
  %fourth = getelementptr i32, ptr addrspace(5) %a, i32 3
  store <2 x i16> <i16 7, i16 poison>, ptr addrspace(5) %fourth
  %v = load <8 x i16>, ptr addrspace(5) %a
  ret <8 x i16> %v
}

; CHECK-LABEL: @piece_of_one_lane(
; CHECK: extractelement <2 x i64>
define <1 x i64> @piece_of_one_lane(<4 x i32> %w, i1 %c) {
  %a = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %w, ptr addrspace(5) %a
  %i = zext i1 %c to i32
  %p = getelementptr inbounds i64, ptr addrspace(5) %a, i32 %i
  %v = load <1 x i64>, ptr addrspace(5) %p, align 8
  ret <1 x i64> %v
}
