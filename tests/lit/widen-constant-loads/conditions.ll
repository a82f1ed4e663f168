; Each load but the first fails one condition.
; RUN: irstep-cli opt -S -passes=irstep-widen-constant-loads --trace=%t.on %s | FileCheck %s
; RUN: irstep-cli decisions %t.on | FileCheck %s --check-prefix=WHY
; RUN: irstep-cli opt -S -passes=irstep-widen-constant-loads --trace=%t.off %s \
; RUN:   --disable-rule=widen-constant-loads.constant-memory,widen-constant-loads.simple \
; RUN:   --disable-rule=widen-constant-loads.aligned,widen-constant-loads.uniform,widen-constant-loads.used \
; RUN:   | FileCheck %s --check-prefix=OFF
; RUN: irstep-cli decisions %t.off | FileCheck %s --check-prefix=WHY-OFF
; RUN: irstep-cli opt -S -passes=irstep-widen-constant-loads %s --disable-rule=widen-constant-loads.widen \
; RUN:   | FileCheck %s --check-prefix=NONE
; RUN: irstep-cli opt -S -passes=irstep-widen-constant-loads %s -mtriple=x86_64 | FileCheck %s --check-prefix=NONE

; NONE: @conditions(
; NONE-NOT: trunc

target triple = "amdgcn-amd-amdhsa"

declare void @use(...)

define amdgpu_kernel void @conditions(ptr addrspace(4) %table, ptr addrspace(1) %buffer) {
; CHECK:      %1 = load i32, ptr addrspace(4) %table, align 4
; CHECK-NEXT: %2 = trunc i32 %1 to i8
; CHECK-NOT:  trunc
; CHECK:      @use(i8 %2, i64 %long, i8 %global, i8 %volatile, i8 %atomic, i16 %odd, i8 %own, { i8, i8 } %pair)
; WHY:      applied widen-constant-loads.widen (change 1)
; WHY-NEXT: %good = load i8
; WHY-NEXT: Widened: all lanes read the same i8 from 8-byte aligned constant memory
; OFF: %1 = load i32, ptr addrspace(4) %table, align 4
  %good = load i8, ptr addrspace(4) %table, align 8

; WHY: refused widen-constant-loads.narrow
; WHY: i64 has 64 bits
; OFF: %long = load i64
  %long = load i64, ptr addrspace(4) %table, align 8

; WHY: refused widen-constant-loads.constant-memory
; WHY: reads address space 1
; OFF: load i32, ptr addrspace(1) %buffer
; WHY-OFF: although it fails widen-constant-loads.constant-memory
  %global = load i8, ptr addrspace(1) %buffer, align 4

; WHY: refused widen-constant-loads.simple
; WHY: the load is volatile
; WHY: refused widen-constant-loads.simple
; WHY: the load is atomic
; OFF-COUNT-2: load i32, ptr addrspace(4) %table, align 4
  %volatile = load volatile i8, ptr addrspace(4) %table, align 4
  %atomic = load atomic i8, ptr addrspace(4) %table monotonic, align 4

; WHY: refused widen-constant-loads.aligned
; WHY: Not widened: the load is 2-byte aligned, and a 32-bit scalar load needs 4.
; WHY: ✘ 4-byte aligned: align 2
; OFF: load i32, ptr addrspace(4) %table, align 2
  %odd = load i16, ptr addrspace(4) %table, align 2

; WHY: refused widen-constant-loads.uniform
; WHY: through %slot can differ between lanes
; OFF: load i32, ptr addrspace(4) %slot
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(4) %table, i32 %lane
  %own = load i8, ptr addrspace(4) %slot, align 4

; WHY: refused widen-constant-loads.plain-bits
; WHY: no bitcast turns an integer into { i8, i8 }
; OFF: %pair = load { i8, i8 }
  %pair = load { i8, i8 }, ptr addrspace(4) %table, align 4

; WHY: refused widen-constant-loads.used
; WHY: nothing uses %unused
; OFF-NEXT: load i32
  %unused = load i8, ptr addrspace(4) %table, align 4

  call void (...) @use(i8 %good, i64 %long, i8 %global, i8 %volatile, i8 %atomic, i16 %odd, i8 %own, { i8, i8 } %pair)
  ret void
}
