; RUN: irstep-cli opt -S -passes=irstep-promote-alloca --trace=%t %s | FileCheck %s --check-prefix=KEPT
; RUN: irstep-cli decisions %t | FileCheck %s
; RUN: irstep-cli opt -S -passes=irstep-promote-alloca %s \
; RUN:   --disable-rule=promote-alloca.simple-access,promote-alloca.size-limit,promote-alloca.budget \
; RUN:   | FileCheck %s --check-prefix=OFF
; KEPT-NOT: freeze

target triple = "amdgcn-amd-amdhsa"

declare void @use(ptr addrspace(5))

define void @shapes(i32 %n) {
; CHECK: %counted stays in memory: it has an element count (%n)
  %counted = alloca i32, i32 %n, addrspace(5)
; CHECK: %scalar stays in memory: its type, i32, is not an array or a fixed vector.
  %scalar = alloca i32, addrspace(5)
; CHECK: %records stays in memory: a vector cannot have elements of type { i32, i8 }.
  %records = alloca [2 x { i32, i8 }], addrspace(5)
; CHECK: %flags stays in memory: i1 has a bit width of 1 in a vector but 8 in an array
  %flags = alloca [4 x i1], addrspace(5)
; CHECK: %single stays in memory: it has 1 element, too few for a vector.
  %single = alloca [1 x i32], addrspace(5)
; CHECK: %long stays in memory: as <33 x i32> it would take 33 registers, and one vector may take 32.
; OFF: %long = freeze <33 x i32> poison
  %long = alloca [33 x i32], addrspace(5)
  br label %later
later:
; CHECK: %late stays in memory: it is not a fixed slot made once in the entry block.
  %late = alloca [2 x i32], addrspace(5)
  ret void
}

define void @addresses(i32 %i, i32 %j, i1 %c, ptr %out) {
; CHECK: %odd stays in memory: %between is at byte offset 6, which does not count in whole 4-byte elements.
  %odd = alloca [4 x i32], addrspace(5)
  %between = getelementptr i8, ptr addrspace(5) %odd, i32 6
; CHECK: %grid stays in memory: the offset of %cell depends on both %i and %j
  %grid = alloca [2 x [2 x i32]], addrspace(5)
  %cell = getelementptr [2 x i32], ptr addrspace(5) %grid, i32 %i, i32 %j
; CHECK: %passed stays in memory: its address is passed to @use, and a register has no address.
; CHECK: %passed is not promoted, because one of its uses, a call, cannot be.
; CHECK: This store is kept, because %passed stays in memory.
  %passed = alloca [4 x i32], addrspace(5)
  store i32 0, ptr addrspace(5) %passed
  call void @use(ptr addrspace(5) %passed)
; CHECK: %stored stays in memory: its address is itself stored to memory
  %stored = alloca [4 x i32], addrspace(5)
  store ptr addrspace(5) %stored, ptr %out
; CHECK: %chosen stays in memory: a select chooses between its address and another
  %chosen = alloca [4 x i32], addrspace(5)
  %either = select i1 %c, ptr addrspace(5) %chosen, ptr addrspace(5) null
  ret void
}

define void @accesses(i32 %n, ptr %out) {
; CHECK: %watched stays in memory: this store is volatile
; OFF: %watched = freeze
  %watched = alloca [4 x i32], addrspace(5)
  store volatile i32 0, ptr addrspace(5) %watched
; CHECK: %narrow stays in memory: this store of i16 (16 bits) is not a plain cast of one i32 element (32 bits).
  %narrow = alloca [4 x i32], addrspace(5)
  store i16 0, ptr addrspace(5) %narrow
; CHECK: %aggregate stays in memory: this store of [2 x i32] moves neither a scalar nor a fixed vector.
  %aggregate = alloca [2 x i32], addrspace(5)
  store [2 x i32] zeroinitializer, ptr addrspace(5) %aggregate
; CHECK: %ragged stays in memory: this store of <3 x i16> covers 48 bits
  %ragged = alloca [4 x i32], addrspace(5)
  store <3 x i16> zeroinitializer, ptr addrspace(5) %ragged
; CHECK: %half stays in memory: this memset sets 8 bytes from %half, and only one of all 16 bytes
  %half = alloca [4 x i32], addrspace(5)
  call void @llvm.memset(ptr addrspace(5) %half, i8 0, i32 8, i1 false)
; CHECK: %exported stays in memory: the other end of this copy, %out, is not an address computed from it.
  %exported = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy(ptr %out, ptr addrspace(5) %exported, i32 16, i1 false)
; CHECK: %open stays in memory: this copy of %n bytes is not a constant number of 4-byte elements.
  %open = alloca [4 x i32], addrspace(5)
  call void @llvm.memmove(ptr addrspace(5) %open, ptr addrspace(5) %open, i32 %n, i1 false)
  ret void
}

; CHECK: %a stays in memory: the target feature promote-alloca is off.
define void @switched_off() "target-features"="-promote-alloca" {
  %a = alloca [4 x i32], addrspace(5)
  ret void
}
