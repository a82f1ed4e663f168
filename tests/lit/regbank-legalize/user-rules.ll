; DEFINE: %{stock} = irstep-cli llc -mtriple=amdgcn -mcpu=gfx1100 -global-isel -new-reg-bank-select -verify-machineinstrs %s -o -
; DEFINE: %{ours} = %{stock} --own=irstep-regbankselect,irstep-regbanklegalize

; RUN: not %{ours} --trace=%t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
; RUN: irstep-cli decisions %t.missing --json | FileCheck %s --check-prefix=SUGGESTED
; MISSING: irstep-regbanklegalize: No bank rule matches llvm.amdgcn.lerp with divergent s32, divergent s32, uniform s32, uniform s32. (in function: blend)
; SUGGESTED: regbanklegalize.no-rule
; SUGGESTED-SAME: Suggested row
; SUGGESTED-SAME: llvm.amdgcn.lerp: divergent s32, divergent s32, uniform s32, uniform s32 -> vgpr = vgpr, vgpr, vgpr

; RUN: %{ours} -global-isel-abort=2 2>&1 | FileCheck %s --check-prefix=FALLBACK
; FALLBACK: used fallback path for blend

; A twin that lacks a rule does not report a failure of its own.
; RUN: %if fault-no-lerp-rule %{ %{stock} -global-isel-abort=2 -pass-remarks-missed=irstep --trace=%t.twin 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FALLBACK --implicit-check-not='No bank rule' %}

; RUN: %{ours} --bank-rules=%S/Inputs/lerp.rules --trace=%t.added | FileCheck %s
; RUN: irstep-cli decisions %t.added --json | FileCheck %s --check-prefix=ADDED
; CHECK: v_mul_lo_u32
; CHECK: v_lerp_u8
; ADDED: lerp.rules:5: uniform s32 -> vgpr = vgpr, vgpr
; ADDED: lerp.rules:2: s32 -> vgpr = vgpr, vgpr, vgpr

; The trace holds the rules, so a query can replay the run when their file is gone.
; RUN: cp %S/Inputs/lerp.rules %t.rules
; RUN: %{ours} --bank-rules=%t.rules -stop-after=amdgpu-regbank-combiner --trace=%t.kept
; RUN: rm %t.rules
; RUN: irstep-cli steps %t.kept --json | awk -F'[:,]' '/irstep-regbanklegalize/ { print $2 }' \
; RUN:   | xargs -I STEP irstep-cli query %t.kept --step=STEP --function=blend uniformity \
; RUN:   | FileCheck %s --check-prefix=QUERY
; QUERY: vgpr divergent

; RUN: not %{ours} --bank-rules=%S/Inputs/bad.rules 2>&1 | FileCheck %s --check-prefix=BAD --implicit-check-not=blend
; BAD: bad.rules:3: 'vgrp' is no bank
; RUN: not %{ours} --bank-rules=%t.absent 2>&1 | FileCheck %s --check-prefix=ABSENT
; ABSENT: --bank-rules: cannot read '{{.*}}.absent': No such file or directory

define amdgpu_ps float @blend(i32 %pixel, i32 inreg %a, i32 inreg %b) {
  %tint = mul i32 %a, %b
  %mixed = call i32 @llvm.amdgcn.lerp(i32 %pixel, i32 %tint, i32 %b)
  %result = bitcast i32 %mixed to float
  ret float %result
}
