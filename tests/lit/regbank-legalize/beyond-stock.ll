; LLVM 22's new bank selection has no rule for these, or a wrong one.
; DEFINE: %{llc} = irstep-cli llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1250 -global-isel -new-reg-bank-select \
; DEFINE:   -verify-machineinstrs --own=irstep-regbankselect,irstep-regbanklegalize %s -o -
; RUN: %{llc} --check-banks --trace=%t.ours | FileCheck %s
; RUN: irstep-cli decisions %t.ours | FileCheck %s --check-prefix=WHY
; RUN: %{llc} -global-isel-abort=2 --disable-rule=regbanklegalize.read-first-lane,regbanklegalize.expand 2>&1 >/dev/null \
; RUN:   | FileCheck %s --check-prefix=OFF

; CHECK-LABEL: cluster_scalar_address:
; CHECK: v_readfirstlane_b32 [[MASK:s[0-9]+]], v0
; CHECK: s_mov_b32 m0, [[MASK]]
; CHECK: cluster_load_b64 v[{{.*}}], v{{[0-9]+}}, s[0:1]
; WHY: For llvm.amdgcn.cluster.load.b64, %{{[0-9]+}} must be scalar but may differ between lanes, so it is read from the first lane.
; OFF: fallback path for cluster_scalar_address
define amdgpu_ps <2 x float> @cluster_scalar_address(ptr addrspace(1) inreg %from, i32 %groups) {
  %bits = call <2 x i32> @llvm.amdgcn.cluster.load.b64.v2i32(ptr addrspace(1) %from, i32 0, i32 %groups)
  %pair = bitcast <2 x i32> %bits to <2 x float>
  ret <2 x float> %pair
}

; CHECK-LABEL: cluster_vector_address:
; CHECK-NOT: v_readfirstlane
; CHECK: cluster_load_b32 v0, v[0:1], off
define amdgpu_ps float @cluster_vector_address(ptr addrspace(1) %from, i32 inreg %groups) {
  %bits = call i32 @llvm.amdgcn.cluster.load.b32.i32(ptr addrspace(1) %from, i32 0, i32 %groups)
  %number = bitcast i32 %bits to float
  ret float %number
}

; CHECK-LABEL: magnitude:
; CHECK: v_sub_nc_u32_e32 [[NEGATED:v[0-9]+]], 0, v0
; CHECK: v_max_i32_e32 v0, v0, [[NEGATED]]
; OFF: fallback path for magnitude
define i32 @magnitude(i32 %x) {
  %result = call i32 @llvm.abs.i32(i32 %x, i1 false)
  ret i32 %result
}

; CHECK-LABEL: leading_zeros:
; CHECK-DAG: v_clz_i32_u32_e32 [[LOW:v[0-9]+]], v0
; CHECK-DAG: v_or_b32_e32 {{v[0-9]+}}, 32, [[LOW]]
; CHECK: v_min_u32
define i64 @leading_zeros(i64 %x) {
  %result = call i64 @llvm.ctlz.i64(i64 %x, i1 true)
  ret i64 %result
}

; CHECK-LABEL: each_lane_picks:
; CHECK: v_cmp_eq_u32_e32 vcc_lo, 1, v3
; CHECK: v_cndmask_b32_e32 v0, v0, v1
; CHECK: v_cmp_eq_u32_e32 vcc_lo, 2, v3
; CHECK: v_cndmask_b32_e32 v0, v0, v2
define i32 @each_lane_picks(<3 x i32> %all, i32 %index) {
  %result = extractelement <3 x i32> %all, i32 %index
  ret i32 %result
}

; CHECK-LABEL: each_lane_calls:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: v_readfirstlane_b32
; CHECK: s_swap_pc_i64
; CHECK: s_cbranch_execnz [[LOOP]]
define amdgpu_gfx i32 @each_lane_calls(ptr %callee) {
  %result = call amdgpu_gfx i32 %callee(i32 1)
  ret i32 %result
}

; CHECK-LABEL: store_to_each_lanes_buffer:
; CHECK: [[LOOP:.LBB[0-9_]+]]:
; CHECK: buffer_store_b32
; CHECK: s_cbranch_execnz [[LOOP]]
define amdgpu_ps void @store_to_each_lanes_buffer(<4 x i32> %buffer, float %value) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %value, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: upper_half:
; CHECK: s_lshr_b32 {{s[0-9]+}}, s0, 16
; CHECK-COUNT-2: s_maximum_f16
define amdgpu_ps half @upper_half(<2 x half> inreg %pair, half inreg %floor) {
  %low = extractelement <2 x half> %pair, i32 0
  %high = extractelement <2 x half> %pair, i32 1
  %greater = call half @llvm.maximum.f16(half %low, half %high)
  %result = call half @llvm.maximum.f16(half %greater, half %floor)
  ret half %result
}
