; After selection, only a true source makes a value divergent.
; DEFINE: %{select} = irstep-cli llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o %t.mir
; DEFINE: %{load} = irstep-cli llc -mcpu=gfx942 -run-pass=none %t.mir -o /dev/null --trace=%t.trace
; DEFINE: %{ask} = irstep-cli query %t.trace --step=0 uniformity
; DEFINE: %{check} = %{load} \
; DEFINE:   && %{ask} --function=quotient | FileCheck %s --check-prefix=QUOTIENT --implicit-check-not=divergent \
; DEFINE:   && %{ask} --function=quotient --json | FileCheck %s --check-prefix=JSON \
; DEFINE:   && %{ask} --function=sources | FileCheck %s --check-prefix=SOURCES --implicit-check-not="not known" \
; DEFINE:   && %{ask} --function=flag | FileCheck %s --check-prefix=FLAG \
; DEFINE:   && %{ask} --function=join | FileCheck %s --check-prefix=JOIN
; RUN: %{select} -stop-after=si-i1-copies && %{check}
; RUN: %{select} -global-isel -stop-after=instruction-select && %{check}

; QUOTIENT: vgpr_32 not known to be uniform: LLVM assumes that this V_{{[A-Z0-9_]+}}_e64 differs between lanes only because it reads the vector register %{{[0-9]+}}.
; QUOTIENT: not known to be uniform: it depends on %{{[0-9]+}}, which is not known to be uniform.
; JSON: "uniform":false,"bank":"vgpr_32","because":{"kind":"caution","value":null,{{.*}}"verdict":"not known to be uniform"}
define amdgpu_kernel void @quotient(ptr addrspace(1) %out, i32 %k, i32 %n) {
  %tiles = sdiv i32 %k, %n
  store i32 %tiles, ptr addrspace(1) %out
  ret void
}

; SOURCES-DAG: divergent: it is loaded from address space 5
; SOURCES-DAG: divergent: it is the result of an atomic operation
; SOURCES-DAG: divergent: it is the result of V_MBCNT_LO_U32_B32_e64
; SOURCES-DAG: divergent: it comes from inline assembly
define amdgpu_kernel void @sources(ptr addrspace(3) %out) {
  %slot = alloca i32, addrspace(5)
  %own = load volatile i32, ptr addrspace(5) %slot
  store volatile i32 %own, ptr addrspace(3) %out
  %ticket = atomicrmw xchg ptr addrspace(3) %out, i32 1 monotonic
  store volatile i32 %ticket, ptr addrspace(3) %out
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  store volatile i32 %lane, ptr addrspace(3) %out
  %any = call i32 asm "; any", "=v"()
  store volatile i32 %any, ptr addrspace(3) %out
  ret void
}

; The comparison's result is in an SGPR, where LLVM loses track of it.
; FLAG: divergent: it reads its lane's bit of a mask that depends on %{{[0-9]+}}, which is divergent.
define i32 @flag(i32 %x, i32 inreg %n) {
  %low = icmp ult i32 %x, 8
  %some = icmp ne i32 %n, 0
  %both = and i1 %low, %some
  %flag = zext i1 %both to i32
  ret i32 %flag
}

; JOIN: divergent: it is a phi in %bb.{{[0-9]+}}, where lanes meet again that took different ways at SI_IF
define float @join(i32 %x, float inreg %scale) {
entry:
  %low = icmp ult i32 %x, 8
  br i1 %low, label %few, label %done
few:
  %more = fadd float %scale, 1.0
  call void @llvm.amdgcn.s.sleep(i32 1)
  br label %done
done:
  %pick = phi float [ %more, %few ], [ 2.0, %entry ]
  ret float %pick
}
