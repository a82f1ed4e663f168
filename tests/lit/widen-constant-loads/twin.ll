; The stock pass also expands the division, which must not count against the agreement.
; DEFINE: %{stock} = -S -mcpu=gfx900 -passes=amdgpu-codegenprepare
; RUN: irstep-cli opt %{stock} -amdgpu-codegenprepare-widen-constant-loads --trace=%t.on %s -o %t.stock
; RUN: FileCheck %s < %t.stock
; RUN: irstep-cli decisions %t.on | FileCheck %s --check-prefix=ON
; RUN: irstep-cli opt %{stock} -amdgpu-codegenprepare-widen-constant-loads --own=irstep-widen-constant-loads %s -o %t.own
; RUN: diff %t.stock %t.own
; RUN: irstep-cli opt %{stock} --trace=%t.off %s -disable-output
; RUN: irstep-cli decisions %t.off | FileCheck %s --check-prefix=OFF
; RUN: irstep-cli opt %{stock} -amdgpu-codegenprepare-widen-constant-loads --trace=%t.altered %s -disable-output \
; RUN:   --disable-rule=widen-constant-loads.keep-metadata
; RUN: irstep-cli decisions %t.altered | FileCheck %s --check-prefix=ALTERED

; ON: amdgpu-codegenprepare on shapes
; ON-NEXT: agrees with LLVM
; ON-COUNT-4: applied widen-constant-loads.widen

; OFF: refused widen-constant-loads.switched-off
; OFF: without -amdgpu-codegenprepare-widen-constant-loads, so see amdgpu-late-codegenprepare
; OFF-NEXT: With the flag: it would be widened here
; OFF: With the flag: still not widened: the load is 1-byte aligned

; ALTERED: DIFFERS from LLVM

target triple = "amdgcn-amd-amdhsa"

declare void @use(...)

define amdgpu_kernel void @shapes(ptr addrspace(4) %table, i16 %total) {
; CHECK: trunc i32 %{{.*}} to i16
; CHECK-NEXT: bitcast i16 %{{.*}} to bfloat
  %scale = load bfloat, ptr addrspace(4) %table, align 4, !invariant.load !{}
; CHECK: bitcast i24 %{{.*}} to <3 x i8>
  %colour = load <3 x i8>, ptr addrspace(4) %table, align 4
; CHECK: bitcast i5 %{{.*}} to <5 x i1>
  %flags = load <5 x i1>, ptr addrspace(4) %table, align 4
  %count = load i16, ptr addrspace(4) %table, align 4, !range !{i16 3, i16 90}
  %odd = load i8, ptr addrspace(4) %table, align 1
; CHECK-NOT: udiv
  %mean = udiv i16 %total, %count
  call void (...) @use(bfloat %scale, <3 x i8> %colour, <5 x i1> %flags, i16 %mean, i8 %odd)
  ret void
}
