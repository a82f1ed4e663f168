; RUN: irstep-cli opt -S -passes=irstep-dxil-prepare --trace=%t.on %s | FileCheck %s
; RUN: irstep-cli decisions %t.on | FileCheck %s --check-prefix=WHY
; RUN: irstep-cli opt -S -dxil-prepare %s | FileCheck %s
; RUN: irstep-cli opt -S -passes=dxil-prepare %s \
; RUN:   --disable-rule=dxil-prepare.global-array,dxil-prepare.array-alloca,dxil-prepare.constant-geps \
; RUN:   | FileCheck %s --check-prefix=ARRAYS-OFF
; RUN: irstep-cli opt -S -passes=dxil-prepare %s --disable-rule=dxil-prepare.type-agrees | FileCheck %s --check-prefix=ALL
; RUN: irstep-cli opt -S -passes=dxil-prepare %s --disable-rule=dxil-prepare.insert-bitcast | FileCheck %s --check-prefix=NONE

; NONE: @agreeing(
; NONE-NOT: = bitcast

target triple = "dxil-pc-shadermodel6.6-compute"

@bins = addrspace(3) global [8 x i32] zeroinitializer
@pair = global { i32, float } zeroinitializer

; CHECK-LABEL: @agreeing(
; CHECK-NOT: bitcast
; WHY: refused dxil-prepare.type-agrees
; WHY: No bitcast: the GEP uses float, and %p points to float.
; ALL-LABEL: @agreeing(
; ALL-NEXT: bitcast ptr %p
define void @agreeing(ptr %p) {
  %next = getelementptr float, ptr %p, i32 1
  %value = load float, ptr %next
  store float %value, ptr getelementptr ({ i32, float }, ptr @pair, i32 0, i32 1)
  ret void
}

; CHECK-LABEL: @conflicting(
; CHECK-NEXT: %1 = bitcast ptr %p to ptr
; CHECK-NEXT: store atomic volatile i32 7, ptr %1 release, align 16
; CHECK-NEXT: %2 = bitcast ptr %p to ptr
; CHECK-NEXT: %3 = load atomic i16, ptr %2 syncscope("singlethread") acquire, align 8, !range
; CHECK-NEXT: %byte = load i8, ptr %p
; WHY: Bitcast inserted: the store uses i32, but %p counts as pointing to i8, since it is treated both as i32 and as i16.
define void @conflicting(ptr %p) {
  store atomic volatile i32 7, ptr %p release, align 16
  %low = load atomic i16, ptr %p syncscope("singlethread") acquire, align 8, !range !{i16 0, i16 8}
  %byte = load i8, ptr %p
  ret void
}

; CHECK-LABEL: @elements(
; CHECK-NOT: bitcast
; WHY: No bitcast: the load uses i32, and @bins is a global array of i32.
; WHY: No bitcast: the store uses i32, and %local is an array alloca of i32.
; WHY: No bitcast: the store uses i32, and constant GEPs lead down to @bins, which is a global array of i32.
; ARRAYS-OFF-LABEL: @elements(
; ARRAYS-OFF: bitcast ptr addrspace(3) @bins
; ARRAYS-OFF: bitcast ptr %local
; ARRAYS-OFF: bitcast ptr addrspace(3) getelementptr
define void @elements() {
  %local = alloca [2 x i32]
  %first = load i32, ptr addrspace(3) @bins
  store i32 %first, ptr %local
  store i32 %first, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) getelementptr (i64, ptr addrspace(3) @bins, i32 1), i32 3)
  ret void
}

; CHECK-LABEL: @not_elements(
; CHECK: bitcast ptr addrspace(3) @bins
; CHECK: bitcast ptr %local
; CHECK: bitcast ptr addrspace(3) getelementptr
define void @not_elements() {
  %local = alloca [2 x i32]
  %first = load float, ptr addrspace(3) @bins
  store float %first, ptr %local
  store float %first, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @bins, i32 5)
  ret void
}

; CHECK-LABEL: @unusual(
; CHECK-NEXT: %1 = bitcast ptr %p to ptr
; CHECK-NEXT: %2 = load ptr, ptr %1
; CHECK-NEXT: %3 = bitcast ptr %2 to ptr
; CHECK: bitcast ptr null
; CHECK: bitcast ptr @unusual
; CHECK-NOT: bitcast
; WHY: %p points to a typed pointer
; WHY: %inner was loaded through a bitcast
; WHY: null counts as pointing to i8, since nothing gives it a type
; WHY: @unusual points to a function
; WHY: Left alone: %many is a vector of pointers
define void @unusual(ptr %p, <2 x ptr> %many) {
  %inner = load ptr, ptr %p
  store i32 0, ptr %inner
  store i32 0, ptr null
  %code = load i32, ptr @unusual
  %each = getelementptr i32, <2 x ptr> %many, i32 1
  ret void
}
