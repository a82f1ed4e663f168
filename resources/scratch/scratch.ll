; Each edit runs at once.
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %back = sub i32 %sum, %y
  %result = mul i32 %back, 8
  ret i32 %result
}
