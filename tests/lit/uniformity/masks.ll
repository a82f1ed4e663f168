; Selection keeps what a value does across the lanes, though masks and reductions are in SGPRs.
; DEFINE: %{select} = irstep-cli llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 %s -o %t.mir
; DEFINE: %{ask} = irstep-cli query %t.trace --step=0 uniformity
; DEFINE: %{check} = irstep-cli llc -mcpu=gfx1100 -run-pass=none %t.mir -o /dev/null --trace=%t.trace \
; DEFINE:   && %{ask} --function=same_offset | FileCheck %s --check-prefix=SAME --implicit-check-not=divergent \
; DEFINE:   && %{ask} --function=own_offset | FileCheck %s --check-prefix=OWN --implicit-check-not="address space" \
; DEFINE:   && %{ask} --function=flat | FileCheck %s --check-prefix=FLAT \
; DEFINE:   && %{ask} --function=joined | FileCheck %s --check-prefix=JOINED \
; DEFINE:   && %{ask} --function=left | FileCheck %s --check-prefix=LEFT \
; DEFINE:   && %{ask} --function=live | FileCheck %s --check-prefix=LIVE \
; DEFINE:   && %{ask} --function=quad | FileCheck %s --check-prefix=QUAD \
; DEFINE:   && %{ask} --function=whole_wave | FileCheck %s --check-prefix=WAVE --implicit-check-not=divergent
; RUN: %{select} -stop-after=si-i1-copies && %{check}
; RUN: %{select} -global-isel -stop-after=instruction-select && %{check}

; The buffer load's memory operand has no pointer.
; SAME: uniform
define amdgpu_ps float @same_offset(<4 x i32> inreg %buffer, float inreg %x) {
  %offset = fptoui float %x to i32
  %v = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  ret float %v
}

; OWN: [[OFFSET:%[0-9]+]] {{.*}} divergent: it is an argument
; OWN: divergent: it depends on [[OFFSET]],
define amdgpu_ps float @own_offset(<4 x i32> inreg %buffer, i32 %offset) {
  %v = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  ret float %v
}

; FLAT: divergent: it is loaded from address space 0
define amdgpu_ps float @flat(ptr inreg %p) {
  %v = load float, ptr %p
  ret float %v
}

; JOINED: vgpr_32 divergent: it reads its lane's bit of a mask that is a phi in %bb.{{[0-9]+}}, where lanes meet again
define amdgpu_ps float @joined(i32 %x, i32 inreg %n) {
entry:
  %some = icmp ne i32 %n, 0
  %low = icmp ult i32 %x, 7
  br i1 %low, label %few, label %done
few:
  call void @llvm.amdgcn.s.sleep(i32 1)
  br label %done
done:
  %flag = phi i1 [ %some, %entry ], [ true, %few ]
  %v = select i1 %flag, float 1.0, float 2.0
  ret float %v
}

; LEFT: vgpr_32 divergent: it {{.*}} after the loop
define amdgpu_ps float @left(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %third = icmp eq i32 %i, 2
  call void @llvm.amdgcn.s.sleep(i32 1)
  %more = icmp ult i32 %i, %x
  br i1 %more, label %loop, label %done
done:
  %v = select i1 %third, float 1.0, float 2.0
  ret float %v
}

; LIVE-DAG: divergent: it reads its lane's bit of a mask that is the result of SI_LIVE_MASK
; LIVE-DAG: divergent: it reads its lane's bit of a mask that is the result of SI_PS_LIVE
define amdgpu_ps <2 x float> @live() {
  %now = call i1 @llvm.amdgcn.live.mask()
  %at.start = call i1 @llvm.amdgcn.ps.live()
  %one = select i1 %now, float 1.0, float 2.0
  %other = select i1 %at.start, float 1.0, float 2.0
  %half = insertelement <2 x float> poison, float %one, i32 0
  %both = insertelement <2 x float> %half, float %other, i32 1
  ret <2 x float> %both
}

; QUAD: divergent: it reads its lane's bit of a mask that depends on
define amdgpu_ps float @quad(i32 %x) {
  %low = icmp ult i32 %x, 7
  %any = call i1 @llvm.amdgcn.wqm.vote(i1 %low)
  %v = select i1 %any, float 1.0, float 2.0
  ret float %v
}

; WAVE: divergent: it is an argument
define amdgpu_ps void @whole_wave(i32 %x, ptr addrspace(1) inreg %out) {
  %most = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 1)
  store volatile i32 %most, ptr addrspace(1) %out
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %x, i32 1)
  store volatile i32 %sum, ptr addrspace(1) %out
  %third = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 2)
  store volatile i32 %third, ptr addrspace(1) %out
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  store volatile i32 %first, ptr addrspace(1) %out
  %low = icmp ult i32 %x, 7
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %low)
  %count = call i32 @llvm.ctpop.i32(i32 %votes)
  store volatile i32 %count, ptr addrspace(1) %out
  %mask = call i32 @llvm.amdgcn.icmp.i32.i32(i32 %x, i32 9, i32 32)
  store volatile i32 %mask, ptr addrspace(1) %out
  ret void
}
