; RUN: opt -O2 %s
;
; static int square(int x) { return x * x; }
; static int norm(int x, int y, bool taxicab) {
;   return taxicab ? abs(x) + abs(y) : square(x) + square(y);
; }
; bool inside(int x, int y) { return norm(x, y, false) <= square(12); }

target triple = "x86_64-unknown-linux-gnu"

define internal i32 @_ZL6squarei(i32 %x) {
entry:
  %product = mul nsw i32 %x, %x
  ret i32 %product
}

define internal i32 @_ZL4normiib(i32 %x, i32 %y, i1 %taxicab) {
entry:
  br i1 %taxicab, label %streets, label %straight

streets:
  %across = call i32 @llvm.abs.i32(i32 %x, i1 true)
  %up = call i32 @llvm.abs.i32(i32 %y, i1 true)
  %walk = add nsw i32 %across, %up
  ret i32 %walk

straight:
  %xx = call i32 @_ZL6squarei(i32 %x)
  %yy = call i32 @_ZL6squarei(i32 %y)
  %sum = add nsw i32 %xx, %yy
  ret i32 %sum
}

define i1 @_Z6insideii(i32 %x, i32 %y) {
entry:
  %distance = call i32 @_ZL4normiib(i32 %x, i32 %y, i1 false)
  %limit = call i32 @_ZL6squarei(i32 12)
  %within = icmp sle i32 %distance, %limit
  ret i1 %within
}
