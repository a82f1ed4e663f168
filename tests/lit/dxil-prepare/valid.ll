; The verifier asks for some attributes that DXIL lacks. It runs after the pass.
; RUN: irstep-cli opt -S -passes=irstep-dxil-prepare --trace=%t.on %s | FileCheck %s --implicit-check-not=noundef
; RUN: irstep-cli decisions %t.on | FileCheck %s --check-prefix=WHY
; RUN: irstep-cli opt -disable-output -passes=irstep-dxil-prepare --decision-limit=1 %s

; CHECK: define void @forward(ptr swiftself %self)
; CHECK-NEXT: musttail call void @method(ptr swiftself %self)
define void @forward(ptr noundef swiftself %self) {
  musttail call void @method(ptr noundef swiftself %self)
  ret void
}

; CHECK: declare void @method(ptr)
declare void @method(ptr swiftself)

; CHECK: asm "", "=*m"(ptr elementtype(i32) %p)
; CHECK: @llvm.preserve.array.access.index.p0.p0(ptr elementtype([2 x i32]) %p,
; WHY: refused dxil-prepare.needed-attributes
; WHY: Kept on the call, though DXIL cannot express it: elementtype(i32) on parameter 1
; WHY-NEXT: LLVM 22.1: removes elementtype
define ptr @typed(ptr %p) {
  call void asm "", "=*m"(ptr noundef elementtype(i32) %p)
  %second = call ptr @llvm.preserve.array.access.index.p0.p0(ptr elementtype([2 x i32]) %p, i32 1, i32 1)
  ret ptr %second
}

; CHECK: call void @fails(ptr swifterror %error)
define void @catches() {
  %error = alloca swifterror ptr
  call void @fails(ptr swifterror %error)
  ret void
}
declare void @fails(ptr swifterror)

; CHECK: call void @takes(ptr preallocated(i32) %slot)
define void @sets_up() {
  %setup = call token @llvm.call.preallocated.setup(i32 1)
  %slot = call ptr @llvm.call.preallocated.arg(token %setup, i32 0) preallocated(i32)
  call void @takes(ptr preallocated(i32) %slot) ["preallocated"(token %setup)]
  ret void
}
declare void @takes(ptr preallocated(i32))
