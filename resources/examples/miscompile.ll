; RUN: opt -passes='default<O2>' -S %s
;
; LLVM 22.1 gets this function wrong. Press F6, Find miscompile, to see which
; pass does it, and for which input.
;
; It scrambles the position of the lowest busy channel of twelve into a slot.
define i32 @slot_for(i32 %status) {
  %channels = trunc i32 %status to i12
  %negated = sub i12 0, %channels
  %lowest = and i12 %channels, %negated
  %above = call i12 @llvm.ctlz.i12(i12 %lowest, i1 true)
  %scrambled = xor i12 %above, 11
  %idle = icmp eq i12 %channels, 0
  %slot = select i1 %idle, i12 12, i12 %scrambled
  %result = zext i12 %slot to i32
  ret i32 %result
}
