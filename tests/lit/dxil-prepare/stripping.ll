; RUN: irstep-cli opt -S -passes=irstep-dxil-prepare --trace=%t.on %s | FileCheck %s --implicit-check-not=dx.rootsignatures
; RUN: irstep-cli decisions %t.on | FileCheck %s --check-prefix=WHY
; RUN: irstep-cli opt -S -passes=irstep-dxil-prepare %s -o %t.off \
; RUN:   --disable-rule=dxil-prepare.newer-attributes,dxil-prepare.string-attributes,dxil-prepare.instruction-metadata \
; RUN:   --disable-rule=dxil-prepare.module-flags,dxil-prepare.root-signatures
; RUN: opt -S %s -o %t.untouched
; RUN: diff %t.untouched %t.off
; RUN: irstep-cli opt -S -passes=irstep-dxil-prepare %s --disable-rule=dxil-prepare.experimental-attributes \
; RUN:   | FileCheck %s --check-prefix=VALIDATED
; RUN: sed 's/i32 0, i32 0/i32 1, i32 8/' %s | irstep-cli opt -S -passes=irstep-dxil-prepare \
; RUN:   | FileCheck %s --check-prefix=VALIDATED
; RUN: grep -v dx.valver %s | irstep-cli opt -S -passes=irstep-dxil-prepare | FileCheck %s --check-prefix=VALIDATED

target triple = "dxil-pc-shadermodel6.6-compute"

; CHECK: declare zeroext i8 @sample(ptr nonnull) [[SAMPLE:#[0-9]+]]
declare noundef zeroext i8 @sample(ptr nonnull captures(none)) nounwind willreturn memory(read)

; CHECK: define void @main(ptr %p) [[MAIN:#[0-9]+]]
define void @main(ptr noundef %p) #0 {
; CHECK-NEXT: call zeroext i8 @sample(ptr nonnull %p) [[CALL:#[0-9]+]], !dx.precise !{{[0-9]+$}}
  %a = call noundef zeroext i8 @sample(ptr noundef nonnull %p) nosync "site", !dx.precise !{}, !mine !{}
; CHECK-NEXT: load i8, ptr %p, align 1, !range !{{[0-9]+}}, !dx.nonuniform !{{[0-9]+$}}
  %b = load i8, ptr %p, !range !{i8 0, i8 2}, !dx.nonuniform !{}
  ret void
}

; CHECK-DAG: attributes [[SAMPLE]] = { nounwind memory(read) }
; CHECK-DAG: attributes [[MAIN]] = { noinline "exp-tiles" "fp32-denorm-mode"="ftz" "waveops-include-helper-lanes" }
; CHECK-DAG: attributes [[CALL]] = { "site" }
; VALIDATED: = { noinline "fp32-denorm-mode"="ftz" "waveops-include-helper-lanes" }
attributes #0 = { noinline norecurse "exp-tiles" "fp32-denorm-mode"="ftz" "hlsl.shader"="compute" "waveops-include-helper-lanes" }

; CHECK-DAG: !{i32 2, !"most", i32 3}
; CHECK-DAG: !{i32 2, !"least", i32 4}
; CHECK-DAG: !{i32 6, !"all", !{{[0-9]+}}}
!llvm.module.flags = !{!0, !1, !2}
!dx.valver = !{!3}
!dx.rootsignatures = !{!4}
!0 = !{i32 7, !"most", i32 3}
!1 = !{i32 8, !"least", i32 4}
!2 = !{i32 6, !"all", !{}}
!3 = !{i32 0, i32 0}
!4 = !{ptr @main, !{}, i32 2}

; WHY-DAG: Removed: !mine, which DXIL does not allow on an instruction.
; WHY-DAG: Kept: DXIL allows !range, !dx.nonuniform.
; WHY-DAG: Removed from the call: nosync, noundef, which LLVM 3.7 did not have.
; WHY-DAG: Removed from @sample: willreturn, noundef, captures, which
; WHY-DAG: exp-tiles stays: dx.valver is 0.0
; WHY-DAG: Removed from @main: hlsl.shader, which DXIL does not define.
; WHY-DAG: The flag "least" becomes a Warning (2): its behaviour is 8
; WHY-DAG: The flag "all" is kept
; WHY-DAG: applied dxil-prepare.root-signatures
