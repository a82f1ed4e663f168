; DEFINE: %{ask} = irstep-cli query --function=twice

; RUN: irstep-cli opt -mtriple=nvptx64 -passes=instcombine -disable-output %s --trace=%t.ptx
; RUN: %{ask} %t.ptx uniformity --step=1 | FileCheck %s --check-prefix=PTX
; PTX: %sum {{.*}} divergent: it depends on %x

; RUN: irstep-cli opt -mtriple=x86_64 -passes=instcombine -disable-output %s --trace=%t.cpu
; RUN: not %{ask} %t.cpu uniformity --step=1 2>&1 | FileCheck %s --check-prefix=CPU
; CPU: error: LLVM has no notion of uniformity for x86_64

; RUN: irstep-cli llc -mtriple=amdgcn -mcpu=gfx900 %s -o - --trace=%t.llc > %t.s
; RUN: irstep-cli steps %t.llc --function=twice --changed > %t.steps
; RUN: awk '/phi-node-elimination/ { print "--step=" $1; exit }' %t.steps | not xargs %{ask} %t.llc uniformity 2>&1 | FileCheck %s --check-prefix=SSA
; RUN: awk 'END { print "--step=" $1 }' %t.steps | not xargs %{ask} %t.llc uniformity 2>&1 | FileCheck %s --check-prefix=ASM
; SSA: error: uniformity needs SSA form
; ASM: error: 'twice' is assembly after step

; A stored flag that writes a file is not run, and the answer stands as the code is the same.
; RUN: irstep-cli opt -mtriple=amdgcn -passes=instcombine -disable-output -pass-remarks-output=%t.yaml %s --trace=%t.writes
; RUN: rm %t.yaml
; RUN: %{ask} %t.writes uniformity --step=1 | FileCheck %s --check-prefix=PTX
; RUN: not test -e %t.yaml

; A response file is not read, and here the code then differs.
; RUN: echo -passes=instcombine > %t.flags
; RUN: irstep-cli opt -mtriple=amdgcn @%t.flags -disable-output %s --trace=%t.reads
; RUN: not %{ask} %t.reads uniformity --step=1 2>&1 | FileCheck %s --check-prefix=WITHHELD
; WITHHELD: error: the replay did not give 'twice' as it is after step 1: it ran without @{{.*}}.flags

define i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}
