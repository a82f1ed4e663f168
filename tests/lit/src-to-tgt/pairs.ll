; RUN: irstep-cli opt -S -passes=irstep-src-to-tgt --trace=%t.trace %s | FileCheck %s

; CHECK-LABEL: define internal i8 @src(i8 noundef
; CHECK-NEXT: shl i8
; CHECK-NEXT: call i8 @src(
define internal i8 @src(i8 %x) {
  %twice = mul i8 %x, 2
  %r = call i8 @src(i8 %twice)
  ret i8 %r
}

define i8 @tgt(i8 noundef %x) {
  %twice = shl i8 %x, 1
  %r = call i8 @tgt(i8 %twice)
  ret i8 %r
}

; CHECK-LABEL: define i8 @src2(
; CHECK-NEXT: ret i8 2
define i8 @src2() {
  ret i8 1
}

define i8 @tgt2() {
  ret i8 2
}

; CHECK-LABEL: define i8 @src_alone(
; CHECK-NEXT: ret i8 3
define i8 @src_alone() {
  ret i8 3
}
