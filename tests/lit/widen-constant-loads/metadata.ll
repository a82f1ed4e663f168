; RUN: irstep-cli opt -S -passes=irstep-widen-constant-loads --trace=%t.on %s | FileCheck %s
; RUN: irstep-cli decisions %t.on | FileCheck %s --check-prefix=WHY
; RUN: irstep-cli opt -S -passes=irstep-widen-constant-loads %s \
; RUN:   --disable-rule=widen-constant-loads.keep-metadata,widen-constant-loads.rewrite-range \
; RUN:   | FileCheck %s --check-prefix=OFF
; RUN: irstep-cli opt -S -passes=irstep-widen-constant-loads --decision-limit=1 %s | FileCheck %s --check-prefix=FIRST

; OFF-COUNT-3: load i32, ptr addrspace(6) %table, align 4{{$}}

target triple = "amdgcn-amd-amdhsa"

declare void @use(...)

define amdgpu_kernel void @metadata(ptr addrspace(6) %table) {
; CHECK: load i32, {{.*}}, align 4, !range [[MONTH:![0-9]+]], !invariant.load
; WHY: The wide load keeps !invariant.load.
; WHY: The !range becomes "at least 1"
; WHY-NOT: noted
; FIRST: load i32
  %month = load i8, ptr addrspace(6) %table, align 4, !range !{i8 1, i8 13}, !invariant.load !{}

; CHECK: load i32, {{.*}}, align 4{{$}}
; WHY: applied widen-constant-loads.drop-range
; FIRST: %hour = load i8
  %hour = load i8, ptr addrspace(6) %table, align 4, !range !{i8 0, i8 24}

; CHECK: load i32, {{.*}}, align 4, !range [[ZONE:![0-9]+]]
; WHY: The !range becomes "at least 244"
  %zone = load i8, ptr addrspace(6) %table, align 4, !range !{i8 -12, i8 0}

  call void (...) @use(i8 %month, i8 %hour, i8 %zone)
  ret void
}

; CHECK-DAG: [[MONTH]] = !{i32 1, i32 0}
; CHECK-DAG: [[ZONE]] = !{i32 244, i32 0}
